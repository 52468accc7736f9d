"""Tables, images and files from tools last as long as their conversation."""

import pytest
from support.agent import Agent, FakeTools, soon

from pywidget import AgentError
from pywidget.conversation import blobs as unsaved_blobs
from pywidget.testing import calls, says
from pywidget.tools import Attachment

TABLE = Attachment("table", "a.csv", "Sums", b"n\n1\n", "text/csv", (("n|",), ("<b>",)))
PICTURE = Attachment("image", "a.png", "", b"\x89PNG", "image/png")


def showing(*attachments, **parts):
    def look(_):
        agent.show_on_card(agent.state.calls[-1].call_id, None, attachments)

    agent = Agent(calls("look"), says("Here"), tools=FakeTools(look=look), **parts)
    return agent


async def contents(agent):
    return [await agent.read_attachment(each.blob) for each in agent.state.tool_runs[0].attachments]


def blobs(agent):
    return [value for value in agent.rows.values.values() if isinstance(value, bytes)]


@pytest.mark.parametrize("local", [True, False])
async def test_they_outlast_a_reload_and_go_with_their_conversation(local):
    first = await showing(TABLE, PICTURE, local=local).ask()
    assert len(blobs(first)) == 2
    agent = Agent(store=first.store, rows=first.rows, local=local)
    await agent.initialize()
    assert await contents(agent) == [TABLE.data, PICTURE.data]
    await agent.delete_conversation(agent.listed[0])
    assert agent.rows.values == {}


async def test_a_copy_of_the_conversation_has_its_own():
    agent = await showing(PICTURE, local=True).ask()
    await soon(agent.save_as_new_conversation())
    await agent.delete_conversation(agent.listed[1])
    assert await contents(agent) == blobs(agent) == [PICTURE.data]


async def test_an_export_has_them_whole_and_their_text_as_text():
    agent = await showing(TABLE, PICTURE).ask()
    assert (await agent.export_conversation("c1")).endswith(
        "Sums\n\n| n\\| |\n| --- |\n| \\<b\\> |\n\n"
        "[a.csv](data:application/octet-stream;base64,bgoxCg==)\n\n"
        "![a.png](data:image/png;base64,iVBORw==)\n\nHere\n"
    )


@pytest.mark.parametrize("local", [True, False])
async def test_a_full_disk_is_said_and_the_text_is_still_saved(local):
    first = showing(PICTURE, local=local)
    first.rows.room_for_bytes = False
    await first.ask()
    [notice] = first.state.notices
    assert (first.code, notice.kind, "full" in notice.message) == (None, "output-not-saved", True)
    assert await contents(first) == [PICTURE.data]
    agent = Agent(store=first.store, rows=first.rows, local=local)
    await agent.initialize()
    assert agent.texts[-1] == "Here"
    with pytest.raises(AgentError, match="was not saved"):
        await contents(agent)
    first.rows.room_for_bytes = True
    first.start_new_conversation()
    await first.refresh_conversations()
    await first.load_conversation(first.listed[0])
    assert await contents(agent) == [PICTURE.data]


async def test_past_the_conversations_limit_the_visitor_is_told_and_can_still_download(monkeypatch):
    monkeypatch.setattr(unsaved_blobs, "MAX_BLOB_BYTES", 3)
    agent = await showing(PICTURE, local=True).ask()
    assert (agent.state.notices[0].kind, blobs(agent)) == ("output-not-saved", [])
    assert await contents(agent) == [PICTURE.data]
