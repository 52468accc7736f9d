"""What a site's index adds to a rendered conversation.

Links into the site are checked, an answer gets its sources, and a question that has no answer gets
search results. The model is never told of those results, and they are not stored: they follow from
the question, so they are there again after a reload, whatever kept the answer from coming.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field, replace

from ...controller import RUNNING, AgentState
from ...conversation.entries import UNFINISHED_PREFIX
from ...errors import AgentError, ToolError
from ...protocol.messages import ContinueMessage
from ...tasks import spawn
from ...tools.definition import SourceSection
from ...tools.search.addresses import Addresses
from ...tools.search.index import SiteIndex
from ...tools.search.layout import file_at
from ...tools.search.tools import SiteTools
from ..nodes import Node, Nodes, element
from .fragments import Fragment
from .pages import View
from .site_sections import render_results, render_search_problem, render_searching, render_sources

_RESULTS = 5
_OWN_TOOLS = {tool.name for tool in SiteTools.definitions}

Place = tuple[str, str]
"""The path of a file, and an anchor."""


@dataclass(slots=True)
class _Turn:
    question_id: str
    question: str
    earlier: dict[Place, SourceSection]
    """What the turns before it retrieved."""
    retrieved: dict[Place, SourceSection] = field(default_factory=dict)
    is_about_the_site: bool = True
    """A turn that uses other tools is not."""
    is_answered: bool = False


class SiteView:
    def __init__(
        self,
        open_index: Callable[[], Awaitable[SiteIndex]],
        addresses: Addresses,
        redraw: Callable[[], None],
    ) -> None:
        """`redraw` is called when something that was asked of the index has come."""
        self._open_index = open_index
        self._addresses = addresses
        self._redraw = redraw
        self._state = AgentState()
        self._turns: dict[str, _Turn] = {}
        """By the id of each of their messages."""
        self._links: dict[str, str | None] = {}
        """By the path that a link gives, the address that works. None until one is known."""
        self._results: dict[str, Node] = {}
        self._failed_searches: set[str] = set()
        self._failed_links: set[str] = set()
        self._drawn: dict[str, tuple[Fragment, Fragment]] = {}

    def __call__(self, state: AgentState, view: View) -> View:
        self._follow(state)
        drawn, self._drawn = self._drawn, {}
        pages: list[list[Fragment | None]] = []
        turn = None
        for page in view.pages:
            shown: list[Fragment | None] = []
            pages.append(shown)
            for fragment in page:
                if fragment and fragment.question_id:
                    shown += self._results_for(turn)
                    turn = self._turns.get(fragment.question_id)
                elif fragment:
                    known = drawn.get(fragment.id)
                    if not (known and known[0] is fragment):
                        own = self._turns.get(fragment.answer_id or "", turn)
                        known = fragment, self._checked(fragment, own)
                    self._drawn[fragment.id] = known
                    shown.append(known[1])
                    continue
                shown.append(fragment)
        if pages and not (state.status in RUNNING or state.busy_elsewhere):
            pages[-1] += self._results_for(turn)
        return replace(view, pages=tuple(map(tuple, pages)))

    def _follow(self, state: AgentState) -> None:
        old, self._state = self._state, state
        # What could not be read of the index is tried again with the visitor's next attempt.
        if state.status in RUNNING and old.status not in RUNNING:
            while self._failed_searches:
                del self._results[self._failed_searches.pop()]
            while self._failed_links:
                del self._links[self._failed_links.pop()]
                self._drawn.clear()
        if state.messages is old.messages and state.tool_runs is old.tool_runs:
            return
        sources = {run.call_id: run.sources or () for run in state.tool_runs}
        self._turns, turn = {}, _Turn("", "", {})
        for message in state.messages:
            if message.role == "user" and not isinstance(message, ContinueMessage):
                turn = _Turn(message.id, message.text.strip(), turn.earlier | turn.retrieved)
            elif message.role == "assistant":
                turn.is_about_the_site &= all(call.name in _OWN_TOOLS for call in message.calls)
                is_cut_off = message.calls or message.id.startswith(UNFINISHED_PREFIX)
                turn.is_answered |= bool(message.text.strip()) and not is_cut_off
                for each in (s for call in message.calls for s in sources.get(call.call_id, ())):
                    turn.retrieved.setdefault((file_at(each.path), each.anchor), each)
            self._turns[message.id] = turn

    def _results_for(self, turn: _Turn | None) -> Iterator[Fragment]:
        if not (turn and turn.is_about_the_site and turn.question) or turn.is_answered:
            return
        if turn.question not in self._results:
            self._results[turn.question] = render_searching()
            spawn(self._search(turn.question))
        yield Fragment(f"results for {turn.question_id}", (self._results[turn.question],))

    async def _search(self, question: str) -> None:
        try:
            index = await self._open_index()
            found = await index.search(question, _RESULTS)
        except (AgentError, ToolError) as error:
            self._results[question] = render_search_problem(str(error))
            self._failed_searches.add(question)
        else:
            terms = index.terms_in(question)
            self._results[question] = render_results(found, terms, self._addresses)
        self._redraw()

    def _checked(self, fragment: Fragment, turn: _Turn | None) -> Fragment:
        linked: list[Place] = []
        known = turn.earlier | turn.retrieved if turn else {}

        def link(href: str, children: Nodes) -> "Node | None":
            if not (place := self._locate(href, turn)):
                return None
            if (address := self._address(place[0], known)) is None:
                return element("span", *children)
            linked.append((file_at(address), place[1]))
            return element("#site-link", *children, href=self._addresses.of(address, place[1]))

        nodes = _with_links(fragment.nodes, link)
        if turn and fragment.answer_id:
            cited = dict.fromkeys(filter(None, (_meant(place, known) for place in linked)))
            if cited or turn.retrieved:
                retrieved = list(turn.retrieved.values())
                nodes += (render_sources(list(cited), retrieved, self._addresses),)
        return fragment if nodes is fragment.nodes else replace(fragment, nodes=nodes)

    def _locate(self, href: str, turn: _Turn | None) -> tuple[str, str] | None:
        # A place on the visitor's own page, which the browser finds.
        if href.startswith(("#", "?")):
            return None
        place = self._addresses.locate(href)
        # Other tools may tell of other parts of the host. Without them, the site is what is meant.
        if not place and (turn is None or turn.is_about_the_site):
            return self._addresses.locate_without_prefix(href)
        return place

    def _address(self, path: str, known: dict[Place, SourceSection]) -> str | None:
        if retrieved := _meant((file_at(path), ""), known):
            return retrieved.path
        if path not in self._links:
            self._links[path] = None
            spawn(self._look_up(path))
        return self._links[path]

    async def _look_up(self, path: str) -> None:
        try:
            self._links[path] = await (await self._open_index()).address(path)
        except (AgentError, ToolError):
            self._failed_links.add(path)
        else:
            self._drawn.clear()
            self._redraw()


def _with_links(nodes: Nodes, link: Callable[[str, Nodes], "Node | None"]) -> Nodes:
    """The same objects where nothing changes, so that they are not sent again."""

    def visit(node: Node) -> Node:
        if isinstance(node, str):
            return node
        tag, attributes, children = node
        if tag == "#link":
            return link(attributes["href"], children) or node
        inner = _with_links(children, link)
        return node if inner is children else (tag, attributes, inner)

    changed = tuple(map(visit, nodes))
    return nodes if all(a is b for a, b in zip(nodes, changed, strict=True)) else changed


def _meant(place: Place, known: dict[Place, SourceSection]) -> SourceSection | None:
    """A link to a whole page stands for the first section that was retrieved of it."""
    if place in known or place[1]:
        return known.get(place)
    return next((section for (page, _), section in known.items() if page == place[0]), None)
