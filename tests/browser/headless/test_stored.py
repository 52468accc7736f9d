"""What earlier versions stored in a browser still opens."""

import pytest
from support.stored import PROVIDER, RESTORE, SCOPE, STORED, read_json, versions_of


@pytest.mark.parametrize("folder", versions_of("indexeddb"), ids=lambda folder: folder.name)
def test_a_stored_conversation_opens_whole_and_goes_on(fresh, folder):
    fresh(RESTORE, read_json(folder / "database.json"))
    script = """
        const reply = {choices: [{delta: {content: "好"}, finish_reason: "stop"}]};
        const transport = answering(() => new Response(sse([reply])));
        const controller = create({...given, transport});
        await controller.refreshConversations();
        const [{conversationId}] = controller.getState().conversations;
        await controller.loadConversation(conversationId);
        const {conversation, messages, modelState} = controller.getState();
        await controller.sendMessage("More");
        const again = create(given);
        await again.loadConversation(conversationId);
        const [{body}] = transport.requests;
        return [{conversation, messages, modelState}, JSON.parse(body), texts(again.getState())];
    """
    opened, sent, later = fresh(script, {"provider": PROVIDER, "storageKey": SCOPE})
    assert opened == read_json(folder / "shown.json")
    assert "Pump 7 overheats（过热）" in str(sent["messages"])
    assert sent["messages"][-2]["reasoning_details"] == [{"signature": "c2lnbmVk"}]
    assert later[len(opened["messages"]) :] == ["More", "好"]


def test_ten_thousand_old_conversations_are_listed_and_any_of_them_goes_on(fresh):
    [*body, head] = read_json(STORED / "indexeddb-1/database.json")["stores"]["records"]
    script = f"""
        const [body, head] = given.rows, name = head.key[2], records = [];
        for (let n = 0; n < 10000; n++) {{
          const id = `c${{n}}`;
          const copy = row => ({{key: row.key.with(2, id), value: row.value.replace(name, id)}});
          records.push(copy(head), copy(body[0]), copy(body.at(-1)));
        }}
        given.stores = {{records}};
        {RESTORE}
        const options = {{history: "local", storageKey: given.scope, model: scripted(says("A"))}};
        const controller = create(options), again = create(options);
        await controller.initialize("c5000");
        await controller.sendMessage("More");
        await again.initialize();
        const {{conversations, conversation}} = again.getState();
        return [conversations.length, conversation.conversationId, texts(again.getState())];
    """
    found = fresh(script, {"version": 1, "rows": [body, head], "scope": SCOPE})
    assert found == [10_000, "c5000", ["泵 7 怎么了？🔧", "More", "A"]]


@pytest.mark.parametrize("folder", versions_of("traces"), ids=lambda folder: folder.name)
def test_stored_traces_open_whole(js, folder):
    traces = read_json(folder / "shown.json")
    script = """
        const [items, conversationId, storageKey] = given;
        Object.assign(localStorage, items);
        const conversationClient = memoryStore(() => conversationId);
        await conversationClient.create("Stored");
        const callTrace = {mode: "persistent"};
        const controller = create({storageKey, conversationClient, callTrace});
        await controller.loadConversation(conversationId);
        const source = controller.getCallTraceSource();
        return until(source, it => it.traces.length || it.persistenceError);
    """
    items = read_json(folder / "local-storage.json")
    snapshot = js(script, [items, traces[0]["conversationId"], SCOPE])
    assert (snapshot["persistenceError"], snapshot["traces"]) == (None, traces)
