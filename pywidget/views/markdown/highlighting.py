"""Code as coloured spans. In the browser this module arrives in a pack of its own."""

import re
import time
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import groupby, islice
from typing import Any

from pygments import token
from pygments.lexer import Lexer
from pygments.lexers import (
    _php_builtins,  # noqa: F401 (its lexer imports it inside a function)
    c_cpp,
    configs,
    css,
    data,
    diff,
    dotnet,
    go,
    html,
    javascript,
    jvm,
    php,
    python,
    ruby,
    rust,
    shell,
    sql,
)

from ..nodes import element
from .listing import Spans, split_code

# By name, because the library's own look-up imports modules that the pack does not have.
_LEXERS: dict[str, Any] = {
    alias: lexer
    for lexer in (
        *(c_cpp.CLexer, c_cpp.CppLexer, dotnet.CSharpLexer, go.GoLexer, rust.RustLexer),
        *(jvm.JavaLexer, jvm.KotlinLexer, php.PhpLexer, python.PythonLexer, ruby.RubyLexer),
        *(javascript.JavascriptLexer, javascript.TypeScriptLexer, css.CssLexer),
        *(html.HtmlLexer, html.XmlLexer, data.JsonLexer, data.YamlLexer, sql.SqlLexer),
        *(configs.TOMLLexer, configs.IniLexer, configs.DockerLexer, diff.DiffLexer),
        *(shell.BashLexer, shell.PowerShellLexer),
    )
    for alias in lexer.aliases
}
_LEXERS |= {"jsx": _LEXERS["js"], "tsx": _LEXERS["ts"], "yml": _LEXERS["yaml"]}

_CLASSES = {
    token.Comment: "comment",
    token.Keyword: "keyword",
    token.Operator.Word: "keyword",
    token.Generic.Deleted: "keyword",
    token.String: "string",
    token.Generic.Inserted: "string",
    token.Number: "constant",
    token.Name.Builtin: "constant",
    token.Name.Attribute: "constant",
    token.Name.Variable: "constant",
    token.Name.Tag: "constant",
    token.Name.Function: "entity",
    token.Name.Class: "entity",
    token.Name.Decorator: "entity",
}

# A lexer's patterns cannot be interrupted, and some take cubic time on a long line or a long run
# of blanks. Code is plain from the first of those, and from either limit.
_MAX_CHARACTERS = 20_000
_MAX_SECONDS = 0.25
_COSTLY = re.compile(r"^.{300}|\s{120}", re.MULTILINE)


def highlight(code: str, language: str, *, growing: bool = False) -> tuple[Spans, ...]:
    """For the first blocks of `split_code`."""
    if language not in _LEXERS:
        return ()
    end = min(len(code), _MAX_CHARACTERS)
    if growing:
        # In whole lines and ever longer steps, so that all passes together take linear time.
        end = code.rfind("\n", 0, end - end % (1 << max(end.bit_length() - 4, 0))) + 1
    return _spans(code[:end], language)


@lru_cache(maxsize=32)
def _spans(code: str, language: str) -> tuple[Spans, ...]:
    if costly := _COSTLY.search(code):
        code = code[: costly.start()]
    lexer = _lexer(language)
    deadline = time.monotonic() + _MAX_SECONDS
    classes: list[str | None] = []
    try:
        for _, kind, text in lexer.get_tokens_unprocessed(code):
            # What is shown, and copied, must be the code itself, whatever a lexer makes of it.
            if time.monotonic() > deadline or not code.startswith(text, len(classes)):
                break
            classes += [_class_of(kind)] * len(text)
    except Exception:  # Colour is not worth an answer.
        return ()
    remaining = iter(classes)
    blocks = split_code(code[: len(classes)])
    return tuple(_coloured(block, islice(remaining, len(block))) for block in blocks)


def _coloured(block: str, classes: Iterable[str | None]) -> Spans:
    """`classes` has one for each character."""
    spans, end = [], 0
    for name, run in groupby(classes):
        start, end = end, end + len(list(run))
        spans.append(element("span", block[start:end], class_=name) if name else block[start:end])
    return tuple(spans), end


@cache
def _lexer(language: str) -> Lexer:
    lexer: Lexer = _LEXERS[language](startinline=True)
    return lexer


@cache
def _class_of(kind: Any) -> str | None:
    return next((name for family, name in _CLASSES.items() if kind in family), None)
