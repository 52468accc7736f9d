"""A real GGUF model, small enough to write by hand, whose answers are known.

Its layer does nothing, so each token alone decides the next. Its chat template is what reads the
question: it ends the prompt with the token that begins the answer.
"""

import random
import struct

PLAIN, INFORMED = "Hello from your device.", "The site says so."
ENDLESS, TOO_LONG = "Never stop", "Read all of this"
"""Questions with these words make it repeat "la", and overflow its context."""

_ANSWERS = {
    "<plain>": ["Hello", "▁from", "▁your", "▁device."],
    "<informed>": ["The", "▁site", "▁says", "▁so."],
    "<endless>": ["▁la"],
}
_WIDTH = 32
_TEMPLATE = """\
{%- set question = messages[-1].content -%}
{%- if 'ENDLESS' in question -%}<endless>
{%- elif 'TOO_LONG' in question -%}{% for _ in range(9000) %}abcd{% endfor %}
{%- elif 'SECTION' in question and not tools -%}<informed>
{%- else -%}<plain>{%- endif -%}"""
_UINT, _INT, _FLOAT, _STRING, _ARRAY = 4, 5, 6, 8, 9


def tiny_gguf(section="no such words", size=9_000_000, seed=0):
    """It answers INFORMED if the question comes with `section` in it. Noise makes up the size."""
    words = [word for start, answer in _ANSWERS.items() for word in (start, *answer)]
    tokens = ["<unk>", "<s>", "</s>", *words, *(f"<0x{byte:02X}>" for byte in range(256))]
    kinds = [2, 3, 3, *(3 if word in _ANSWERS else 1 for word in words), *[6] * 256]
    follows = {"▁la": "▁la"}
    for start, answer in _ANSWERS.items():
        follows = dict(zip([start, *answer], [*answer, "</s>"], strict=True)) | follows
    # A word is its own direction, and every other token is the last one, which ends the answer.
    reads = [words.index(token) if token in words else _WIDTH - 1 for token in tokens]
    writes = [*(follows[word] for word in words), *["</s>"] * (_WIDTH - len(words))]
    square, ones = [[0] * _WIDTH] * _WIDTH, [[1] * _WIDTH]
    parts = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    tensors = {
        "token_embd": [[at == own for at in range(_WIDTH)] for own in reads],
        "output": [[20 * (token == next_) for next_ in writes] for token in tokens],
        **dict.fromkeys(("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"), ones),
        **{f"blk.0.{part}": square for part in parts},
    }
    template = _TEMPLATE.replace("ENDLESS", ENDLESS).replace("TOO_LONG", TOO_LONG)
    settings = {
        "general.architecture": "llama",
        "llama.block_count": 1,
        "llama.context_length": 32768,
        "llama.embedding_length": _WIDTH,
        "llama.feed_forward_length": _WIDTH,
        "llama.attention.head_count": 1,
        "llama.attention.layer_norm_rms_epsilon": 1e-5,
        "tokenizer.ggml.model": "llama",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": kinds,
        "tokenizer.chat_template": template.replace("SECTION", section),
    }
    head, data = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(settings)), b""
    head += b"".join(_text(name) + _value(value) for name, value in settings.items())
    for name, rows in tensors.items():
        head += _text(f"{name}.weight") + struct.pack("<IQQIQ", 2, _WIDTH, len(rows), 0, len(data))
        data += b"".join(struct.pack(f"<{_WIDTH}f", *row) for row in rows)
    model = head + bytes(-len(head) % 32) + data
    return model + random.Random(seed).randbytes(max(0, size - len(model)))


def _text(text):
    return struct.pack("<Q", len(text.encode())) + text.encode()


def _value(value):
    match value:
        case str():
            return struct.pack("<I", _STRING) + _text(value)
        case int():
            return struct.pack("<II", _UINT, value)
        case float():
            return struct.pack("<If", _FLOAT, value)
        case [str(), *_]:
            return struct.pack("<IIQ", _ARRAY, _STRING, len(value)) + b"".join(map(_text, value))
    return struct.pack(f"<IIQ{len(value)}i", _ARRAY, _INT, len(value), *value)
