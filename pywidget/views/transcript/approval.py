"""What a call will do: its arguments, or a page action in words, which its card then keeps."""

from itertools import groupby

from ...controller.state import PendingConfirmation
from ...tools import PageStep
from ...tools.definition import PageFinding
from ..nodes import Node, Nodes, element, label
from .escaped_json import exact_json, exact_line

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


def render_approval(pending: PendingConfirmation) -> Nodes:
    if pending.steps:
        return (render_steps(pending.steps),)
    arguments = element("pre", *exact_json(pending.arguments), tabindex="0", dir="ltr")
    if not pending.words:
        return (arguments,)
    # They quote the model's arguments and the site's records, which may hide characters.
    lines = (part for line in pending.words.split("\n") for part in ("\n", exact_line(line)))
    words = element("bdi", *list(lines)[1:], class_="words")
    summary = element("summary", label("arguments"), " ", element("code", pending.tool.name))
    return words, element("details", summary, arguments)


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
