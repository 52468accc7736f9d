"""A message's text within a Markdown document: as it was, unless a viewer would load something."""

import re
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_SUSPECT = re.compile(r"!\[|<[A-Za-z/!?]|```|~~~")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ATTRIBUTE = r"""\s++[A-Za-z_:][\w.:-]*+(?:\s*+=\s*+(?:[^\s"'=<>`]++|'[^']*+'|"[^"]*+"))?"""
# CommonMark's tags, and then what a more lenient viewer takes for one. `a<b` is neither.
_TAG = rf"[!?]|/?[A-Za-z][A-Za-z0-9-]*+(?:(?:{_ATTRIBUTE})*+\s*+/?>|[\s/]++[A-Za-z-]{{3,}}+\s*=)"
_ACTIVE = re.compile(
    r"(?P<kept>\\.|(?P<ticks>`++)(?s:.*?)(?<!`)(?P=ticks)(?!`)|`++|<https?://[^\s<>]*>"
    rf"|(?<=[^\n])(?i:{_BREAK.pattern}))|!(?=\[)|<(?={_TAG})"
)
_POSSIBLY_ACTIVE = re.compile(r"(?P<kept>\\.)|!(?=\[)|<(?=[A-Za-z/!?])")
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$[^$\s][^$\n]*(?<!\s)\$|\\\([^\n]{1,500}?\\\)|\\\[[^]]+\\\]")


def joined(parts: list[str]) -> str:
    """A list that ends one part would take in the indented code that begins the next."""
    apart = (
        f"<!-- -->\n\n{part}" if part[:1].isspace() and not re.fullmatch("#.*", last) else part
        for last, part in pairwise(["#", *parts])
    )
    return "\n\n".join(apart) + "\n"


def contained(text: str) -> str:
    """It can neither swallow the next text nor make a viewer load anything."""
    if not _SUSPECT.search(text):
        return text
    lines = re.split(r"\r\n?|\n", text)
    blocks = _parser(html=False).parse("\n".join(lines) + "\n")
    result = _disarmed(lines, blocks, _ACTIVE)
    # The pattern knows less than a parser does about where code and tags begin.
    if any(map(_is_active, _parser(html=True).parse(result))):
        result = _disarmed(lines, blocks, _POSSIBLY_ACTIVE)
    if blocks and (last := blocks[-1]).type == "fence" and last.map:
        is_open = last.content.count("\n") == last.map[1] - last.map[0] - 1
        return f"{result}\n{last.markup}" if is_open else result
    return result


@cache
def _parser(*, html: bool) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # noqa: PLC0415 (it would delay the first question)

    parser = MarkdownIt("commonmark", {"html": html}).enable("table")
    return parser if html else parser.disable("inline")


def _disarmed(lines: list[str], blocks: "list[Token]", active: re.Pattern[str]) -> str:
    # To a viewer with footnotes, what is indented below one is not code.
    note = next((n for n, line in enumerate(lines) if re.search(r"\[\^.+\]:", line)), len(lines))
    edges, code = {0, len(lines)}, set()
    for block in blocks:
        if block.map:
            edges.update(block.map)
            if block.type == "fence" or (block.type == "code_block" and block.map[0] < note):
                code.add(block.map[0])
    pieces = ((start, "\n".join(lines[start:end])) for start, end in pairwise(sorted(edges)))
    return "\n".join(piece if start in code else _escaped(piece, active) for start, piece in pieces)


def _escaped(text: str, active: re.Pattern[str]) -> str:
    in_formula = {at for found in _FORMULA.finditer(text) for at in range(*found.span())}

    def harmless(found: re.Match[str]) -> str:
        # To TeX a space means nothing, where a backslash would begin a command.
        return found["kept"] or (f"{found[0]} " if found.start() in in_formula else f"\\{found[0]}")

    return active.sub(harmless, text)


def _is_active(token: "Token") -> bool:
    if token.type == "html_inline":
        return not _BREAK.fullmatch(token.content)
    return token.type in ("html_block", "image") or any(map(_is_active, token.children or ()))
