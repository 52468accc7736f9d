"""Turns a call into moves on the page, each with the step that the user approves.

A plan is a value: if making it again after the approval gives another, the page has changed.
"""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

from ...errors import ToolError
from ...protocol.json_codec import JsonObject
from .. import PageStep
from ..definition import PageAction
from .lines import clipped
from .options import NoSuchOptionError, place_of
from .reports import address, quoting
from .survey import Page, Snapshot
from .targets import Target, Targets

_TOGGLES = ("checkbox", "menuitemcheckbox", "menuitemradio", "radio", "switch")
_LONGEST_CONTEXT = 120
_LONGEST_PREVIOUS = 200


@dataclass(frozen=True, slots=True)
class Move:
    step: PageStep = field(compare=False)
    """The card's description of the other fields, so it is left out of comparisons."""
    gesture: str
    given: Any = None
    """For one that sets a value, the end that is wanted. How to get there is decided on the way."""
    target: Target | None = None


async def plan(
    page: Page, targets: Targets, tool: str, arguments: JsonObject
) -> tuple[list[Move], Snapshot]:
    """The moves, and the page as it is before them."""
    action = tool.removeprefix("page.")
    # JSON Schema counts 4.0 as an integer.
    refs = [int(each["ref"]) for each in arguments.get("fields", [arguments]) if "ref" in each]
    if len(set(refs)) < len(refs):
        raise ToolError("Give each field once.")
    found, before = await targets.find(page, refs, to_operate=action != "scroll")
    match action:
        case "click" if found[0].identity.role in _TOGGLES and not _is_chosen_radio(found[0]):
            moves = [_toggling(found[0], not found[0].facts.checked)]
        case "click":
            moves = [_activation(found[0], before, "click")]
        case "press":
            moves = [_activation(found[0], before, "press", arguments["key"])]
        case "fill":
            moves = []
            for target, each in zip(found, arguments["fields"], strict=True):
                # A country's regions come, or are enabled, only once the country is chosen.
                may_change = any(move.gesture != "type" for move in moves)
                moves.append(await _filling(page, target, each["value"], may_change))
        case "select":
            moves = [_choice(found[0], arguments["options"])]
        case "scroll":
            moves = [_scrolling(found[0] if found else None, arguments.get("direction"))]
        case _:
            moves = [_navigation(await page.call("resolve", arguments["url"]), before)]
    return moves, before


def _step(action: PageAction, target: Target, value: str = "", site: str = "") -> PageStep:
    identity, facts = target.identity, target.facts
    group = clipped(facts.group, _LONGEST_CONTEXT)
    words = identity.context if target.in_row else ""
    words = words or facts.record_words.removeprefix(group.rpartition(" \u203a ")[2])
    context = clipped(words or identity.context, _LONGEST_CONTEXT)
    name = clipped(facts.name, _LONGEST_CONTEXT) if identity.role == "cell" else identity.name
    step = PageStep(action, identity.role, name, context, value, site)
    return replace(step, group="" if group == identity.name else group)


def _setting(action: PageAction, target: Target, value: str) -> PageStep:
    previous = ", ".join(target.facts.shown) or target.value
    return replace(_step(action, target, value), previous=clipped(previous, _LONGEST_PREVIOUS))


def _is_chosen_radio(target: Target) -> bool:
    return target.identity.role.endswith("radio") and bool(target.facts.checked)


def _toggling(target: Target, wanted: bool) -> Move:
    return Move(_step("check" if wanted else "uncheck", target), "toggle", wanted, target)


def _is_elsewhere(url: str, here: Snapshot) -> bool:
    return urlsplit(url)[:2] != urlsplit(here.url)[:2]


def _activation(target: Target, here: Snapshot, action: PageAction, key: str = "") -> Move:
    destination, site = target.facts.destination or "", ""
    follows = key in ("", "Enter", "Space") and not destination.startswith("javascript:")
    if destination and follows and _is_elsewhere(destination, here):
        scheme, site = urlsplit(destination)[:2]
        if target.facts.is_link:
            problem = f"Link {target.ref} leaves this site. The user can follow it themselves."
            raise ToolError(
                quoting(problem, f"{scheme}:{site and '//'}{site}{address(destination)}")
            )
    return Move(_step(action, target, key, site), action, key, target)


