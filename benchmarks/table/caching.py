"""How much of the input a provider could take from its cache. It counts tokens, and no time."""

from tests.support.http import serving
from tests.support.model import Call, Think
from tests.support.vendors import CachingChat, Claude, Gpt

from ..harness import OURS, Figure, Lab, Readings, Target, require

TARGET = Target("at most 20%", value=20)
SERVERS = {"anthropic": Claude, "openai-responses": Gpt, "openai": CachingChat}
_SENTENCE = "Each bin holds twelve crates of apples, and ships on Monday. "
_SENTENCE_TOKENS = 13
# Questions, tool rounds in each, and the tokens of a tool's result.
TALKS = {
    "A turn of 15 rounds": (1, 15, 400),
    "The same, with results large enough for a summary": (1, 15, 2_000),
    "10 questions": (10, 0, 0),
    "10 questions with a round each": (10, 1, 400),
}


def _prose(tokens: int) -> str:
    return _SENTENCE * (tokens // _SENTENCE_TOKENS)


def measure(lab: Lab) -> Readings:
    with lab.browser() as browser:
        tab = browser.open(lab.published.page("pages/caching.js", lab.published.plain()))
        for talk, (questions, rounds, result_tokens) in TALKS.items():
            for api, kind in SERVERS.items():
                server = kind()
                server.summary = _prose(300)
                for _ in range(questions):
                    server.will(
                        *([Think("Hm"), Call("orders", {"page": n})] for n in range(rounds))
                    )
                    server.will([Think("So"), _prose(200)])
                with serving(server) as url:
                    texts = _prose(600), _prose(result_tokens)
                    tab.call("converse", f"{url}/v1", api, *texts, questions)
                require(not server.replies, "the conversation ended early")
                share = 1 - server.cache.cached_tokens / server.cache.input_tokens
                yield Figure(f"{talk}, `{api}`: not cached", "%", TARGET).of(OURS, 100 * share)
