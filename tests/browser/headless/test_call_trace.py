"""The call trace's source on the page, and what it keeps in localStorage."""

import pytest

TRACED = "const options = {callTrace: {mode: 'persistent', storageKey: scope + '-p'}};"


@pytest.mark.parametrize(("option", "traces"), [(None, 0), ({"mode": "memory"}, 1)])
def test_no_trace_key_is_touched_unless_traces_are_persistent(js, option, traces):
    script = """
        const touched = new Set();
        for (const name of ["getItem", "setItem", "removeItem"]) {
          replace(Storage.prototype, name, use => function (key, value) {
            touched.add(key);
            return use.call(this, key, value);
          });
        }
        const controller = create({model: scripted(says("Hello")), callTrace: given ?? undefined});
        const source = controller.getCallTraceSource();
        source.clear();
        await controller.sendMessage("Hi");
        const {length} = source.snapshot().traces;
        source.clear();
        await until(source, ({traces}) => !traces.length);
        await roundTrip();
        return [length, [...touched].filter(key => key.includes("trace"))];
    """
    assert js(script, option) == [traces, []]


def test_a_persistent_trace_is_filed_under_its_conversation_and_restored(js, server):
    written, restored, frozen = js(
        TRACED
        + """
        const first = create({...options, model: scripted(calls("look"), says("Hello"))});
        first.registerTool(tool("look"));
        await first.sendMessage("Hi");
        await roundTrip();
        const second = create(options);
        await second.initialize();
        const restored = await until(second.getCallTraceSource(), ({traces}) => traces.length);
        return [first.getCallTraceSource().snapshot(), restored, deeplyFrozen(restored)];
    """
    )
    [conversation_id] = server.conversations
    [trace] = written["traces"]
    assert frozen and restored == written
    assert trace["conversationId"] == written["conversationId"] == conversation_id
    kinds = [record["type"] for record in trace["records"]]
    assert kinds == ["user-input", "model-call", "tool-call", "model-call"]
    assert js("return localStorage.getItem(`${scope}-p:${given}`)", conversation_id)


def test_storage_that_refuses_writes_disturbs_neither_the_run_nor_the_trace(js):
    assert js(
        TRACED
        + """
        replace(Storage.prototype, "setItem", () => () => { throw new Error("Quota reached."); });
        const controller = create({...options, model: scripted(says("Hello"))});
        await controller.sendMessage("Hi");
        const snapshot = await until(controller.getCallTraceSource(), s => s.persistenceError);
        return [controller.getState().status, snapshot.traces.length, snapshot.persistenceError];
    """
    ) == ["done", 1, "Quota reached."]


@pytest.mark.parametrize(
    "forget", ["source.clear()", "controller.deleteConversation(id)", "controller.eraseLocalData()"]
)
def test_clearing_deleting_or_erasing_removes_the_traces_and_their_key(js, forget):
    assert (
        js(
            TRACED
            + f"""
        const controller = create({{...options, model: scripted(says("Hello"))}});
        const source = controller.getCallTraceSource();
        await controller.sendMessage("Hi");
        const id = source.snapshot().conversationId, key = `${{scope}}-p:${{id}}`;
        while (!(key in localStorage)) await roundTrip();
        await {forget};
        while (key in localStorage) await roundTrip();
        return source.snapshot().traces;
    """
        )
        == []
    )
