"""Whether time and memory grow faster than the input, and whether memory levels off."""

from functools import partial

from ..harness import Case
from ..harness.texts import SHAPES
from . import inputs, levelling

CASES = [
    *(Case(f"long-{shape}", partial(inputs.block, shape), "sizes", runs=1) for shape in SHAPES),
    Case("many-messages", inputs.messages, "sizes", runs=1),
    Case("many-conversations", inputs.conversations, "sizes", runs=1),
    Case("many-tools", inputs.tools, "sizes", runs=1),
    Case("large-images", inputs.images, "sizes", runs=1),
    Case("many-turns", levelling.turns, "series", runs=1),
    Case("many-mounts", levelling.mounts, "series", runs=1),
]
