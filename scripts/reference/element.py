"""The custom elements. Names come from their code, and meanings from the comment above each class.

A line of that comment is `@attribute name - Meaning.`, or the same with another tag of `_SECTIONS`.
A name that the code puts together at run time is known only from that comment.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .markdown import code, table
from .source import REPOSITORY

_OPENING = """\
# The element

[Embedding and theming](../embedding.md) has examples. A change that *rebuilds* stops the current
turn, makes a new controller and fires the ready event again. JavaScript tools must then be
registered again."""
_SECTIONS = {
    "attribute": "Attributes",
    "property": "Properties and methods",
    "event": "Events",
    "slot": "Slots",
    "csspart": "Parts",
    "cssproperty": "CSS variables",
}
_Found = dict[str, str]
"""Names, each with what the code says about it."""


@dataclass(frozen=True)
class _Element:
    tag: str
    prefix: str
    """Of its CSS variables."""
    folders: tuple[str, ...]

    def read(self, *endings: str) -> list[str]:
        paths = (path for each in self.folders for path in sorted((REPOSITORY / each).rglob("*")))
        return [path.read_text("utf-8") for path in paths if path.suffix in endings]


def _elements() -> list[_Element]:
    home = "builder/web/elements"
    small = {"tool-inspector": "tools", "call-trace": "trace"}
    others = [each.name for each in (REPOSITORY / home).iterdir() if each.name not in small]
    folders = (*(f"{home}/{each}" for each in sorted(others)), "builder/web/device")
    return [
        _Element("patchbridge-agent", "--patchbridge-agent-", (*folders, "pywidget/views")),
        *(
            _Element(
                f"patchbridge-agent-{name}", f"--patchbridge-agent-{short}-", (f"{home}/{name}",)
            )
            for name, short in small.items()
        ),
    ]


def page() -> Iterator[str]:
    yield _OPENING
    for element in _elements():
        yield f"## {element.tag}"
        yield from _sections(element)


def _sections(element: _Element) -> Iterator[str]:
    scripts = element.read(".ts", ".tsx")
    everything = "\n".join(scripts)
    [own] = (text for text in scripts if " extends ShellElement" in text)
    found = {
        "attribute": _attributes(everything),
        "property": _properties(own),
        "event": {f"{element.tag}-{name}": "" for name in re.findall(r'ispatch\("([\w-]+)"', own)},
        "slot": dict.fromkeys(re.findall(r'<slot\s[^>]*?\bname="([\w-]+)"', everything), ""),
        "csspart": _parts("\n".join([everything, *element.read(".py")])),
        "cssproperty": _variables(element, scripts),
    }
    for tag, heading in _SECTIONS.items():
        meanings = _meanings(own, tag)
        rows = []
        names = meanings | found[tag]
        for name in sorted(names) if tag.startswith("css") else names:
            fact = found[tag].get(name, "")
            if tag == "property":
                rows.append([code(name), "", meanings.get(name, fact)])
            else:
                rows.append([code(name), fact, meanings.get(name, "")])
        if not rows:
            continue
        yield f"### {heading}"
        if any(any(row[1:]) for row in rows):
            yield table(["Name", "On change" if tag == "attribute" else "Default", "Meaning"], rows)
        else:
            yield ", ".join(row[0] for row in rows)


def _meanings(source: str, tag: str) -> _Found:
    lines = re.findall(rf"@{tag} (\S+)(?: - (.*?))?(?=\n \* @|\n \*/|\n \*\n)", source, re.DOTALL)
    return {name: text.replace("\n *", "") for name, text in lines}


def _attributes(source: str) -> _Found:
    lists = re.findall(r"const (\w*)ATTRIBUTES = \[(.*?)\]", source, re.DOTALL)
    return {
        name: "Rebuilds" if kind == "CONTROLLER_" else "Redraws"
        for kind, names in lists
        for name in re.findall(r'"([\w-]+)"', names)
    }


def _properties(source: str) -> _Found:
    """The class's accessors and its methods that are not private, with their own comments."""
    body = source.partition(" extends ShellElement")[2].partition("\n}\n")[0]
    member = r"(?:^  /\*\*((?:(?!\*/).)*)\*/\n)?^  (?:[gs]et |async )?(\w+)\("
    found: _Found = {}
    for comment, name in re.findall(member, body, re.MULTILINE | re.DOTALL):
        if name != "constructor" and not name.endswith("Callback"):
            found[name] = found.get(name) or comment.replace("\n   *", "")
    return found


def _parts(source: str) -> _Found:
    lists = re.findall(r'(?:(?<![\[\w])part|_PART) ?= ?f?"([^"]*)"', source)
    names = (name for each in lists for name in re.sub(r"\S*\{.*?\}\S*", "", each).split())
    return dict.fromkeys(names, "")


def _variables(element: _Element, scripts: list[str]) -> _Found:
    found = {}
    entry = r"""(?:^ +|\{ )"?([a-z][\w-]*)"?: (\[".*"\]|".*"|'.*'|tint\(.*\))(?:,$| \})"""
    for text in (each for each in scripts if f'"{element.prefix}"' in each):
        for name, written in re.findall(entry, text, re.MULTILINE):
            values = (value for _, value in re.findall(r"""(["'])(.*?)\1""", written))
            follows = written.startswith(("tint(", '"lch(from', '"var('))
            found[element.prefix + name] = "" if follows else ", dark ".join(map(code, values))
    used = re.findall(rf"var\(({element.prefix}[\w-]+)[,)]", "\n".join(element.read(".css")))
    return dict.fromkeys(used, "") | found
