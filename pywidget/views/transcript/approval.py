"""What a call will do: its arguments, or a page action in words, which its card then keeps."""

from itertools import groupby

from ...controller.state import PendingConfirmation
from ...protocol.json_codec import JsonObject
from ...tools import PageStep, ToolDefinition
from ...tools.definition import PageFinding
from ..nodes import Node, element, label
from .escaped_json import exact_json, exact_line, exact_lines
from .fields import render_fields

_NOUNS = {
    "button": "roleButton",
    "link": "roleLink",
    "tab": "roleTab",
    "cell": "roleCell",
    "radio": "roleOption",
    "option": "roleOption",
    **dict.fromkeys(["checkbox", "switch"], "roleCheckbox"),
    **dict.fromkeys(["menuitem", "menuitemcheckbox", "menuitemradio"], "roleMenuItem"),
    **dict.fromkeys(["combobox", "listbox"], "roleList"),
    **dict.fromkeys(["dialog", "alertdialog"], "roleDialog"),
    **dict.fromkeys(["textbox", "searchbox", "spinbutton", "slider"], "roleField"),
    **dict.fromkeys(["date", "time", "datetime-local", "month", "week", "color"], "roleField"),
}


def render_approval(pending: PendingConfirmation) -> Node:
    """Its children are what the call will do, and then the same for each that follows."""
    tool = pending.tool
    if pending.steps:
        calls = [render_steps(pending.steps)]
    else:
        calls = [_call(tool, pending.arguments, pending.words)]
        calls += (_call(tool, each.arguments, each.words) for each in pending.following or ())
    facts = {
        "onPage": pending.steps,
        "canAllow": pending.can_allow,
        "destructive": tool.annotations and tool.annotations.destructive_hint,
    }
    flags = {name: "true" for name, holds in facts.items() if holds}
    heading = element("#tool", name=tool.name, title=tool.title or "")
    return element("#approval", heading, *calls, id=pending.interrupt_id, **flags)


def _call(tool: ToolDefinition, arguments: JsonObject, words: str | None) -> Node:
    exact = element("pre", *exact_json(arguments), tabindex="0", dir="ltr")
    summary = element("summary", label("exactArguments"))
    details = element("details", summary, element("code", tool.name), exact)
    if words:
        # They quote the model's arguments and the site's records, which may hide characters.
        return element("div", element("p", *exact_lines(words), class_="words"), details)
    fields = [render_fields(arguments, tool.input_schema)] if arguments else []
    return element("div", *fields, details)


def render_steps(steps: tuple[PageStep, ...]) -> Node:
    """Steps that follow one another in a group name it once."""
    items: list[Node] = []
    for group, members in groupby(steps, lambda step: step.group):
        heading = [element("p", exact_line(group), class_="group")] if group else []
        items.append(element("div", *heading, element("ul", *map(_item, members))))
    return element("div", *items, class_="steps")


def _finding(finding: PageFinding, step: PageStep) -> Node:
    name, text = (element("q", exact_line(each)) for each in (finding.name, finding.text))
    sentence = f"found{finding.kind.title()}"
    if finding.kind == "differs":
        sentence += "" if finding.text else "Empty"
        sentence += "Earlier" if step.action in ("click", "press") else ""
    return element("p", _sentence(sentence, name, text), class_=f"found {finding.kind}")


def _item(step: PageStep) -> Node:
    # The page's words and the model's are set apart, so neither can pass for the sentence.
    noun = label(_NOUNS.get(step.role, "roleOther") if step.role else "rolePage")
    name = (" ", element("q", exact_line(step.name))) if step.name else ()
    control = element("span", noun, *name)
    action, value = step.action.title(), element("q", exact_line(step.value), class_="value")
    if step.action == "scroll":
        action += step.value.title()
    elif step.action == "fill" and not step.value:
        action = "Clear"
    facts = {"stepPrevious": step.previous, "stepContext": step.context, "stepSite": step.site}
    notes = (element("small", _sentence(key, exact_line(t))) for key, t in facts.items() if t)
    sentence = _sentence(f"step{action}", control, value)
    return element("li", sentence, *notes, *(_finding(each, step) for each in step.findings))


def _sentence(name: str, *parts: Node) -> Node:
    """The page puts the parts where its language has {0} and {1}."""
    return element("#sentence", *parts, name=name)
