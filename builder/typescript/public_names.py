"""How Python's types appear in the published declarations, where that differs from Python.

A dataclass that is not listed here is declared under its own name, with its own docstrings, as
soon as a listed type or a public intent mentions it.
"""

from typing import Any

from pywidget import events
from pywidget.controller import state, turn_dependencies
from pywidget.conversation.branch import Versions
from pywidget.conversation.entries import Output
from pywidget.hosts.browser import intents
from pywidget.limits import Limits, Spent
from pywidget.memory import MemorySettings, Summary
from pywidget.protocol import messages, stream
from pywidget.tools import definition
from pywidget.trace import TraceSnapshot, records

NAMES: dict[Any, str] = {
    messages.Role: "MessageRole",
    messages.UrlImage: "UrlImageSource",
    messages.Base64Image: "Base64ImageSource",
    messages.UrlImage | messages.Base64Image: "ImageSource",
    messages.Block: "ContentBlock",
    messages.Message: "AgentMessage",
    messages.Context: "ConversationContext",
    messages.ConversationDetail: "ConversationDetail",
    messages.ConversationSave: "ConversationSaveBody",
    definition.Annotations: "ToolAnnotations",
    definition.ToolCallContext: "ToolCallContext",
    definition.ToolResult: "ToolCallResult",
    Output: "ToolAttachment",
    Versions: "MessageVersions",
    stream.RunContext: "ModelCallContext",
    stream.ModelTool: "ModelToolDefinition",
    stream.ModelRequest: "ModelRequest",
    stream.StopReason: "ModelStopReason",
    stream.Usage: "ModelUsage",
    stream.Start: "ModelBlockStart",
    stream.Delta: "ModelBlockDelta",
    stream.ModelEvent: "ModelStreamEvent",
    events.Outcome: "AgentRunOutcome",
    events.Interrupt: "AgentInterrupt",
    events.RunResult: "AgentRunResult",
    events.ToolFinished: "ToolResultEvent",
    events.Progress: "AgentProgressEvent",
    events.FinalEvent: "AgentTerminalLifecycleEvent",
    events.LifecycleEvent: "AgentLifecycleEvent",
    Summary: "SummaryEvent",
    turn_dependencies.TurnEnded: "TurnEndEvent",
    turn_dependencies.FeedbackGiven: "FeedbackEvent",
    Limits: "AgentExecutionLimits",
    Spent: "SpentLimits",
    MemorySettings: "MemorySettings",
    records.UserInput: "UserInputTraceRecord",
    records.ModelCall: "ModelCallTraceRecord",
    records.ToolCall: "ToolCallTraceRecord",
    records.Confirmation: "ConfirmationTraceRecord",
    records.Record: "CallTraceRecord",
    records.Failure: "TraceFailure",
    records.Trace: "ExecutionTrace",
    TraceSnapshot: "CallTraceSnapshot",
    state.Status: "AgentStatus",
    state.Notice: "AgentNotice",
    state.AgentState: "AgentState",
    intents.ImageAttachment: "ImageAttachment",
}

MEMBERS = {
    # Python accepts more than it ever produces.
    "ToolDefinition.source": "source: ToolSource",
    "Completed.stopReason": 'stopReason: "end-turn" | "stop-sequence" | "other"',
    # An interceptor may set these to null.
    "ModelRequest.model": "model?: string | null",
    "ModelRequest.temperature": "temperature?: number | null",
    "ModelRequest.maxTokens": "maxTokens?: number | null",
}

DOCS = {
    "ModelState": "Opaque: store it and send it back.",
    "ToolAnnotations.requireConfirmation": (
        "When absent, the user is asked unless `readOnlyHint` is true."
    ),
    "PageStep": "One thing that a page tool will do. Texts that do not apply are empty.",
    "PageStep.previous": "What the control holds before the step.",
    "PageStep.findings": (
        "For a click or a key: fields that an earlier action left with another value than approved."
    ),
    "MemorySettings": "Tokens are estimated, not counted.",
    "ExecutionTrace": "Times are epoch milliseconds, and null until that step has ended.",
    "PendingConfirmation.canAllow": "Whether `allowTool` is on offer.",
    "PendingConfirmation.steps": "Only for a page tool.",
    "ToolAttachment.blob": "Give it to `readAttachment` for the whole file.",
    "AgentState.allowedTools": (
        "The names of the tools that run without asking for as long as this conversation is open."
    ),
}
"""For the readers of the declarations, where Python has no docstring or one about its insides."""
