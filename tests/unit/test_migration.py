"""Conversations in version 1 of the browser's database, beside pages that still write it."""

import pytest
from support.agent import Agent, failure, message, soon
from support.rows import MemoryRows
from support.stored import STORED, read_json

from pywidget.protocol.json_codec import dumps
from pywidget.testing import says

FOLDER = STORED / "indexeddb-1"


@pytest.fixture
def rows():
    rows = MemoryRows()
    stored = read_json(FOLDER / "database.json")["stores"]["records"]
    rows.values = {tuple(row["key"][1:]): row["value"] for row in stored}
    return rows


async def opened(rows, *replies):
    await (agent := Agent(*replies, rows=rows, local=True)).initialize()
    return agent


async def test_opening_changes_nothing_and_the_first_save_moves_all(rows):
    before = dict(rows.values)
    agent = await opened(rows, says("Ok"))
    assert rows.values == before
    await agent.ask()
    assert {key[0] for key in rows.values} == {"v2"}
    assert (await opened(rows)).state.messages == agent.state.messages


async def test_a_move_that_is_interrupted_leaves_it_whole_and_is_made_later(rows):
    agent, before = await opened(rows, says("Ok")), dict(rows.values)
    rows.error = failure("STORAGE_FAILED")
    await agent.ask()
    assert (agent.code, rows.values) == ("STORAGE_FAILED", before)
    rows.error = None
    await soon(agent.retry())
    assert (await opened(rows)).state.messages == agent.state.messages


async def test_what_an_old_tab_saves_after_a_new_one_has_opened_it_is_kept(rows):
    agent = await opened(rows, says("Ok"))
    name, count = agent.listed[0], len(agent.state.messages)
    rows.values["body", name, count] = dumps(message("user", "From the old tab"))
    rows.values["head", name] = rows.values["head", name].replace('"revision":', '"revision":1')
    await agent.ask("From the new tab")
    again = await opened(rows)
    last = {(await again.select(index)).texts[count] for index in (0, 1)}
    assert last == {"From the old tab", "From the new tab"}
