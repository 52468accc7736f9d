"""Keeps the page's copy of the state, and of the view, equal to Python's."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from dataclasses import fields, replace
from operator import attrgetter

from ...controller import RUNNING, AgentState, Status
from ...tasks import logger, spawn
from ...views import View, ViewRenderer
from ...views.markdown.lazy import import_renderer
from .bridge import Remote
from .packs import Packs
from .patches import diff

# Painting is most of what streaming costs the page. This has text on screen within 100 ms.
_FRAME_SECONDS = 0.075
# A browser lays out a whole paragraph or table again for each change. So that a long answer costs
# no more for each character than a short one, its frames are further apart.
_FRAME_SECONDS_PER_CHARACTER = _FRAME_SECONDS / 20_000
# Steps of a turn that follow each other faster than this are drawn together.
_STEP_SECONDS = 0.04
# Lets the visitor's intents through, and the page draw, between slices of a long conversation.
_SLICE_PAUSE_SECONDS = 0.005
# A question that waited for Python is on its way by then, and its answer is still to come.
_RENDERER_DELAY_SECONDS = 0.2
_all_but_the_reply = attrgetter(
    *(each.name for each in fields(AgentState) if each.name != "streaming_assistant")
)

Additions = Callable[[AgentState, View], View]
OpenAdditions = Callable[[Callable[[], None]], Awaitable[Additions]]
"""Loads what a feature adds to each view. It is given the function that asks for a new view."""


def _stage(state: AgentState) -> tuple[object, ...]:
    """Subscribers see every stage. Of the states that one step makes within it, only the last."""
    return state.status, state.error, state.pending_confirmation, not state.streaming_assistant


def _only_more_text(old: AgentState, new: AgentState) -> bool:
    both_streaming = old.streaming_assistant and new.streaming_assistant
    return bool(both_streaming) and _all_but_the_reply(old) == _all_but_the_reply(new)


def _is_between_steps(state: AgentState) -> bool:
    return state.status in (Status.STREAMING, Status.CALLING_TOOL) and not state.streaming_assistant


class Publisher:
    def __init__(
        self,
        page: Remote,
        packs: Packs,
        *,
        with_view: bool,
        open_additions: OpenAdditions | None = None,
        has_model: bool = True,
    ) -> None:
        self._page = page
        self._packs = packs
        self._asked_for: set[str] = set()
        self._renderer = ViewRenderer(self._has_pack) if with_view else None
        self._sent = self._latest = AgentState()
        self._due: list[AgentState] = []
        self._view = View()
        self._has_model = has_model
        self._open_additions = open_additions if with_view else None
        self._additions: Additions | None = None
        self._opening: asyncio.Task[None] | None = None
        self._next_frame = self._next_step = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._slice_timer: asyncio.TimerHandle | None = None
        if with_view:
            asyncio.get_event_loop().call_later(_RENDERER_DELAY_SECONDS, import_renderer)
        self._load_additions()

    def __call__(self, state: AgentState) -> None:
        if state.status in RUNNING and self._latest.status not in RUNNING:
            self._load_additions()
        if self._due and (_stage(self._due[-1]) == _stage(state) or self._due_is_no_news):
            self._due[-1] = state
        elif not self._due and _only_more_text(self._latest, state):
            self._latest = state
            if self._timer is None:
                wait = self._next_frame - time.monotonic()
                self._timer = asyncio.get_running_loop().call_later(wait, self._send)
        else:
            self._due.append(state)
            self._page.bridge.defer(lambda: self._show(self._due.pop(0)))

    @property
    def _due_is_no_news(self) -> bool:
        """Whether the newest state that waits only ends a stage which subscribers have seen."""
        before, newest = (self._latest, *self._due)[-2:]
        return _is_between_steps(newest) and _stage(before) == _stage(newest)

    def _show(self, state: AgentState) -> None:
        self._latest = state
        self._send()

    def stop_rendering(self) -> None:
        """For a controller that is gone, whose conversation may still have slices to come."""
        self._renderer = None

    def _load_additions(self) -> None:
        """At the start, and again with each turn for as long as that has failed."""

        async def load(open_additions: OpenAdditions) -> None:
            try:
                self._additions = await open_additions(self._send_slice)
            except Exception:
                self._opening = None
                logger.exception("Answers are shown without sources or search results")
            else:
                self._send_slice()

        if self._open_additions and not self._opening:
            self._opening = spawn(load(self._open_additions))

    def _render(self) -> View:
        if not self._renderer:
            return self._view
        view = self._renderer.render(self._latest)
        view = self._additions(self._latest, view) if self._additions else view
        return view if self._has_model else replace(view, has_model=False)

    def _has_pack(self, name: str) -> bool:
        if not (has := self._packs.has(name)) and name not in self._asked_for:
            self._asked_for.add(name)
            spawn(self._redraw_with(name))
        return has

    async def _redraw_with(self, pack: str) -> None:
        try:
            await self._packs.require(pack)
        except Exception:
            logger.exception("Answers are shown without the %s pack", pack)
        else:
            if self._renderer:
                self._renderer.use_new_pack()
            self._send_slice()

    def _send_slice(self) -> None:
        if self._slice_timer:
            self._slice_timer.cancel()
            self._slice_timer = None
        if self._renderer:
            self._renderer.render_more()
        # Each step of a turn would otherwise wait behind a slice.
        self._send(_FRAME_SECONDS if self._latest.status in RUNNING else _SLICE_PAUSE_SECONDS)

    def _send(self, until_next_slice: float = _FRAME_SECONDS) -> None:
        """By default the page has a frame to itself, to draw what the visitor is waiting for."""
        # Or this patch would wait behind a deferred state, whose own patch builds on it.
        self._page.bridge.catch_up()
        if self._timer:
            self._timer.cancel()
            self._timer = None
        started = time.monotonic()
        is_step = self._renderer and all(map(_is_between_steps, (self._sent, self._latest)))
        if is_step and started < self._next_step:
            view = self._view
            loop = asyncio.get_running_loop()
            self._timer = loop.call_later(self._next_step - started, self._send)
        else:
            view, self._next_step = self._render(), started + _STEP_SECONDS
        patches = diff(self._sent, self._latest), diff(self._view, view)
        if any(patches):
            self._page.notify("publish", *patches)
        self._sent, self._view = self._latest, view
        if self._renderer and self._renderer.unfinished and not self._slice_timer:
            loop = asyncio.get_running_loop()
            self._slice_timer = loop.call_later(until_next_slice, self._send_slice)
        reply = self._latest.streaming_assistant
        length = len(reply.content or reply.reasoning) if reply and self._renderer else 0
        interval = max(_FRAME_SECONDS, length * _FRAME_SECONDS_PER_CHARACTER)
        # A slow frame must leave time to read the stream.
        now = time.monotonic()
        self._next_frame = max(started + interval, now + (now - started))
