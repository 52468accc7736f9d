"""The text of a file that a person wrote."""

from ...errors import ConfigError


def as_text(content: bytes, name: str) -> str:
    mistake = ConfigError(f"{name} is not UTF-8 text; save it as UTF-8.")
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise mistake from error
    # PowerShell's >> appends UTF-16, which in ASCII is valid UTF-8 with a NUL after each letter.
    if "\0" in text:
        raise mistake
    return text
