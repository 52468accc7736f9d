"""What a visitor is told when a model call fails.

A provider's own words can name the account, an inner address or a part of the key.
"""

from ..errors import AgentError, Code
from ..memory.overflow import is_overflow

_PASSED_ON: dict[str, str] = {
    Code.MODEL_DECLINED: "The model's provider declined to go on.",
    Code.MODEL_INTERRUPTED: "The model's provider ended the answer early.",
    Code.MODEL_SILENT: "The model's provider has stopped responding.",
    Code.IMAGES_REFUSED: "The model did not accept an image.",
    Code.REQUEST_TOO_LARGE: "The model's provider found the request too large.",
}


def explain(error: AgentError) -> tuple[Code, str]:
    if is_overflow(error):
        return Code.CONTEXT_WINDOW_EXCEEDED, "The request does not fit the model's context."
    if error.code in _PASSED_ON:
        return Code(error.code), _PASSED_ON[error.code]
    # Given API_KEY_REQUIRED, the widget would ask the visitor for a key.
    if error.code == Code.API_KEY_REQUIRED:
        return Code.MODEL_FAILED, "The model's provider refused this site's key. Tell its owner."
    if error.status:
        return Code.MODEL_FAILED, f"The model's provider answered with status {error.status}."
    if error.connection_failed:
        return Code.MODEL_FAILED, "The server's connection to the model failed."
    return Code.MODEL_FAILED, "The model's provider did not complete its reply."
