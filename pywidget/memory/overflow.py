"""Whether a request fits a model's context window, and how servers say that it did not."""

import re

from ..errors import AgentError, Code
from ..protocol.stream import ModelRequest
from .tokens import estimate_request

SMALLEST_WINDOW_TOKENS = 2_048
_MAX_RESERVE_TOKENS = 8_192

OVERFLOW_CODES = frozenset(
    {"context_length_exceeded", "exceed_context_size_error", "tokens_limit_reached"}
)
# Most providers, and the servers that pass their errors on, have no code for it.
_OVERFLOW = (
    r"context[ _](length|size|window|limit)|(prompt|input) ((is )?too long|token count)"
    r"|(exceeds|than)( the)? max(imum)? (\w+ ){0,2}length|maximum (prompt|input) length"
    r"|exceeded model token limit|tokens exceed the configured limit|too many tokens: "
    r"|exceeds the maximum number of tokens|reduce the length of the (messages|prompt|input)"
    r"|`max_new_tokens` must be|current length is \d+ while limit|range of input length"
)
# The size of the request stands in the same sentence, and an error's number after "limit (".
_WINDOW = (
    r"(?:context (?:length|size|window)|maximum (?:\w+ ){1,2}length|limit(?! \()|tokens allowed"
    r"|n_ctx|max size|cannot exceed|length should be \[1,)"
    r"(?: is| of|:)? \(?(?:only )?(\d[\d,]{2,11})(?![\d,]* \+)"
    r"|> (\d{3,9})(?: maximum|,)|with (\d{3,9}) maximum context|must be <= (\d{3,9})"
)


def says_overflow(words: str) -> bool:
    return bool(re.search(_OVERFLOW, words, re.IGNORECASE))


def window_in(words: str) -> int | None:
    """The window's size, from a server's words about an overflow."""
    found = re.search(_WINDOW, words, re.IGNORECASE)
    return int(found[found.lastindex or 0].replace(",", "")) if found else None


def is_overflow(error: AgentError) -> bool:
    """An /ai server of another make reports one as an ordinary failure of the model."""
    return error.code == Code.CONTEXT_WINDOW_EXCEEDED or (
        error.code == Code.MODEL_FAILED and error.status != 429 and says_overflow(error.message)
    )


def input_room(window_tokens: int) -> int:
    """The rest of the window is for the reply, and for the error of our estimate."""
    return window_tokens - min(window_tokens // 4, _MAX_RESERVE_TOKENS)


def fits(request: ModelRequest, window_tokens: int) -> bool:
    """A request that no summary could shorten may use the room for the reply too."""
    roles = [message.role for message in request.messages if message.role != "tool"]
    has_history = "assistant" in roles[:-1]
    return estimate_request(request) <= (
        input_room(window_tokens) if has_history else window_tokens
    )


def larger_context(needed_tokens: int) -> str:
    """The remedy, with a size that leaves room for a conversation."""
    size = 2 ** (2 * needed_tokens).bit_length()
    return (
        f"Give the model a larger context (for Ollama, start it with OLLAMA_CONTEXT_LENGTH={size}; "
        f"for llama.cpp, with --ctx-size {size}), or offer it fewer tools."
    )
