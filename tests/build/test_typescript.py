"""The TypeScript that is generated from Python's types."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

import pytest

from builder.typescript.translator import Translator
from pywidget.protocol.json_codec import OMIT_NONE, Count


@dataclass(frozen=True)
class Output:
    """What a call gave."""

    type: ClassVar = "output"
    raw_bytes: bytes
    """At most `max_size` of them."""
    max_size: Count | None
    kinds: tuple[Literal["table", "file"], ...] = ()
    media_type: str | None = field(default=None, metadata=OMIT_NONE)


def test_a_dataclass_is_declared_as_the_codec_writes_it():
    translator = Translator({}, {}, {})
    assert translator.type_of(tuple[Output, ...]) == "readonly Output[]"
    assert translator.take_declarations().splitlines() == [
        "/** What a call gave. */",
        "export interface Output {",
        '  readonly type: "output";',
        "  /** At most `maxSize` of them. */",
        "  readonly rawBytes: Uint8Array;",
        "  readonly maxSize: number | null;",
        '  readonly kinds: readonly ("table" | "file")[];',
        "  readonly mediaType?: string;",
        "}",
    ]


def test_a_type_that_json_cannot_hold_is_refused():
    with pytest.raises(TypeError, match="set"):
        Translator({}, {}, {}).type_of(set[str])


def test_two_types_cannot_share_a_name():
    translator = Translator({Literal["other"]: "Output"}, {}, {})
    translator.type_of(Output)
    with pytest.raises(TypeError, match="both named Output"):
        translator.type_of(Literal["other"])
