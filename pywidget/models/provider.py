"""Where a model is served, and what its failures mean for the person who set it up."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..errors import AgentError, Code
from ..shapes import loads

_MAX_DETAIL_CHARACTERS = 300


@dataclass(slots=True)
class Provider:
    url: str
    model: str
    api_key: str | None = field(default=None, repr=False)

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    def route(self, path: str) -> str:
        """People paste the base URL with a trailing slash, or with the route already on it."""
        parts = urlsplit(self.url.strip())
        return parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path).geturl()

    def refusal(self, status: int, body: str) -> AgentError:
        try:
            detail = self._detail(loads(body))
        except ValueError:
            detail = "" if body.lstrip().startswith("<") else self._detail(body)
        code, problem = Code.MODEL_FAILED, f"answered with status {status}"
        if status == 401 or (status == 403 and not self.api_key):
            code = Code.API_KEY_REQUIRED
            problem = "did not accept the API key" if self.api_key else "needs an API key"
        elif status == 404:
            problem = f"has no such route or model; check the URL and the name {self.model!r}"
        elif status == 413:
            code, problem = Code.REQUEST_TOO_LARGE, "found the request too large"
        message = f"{self.host} {problem}. {detail}".strip()
        return AgentError(code, message, retryable=status == 429 or status >= 500, status=status)

    def failure(self, error: Any) -> AgentError:
        """For an error that arrives inside a successful response."""
        return AgentError(Code.MODEL_FAILED, f"{self.host} failed: {self._detail(error)}")

    def unreachable(self, cause: AgentError) -> AgentError:
        return AgentError(
            Code.NETWORK_ERROR,
            f"{self.host} could not be reached. Check the URL, that the server is running, and, "
            f"in a browser, that it allows this page's origin (CORS). ({cause})",
        )

    def _detail(self, error: Any) -> str:
        while isinstance(error, dict | list) and error:
            if isinstance(error, list):
                error = error[0]
            elif key := next((k for k in ("error", "message", "detail") if error.get(k)), None):
                error = error[key]
            else:
                break
        text = str(error or "").strip()
        # Some providers quote the key that they refuse.
        return (text.replace(self.api_key, "[key]") if self.api_key else text)[
            :_MAX_DETAIL_CHARACTERS
        ]
