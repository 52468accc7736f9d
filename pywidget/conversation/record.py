"""The tree of a conversation's entries. Two copies merge by putting one's entries in the other."""

import time
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any, TypeVar

from .entries import Answer, AttachedFile, Call, Entry, Node, Question, Rated, Summary

E = TypeVar("E", bound=Entry)


def revised(entry: E, **changes: Any) -> E:
    return replace(entry, version=entry.version + 1, **changes)


_age = attrgetter("at", "id")


class Record:
    def __init__(self, entries: Iterable[Entry] = (), tip: str | None = None) -> None:
        self.nodes: dict[str, Node] = {}
        self.calls: dict[str, Call] = {}
        self.summaries: dict[str | None, Summary] = {}
        """By parent."""
        self.changes: list[str | None] = []
        """For each change of a node or a call, its parent. Projections catch up from this."""
        self.revision = 0
        """Goes up with every change, also of a summary."""
        self.forks: set[str | None] = set()
        """The nodes after which there is more than one version."""
        self.ratings: dict[str, Rated] = {}
        self._children: dict[str | None, list[str]] = {}
        self._orphans: dict[str, list[Entry]] = defaultdict(list)
        self._latest = 0
        self._tip = tip
        self.merge(entries)

    def __iter__(self) -> Iterator[Entry]:
        yield from self.nodes.values()
        yield from self.calls.values()
        yield from self.summaries.values()
        yield from self.ratings.values()

    @property
    def tip(self) -> str | None:
        """The last node of the active branch, which grows with whatever is added to it."""
        return self.newest_leaf(self._tip if self._tip in self.nodes else None)

    @tip.setter
    def tip(self, node_id: str | None) -> None:
        self._tip = node_id

    @property
    def has_gaps(self) -> bool:
        """Whether some entries still wait for their parent."""
        return bool(self._orphans)

    @property
    def outputs(self) -> dict[str, int]:
        """The size of each, by its blob's id."""
        return {out.blob: out.size for call in self.calls.values() for out in call.outputs or ()}

    @property
    def files(self) -> list[AttachedFile]:
        return _files_of(self.nodes.values())

    @property
    def blobs(self) -> dict[str, int]:
        """The size of each, by id."""
        return self.outputs | {file.blob: file.size for file in self.files}

    @property
    def next_at(self) -> int:
        """Later than every entry, even if the clock has been set back."""
        return self._latest + 1

    def now(self) -> int:
        return max(round(time.time() * 1000), self.next_at)

    def find(self, entry: Entry) -> Entry | None:
        """This record's own copy."""
        if isinstance(entry, Summary):
            return self.summaries.get(entry.parent)
        if isinstance(entry, Rated):
            return self.ratings.get(entry.id)
        return (self.calls if isinstance(entry, Call) else self.nodes).get(entry.id)

    def merge(self, entries: Iterable[Entry]) -> None:
        """In any order. An entry whose parent is missing waits for it, so there is no cycle."""
        for entry in sorted(entries, key=_age):
            self.put(entry)

    def put(self, entry: Entry) -> None:
        """Does nothing if the record has that version of it, or a later one."""
        if entry.parent is not None and entry.parent not in self.nodes:
            self._orphans[entry.parent].append(entry)
        elif self._keep(entry) and entry.id in self._orphans:
            due = self._orphans.pop(entry.id)
            while due:
                if self._keep(orphan := due.pop()):
                    due += self._orphans.pop(orphan.id, ())

    def has_children(self, node_id: str | None) -> bool:
        return node_id in self._children

    def children(self, node_id: str | None) -> list[Node]:
        """Oldest first. None stands for the start of the conversation."""
        return [self.nodes[child] for child in self._children.get(node_id, ())]

    def newest_leaf(self, node_id: str | None) -> str | None:
        while children := self._children.get(node_id):
            if node_id in self.forks and not (children := list(filter(self._stands, children))):
                break
            node_id = children[-1]
        return node_id

    def path(self, node_id: str | None) -> list[Node]:
        """From the start of the conversation to that node."""
        nodes = []
        while node_id is not None:
            nodes.append(node := self.nodes[node_id])
            node_id = node.parent
        return nodes[::-1]

    def files_up_to(self, node_id: str | None) -> list[AttachedFile]:
        return _files_of(self.path(node_id))

    def calls_of(self, answer: Answer) -> list[Call]:
        """Including those that have no entry yet."""
        return [
            self.calls.get(key) or Call(key, answer.id, answer.at, 0, call.call_id, call.name)
            for key, call in answer.calls.items()
        ]

    def questions_after(self, node_id: str | None) -> list[Node]:
        """The versions of the next question. Whatever begins a conversation counts as one."""
        children = self.children(node_id)
        return [child for child in children if node_id is None or isinstance(child, Question)]

    def endings_after(self, question_id: str) -> list[str]:
        """The versions of a question's answer, each as the last node of its turn."""
        endings = []
        due = [question_id]
        while due:
            children = self.children(node_id := due.pop())
            onward = [child.id for child in children if not isinstance(child, Question)]
            if not any(map(self._stands, onward)) or len(onward) < len(children):
                endings.append(self.nodes[node_id])
            due += onward
        return [node.id for node in sorted(endings, key=_age)]

    def _stands(self, node_id: str) -> bool:
        return not (isinstance(node := self.nodes[node_id], Answer) and node.withdrawn)

    def _keep(self, entry: Entry) -> bool:
        parent = entry.parent
        if isinstance(entry, Summary):
            old = self.summaries.get(parent)
            if old and (*_age(old), old.version) >= (*_age(entry), entry.version):
                return False
            self.summaries[parent] = entry
        elif isinstance(entry, Rated):
            if (rated := self.ratings.get(entry.id)) and not _follows(entry, rated):
                return False
            self.ratings[entry.id] = entry
        elif isinstance(entry, Call):
            if (call := self.calls.get(entry.id)) and not _follows(entry, call):
                return False
            self.calls[entry.id] = entry
            self.changes.append(parent)
        else:
            if (node := self.nodes.get(entry.id)) and not _follows(entry, node):
                return False
            self.nodes[entry.id] = entry
            self.changes.append(parent)
            if parent not in self._children:
                self._children[parent] = [entry.id]
            elif not node:
                insort(self._children[parent], entry.id, key=lambda each: _age(self.nodes[each]))
                self.forks.add(parent)
            if isinstance(entry, Answer) and entry.withdrawn:
                self.forks.add(parent)
        if entry.at > self._latest:
            self._latest = entry.at
        self.revision += 1
        return True


def _files_of(nodes: Iterable[Node]) -> list[AttachedFile]:
    return [file for node in nodes if isinstance(node, Question) for file in node.files or ()]


def _follows(new: Entry, old: Entry) -> bool:
    return new.version > old.version and new.parent == old.parent