async def _filling(page: Page, target: Target, value: str | float | bool, may_change: bool) -> Move:
    ref, facts = target.ref, target.facts
    if "disabled" in target.states and not may_change:
        raise ToolError(f"Element {ref} is disabled.")
    if target.identity.role in _TOGGLES:
        if type(value) is not bool:
            raise ToolError(f"Element {ref} takes true or false.")
        if not value and target.identity.role.endswith("radio"):
            raise ToolError(f"Radio {ref} cannot be cleared. Set another of its group to true.")
        return _toggling(target, value)
    if type(value) is bool:
        raise ToolError(f"Element {ref} is not a checkbox, so it takes text.")
    text = str(value)
    types = facts.holds == "text" and "readonly" not in target.states
    if facts.holds == "options" or (target.identity.role == "combobox" and not types):
        return _choice(target, [text], may_change)
    _require_open(target)
    if facts.shown and not (text or target.value):
        raise ToolError(f"Typing cannot empty list {ref}. Click its clear or remove button.")
    if target.identity.role == "slider" and facts.holds is None:
        if not text or not await page.call("accepts", "number", text):
            raise ToolError(f"Slider {ref} takes a number.")
        return Move(_setting("fill", target, text), "slide", float(text), target)
    if facts.holds != "text":
        raise ToolError(f"Element {ref} takes no text.")
    if facts.max_length is not None and len(text) > facts.max_length:
        raise ToolError(f"Field {ref} takes at most {facts.max_length} characters.")
    if facts.input_type and not await page.call("accepts", facts.input_type, text):
        raise ToolError(
            f"Field {ref} takes a {facts.input_type} as HTML writes it, "
            "like 2030-01-31, 14:05, 1234.5 or #00ff00."
        )
    return Move(_setting("fill", target, text), "type", text, target)


def _require_open(target: Target) -> None:
    if "private" in target.states:
        raise ToolError(f"Field {target.ref} is private. Ask the user to fill it in themselves.")
    is_list = target.identity.role == "combobox"
    if "readonly" in target.states and target.facts.holds == "text" and not is_list:
        raise ToolError(f"Field {target.ref} is read-only. A click may open a picker for it.")


def _choice(target: Target, wanted: list[str], may_change: bool = False) -> Move:
    _require_open(target)
    if target.facts.holds != "options":
        if target.identity.role != "combobox":
            raise ToolError(f"Element {target.ref} is no list that opens. Click the option.")
        if not wanted:
            raise ToolError("Give an option. To take one out, click it or its remove button.")
        return Move(_setting("select", target, ", ".join(wanted)), "pick", wanted, target)
    several = "multiple" in target.states
    if len(wanted) != 1 and not several:
        raise ToolError(f"Element {target.ref} takes exactly one option.")
    try:
        places = sorted({place_of(text, target.facts.options) for text in wanted})
        wanted = [target.facts.options[place] for place in places]
    except NoSuchOptionError:
        if not may_change:
            raise
    # "Choose" would not say that the other options go.
    step = _setting("fill" if several else "select", target, ", ".join(wanted))
    return Move(step, "choose", wanted, target)


def _scrolling(target: Target | None, direction: str | None) -> Move:
    if target is None:
        return Move(PageStep("scroll", value=direction or "down"), "scroll", direction or "down")
    if direction is None:
        return Move(_step("reveal", target), "reveal", None, target)
    return Move(_step("scroll", target, direction), "scroll", direction, target)


def _navigation(url: str | None, here: Snapshot) -> Move:
    """`url` is as the browser understood it, which no other parser can be trusted to match."""
    if url is None or _is_elsewhere(url, here):
        raise ToolError("Only pages of this site can be opened. Give a path, like /orders/.")
    path = urlsplit(url)._replace(scheme="", netloc="").geturl()
    return Move(PageStep("navigate", value=path), "navigate", url)
