"""What a call that waits for approval will do: its arguments, or a page action in words."""

from ..controller.state import PendingConfirmation
from ..tools import PageStep
from .exact import exact_json, exact_line
from .nodes import Node, Nodes, element, label

_NOUNS = {
    "button": "roleButton",
    "link": "roleLink",
    "tab": "roleTab",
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
        return (element("ul", *map(_item, pending.steps), class_="steps", tabindex="0"),)
    return (element("pre", *exact_json(pending.arguments), tabindex="0", dir="ltr"),)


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
    notes = [_sentence("stepContext", exact_line(step.context))] if step.context else []
    notes += [_sentence("stepSite", exact_line(step.site))] if step.site else []
    sentence = _sentence(f"step{action}", control, value)
    return element("li", sentence, *(element("small", note) for note in notes))


def _sentence(name: str, *parts: Node) -> Node:
    """The page puts the parts where its language has {0} and {1}."""
    return element("#sentence", *parts, name=name)
