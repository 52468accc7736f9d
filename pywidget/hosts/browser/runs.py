"""The options of a run, from the parts that the page supplies."""

import asyncio
from dataclasses import dataclass, field, replace
from functools import partial

from ...errors import AgentError, Code
from ...events import (
    Cancelled,
    Decision,
    Inquiry,
    Interrupt,
    MessagesAdded,
    MessageUnrecorded,
    Progress,
    RunResult,
)
from ...limits import Limits, Spent
from ...memory import MemorySettings
from ...ports import Following, Hook
from ...protocol.json_codec import OMIT_NONE, JsonObject, read, reader
from ...protocol.messages import Context, classified
from ...protocol.stream import RunContext
from ...responder import Responder
from ...runtime import RuntimeOptions
from ...runtime.options import Ask, check_arguments
from ...tasks import spawn
from ...tools import ToolCallContext, ToolDefinition
from .bridge import Remote
from .packs import Packs
from .project_link import AgentCode, ProjectCode, WordedTools
from .remote import (
    RemoteHook,
    RemoteModel,
    RemoteModelInterceptor,
    RemoteToolInterceptor,
    RemoteTools,
)
from .shared import Shared


@dataclass(frozen=True, slots=True)
class RuntimeConfig:
    """The functions stay on the page, so this says only which of them there are."""

    limits: Limits
    hooks: int
    model_interceptors: int
    tool_interceptors: int
    now: bool
    create_id: bool
    on_hook_error: bool
    code: AgentCode | None = field(default=None, metadata=OMIT_NONE)

    def project(self, page: Remote) -> ProjectCode:
        return ProjectCode(page, self.code or AgentCode())


async def check_when_loaded(packs: Packs, tool: ToolDefinition, given: JsonObject) -> str | None:
    await packs.require("validation")
    return await check_arguments(tool, given)


def runtime_options(
    page: Remote, config: RuntimeConfig, shared: Shared, *first_hooks: Hook
) -> RuntimeOptions:
    # One of these two is the last step before a call counts as begun. A Python tool waits for its
    # worker here, so that a Stop or a reload in that time leaves it on record as never run.
    async def check(tool: ToolDefinition, given: JsonObject) -> str | None:
        fault = await check_when_loaded(shared.packs, tool, given)
        if not (fault or tool.needs_confirmation):
            await until_ready(tool)
        return fault

    async def review(
        tool: ToolDefinition, given: JsonObject, context: ToolCallContext, ask: Ask
    ) -> bool:
        if approved := await shared.page_link.review(tool, given, context, ask):
            await until_ready(tool)
        return approved

    async def until_ready(tool: ToolDefinition) -> None:
        if tool.source == "PYTHON":
            await page.call("untilReady", tool.name)

    default = RuntimeOptions()
    return RuntimeOptions(
        limits=config.limits,
        now=partial(page.call, "now") if config.now else default.now,
        create_id=partial(page.call, "createId") if config.create_id else default.create_id,
        check_arguments=check,
        review=review,
        rules=config.project(page),
        lend=shared.scopes.lend,
        asides=shared.asides,
        hooks=[*first_hooks, *(RemoteHook(page, index) for index in range(config.hooks))],
        on_hook_error=partial(page.call, "hookError") if config.on_hook_error else None,
        model_interceptors=[
            RemoteModelInterceptor(page, index) for index in range(config.model_interceptors)
        ],
        tool_interceptors=[
            RemoteToolInterceptor(page, index) for index in range(config.tool_interceptors)
        ],
    )


class PageExecution:
    """One run of a `DefaultAgentRuntime` that the page drives without a controller."""

    def __init__(
        self, page: Remote, config: RuntimeConfig, given: JsonObject, shared: Shared
    ) -> None:
        self._page = page
        given_history = read(Context, given["conversation"])
        history = replace(given_history, messages=tuple(map(classified, given_history.messages)))
        responder = Responder(
            RemoteModel(page),
            instructions=given.get("instructions"),
            memory=reader(MemorySettings | None)(given.get("memory")),
            options=runtime_options(page, config, shared),
        )
        self._added = MessagesAdded((), history.model_state)
        self._task = spawn(
            responder.respond(
                history,
                WordedTools(RemoteTools.of(page, given["toolSnapshot"]), config.project(page)),
                RunContext(given["traceId"], given.get("conversationId")),
                self,
                host_context=given.get("context"),
                spent=read(Spent, given.get("spent") or {}),
            )
        )

    def cancel(self) -> None:
        # Not at once: a task that is cancelled before its first step could not tell the hooks.
        asyncio.get_running_loop().call_soon(self._task.cancel)

    async def result(self) -> RunResult:
        await asyncio.wait([self._task])
        if self._task.cancelled():
            return RunResult(self._added.messages, self._added.model_state, Cancelled())
        return self._task.result()

    def notify(self, event: Progress) -> None:
        if isinstance(event, MessagesAdded):
            self._added = event
        if not isinstance(event, MessageUnrecorded):
            self._page.notify("emit", event)

    async def confirm(self, interrupt: Interrupt, following: Following | None = None) -> Decision:
        return Decision(await self._page.call("confirm", interrupt) is True)

    async def ask(self, inquiry: Inquiry) -> dict[str, str] | None:
        raise AgentError(Code.INVALID_STATE, "A page's own engine has no way to ask the user.")

    async def before_write(self) -> None:
        """Saving is a controller's business, and a page's own controller does its own."""
