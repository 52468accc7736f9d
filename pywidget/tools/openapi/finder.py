"""The three tools that stand for the operations which a request has no room for."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from ...protocol.json_codec import JsonObject
from ..definition import Annotations, ToolDefinition
from .names import CALL, DESCRIBE, SEARCH, SOURCE
from .operation import Entry

_VERBS = {
    "GET": "get list show find read search",
    "POST": "create add new make",
    "PUT": "update change edit set replace",
    "PATCH": "update change edit set rename",
    "DELETE": "delete remove",
}
_FILLERS = frozenset(["a", "an", "the", "of", "for", "to", "in", "on", "and", "or", "by", "api"])
# Words, split where their case changes, and single characters of scripts that have no spaces.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_\u2e80-\ud7af]+|\d+|[\u2e80-\ud7af]")
_ENDING = re.compile(r"(?<=\w{3})(ies|ing|ed|es|e|y|(?<!s)s)$")


def finder_tools(overview: str) -> tuple[ToolDefinition, ...]:
    def tool(name: str, words: str, hints: Annotations, **given: JsonObject) -> ToolDefinition:
        """The first argument is required."""
        schema: JsonObject = {"type": "object", "properties": given, "required": list(given)[:1]}
        schema["additionalProperties"] = False
        return ToolDefinition(name, words, schema, None, hints, SOURCE)

    text, reads = {"type": "string"}, Annotations(read_only_hint=True)
    search = f"Find more operations of this site's API, by a few words. {overview}"
    describe = "Give the arguments of an operation, or one `part` of them, such as body.address."
    call = "Run an operation of this site's API. Look up its arguments first."
    # The runtime asks about the operation itself. Any other caller must assume the worst.
    worst = Annotations(read_only_hint=False, destructive_hint=True)
    return (
        tool(SEARCH, search, reads, query=text | {"maxLength": 500}),
        tool(DESCRIBE, describe, reads, operation=text, part=text),
        tool(CALL, call, worst, operation=text, arguments={"type": "object"}),
    )


class Index:
    """Ranks with BM25. A word counts most in an operation's name and title."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._counts = [Counter(_terms_of(entry)) for entry in entries]
        self._holders = Counter(term for counts in self._counts for term in counts)
        self._usual_length = sum(counts.total() for counts in self._counts) / len(entries)

    def search(self, query: str) -> list[Entry]:
        """The best first."""
        total = len(self._entries)
        rarities = {
            term: math.log(1 + (total - held + 0.5) / (held + 0.5))
            for term in _terms(query)
            if (held := self._holders[term])
        }

        def score(entry: Entry, counts: Counter[str]) -> float:
            if query.strip() in (entry.name, entry.name.partition(".")[2]):
                return math.inf
            damping = 1.2 * (0.25 + 0.75 * counts.total() / self._usual_length)
            return sum(rarity * counts[t] / (counts[t] + damping) for t, rarity in rarities.items())

        scored = zip(map(score, self._entries, self._counts), self._entries, strict=True)
        return [entry for value, entry in sorted(scored, key=lambda each: -each[0]) if value]


def _terms_of(entry: Entry) -> list[str]:
    title, _, rest = entry.summary.partition(". ")
    route = re.sub(r"\{[^}]*\}", "", entry.path)
    others = " ".join([rest, route, entry.method, _VERBS.get(entry.method, ""), *entry.tags])
    return _terms(f"{entry.name} {title}") * 2 + _terms(others)


def _terms(text: str) -> list[str]:
    words = (word.lower() for word in _WORD.findall(text))
    return [_ENDING.sub("", word) for word in words if word not in _FILLERS]
