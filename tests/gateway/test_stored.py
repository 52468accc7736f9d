"""What earlier versions stored in the gateway's database still opens."""

import sqlite3
from contextlib import closing

import pytest
from support.builds import pywidget
from support.gateway import events
from support.stored import RATED, STORED, read_json, versions_of
from support.widget import message


def start_on(start, folder, tmp_path):
    with closing(sqlite3.connect(file := tmp_path / "old.db")) as database:
        database.executescript((folder / "sqlite.sql").read_text(encoding="utf-8"))
    return start(database=f"sqlite:///{file}", user=lambda request: "用户-17")


@pytest.mark.parametrize("folder", versions_of("gateway"), ids=lambda folder: folder.name)
def test_a_stored_conversation_opens_whole_and_goes_on(start, model, tmp_path, folder):
    client = start_on(start, folder, tmp_path)
    context = read_json(folder / "shown.json")
    conversation = context.pop("conversation")
    assert client.get("/conversations").json() == {"conversations": [conversation]}
    route = f"/conversations/{conversation['conversationId']}"
    assert client.get(route).json() == {"conversation": conversation, "context": context}

    model.will("好")
    context["messages"].append(message("user", "More"))
    answer = events(client.ask(*context["messages"], modelState=context["modelState"]))
    assert answer[-1]["stopReason"] == "end-turn"
    saved = client.put(route, json={"revision": conversation["revision"], "context": context})
    assert saved.json()["conversation"]["revision"] == conversation["revision"] + 1


def test_a_stored_blob_comes_back(start, tmp_path):
    folder = STORED / "gateway-3"
    client = start_on(start, folder, tmp_path)
    route = f"/conversations/{read_json(folder / 'shown.json')['conversation']['conversationId']}"
    assert client.get_blob(route, "readings").content.decode() == "泵,温度\n7,91\n"


def test_a_stored_rating_and_stored_usage_are_reported(start, tmp_path):
    start_on(start, STORED / "gateway-4", tmp_path)
    pywidget("report", "--database", "old.db", "--days", 3660, "--out", ".", cwd=tmp_path)
    ratings = (tmp_path / "badly-rated.csv").read_text(encoding="utf-8")
    assert [text for text in RATED.values() if text not in ratings] == []
    assert '"small",5,0,0,0,155,0,45' in (tmp_path / "usage.csv").read_text(encoding="utf-8")
