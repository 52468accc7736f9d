"""Markdown from a model as nodes. None of it can run code, or load anything by itself."""

from collections.abc import Callable, Iterable
from importlib import import_module

from markdown_it.token import Token
from markdown_it.utils import EnvType

from ..nodes import Node, Nodes, element
from ..tables import scrolling_table
from .lazy import HasPack, every_pack
from .listing import Spans, code_blocks
from .syntax import MAX_DEPTH, parse_blocks, parse_inline


def render_markdown(text: str, has_pack: HasPack = every_pack) -> Nodes:
    env: EnvType = {}
    return Renderer(has_pack, env).nodes(parse_blocks(normalised(text), env))


def normalised(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd")


def rendered(nodes: Nodes) -> Token:
    """Stands for tokens that have been rendered before."""
    return Token("rendered", "", 0, meta={"nodes": nodes})


class Renderer:
    """With `growing`, the text is unfinished, and that function renders what is within blocks."""

    def __init__(
        self, has_pack: HasPack, env: EnvType, growing: Callable[[str], Nodes] | None = None
    ) -> None:
        self._has_pack = has_pack
        self._env = env
        self._growing = growing

    def nodes(self, tokens: Iterable[Token]) -> Nodes:
        levels: list[list[Node]] = [[]]
        openers: list[Token] = []
        for token in tokens:
            # The paragraphs of a tight list are hidden: their text goes straight into the item.
            if token.hidden:
                continue
            if token.nesting > 0:
                openers.append(token)
                levels.append([])
            elif token.nesting < 0:
                children = levels.pop()
                opener = openers.pop()
                # The parser's limit does not apply to emphasis.
                too_deep = len(openers) >= MAX_DEPTH
                levels[-1] += children if too_deep else [_container(opener, children)]
            elif token.type == "inline":
                levels[-1] += (self._growing or self.inline)(token.content)
            elif token.type == "rendered":
                levels[-1] += token.meta["nodes"]
            elif token.type == "image":
                levels[-1].append(_image(token, linked=any(each.tag == "a" for each in openers)))
            elif leaf := self._leaf(token):
                levels[-1].append(leaf)
        return tuple(levels[0])

    def inline(self, text: str) -> Nodes:
        return self.nodes(parse_inline(text, self._env))

    def _leaf(self, token: Token) -> Node:
        match token.type:
            case "softbreak" | "hardbreak" | "hr":
                return element(token.tag)
            case "code_inline":
                return element("code", token.content)
            case "fence" | "code_block":
                return self._code(token)
            case "formula":
                return self._formula(token)
            case "note_mark":
                return element("sup", f"[{token.content}]", class_="note-mark")
        return token.content

    def _code(self, token: Token) -> Node:
        language, code = next(iter(token.info.split()), "")[:30], token.content
        coloured: tuple[Spans, ...] = ()
        if language not in ("", "text", "txt", "plaintext") and self._has_pack("highlighting"):
            first, last = token.map or (0, 0)
            unclosed = last - first < code.count("\n", 0, -1) + 3
            highlight = import_module(".highlighting", __package__).highlight
            coloured = highlight(code, language.lower(), growing=bool(self._growing) and unclosed)
        listing = element("pre", element("code", *code_blocks(code, coloured)), tabindex="0")
        bar = element("div", element("span", language), element("#copy-code"), class_="bar")
        return element("div", bar, listing, class_="listing", part="code-block", dir="ltr")

    def _formula(self, token: Token) -> Node:
        math = None
        if token.content.strip() and self._has_pack("mathml"):
            math = import_module(".mathml", __package__).to_mathml(token.content)
        if math:
            shown = element("math", math, display=token.info, **{"data-tex": token.markup})
        else:
            shown = element("span", token.markup, class_="verbatim")
        if token.info == "inline":
            return shown
        return element("span", shown, class_="formula", tabindex="0", dir="ltr")


def _container(token: Token, children: list[Node]) -> Node:
    if token.tag == "a":
        return element("#link", *children, href=str(token.attrs["href"]))
    if token.tag == "table":
        return scrolling_table(*children)
    if "checked" in token.meta:
        box = element("#task", state="taskDone" if token.meta["checked"] else "taskOpen")
        return element("li", box, *children, class_="task")
    if token.type == "note_open":
        mark = element("span", f"[{token.info}]")
        return element("div", mark, element("div", *children), class_="footnote")
    if token.attrs:
        return token.tag, {name: str(value) for name, value in token.attrs.items()}, tuple(children)
    if token.tag == "th" and not children:
        return element("td")
    return element(token.tag, *children)


def _image(token: Token, *, linked: bool) -> Node:
    """Loading it would send whatever the model put in the URL to whoever it chose."""
    url = str(token.attrs["src"])
    return (token.content or url) if linked else element("#offer", src=url, alt=token.content)
