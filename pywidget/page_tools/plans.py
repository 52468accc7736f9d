"""Turns a call into moves on the page, each with the step that the user approves.

A plan is a value: if making it again after the approval gives another, the page has changed.
"""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlsplit

from ..errors import ToolError
from ..shapes import JsonObject
from ..tools import PageStep
from ..tools.definition import PageAction
from .lines import LONGEST_OPTION, clipped
from .reports import address, quoting
from .secret_forms import without_secrets
from .survey import Page, Snapshot
from .targets import Target, Targets

_TOGGLES = ("checkbox", "menuitemcheckbox", "menuitemradio", "radio", "switch")
_OPTIONS_SUGGESTED = 30


@dataclass(frozen=True, slots=True)
class Move:
    step: PageStep
    gesture: str | None
    """None if things already are as asked."""
    given: Any = None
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
        case "click":
            moves = [_activation(found[0], before, "click")]
        case "press":
            moves = [_activation(found[0], before, "press", arguments["key"])]
        case "fill":
            values = (each["value"] for each in arguments["fields"])
            moves = [await _filling(page, *pair) for pair in zip(found, values, strict=True)]
        case "select":
            moves = [_choice(found[0], arguments["options"])]
        case "scroll":
            moves = [_scrolling(found[0] if found else None, arguments.get("direction"))]
        case _:
            moves = [_navigation(await page.call("resolve", arguments["url"]), before)]
    return moves, before


def _step(action: PageAction, target: Target, value: str = "", site: str = "") -> PageStep:
    identity = target.identity
    return PageStep(action, identity.role, identity.name, identity.context, value, site)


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


async def _filling(page: Page, target: Target, value: str | float | bool) -> Move:
    ref, facts = target.ref, target.facts
    if target.identity.role in _TOGGLES:
        if type(value) is not bool:
            raise ToolError(f"Element {ref} takes true or false.")
        if not value and target.identity.role.endswith("radio"):
            raise ToolError(f"Radio {ref} cannot be cleared. Set another of its group to true.")
        gesture = None if value == ("checked" in target.states) else "click"
        return Move(_step("check" if value else "uncheck", target), gesture, None, target)
    if type(value) is bool:
        raise ToolError(f"Element {ref} is not a checkbox, so it takes text.")
    text = str(value)
    if facts.holds == "options":
        return _choice(target, [text])
    _require_open(target)
    if facts.holds != "text":
        raise ToolError(f"Element {ref} takes no text.")
    if facts.max_length is not None and len(text) > facts.max_length:
        raise ToolError(f"Field {ref} takes at most {facts.max_length} characters.")
    if facts.input_type and not await page.call("accepts", facts.input_type, text):
        raise ToolError(
            f"Field {ref} takes a {facts.input_type} as HTML writes it, "
            "like 2030-01-31, 14:05, 1234.5 or #00ff00."
        )
    return Move(_step("fill", target, text), "type", text, target)


def _require_open(target: Target) -> None:
    if "private" in target.states:
        raise ToolError(f"Field {target.ref} is private. Ask the user to fill it in themselves.")
    if "readonly" in target.states and target.facts.holds == "text":
        raise ToolError(f"Field {target.ref} is read-only.")


def _choice(target: Target, wanted: list[str]) -> Move:
    if len(wanted) != 1 and "multiple" not in target.states:
        raise ToolError(f"Element {target.ref} takes exactly one option.")
    if target.facts.holds == "options":
        _require_open(target)
        places = [place_of(text, target.facts.options) for text in wanted]
        chosen = ", ".join(target.facts.options[place] for place in places)
        return Move(_step("select", target, chosen), "choose", places, target)
    if target.identity.role != "combobox" or "expanded" in target.states:
        raise ToolError(f"Element {target.ref} is no closed list. Click the option instead.")
    return Move(_step("select", target, wanted[0]), "pick", wanted[0], target)


def place_of(wanted: str, options: tuple[str, ...]) -> int:
    """Only case, spacing and the outline's own cut are forgiven. More would be a guess."""
    for normal in (str, _as_shown):
        places = [at for at, option in enumerate(options) if normal(option) == normal(wanted)]
        if len(places) == 1:
            return places[0]
        if places:
            raise ToolError("Several options have that text, so the user has to choose.")
    alike = [option for option in options if wanted.casefold() in option.casefold()]
    alike += get_close_matches(wanted, options, 5)
    suggested = list(dict.fromkeys([*alike, *options]))[:_OPTIONS_SUGGESTED]
    problem = f"None of the {len(options)} options has that text."
    raise ToolError(quoting(problem, *(clipped(option, LONGEST_OPTION) for option in suggested)))


def _as_shown(option: str) -> str:
    return without_secrets(clipped(option, LONGEST_OPTION)).casefold()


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
