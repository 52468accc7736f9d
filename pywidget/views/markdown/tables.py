"""GitHub's tables, except that no text is lost: the library's rule drops a row's surplus cells."""

import re
from bisect import bisect_left

from markdown_it.rules_block import StateBlock

from .tex import formula_at, line_text

_RULER = re.compile(r"(?!- )(?=..)\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++")
_BAR = re.compile(r"(?<!\\)\|")
_OUTER_BARS = re.compile(r"^\||(?<!\\)\|$")
_SPAN_START = re.compile(r"(?P<span>(`++).{1,500}?(?<!`)\2(?!`)|\[[^][]*+\]\([^()\s]*+\))|\\.|\$")
_ALIGNMENTS = {(True, True): "center", (True, False): "left", (False, True): "right"}


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if start + 2 > end or "|" not in (header := line_text(state, start)):
        return False
    if not _RULER.fullmatch(ruler := line_text(state, start + 1)):
        return False
    if state.is_code_block(start) or not _in_block(state, start + 1):
        return False
    columns = [_ALIGNMENTS.get((c[0] == ":", c[-1] == ":")) for c in re.findall("[-:]+", ruler)]
    if len(headings := _cells(header, len(columns))) != len(columns):
        return False
    if silent:
        return True
    parent, state.parentType = state.parentType, "table"
    enders, last = state.md.block.ruler.getRules("blockquote"), start + 2
    while last < end and line_text(state, last) and _in_block(state, last):
        if any(ends(state, last, end, True) for ends in enders):
            break
        last += 1
    state.push("table_open", "table", 1).map = [start, last]
    state.push("thead_open", "thead", 1).map = [start, start + 1]
    _push_row(state, start, "th", headings, columns)
    state.push("thead_close", "thead", -1)
    if last > start + 2:
        state.push("tbody_open", "tbody", 1).map = [start + 2, last]
        for line in range(start + 2, last):
            _push_row(state, line, "td", _cells(line_text(state, line), len(columns)), columns)
        state.push("tbody_close", "tbody", -1)
    state.push("table_close", "table", -1)
    state.parentType, state.line = parent, last
    return True


def _in_block(state: StateBlock, line: int) -> bool:
    return state.sCount[line] >= state.blkIndent and not state.is_code_block(line)


def _push_row(
    state: StateBlock, line: int, tag: str, cells: list[str], columns: list[str | None]
) -> None:
    missing = len(columns) - len(cells)
    if missing < 0:
        cells[missing - 1 :] = ["|".join(cells[missing - 1 :]).rstrip("| \t")]
    state.push("tr_open", "tr", 1).map = [line, line + 1]
    for text, alignment in zip([*cells, ""], columns, strict=False):
        state.push(f"{tag}_open", tag, 1).attrs = {"class": alignment} if alignment else {}
        state.push("inline", "", 0).content = _unescaped(text.strip())
        state.push(f"{tag}_close", tag, -1)
    # One cell fills a short row, or a wide header would let a short text make a huge page.
    if missing > 1:
        state.tokens[-3].attrs = {"colspan": missing}
    state.push("tr_close", "tr", -1)


def _cells(row: str, width: int) -> list[str]:
    """While there are too many, a bar within a formula, code or a link divides nothing."""
    row = _OUTER_BARS.sub("", row)
    bars = [bar.start() for bar in _BAR.finditer(row)]
    position = 0
    while len(bars) >= width and (found := _SPAN_START.search(row, position)):
        start, position = found.span()
        if not found["span"] and (formula := formula_at(row, start, len(row))):
            # In |$5|$6| the signs are prices.
            tex = formula[formula.lastgroup or 0].strip()
            if tex.count("|") % 2 and "|" in (tex[0], tex[-1]):
                continue
            position = formula.end()
        first, last = bisect_left(bars, start), bisect_left(bars, position)
        if len(bars) - (last - first) + 1 >= width:
            del bars[first:last]
    return [row[left + 1 : right] for left, right in zip([-1, *bars], [*bars, None], strict=True)]


def _unescaped(cell: str) -> str:
    r"""To a table `\|` is a bar, and to TeX a double one. Bare bars or an index show it is TeX."""
    if r"\|" not in cell:
        return cell
    is_norm = _BAR.search(cell) or (r"\|_" in cell and cell.count(r"\|") % 2 == 0)
    return cell if is_norm and "`" not in cell else cell.replace(r"\|", "|")
