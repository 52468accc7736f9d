"""A model that knows the page only from what the page tools return."""

import re

from .model import Call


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
