"""What a site's index adds to a rendered conversation.

Links into the site are checked, an answer gets its sources, and a question that has no answer gets
search results. The model is never told of those results, and they are not stored: they follow from
the question, so they are there again after a reload, whatever kept the answer from coming.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field, replace

from ...controller import RUNNING, AgentState
from ...errors import AgentError, ToolError
from ...tasks import spawn
from ...tools.definition import SourceSection
from ...tools.search.addresses import Addresses
from ...tools.search.index import SiteIndex
from ...tools.search.layout import canonical
from ...tools.search.tools import SiteTools
from ..nodes import Node, Nodes, element, label
from .fragments import Fragment
from .pages import View
from .site_sections import render_results, render_search_problem, render_sources

_RESULTS = 5
_OWN_TOOLS = {tool.name for tool in SiteTools.definitions}
_SEARCHING = element("p", label("searching"), class_="caption")

Place = tuple[str, str]
"""A canonical path, and an anchor."""


@dataclass(slots=True)
class _Turn:
    question_id: str
    question: str
    earlier: dict[Place, SourceSection]
    """What the turns before it retrieved."""
    retrieved: dict[Place, SourceSection] = field(default_factory=dict)
    wants_results: bool = True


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
        self._exists: dict[str, bool | None] = {}
        self._results: dict[str, Node] = {}
        self._failed: set[str] = set()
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
                    pair = known if known and known[0] is fragment else self._checked(fragment)
                    self._drawn[fragment.id] = pair
                    shown.append(pair[1])
                    continue
                shown.append(fragment)
        if pages and not (state.status in RUNNING or state.busy_elsewhere):
            pages[-1] += self._results_for(turn)
        return replace(view, pages=tuple(map(tuple, pages)))

    def _follow(self, state: AgentState) -> None:
        old, self._state = self._state, state
        # A search that failed is made again once the visitor asks, or tries again.
        while self._failed and state.status in RUNNING and old.status not in RUNNING:
            del self._results[self._failed.pop()]
        if state.messages is old.messages and state.tool_runs is old.tool_runs:
            return
        sources = {run.call_id: run.sources or () for run in state.tool_runs}
        self._turns, turn = {}, _Turn("", "", {})
        for message in state.messages:
            if message.role == "user":
                turn = _Turn(message.id, message.text.strip(), turn.earlier | turn.retrieved)
            elif message.role == "assistant":
                names = {call.name for call in message.calls}
                # A turn that used other tools was not a question about the site.
                turn.wants_results &= names <= _OWN_TOOLS if names else not message.text.strip()
                for each in (s for call in message.calls for s in sources.get(call.call_id, ())):
                    turn.retrieved.setdefault((canonical(each.path), each.anchor), each)
            self._turns[message.id] = turn

    def _results_for(self, turn: _Turn | None) -> Iterator[Fragment]:
        if not (turn and turn.wants_results and turn.question):
            return
        if turn.question not in self._results:
            self._results[turn.question] = _SEARCHING
            spawn(self._search(turn.question))
        yield Fragment(f"results for {turn.question_id}", (self._results[turn.question],))

    async def _search(self, question: str) -> None:
        try:
            index = await self._open_index()
            found = await index.search(question, _RESULTS)
        except (AgentError, ToolError) as error:
            self._results[question] = render_search_problem(str(error))
            self._failed.add(question)
        else:
            terms = index.terms_in(question)
            self._results[question] = render_results(found, terms, self._addresses)
        self._redraw()

    def _checked(self, fragment: Fragment) -> tuple[Fragment, Fragment]:
        """The fragment as it was, and as it is shown."""
        linked: list[Place] = []
        nodes = self._with_site_links(fragment.nodes, linked)
        if turn := self._turns.get(fragment.answer_id or ""):
            known = turn.earlier | turn.retrieved
            cited = dict.fromkeys(filter(None, (_meant(place, known) for place in linked)))
            if cited or turn.retrieved:
                retrieved = list(turn.retrieved.values())
                nodes += (render_sources(list(cited), retrieved, self._addresses),)
        return fragment, fragment if nodes is fragment.nodes else replace(fragment, nodes=nodes)

    def _with_site_links(self, nodes: Nodes, linked: list[Place]) -> Nodes:
        """The same objects where nothing changes, so that they are not sent again."""
        changed = tuple(self._with_site_link(node, linked) for node in nodes)
        return nodes if all(a is b for a, b in zip(nodes, changed, strict=True)) else changed

    def _with_site_link(self, node: Node, linked: list[Place]) -> Node:
        if isinstance(node, str):
            return node
        tag, attributes, children = node
        if tag != "#link" or not (place := self._addresses.locate(attributes["href"])):
            inner = self._with_site_links(children, linked)
            return node if inner is children else (tag, attributes, inner)
        path, anchor = place
        if path not in self._exists:
            self._exists[path] = None
            spawn(self._look_up(path))
        if not self._exists[path]:
            return element("span", *children)
        linked.append((canonical(path), anchor))
        return element("#site-link", *children, href=self._addresses.of(path, anchor))

    async def _look_up(self, path: str) -> None:
        try:
            self._exists[path] = await (await self._open_index()).has(path)
        except (AgentError, ToolError):
            # Without the index, only a page that was once retrieved is known to exist.
            retrieved = (place for turn in self._turns.values() for place in turn.retrieved)
            self._exists[path] = any(page == canonical(path) for page, _ in retrieved)
        self._drawn.clear()
        self._redraw()


def _meant(place: Place, known: dict[Place, SourceSection]) -> SourceSection | None:
    """A link to a whole page stands for the first section that was retrieved of it."""
    if place in known or place[1]:
        return known.get(place)
    return next((section for (page, _), section in known.items() if page == place[0]), None)
