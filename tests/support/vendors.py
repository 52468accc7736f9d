"""Scripted servers that enforce what vendors have published about their APIs.

They take the steps of `model.py`. The tests check their streams with the vendors' own SDKs.
"""

import json
import re
from hashlib import sha256
from itertools import accumulate, count

from .http import json_response
from .model import Call, Finish, OpenAIDialect, OpenAIServer, Think

_numbers = count(1)
MIN_CACHED_TOKENS = 1_024
LOOKBACK_BLOCKS = 20


def refusal(message, status=400, **details):
    return json_response({"error": {"message": message, **details}}, status)


def tokens(value):
    """Short runs of letters or of punctuation, which is near enough to a real tokenizer."""
    return len(re.findall(r"\w{1,7}|[^\w\s]{1,3}", json.dumps(value, ensure_ascii=False)))


def digest(value):
    return sha256(json.dumps(value).encode()).hexdigest()


class PromptCache:
    """A request is cached up to each of its marks, if that is at least 1,024 tokens. A later one
    hits if it has the same blocks up to such a place, at most 20 blocks before one of its marks."""

    def __init__(self, size=tokens):
        self._size = size
        self._written = set()
        self.input_tokens = self.cached_tokens = 0

    def use(self, blocks, marks):
        """Gives the number of all tokens, and of those from the cache."""
        sizes = list(accumulate(map(self._size, blocks)))
        keys = list(accumulate(blocks, lambda key, block: digest([key, block]), initial=""))[1:]
        near = {at for mark in marks for at in range(max(mark - LOOKBACK_BLOCKS, 0), mark + 1)}
        cached = max((sizes[at] for at in near if keys[at] in self._written), default=0)
        self._written |= {keys[mark] for mark in marks if sizes[mark] >= MIN_CACHED_TOKENS}
        self.input_tokens += sizes[-1]
        self.cached_tokens += cached
        return sizes[-1], cached


class CachingChat(OpenAIServer):
    """Chat Completions, cached up to the end of each request."""

    def __init__(self):
        super().__init__()
        self.cache = PromptCache()

    def answer(self, request):
        if request.path == "/v1/chat/completions":
            blocks = [request.json.get("tools"), *request.json["messages"]]
            self.cache.use(blocks, [len(blocks) - 1])
        return super().answer(request)


class Gpt(OpenAIServer):
    """A model that takes tools only through the Responses API."""

    def __init__(self):
        super().__init__()
        self.cache = PromptCache()
        self.refused = []

    def answer(self, request):
        if request.path == "/v1/responses":
            return self._responses(request, request.json)
        if request.path == "/v1/chat/completions" and "tools" in request.json:
            self.refused.append(request)
            return refusal(
                "Function tools with reasoning_effort are not supported for gpt-6 in "
                "/v1/chat/completions. Please use /v1/responses instead.",
                param="reasoning_effort",
            )
        return super().answer(request)

    def _responses(self, request, body):
        items = body["input"]
        if isinstance(items, str):
            items = [{"type": "message", "role": "user", "content": items}]
        if body.get("store") is not False:
            return refusal("This test's account may store nothing.")
        for item, following in zip(items, [*items[1:], {}], strict=True):
            if item["type"] == "reasoning" and item.get("encrypted_content") != digest(item["id"]):
                return refusal("It could not be verified.", code="invalid_encrypted_content")
            if item["type"] == "reasoning" and "id" not in following:
                return refusal(f"Item {item['id']} came without its required following item.")
        blocks = [body.get("tools"), body.get("instructions"), *items]
        return self.respond(request, ResponsesDialect(*self.cache.use(blocks, [len(blocks) - 1])))


class ResponsesDialect:
    def __init__(self, taken=31, cached=0):
        self.items, self.incomplete = [], None
        self.usage = {
            "input_tokens": taken,
            "input_tokens_details": {"cached_tokens": cached, "cache_write_tokens": 0},
            "output_tokens": 9,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": taken + 9,
        }

    def step(self, step):
        if not self.items:
            yield {"type": "response.created", "response": self._response("in_progress")}
        match step:
            case str():
                part = {"type": "output_text", "text": step, "annotations": []}
                item = {"type": "message", "role": "assistant", "status": "completed"}
                yield from self._item(
                    item | {"phase": "final_answer", "content": [part]},
                    {"content": []},
                    ("content_part.added", {"content_index": 0, "part": part | {"text": ""}}),
                    ("output_text.delta", {"content_index": 0, "delta": step, "logprobs": []}),
                )
            case Think(text):
                parts = [{"type": "summary_text", "text": each} for each in text.split("\n\n")]
                events = [
                    (f"reasoning_summary_{name}", {"summary_index": index, **fields})
                    for index, part in enumerate(parts)
                    for name, fields in [
                        ("part.added", {"part": part | {"text": ""}}),
                        ("text.delta", {"delta": part["text"]}),
                    ]
                ]
                at_first = {"summary": [], "encrypted_content": "not yet whole"}
                yield from self._item({"type": "reasoning", "summary": parts}, at_first, *events)
            case Call(name, arguments, call_id):
                call = {"call_id": call_id, "name": name.replace(".", "_"), "arguments": arguments}
                halves = arguments[:3], arguments[3:]
                deltas = [("function_call_arguments.delta", {"delta": half}) for half in halves]
                yield from self._item({"type": "function_call", **call}, {"arguments": ""}, *deltas)
            case Finish(reason):
                self.incomplete = {"reason": reason or "max_output_tokens"}

    def end(self):
        status = "incomplete" if self.incomplete else "completed"
        yield {"type": f"response.{status}", "response": self._response(status)}

    def _item(self, item, at_first, *events):
        item["id"] = item_id = f"item_{next(_numbers)}"
        if item["type"] == "reasoning":
            item["encrypted_content"] = digest(item_id)
        place = {"output_index": len(self.items)}
        self.items.append(item)
        yield {"type": "response.output_item.added", **place, "item": item | at_first}
        for name, fields in events:
            yield {"type": f"response.{name}", **place, "item_id": item_id, **fields}
        yield {"type": "response.output_item.done", **place, "item": item}

    def _response(self, status):
        ending = {"status": status, "incomplete_details": self.incomplete, "usage": self.usage}
        return {"id": "resp_1", "object": "response", "output": list(self.items), **ending}


