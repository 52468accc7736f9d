"""What a visitor is told when a model call fails.

A provider's own words can name the account, an inner address or a part of the key.
"""

from ..errors import AgentError, Code
from ..memory.keeper import is_overflow


def explain(error: AgentError) -> tuple[Code, str]:
    if is_overflow(error):
        return Code.CONTEXT_WINDOW_EXCEEDED, "The request does not fit the model's context."
    if error.code == Code.REQUEST_TOO_LARGE:
        return Code.REQUEST_TOO_LARGE, "The model's provider found the request too large."
    # Under its own code, the widget would ask the visitor for a key.
    if error.code == Code.API_KEY_REQUIRED:
        return Code.MODEL_FAILED, "The model's provider refused this site's key. Tell its owner."
    if error.status:
        return Code.MODEL_FAILED, f"The model's provider answered with status {error.status}."
    if error.connection_failed:
        return Code.MODEL_FAILED, "The server's connection to the model failed."
    return Code.MODEL_FAILED, "The model's provider did not complete its reply."
