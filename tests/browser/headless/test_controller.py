"""Intents going to Python, and snapshots coming back."""

import pytest
from support.endpoint import failure
from support.http import Gate, json_response
from support.model import Think


def said(role, text):
    return {"id": f"message-{text}", "role": role, "blocks": [{"type": "text", "text": text}]}


def test_state_and_tools_work_with_no_worker_and_no_request(fresh, site):
    assert fresh("""
        const controller = create(), seen = watch(controller);
        controller.registerTool(tool("look"));
        controller.abort();
        return {
          pushed: seen.map(state => state === controller.getState() && state.status),
          tools: names(controller.getToolInspectionSource().snapshot()),
          duplicate: thrown(() => controller.registerTool(tool("look"))).name,
          answers: [controller.approveTool, controller.rejectTool].map(f => !!thrown(f)),
        };
    """) == {
        "pushed": ["idle"],
        "tools": ["look"],
        "duplicate": "ToolAlreadyRegisteredError",
        "answers": [True, True],
    }
    assert fresh.page.workers == []
    assert [path for path in site.paths if "/ai/" in path] == ["/ai/assets/patchbridge-agent.mjs"]


def test_intents_made_before_python_is_up_take_effect_in_order(fresh, api):
    api.add_conversation("Old", [said("user", "Earlier")], id="old")
    assert fresh("""
        const options = {model: scripted(says("Later"))};
        const loads = create(options);
        const stops = create({model: scripted(), history: "local", storageKey: "stops"});
        const erases = create({model: scripted(says("Kept")), history: "local"});
        const intents = [
          loads.loadConversation("missing"), loads.initialize(), loads.sendMessage("Now"),
          stops.sendMessage("Stopped"), stops.abort(),
          erases.eraseLocalData(), erases.sendMessage("After erasing"),
        ];
        await Promise.all(intents);
        const states = [loads, stops, erases].map(controller => controller.getState());
        return states.map(state => [state.runOutcome?.type, texts(state)]);
    """) == [
        ["completed", ["Earlier", "Now", "Later"]],
        ["cancelled", ["Stopped"]],
        ["completed", ["After erasing", "Kept"]],
    ]
    assert len(fresh.page.workers) == 1


def test_state_changes_after_the_call_and_before_its_promise_resolves(js, server):
    server.model.will([Think("Hm"), "Hel", "lo"])
    during, after, seen = js("""
        const controller = create(), seen = watch(controller);
        const sent = controller.sendMessage("  Hi  "), during = controller.getState().status;
        await sent;
        return [during, controller.getState(), statuses(seen)];
    """)
    [saved] = server.conversations.values()
    assert during == "idle"
    assert seen == ["idle", "loading-tools", "streaming", "saving", "done"]
    assert after == {
        "status": "done",
        "conversation": saved["conversation"],
        "conversations": [saved["conversation"]],
        **saved["context"],
        **dict.fromkeys(["streamingAssistant", "pendingConfirmation", "pendingQuestion", "error"]),
        "runOutcome": {"type": "completed", "stopReason": "end-turn"},
        "notices": [],
        "toolRuns": [],
        "allowedTools": [],
        "calls": [],
        "versions": [],
        "busyElsewhere": False,
        "unsaved": False,
        "unclaimedConversations": 0,
        "queuedMessages": [],
        "ratings": [],
        "delay": None,
    }
    assert saved["conversation"]["title"] == "Hi"
    assert [block["text"] for block in after["messages"][1]["blocks"]] == ["Hm", "Hello"]


def test_a_blank_busy_or_disposed_send_resolves_and_starts_nothing(js):
    assert js("""
        const held = signal(), model = scripted(says("A").toSpliced(2, 0, () => held.promise));
        const controller = create({model});
        await controller.sendMessage(" \\n");
        const first = controller.sendMessage("First");
        await controller.sendMessage("In the same task");
        await until(controller, state => state.streamingAssistant);
        await controller.sendMessage("While busy");
        held.resolve();
        await first;
        controller.dispose();
        await controller.sendMessage("Disposed");
        return [model.requests.length, texts(controller.getState())];
    """) == [1, ["First", "A"]]


def test_images_follow_the_text_and_are_saved_unchanged(js, server):
    sources = [
        {"type": "base64", "mediaType": "image/png", "data": "iVBORw0K"},
        {"type": "url", "url": "/pump.png"},
    ]
    server.model.will("Two pumps")
    js("await create().sendMessage('Look', given.map(source => ({source})))", sources)
    [saved] = server.conversations.values()
    assert saved["context"]["messages"][0]["blocks"] == [
        {"type": "text", "text": "Look"},
        *({"type": "image", "source": source} for source in sources),
    ]


def test_a_loaded_conversation_goes_on_from_its_revision_and_model_state(js, server):
    state = {"format": "opaque", "data": {"nothing": None, "long": 2**70}}
    server.add_conversation("Old", [said("user", "Earlier")], state, revision=12, id="a/b c")
    server.model.will("Later")
    js("const c = create(); await c.loadConversation('a/b c'); await c.sendMessage('Now')")
    request = server.model.requests[0].json
    assert (request["conversationId"], request["request"]["modelState"]) == ("a/b c", state)
    assert request["request"]["messages"][0] == said("user", "Earlier")
    assert server.requests("PUT /conversations/{id}")[0].json["revision"] == 12


