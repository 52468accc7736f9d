"""The model state, which a client stores and copies, but cannot write."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.gateway import KEY, events
from support.model import Think
from support.stored import read_json, versions_of
from support.widget import message

from pywidget.conversation.state_changes import change_between
from pywidget.gateway import Provider
from pywidget.gateway.database import Database
from pywidget.gateway.sealing import Sealer
from pywidget.protocol.json_codec import read
from pywidget.protocol.messages import Context, ModelState
from pywidget.protocol.stream import ModelRequest

PLAIN = {"role": "assistant", "content": "Yes"}
REPLAYED = PLAIN | {"reasoning_content": "Hm"}


def answer(name):
    return message("assistant", {"type": "reasoning", "text": "Hm"}, "Yes") | {"id": name}


def state_after(client, model, name, *earlier, state=None):
    model.will([Think("Hm"), "Yes"])
    messages = message("user", "Hi"), *map(answer, earlier)
    return events(client.ask(*messages, responseMessageId=name, modelState=state))[-1]["modelState"]


def as_sent(client, model, name, state):
    """That answer, as the provider gets it."""
    state_after(client, model, "next", name, state=state)
    return model.requests[-1].json["messages"][1]


def edited(state, old, new):
    text = json.dumps(state)
    assert old in text
    return json.loads(text.replace(old, new))


def test_each_answer_adds_only_its_own_part(client, model):
    names = [f"answer-{n}" for n in range(5)]
    states = [None]
    for place, name in enumerate(names):
        states.append(state_after(client, model, name, *names[:place], state=states[-1]))
    change = change_between(*(read(ModelState, each) for each in states[-2:]))
    added = {"set": {names[-1]: states[-1]["data"]["messages"][names[-1]]}}
    assert change == {"within": {"data": {"within": {"messages": added}}}}


def test_a_state_follows_its_messages_into_a_copy(client, model):
    state = state_after(client, model, "first")
    assert as_sent(client, model, "first", state) == REPLAYED
    assert as_sent(client, model, "copy", edited(state, '"first":', '"copy":')) == REPLAYED


def test_a_state_that_the_client_changed_is_left_out(client, model):
    state = state_after(client, model, "first")
    signature = state["data"]["messages"]["first"]["signature"]
    for old, new in [("reasoning_content", "role"), (signature, "é"), (f'"{signature}"', "1")]:
        assert as_sent(client, model, "first", edited(state, old, new)) == PLAIN


def test_a_part_cannot_move_to_another_provider_or_format(start, model, tmp_path):
    client = start()
    state = state_after(client, model, "first")
    elsewhere = start(provider=Provider(model.url.replace("127.0.0.1", "localhost"), "small", KEY))
    assert as_sent(elsewhere, model, "first", edited(state, "127.0.0.1", "localhost")) == PLAIN
    # Only the dialect of the new format would read it, so this asks the gateway's own check.
    sealer = Sealer(Database(f"sqlite:///{tmp_path}/.pywidget/gateway.db", 10).sign)
    for each, is_kept in [(state, True), (edited(state, "openai/", "anthropic/"), False)]:
        context = read(Context, {"messages": [answer("first")], "modelState": each})
        request = ModelRequest("next", context.messages, context.model_state, ())
        assert bool(sealer.unseal(request)) == is_kept


@pytest.mark.parametrize("folder", versions_of("gateway"), ids=lambda folder: folder.name)
def test_a_state_that_an_earlier_version_sealed_is_accepted(tmp_path, folder):
    with closing(sqlite3.connect(file := tmp_path / "old.db")) as database:
        database.executescript((folder / "sqlite.sql").read_text(encoding="utf-8"))
    sealer = Sealer(Database(f"sqlite:///{file}", 10).sign)

    def unsealed(shown):
        context = read(Context, shown)
        return sealer.unseal(ModelRequest("next", context.messages, context.model_state, ()))

    shown = read_json(folder / "shown.json")
    [part] = unsealed(shown).data["messages"].values()
    assert part["reasoningDetails"] == [{"signature": "c2lnbmVk"}]
    assert unsealed(edited(shown, "c2lnbmVk", "Zm9yZ2Vk")) is None
