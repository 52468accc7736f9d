"""Server-sent events, however the text is cut."""

import pytest

from pywidget import AgentError
from pywidget.limits import MAX_MESSAGE_CHARACTERS
from pywidget.models.sse import SseParser


@pytest.mark.parametrize("cut", [list, lambda text: [text]], ids=["by character", "whole"])
@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("data:a\n\ndata: b\n\n", ["a", "b"]),
        ('data: {"t":"库存🙂"}\r\n\r\n', ['{"t":"库存🙂"}']),
        ("data: a\r\rdata: b\r\r", ["a", "b"]),
        ("data: a\r\ndata:  b\r\n\r\n", ["a\n b"]),
        (": ping\n\nevent: x\nid: 1\ndata: a\n\nevent: y\n\n", ["a"]),
        ("data: a\u2028b\x0bc\n\n", ["a\u2028b\x0bc"]),
        ("data: a", ["a"]),
        ("data: a\r", ["a"]),
    ],
)
def test_only_the_data_of_each_event_comes_out(text, events, cut):
    parser = SseParser()
    assert [data for piece in cut(text) for data in parser.feed(piece)] + parser.end() == events


def test_an_event_comes_out_at_its_blank_line():
    parser = SseParser()
    assert [parser.feed(piece) for piece in ("da", "ta: a\n", "", "\n")] == [[], [], [], ["a"]]


def test_an_endless_event_is_refused():
    with pytest.raises(AgentError, match="passed"):
        SseParser().feed("x" * (MAX_MESSAGE_CHARACTERS + 1))