def test_snapshots_are_frozen_never_change_and_share_what_is_unchanged(js):
    assert js("""
        const model = scripted(says("One"), calls(["look", {at: [1]}]), says("T", "w", "o"));
        const controller = create({model}), copies = new Map();
        controller.registerTool(tool("look"));
        await controller.sendMessage("First");
        const [first, answer] = controller.getState().messages;
        controller.subscribe(state => copies.set(state, JSON.stringify(state)));
        await controller.sendMessage("Second");
        const states = [...copies.keys()], streamed = states.filter(s => s.streamingAssistant);
        return {
          frozen: states.every(deeplyFrozen),
          unchanged: states.every(state => JSON.stringify(state) === copies.get(state)),
          shared: states.every(({messages}) => messages[0] === first && messages[1] === answer),
          listWhileStreaming: new Set(streamed.map(state => state.messages)).size,
          current: controller.getState() === states.at(-1),
        };
    """) == {
        "frozen": True,
        "unchanged": True,
        "shared": True,
        "listWhileStreaming": 1,
        "current": True,
    }


def test_text_that_arrives_in_a_burst_is_shown_even_if_the_model_then_stalls(js):
    assert js("""
        const model = scripted([...begins("a", "\\ud83d", "\\ude00", "b"), never]);
        const controller = create({model});
        controller.sendMessage("Hi");
        const state = await until(controller, s => s.streamingAssistant?.content.endsWith("b"));
        return state.streamingAssistant;
    """) == {"content": "a😀b", "reasoning": ""}


def test_a_subscriber_or_listener_that_throws_is_reported_and_disturbs_nobody(js):
    assert js("""
        const fault = new Error("broken view"), fail = () => { throw fault; };
        const controller = create({model: scripted(says("Hello")), onEvent: fail});
        controller.subscribe(fail);
        const seen = watch(controller);
        await controller.sendMessage("Hi");
        const reported = logged.splice(0).filter(parts => parts.includes(fault));
        return [texts(seen.at(-1)), seen.at(-1).status, reported.length - seen.length];
    """) == [["Hi", "Hello"], "done", 1]


def test_unsubscribing_twice_ends_only_that_subscription(js):
    assert js("""
        const controller = create(), seen = [], listener = state => seen.push(state.status);
        const unsubscribe = controller.subscribe(listener);
        controller.subscribe(listener);
        unsubscribe();
        unsubscribe();
        await controller.initialize();
        return seen;
    """) == ["idle", "idle", "loading-conversations", "idle"]


def test_an_older_navigation_that_answers_last_is_ignored(js, server):
    for name in "ab":
        server.add_conversation(name, [said("user", name)], id=name)
    server.disturb("GET /conversations/{id}", gate := Gate())
    js("window.controller = create(); window.older = controller.loadConversation('a')")
    gate.wait_until_reached()
    js("await controller.loadConversation('b')")
    gate.open()
    assert js("await older; await roundTrip(); return texts(controller.getState())") == ["b"]


def test_a_failed_deletion_rejects_and_a_good_one_blanks_the_state(js, server):
    server.add_conversation("Old", [said("user", "Earlier")], id="old")
    server.disturb("DELETE /conversations/{id}", failure(500, "BROKEN", "No."))
    assert js("""
        const controller = create();
        await controller.initialize();
        const before = controller.getState();
        const error = await rejection(controller.deleteConversation("old"));
        const kept = controller.getState() === before;
        await controller.deleteConversation("old");
        const {status, messages, conversations} = controller.getState();
        return [error, kept, status, messages, conversations];
    """) == [{"code": "BROKEN", "message": "No.", "retryable": False}, True, "idle", [], []]


@pytest.mark.parametrize(
    "change", [{"conversationId": 7}, {"revision": "1"}, {"status": None}, {"updatedAt": 0}]
)
def test_a_malformed_conversation_never_reaches_the_state(js, server, change):
    listed = server.add_conversation("Old") | change
    server.disturb("GET /conversations", json_response({"conversations": [listed]}))
    state = js("const c = create(); await c.refreshConversations(); return c.getState()")
    assert (state["error"]["code"], state["conversations"]) == ("INVALID_STATE", [])


def test_retry_repeats_a_failed_turn_without_repeating_the_question(js, server):
    server.model.will(failure(502, "MODEL_FAILED"), "Hello")
    assert js("""
        const controller = create();
        await controller.sendMessage("Hi");
        const {code} = controller.getState().error;
        await controller.retry();
        return [code, controller.getState().error, texts(controller.getState())];
    """) == ["MODEL_FAILED", None, ["Hi", "Hello"]]


def test_disposing_in_mid_turn_publishes_nothing_more_but_saves_the_turn(js, server):
    assert js("""
        const controller = create({model: scripted([...begins("Half"), never])});
        const sent = controller.sendMessage("Hi");
        await until(controller, state => state.streamingAssistant);
        const seen = watch(controller), source = controller.getToolInspectionSource();
        controller.dispose();
        controller.dispose();
        await sent;
        const next = create();
        await next.initialize();
        const refused = [
          thrown(() => controller.registerTool(tool("late"))),
          thrown(() => source.subscribe(() => {})),
          await rejection(source.refresh()),
        ];
        return [seen.length, refused.map(Boolean), texts(next.getState())];
    """) == [1, [True, True, True], ["Hi", "Half"]]
