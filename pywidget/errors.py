"""The errors that pywidget raises, by who can act on them.

AgentError    a turn or a request failed; the visitor sees its code and message
ToolError     a tool declined; the model reads the message and can try something else
ConfigError   the site's developer set something up wrongly

An agent's hooks raise Refuse and Retry.
"""

from enum import StrEnum


class Code(StrEnum):
    """The codes that pywidget itself produces. A server or a host may use others."""

    AGENT_EXECUTION_FAILED = "AGENT_EXECUTION_FAILED"
    AGENT_EXECUTION_TIMEOUT = "AGENT_EXECUTION_TIMEOUT"
    AGENT_MAX_MODEL_CALLS = "AGENT_MAX_MODEL_CALLS"
    AGENT_MAX_TOOL_CALLS = "AGENT_MAX_TOOL_CALLS"
    API_KEY_REQUIRED = "API_KEY_REQUIRED"
    AUTH_REQUIRED = "AUTH_REQUIRED"
    CONTEXT_WINDOW_EXCEEDED = "CONTEXT_WINDOW_EXCEEDED"
    CONVERSATION_CONFLICT = "CONVERSATION_CONFLICT"
    CONVERSATION_FAILED = "CONVERSATION_FAILED"
    CONVERSATION_NOT_FOUND = "CONVERSATION_NOT_FOUND"
    DEVICE_MODEL_UNAVAILABLE = "DEVICE_MODEL_UNAVAILABLE"
    IMAGES_REFUSED = "IMAGES_REFUSED"
    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    INVALID_STATE = "INVALID_STATE"
    LOCAL_NETWORK_BLOCKED = "LOCAL_NETWORK_BLOCKED"
    MCP_FAILED = "MCP_FAILED"
    MODEL_DECLINED = "MODEL_DECLINED"
    MODEL_FAILED = "MODEL_FAILED"
    MODEL_FORBIDDEN = "MODEL_FORBIDDEN"
    MODEL_INTERRUPTED = "MODEL_INTERRUPTED"
    MODEL_OUTPUT_LIMIT_EXCEEDED = "MODEL_OUTPUT_LIMIT_EXCEEDED"
    MODEL_PROTOCOL_ERROR = "MODEL_PROTOCOL_ERROR"
    MODEL_SILENT = "MODEL_SILENT"
    NETWORK_ERROR = "NETWORK_ERROR"
    ORIGIN_FORBIDDEN = "ORIGIN_FORBIDDEN"
    QUOTA_EXCEEDED = "QUOTA_EXCEEDED"
    RATE_LIMITED = "RATE_LIMITED"
    REQUEST_TOO_LARGE = "REQUEST_TOO_LARGE"
    RUNTIME_UNAVAILABLE = "RUNTIME_UNAVAILABLE"
    SERVER_FAILED = "SERVER_FAILED"
    STORAGE_FAILED = "STORAGE_FAILED"
    TOOL_FAILED = "TOOL_FAILED"
    TOOL_FORBIDDEN = "TOOL_FORBIDDEN"
    TOOL_OUTCOME_UNKNOWN = "TOOL_OUTCOME_UNKNOWN"
    TOOL_RESULT_LIMIT_EXCEEDED = "TOOL_RESULT_LIMIT_EXCEEDED"
    UNSUPPORTED_SERVER = "UNSUPPORTED_SERVER"
    USER_CHANGED = "USER_CHANGED"
    WORKER_STOPPED = "WORKER_STOPPED"


class AgentError(Exception):
    """A failure with a stable code. `retryable` is a hint for the view and triggers nothing."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        retryable: bool | None = None,
        status: int | None = None,
        context_tokens: int | None = None,
    ) -> None:
        """`context_tokens` is the size of the window that a request did not fit, if known."""
        super().__init__(message)
        self.code = code
        self.message = message
        self.retryable = (
            code in (Code.NETWORK_ERROR, Code.MODEL_FAILED) if retryable is None else retryable
        )
        self.status = status
        self.context_tokens = context_tokens

    @property
    def connection_failed(self) -> bool:
        """A response with an error status is an answer, whatever code its body names."""
        return self.code == Code.NETWORK_ERROR and self.status is None

    @property
    def locks_out(self) -> bool:
        """Whether the person at the screen may no longer be the conversation's owner."""
        return self.code in (Code.AUTH_REQUIRED, Code.USER_CHANGED)

    @property
    def unanswered(self) -> bool:
        """Whether the request may have taken effect even though it failed for us."""
        unknown = (Code.NETWORK_ERROR, Code.WORKER_STOPPED, Code.TOOL_OUTCOME_UNKNOWN)
        return self.code in unknown or self.status in (502, 504)


class ToolError(Exception):
    """Raise this in a tool to give the model an error result with exactly this message."""


class Refuse(Exception):  # noqa: N818 (it is a decision, and no error)
    """Raise this in `before_question` or `after_answer`. The message is shown as the answer."""


class Retry(Exception):  # noqa: N818
    """Raise this in `after_answer`. The model reads the message, and answers again."""


class ConfigError(Exception):
    """A setting, a tool's signature or a project file cannot be used."""


def as_agent_error(error: Exception, code: str = Code.INVALID_STATE) -> AgentError:
    """Keep an error that has a code; give any other this one."""
    if isinstance(error, AgentError):
        return error
    return AgentError(code, str(error) or type(error).__name__)


def protocol_error(message: str) -> AgentError:
    return AgentError(Code.MODEL_PROTOCOL_ERROR, message)
