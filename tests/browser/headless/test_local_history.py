"""Conversations in IndexedDB."""

import pytest

HELPERS = """
    window.local = (replies = [], options = {}) => {
      const model = scripted(...replies.map(reply => Array.isArray(reply) ? reply : says(reply)));
      return create({history: "local", model, ...options});
    };
    window.reopened = async (replies, options) => {
      const controller = local(replies, options);
      await controller.initialize();
      return controller;
    };
    window.listed = async () => (await reopened()).getState().conversations;
    window.stored = async options => texts((await reopened([], options)).getState());
"""


@pytest.fixture(autouse=True)
def helpers(js):
    js(HELPERS)


def test_a_long_history_comes_back_whole_and_in_order_and_the_server_gets_none(js, server):
    before, after = js("""
        const modelState = {format: "own", data: [null]};
        const last = [...begins("\\ud83d"), end(0), stop("end-turn", modelState)];
        const controller = local([..."abcde", last]);
        for (const text of "123456") await controller.sendMessage(text);
        return [controller, await reopened()].map(each => {
          const {messages, modelState, conversation} = each.getState();
          return JSON.stringify([messages.length, modelState, messages, conversation]);
        });
    """)
    assert after == before
    assert after.startswith('[12,{"format":"own","data":[null]}')
    assert {route for route, _ in server.log} == {"GET /tools"}


def test_the_list_has_the_latest_first_and_loses_what_is_deleted(js):
    assert js("""
        const controller = local([..."abc"]);
        const id = () => controller.getState().conversation.conversationId;
        const titles = async () => (await listed()).map(({title}) => title);
        await controller.sendMessage("First");
        const first = id();
        controller.startNewConversation();
        await controller.sendMessage("Second");
        await controller.loadConversation(first);
        await controller.sendMessage("More");
        const both = await titles();
        await controller.deleteConversation(first);
        await controller.loadConversation(first);
        return [both, await titles(), controller.getState().error.code];
    """) == [["First", "Second"], ["Second"], "CONVERSATION_NOT_FOUND"]


def test_saving_raises_the_revision_and_opening_does_not(js):
    first, opened, second = js("""
        const controller = local([..."ab"]);
        const revision = each => each.getState().conversation.revision;
        await controller.sendMessage("One");
        const first = revision(controller);
        await reopened();
        const opened = revision(await reopened());
        await controller.sendMessage("Two");
        return [first, opened, revision(controller)];
    """)
    assert 0 < first == opened < second


def test_two_controllers_that_save_at_once_give_two_versions(js):
    assert js("""
        await local(["a"]).sendMessage("Shared");
        const both = [await reopened(["b"]), await reopened(["c"])];
        await Promise.all(both.map((controller, at) => controller.sendMessage(`From ${at}`)));
        const later = await reopened(), found = [];
        for (const index of [0, 1]) {
          await later.selectVersion(later.getState().versions[0].messageId, index);
          found.push(texts(later.getState()).join());
        }
        return [both.map(each => each.getState().error), found.sort(), (await listed()).length];
    """) == [[None, None], ["Shared,a,From 0,b", "Shared,a,From 1,c"], 1]


def test_a_tab_goes_on_from_what_another_tab_has_saved(js, second_tab):
    js("window.controller = local([...'ab']); await controller.sendMessage('Shared')")
    second_tab(HELPERS + "await (await reopened(['c'])).sendMessage('Theirs')")
    assert js("""
        await until(controller, state => state.messages.length === 4 && !state.busyElsewhere);
        await controller.sendMessage("Mine");
        return [controller.getState().error, await stored()];
    """) == [None, ["Shared", "a", "Theirs", "c", "Mine", "b"]]


def test_a_partial_answer_outlasts_a_retry_that_fails(js):
    assert js("""
        const fail = () => { throw new Error("Down."); };
        const controller = local([[...begins("Half"), fail], [fail]]);
        await controller.sendMessage("Hi");
        await controller.retry();
        return stored();
    """) == ["Hi", "Half"]


def test_a_message_that_is_rewritten_in_place_is_stored_again(js):
    before, after = js("""
        const controller = local([..."ab"]);
        await controller.sendMessage("Look", [{source: {type: "url", url: "/pump.png"}}]);
        await controller.sendMessage("More");
        const before = await stored();
        await controller.dropImages();
        return [before, await stored()];
    """)
    assert before == ["Look|image", "a", "More", "b"]
    assert "removed" in after[0]
    assert after[1:] == before[1:]


def test_scopes_are_kept_apart_and_erased_one_at_a_time(js):
    assert js("""
        const other = {storageKey: scope + ":other"}, controller = local(["a"]);
        await controller.sendMessage("Mine");
        await local(["b"], other).sendMessage("Theirs");
        const apart = [await stored(), await stored(other)];
        await controller.eraseLocalData();
        const {messages, conversations} = controller.getState();
        const left = [messages, conversations, localStorage.getItem(scope)];
        return [apart, left, await stored(), await stored(other)];
    """) == [[["Mine", "a"], ["Theirs", "b"]], [[], [], None], [], ["Theirs", "b"]]


def test_erasing_in_mid_turn_does_not_let_the_stopped_turn_be_saved_afterwards(js):
    assert js("""
        const controller = local([[...begins("Half"), never]]), sent = controller.sendMessage("Hi");
        await until(controller, state => state.streamingAssistant);
        await Promise.all([controller.eraseLocalData(), sent]);
        return [texts(controller.getState()), await listed()];
    """) == [[], []]


def test_a_disposed_controller_can_still_erase_its_scope(js):
    assert (
        js("""
        const controller = local([[...begins("Half"), never]]);
        controller.sendMessage("Hi");
        await until(controller, state => state.streamingAssistant && state.conversation);
        controller.dispose();
        await controller.eraseLocalData();
        return listed();
    """)
        == []
    )


def test_erasing_reaches_another_tab(js, second_tab):
    js("window.controller = local(['a']); await controller.sendMessage('Secret')")
    second_tab(HELPERS + "await (await reopened()).eraseLocalData()")
    js("await until(controller, s => !(s.messages.length || s.conversations.length))")
