"""A tool's question to the user, as prompts."""

from typing import TYPE_CHECKING

from ...events import Inquiry, InquiryField
from .escapes import harmless
from .screen import Screen

if TYPE_CHECKING:
    from .keyboard import Keyboard

_BOOLEANS = {"y": "true", "yes": "true", "n": "false", "no": "false"}


async def fill_in(inquiry: Inquiry, keyboard: "Keyboard", screen: Screen) -> dict[str, str]:
    """Raises what the keyboard does."""
    if inquiry.problem:
        screen.warn(inquiry.problem)
    screen.emphasise(inquiry.question)
    return {field.name: await _read(field, keyboard, screen) for field in inquiry.fields}


async def _read(field: InquiryField, keyboard: "Keyboard", screen: Screen) -> str:
    numbered = {str(number): choice for number, choice in enumerate(field.choices, 1)}
    for line in filter(None, [field.help, *(f"  {n}. {each}" for n, each in numbered.items())]):
        screen.progress(line)
    hint = {"boolean": "y/n", "date": "YYYY-MM-DD", "choice": f"1-{len(numbered)}"}.get(field.kind)
    prompt = harmless(" ".join(filter(None, [field.label, hint and f"[{hint}]"])))
    known = _BOOLEANS if field.kind == "boolean" else numbered
    default = next((key for key, value in known.items() if value == field.value), field.value)
    while True:
        typed = (await keyboard.line(f"{prompt}: " if prompt else "> ", harmless(default))).strip()
        if not known or typed.lower() in known or not (typed or field.required):
            return known.get(typed.lower(), typed)
