"""Where a model is served, and what its failures mean for the person who set it up."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from ..errors import AgentError, Code
from ..shapes import loads

_MAX_DETAIL_CHARACTERS = 300
_ABOUT_THE_KEY = re.compile(r"(invalid|incorrect) (x-)?api.key|api.key (is )?(not |in)valid", re.I)
_ABOUT_THE_MODEL = re.compile(r"\bmodel\b.{0,80}not (found|exist)|(invalid|unknown) model", re.I)


@dataclass(slots=True)
class Provider:
    url: str
    model: str
    api_key: str | None = field(default=None, repr=False)
    api: str = "openai"
    in_browser: bool = True
    """Whether the requests come from a page, which the provider has to allow."""

    @property
    def host(self) -> str:
        return urlsplit(self.url.strip()).netloc.rpartition("@")[2]

    def route(self, path: str) -> str:
        """People paste the base URL with a trailing slash, or with some of the route on it."""
        parts = urlsplit(self.url.strip())
        base = parts.path.rstrip("/").removesuffix(path).removesuffix(path.rpartition("/")[0])
        return parts._replace(path=base + path).geturl()

    def refusal(self, status: int, body: str) -> AgentError:
        try:
            detail = self._detail(loads(body))
        except ValueError:
            detail = "" if body.lstrip().startswith("<") else self._detail(body)
        code, problem = Code.MODEL_FAILED, f"answered with status {status}"
        retryable = (status == 429 or status >= 500) and "insufficient_quota" not in body
        # Some providers answer a wrong key with 400.
        if status == 401 or (status in (400, 403) and _ABOUT_THE_KEY.search(detail)):
            code = Code.API_KEY_REQUIRED
            problem = "did not accept the API key" if self.api_key else "needs an API key"
        elif status == 403 and not self.api_key:
            code, problem = Code.API_KEY_REQUIRED, "needs an API key"
        elif status < 500 and _ABOUT_THE_MODEL.search(detail):
            problem = f"has no model named {self.model!r}; check the name against its list"
        elif status in (404, 405):
            problem = f"has no such route or model; check the URL and the name {self.model!r}"
        elif status == 413:
            code, problem = Code.REQUEST_TOO_LARGE, "found the request too large"
        message = f"{self.host} {problem}. {detail}".strip()
        return AgentError(code, message, retryable=retryable, status=status)

    def failure(self, error: Any) -> AgentError:
        """For an error that arrives inside a successful response."""
        return AgentError(Code.MODEL_FAILED, f"{self.host} failed: {self._detail(error)}")

    def unreachable(self, cause: AgentError) -> AgentError:
        cors = ", and that it allows this page's origin (CORS)" if self.in_browser else ""
        return AgentError(
            Code.NETWORK_ERROR,
            f"{self.host} could not be reached. Check the URL, and that the server is running"
            f"{cors}. ({cause})",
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
