"""A model that knows the page only from what the page tools return."""

import re

from .model import Call
from .page_tasks import Click


def ref(outline, control):
    """The number of the one control whose role and name begin like this."""
    [number] = set(re.findall(rf"\[(\d+) {re.escape(control)}(?=[]=]| \()", outline))
    return int(number)


def content(outline):
    """The page's lines, with no refs."""
    return re.sub(r"\[\d+ ", "[", outline.split("Untrusted page content:\n")[1]).splitlines()[1:]


def click(outline, control):
    return Call("page.click", {"ref": ref(outline, control)})


def fill(outline, values):
    fields = [{"ref": ref(outline, control), "value": value} for control, value in values.items()]
    return Call("page.fill", {"fields": fields})


def follow(model, task, replies=20):
    """`task` is a generator of replies. It is sent the result of each reply's last call."""
    model.faults, started = [], []

    def reply(body):
        try:
            result = body["messages"][-1]["content"] if started else None
            started.append(True)
            return task.send(result)
        except Exception as fault:
            model.faults.append(fault)
            return f"The script failed on {result!r}: {fault!r}"

    model.will(*[reply] * replies)


def locate(outline, name, after=""):
    """The number of the first control of that name that comes after those words."""
    rest = outline.partition("Untrusted page content:\n")[2].partition("\n")[2]
    rest = rest[rest.index(after) :]
    begins = rf"\[(\d+) (?!dialog|form)[\w-]+ {re.escape(name)}".rstrip()
    own = re.search(rf"{begins}:?(?=[]=]| \()", rest)
    # A list that has no name of its own stands after its label.
    beside = re.search(rf"^{re.escape(name)}:?\s[^[]*\[(\d+) combobox", rest, re.MULTILINE)
    cell = re.search(rf"\|{re.escape(name)} \[(\d+) cell]", rest)
    found = own or beside or cell or re.search(f"{begins} ", rest)
    assert found, f"The outline has no {name}: {outline}"
    return int(found[1])


def carry_out(steps):
    """For `follow`: a model that takes a task's steps, and stops at the first that fails."""
    for step in steps:
        outline = yield Call("page.read", {"start": 1})
        if isinstance(step, Click):
            result = yield Call("page.click", {"ref": locate(outline, step.name, step.after)})
        else:
            refs = [locate(outline, each.name, each.after) for each in step]
            result = yield _setting(refs, [each.value for each in step])
            for number, (held, value) in (
                (r, s.retry) for r, s in zip(refs, step, strict=True) if s.retry
            ):
                assert f'! {number} is "{held}' in result
                result = yield _setting([number], [value])
        assert result.startswith(("Done.", "It ran")), result
        assert "Could not be read back" not in result
    yield "Finished."


def _setting(refs, values):
    if isinstance(values[0], list):
        return Call("page.select", {"ref": refs[0], "options": values[0]})
    fields = [{"ref": r, "value": value} for r, value in zip(refs, values, strict=True)]
    return Call("page.fill", {"fields": fields})


def approve_all(widget):
    """Clicks Approve until the model has its last word."""
    ended = widget.texts.filter(has_text=re.compile("^(Finished|The script failed)"))
    approve = widget.button("Approve").and_(widget.page.locator(":enabled"))
    while True:
        # Not `expect`, which looks again only after a pause.
        widget.page.wait_for_function(_ASKS_OR_HAS_ENDED)
        if ended.count():
            return
        approve.click()


_ASKS_OR_HAS_ENDED = """() => {
    const root = document.querySelector("patchbridge-agent")?.shadowRoot;
    const last = [...root?.querySelectorAll("[part~=text-block]") ?? []].at(-1)?.textContent;
    return root?.querySelector("[part=approval]:enabled") || /^(Finished|The script f)/.test(last);
}"""