class Claude(OpenAIServer):
    """Its thinking is bound to all that came before it, and it caches only where it is asked to."""

    def __init__(self):
        super().__init__()
        self.cache = PromptCache()
        self.refused = []

    def answer(self, request):
        if request.path != "/v1/messages":
            return refusal("No such route.", 404)
        body = request.json
        marked = [*body.get("tools", ()), *_listed(body.get("system", []))]
        marked += [b | {"role": m["role"]} for m in body["messages"] for b in _listed(m["content"])]
        blocks = [{k: v for k, v in b.items() if k != "cache_control"} for b in marked]
        reply_start = 0
        for at, block in enumerate(blocks):
            if block.get("role") != "assistant":
                reply_start = at + 1
            elif block["type"] == "thinking" and block["signature"] != digest(blocks[:reply_start]):
                self.refused.append(request)
                return refusal("This thinking block is bound to a different conversation.")
        marks = [at for at, block in enumerate(marked) if "cache_control" in block]
        marks += [len(blocks) - 1] if "cache_control" in body else []
        return self.respond(
            request, MessagesDialect(digest(blocks), *self.cache.use(blocks, marks))
        )


def _listed(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


class MessagesDialect:
    named_events = True

    def __init__(self, signature="signed", taken=31, cached=0):
        self.signature, self.blocks, self.reason = signature, 0, "end_turn"
        self.usage = {"input_tokens": taken - cached, "cache_read_input_tokens": cached}

    def step(self, step):
        if not self.blocks:
            message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
            usage = self.usage | {"output_tokens": 1}
            yield {"type": "message_start", "message": message | {"usage": usage}}
        match step:
            case str():
                delta = {"type": "text_delta", "text": step}
                yield from self._block({"type": "text", "text": ""}, delta)
            case Think(text):
                yield from self._block(
                    {"type": "thinking", "thinking": "", "signature": ""},
                    {"type": "thinking_delta", "thinking": text},
                    {"type": "signature_delta", "signature": self.signature},
                )
            case Call(name, arguments, call_id):
                self.reason = "tool_use"
                call = {"id": call_id, "name": name.replace(".", "_"), "input": {}}
                delta = {"type": "input_json_delta", "partial_json": arguments}
                yield from self._block({"type": "tool_use", **call}, delta)
            case Finish(reason):
                self.reason = reason or "max_tokens"

    def end(self):
        delta = {"stop_reason": self.reason}
        yield {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 9}}
        yield {"type": "message_stop"}

    def _block(self, start, *deltas):
        index, self.blocks = self.blocks, self.blocks + 1
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}


class Ollama(OpenAIServer):
    """Drops the oldest messages that do not fit, without a word. `tells` is whether it has the
    route that gives a loaded model's window."""

    def __init__(self, window=4096, *, tells=True):
        super().__init__()
        self.window, self.tells, self.loaded = window, tells, False
        self.cut = []

    def answer(self, request):
        if self.tells and request.path == "/api/ps":
            running = [{"name": "small:latest", "context_length": self.window}]
            return json_response({"models": running if self.loaded else []})
        if self.tells and request.path == "/api/generate":
            self.loaded = True
            return json_response({"done": True})
        if request.path != "/v1/chat/completions":
            return refusal("No such route.", 404)
        self.loaded, messages = True, request.json["messages"]
        fixed = [request.json.get("tools"), *(m for m in messages if m["role"] == "system")]
        rest = [m for m in messages if m["role"] != "system"]
        if tokens([fixed, rest]) > self.window:
            self.cut.append(request)
        while tokens([fixed, rest]) > self.window and len(rest) > 1:
            rest.pop(0)
        return self.respond(request, OpenAIDialect(min(tokens([fixed, rest]), self.window)))
