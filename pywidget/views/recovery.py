"""Which ways out the widget offers for each error.

This is data, which the build gives to the page, because some errors mean that Python is not
running. `Intents.apply_remedy` carries out the one that the visitor picks.
"""

from typing import Literal

from ..errors import Code

Remedy = Literal["retry", "save-as-new", "drop-images", "move-last-turn"]
Condition = Literal["always", "retryable", "saveFailed", "hasMessages", "hasImages"]
Offer = tuple[str, Remedy, tuple[Condition, ...]]
"""The name of a button's text, what it does, and the conditions of which one must hold."""

_TRY_AGAIN: Offer = "retry", "retry", ("always",)
# Whatever a server answers to a save, saving again is the only way to keep what is on screen.
_TRY_AGAIN_IF_USEFUL: Offer = "retry", "retry", ("retryable", "saveFailed")
# A turn that has met a limit goes on from its last result, so nothing is done twice.
_CONTINUE: Offer = "continue", "retry", ("always",)
_SAVE_AS_NEW: Offer = "keepMine", "save-as-new", ("hasMessages",)
_DROP_IMAGES: Offer = "dropImages", "drop-images", ("hasImages",)
_MOVE_LAST_TURN: Offer = "continueInNew", "move-last-turn", ("always",)

PAUSES = (Code.AGENT_EXECUTION_TIMEOUT, Code.AGENT_MAX_MODEL_CALLS, Code.AGENT_MAX_TOOL_CALLS)
"""The limits of a turn. Nothing has gone wrong, so the widget does not show them as faults."""

DEFAULT_OFFERS = (_TRY_AGAIN,)
"""For every code that is not listed below, including those that a server or a host makes up."""

OFFERS: dict[str, tuple[Offer, ...]] = {
    **dict.fromkeys(PAUSES, (_CONTINUE,)),
    Code.CONVERSATION_CONFLICT: (_TRY_AGAIN, _SAVE_AS_NEW),
    Code.CONVERSATION_NOT_FOUND: (_TRY_AGAIN_IF_USEFUL, _SAVE_AS_NEW),
    Code.IMAGES_REFUSED: (_TRY_AGAIN_IF_USEFUL, _DROP_IMAGES),
    # A provider may give no hint that an image is the cause.
    Code.MODEL_FAILED: (_TRY_AGAIN, _DROP_IMAGES),
    Code.REQUEST_TOO_LARGE: (_TRY_AGAIN_IF_USEFUL, _DROP_IMAGES, _MOVE_LAST_TURN),
    **dict.fromkeys(
        (
            Code.API_KEY_REQUIRED,
            Code.INVALID_ARGUMENT,
            Code.LOCAL_NETWORK_BLOCKED,
            Code.MCP_FAILED,
            Code.ORIGIN_FORBIDDEN,
            Code.QUOTA_EXCEEDED,
            Code.TOOL_FAILED,
            Code.TOOL_FORBIDDEN,
            Code.TOOL_OUTCOME_UNKNOWN,
            Code.TOOL_RESULT_LIMIT_EXCEEDED,
            Code.UNSUPPORTED_SERVER,
            Code.USER_CHANGED,
            Code.WORKER_STOPPED,
        ),
        (_TRY_AGAIN_IF_USEFUL,),
    ),
}
