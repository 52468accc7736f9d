"""Failures, and the ways out that the widget offers."""

import pytest
from playwright.sync_api import expect
from support.endpoint import failure
from support.http import Drop, Gate, Response, json_response
from support.model import Call
from support.widget import BUNDLES, Widget, image_file, message

from pywidget.gateway import GatewayLimits

SAVE = "PUT /conversations/{id}"
TOO_LARGE = Response(413, b"<h1>Request Entity Too Large</h1>")


def stored(api):
    """The texts of each conversation, oldest conversation first."""
    return [
        [block.get("text", "image") for each in messages for block in each["blocks"]]
        for messages in (entry["context"]["messages"] for entry in api.conversations.values())
    ]


def test_a_failed_answer_shows_its_code_and_can_be_tried_again(widget, api):
    api.model.will(failure(502, "MODEL_FAILED", "<b>Overloaded</b>"), "Here")
    widget.ask("Hi")
    expect(widget.part("error")).to_contain_text("[MODEL_FAILED] <b>Overloaded</b>")
    widget.until_turn_ends(widget.button("Try again").click)
    expect(widget.part("error")).to_be_hidden()
    assert stored(api) == [["Hi", "Here"]]


def test_trying_again_replaces_a_broken_answer(widget, api):
    api.model.will(["Bro", gate := Gate(), Drop], "Whole")
    widget.send("Hi")
    expect(widget.part("streaming-message")).to_have_text("Bro")
    widget.until_turn_ends(gate.open)
    widget.until_turn_ends(widget.button("Try again").click)
    expect(widget.texts).to_have_text(["Hi", "Whole"])


def test_a_list_that_failed_to_load_can_be_tried_again(api, mount):
    api.add_conversation("Pumps", [message("user", "About pumps")])
    api.disturb("GET /conversations", Drop, Drop)
    widget = mount()
    expect(widget.part("error")).to_contain_text("[NETWORK_ERROR]")
    widget.button("Try again").click()
    expect(widget.texts).to_have_text(["About pumps"])


def test_a_list_as_long_as_the_gateways_limit_says_that_older_ones_may_be_missing(api, mount):
    newest = api.add_conversation("Pumps", [message("user", "About pumps")])
    older = [
        newest | {"conversationId": str(n)}
        for n in range(1, GatewayLimits().max_listed_conversations)
    ]
    api.disturb("GET /conversations", json_response({"conversations": [newest, *older]}))
    notice = mount().root.get_by_text("Older conversations may be missing")
    expect(notice).to_be_visible()
    mount()
    expect(notice).to_be_hidden()


@pytest.mark.parametrize(
    "refusal",
    [
        failure(500, "CONVERSATION_FAILED"),
        failure(500, "SERVER_FAILED"),
        failure(500, "DATABASE_DOWN"),
        Response(500, b"<h1>Internal Server Error</h1>"),
        failure(429, "QUOTA_EXCEEDED"),
        failure(400, "INVALID_ARGUMENT"),
    ],
)
def test_an_answer_that_failed_to_save_can_be_saved_again(mount, api, refusal):
    widget = mount()
    api.disturb(SAVE, *[refusal] * 9)
    api.model.will("Here")
    widget.ask("Hi")
    api.stop_disturbing()
    widget.button("Try again").click()
    expect(widget.part("error")).to_be_hidden()
    widget.until_idle()
    assert stored(api) == [["Hi", "Here"]]
    expect(mount().input).to_have_value("")


def test_a_turn_goes_on_without_a_failed_providers_tools_and_says_so(widget, api):
    widget.add_tool("mark")
    api.disturb("GET /tools", failure(500, "TOOL_FAILED", "Catalogue is down."))
    api.model.will("Without them", "With them")
    widget.ask("Hi")
    notice = widget.root.get_by_role("status").filter(has_text="Some tools are unavailable")
    expect(notice).to_contain_text("Catalogue is down.")
    expect(widget.texts.last).to_have_text("Without them")
    assert [tool["name"] for tool in api.model.requests[0].json["request"]["tools"]] == ["mark"]
    widget.ask("Again")
    expect(notice).to_be_hidden()


def test_an_expired_login_hides_the_history_and_the_question_waits_for_the_return(visit, api, site):
    api.add_conversation("Salaries", [message("user", "Secret")])
    widget = visit(login_url="/sign-in?next=%2Fapp")
    site.page("Sign in", "/sign-in")
    api.logged_in = False
    widget.send("One more thing")
    expect(widget.part("auth-required")).to_be_visible()
    expect(widget.part("error")).to_be_hidden()
    expect(widget.input).to_be_disabled()
    expect(widget.part("message")).to_have_count(0)
    expect(widget.conversations).to_have_count(0)
    widget.button("Log in").click()
    expect(widget.page).to_have_url(f"{site.url}/sign-in?next=%2Fapp")
    api.logged_in = True
    widget.page.go_back(wait_until="commit")
    expect(widget.texts).to_have_text(["Secret", "One more thing"])
    expect(widget.input).to_have_value("")
    api.model.will("Here it is")
    widget.until_turn_ends(widget.button("Continue").click)
    assert stored(api) == [["Secret", "One more thing", "Here it is"]]


def test_the_login_button_leads_to_login_by_default(visit, api, site):
    site.page("Sign in", "/login")
    api.logged_in = False
    widget = visit()
    widget.button("Log in").click()
    expect(widget.page).to_have_url(f"{site.url}/login")


def test_an_expired_login_drops_a_pending_approval(widget, api):
    widget.add_tool("ship")
    api.model.will(Call("ship"))
    widget.send("Ship it")
    expect(widget.button("Approve")).to_be_visible()
    api.logged_in = False
    widget.evaluate("element => element.controller.refreshConversations()")
    expect(widget.part("auth-required")).to_be_visible()
    expect(widget.button("Approve")).to_have_count(0)
    assert widget.calls == []


@pytest.mark.parametrize("route", ["POST /conversations", SAVE])
def test_what_cannot_be_saved_outlasts_a_new_chat_and_a_reload(visit, api, route):
    api.add_conversation("Earlier", [message("user", "Earlier")])
    api.model.will("An answer")
    (widget := visit()).button("New chat").click()
    api.disturb(route, *[failure(500, "SERVER_FAILED")] * 100)
    widget.ask("A question")
    expect(widget.button("Try again")).to_be_visible()
    widget.button("New chat").click()
    expect(widget.conversations).to_have_count(2)
    widget.reload()
    expect(widget.texts).to_have_text(["A question", "An answer"])
    expect(widget.input).to_have_value("")
    api.stop_disturbing()
    widget.reload()
    api.wait_until(lambda: stored(api) == [["Earlier"], ["A question", "An answer"]])


def test_a_conversation_deleted_elsewhere_can_be_kept_as_a_new_one(widget, api):
    api.model.will("A1", "A2")
    widget.ask("Q1")
    api.conversations.clear()
    widget.ask("Q2")
    widget.button("Keep mine as a new conversation").click()
    expect(widget.part("error")).to_be_hidden()
    widget.until_idle()
    assert stored(api) == [["Q1", "A1", "Q2", "A2"]]


def test_a_request_that_is_too_large_is_answered_once_the_images_are_removed(widget, api):
    api.model.will(TOO_LARGE, "Smaller now")
    widget.attach(image_file())
    expect(widget.button("Remove the image")).to_be_visible()
    widget.ask("Look")
    expect(widget.part("error")).to_contain_text("[REQUEST_TOO_LARGE]")
    expect(widget.part("image-block")).to_be_visible()
    widget.until_turn_ends(widget.button("Remove the images").click)
    assert stored(api) == [["Look", "[An image was removed.]", "Smaller now"]]


def test_a_request_that_is_too_large_is_answered_in_a_new_conversation(widget, api):
    api.model.will("A1", TOO_LARGE, "A2")
    widget.ask("Q1")
    widget.ask("Q2")
    expect(widget.button("Remove the images")).to_have_count(0)
    widget.until_turn_ends(widget.button("Go on in a new conversation").click)
    assert stored(api) == [["Q1", "A1", "Q2"], ["Q2", "A2"]]


def test_a_save_that_is_too_large_moves_the_finished_turn_without_asking_again(widget, api):
    api.model.will("A1", "A2")
    widget.ask("Q1")
    api.disturb(SAVE, *[TOO_LARGE] * 9)
    widget.ask("Q2")
    expect(widget.texts).to_have_text(["Q1", "A1", "Q2", "A2"])
    api.stop_disturbing()
    widget.button("Go on in a new conversation").click()
    expect(widget.conversations).to_have_text(["Q2", "Q1"])
    widget.until_idle()
    assert stored(api) == [["Q1", "A1"], ["Q2", "A2"]]
    assert len(api.model.requests) == 2


def test_a_runtime_that_cannot_start_gives_the_question_back_and_can_be_retried(
    site, open_tab, markup, api, plain_build
):
    [worker] = plain_build.glob("assets/runtime/worker*")
    elsewhere = f"/ai/assets/runtime{api.path}/"
    script = f"<script>PatchBridgeAgent.setRuntimeUrl('{elsewhere}')</script>"
    gate = Gate()
    site.overrides[f"/ai/assets/runtime{api.path}/{worker.name}"] = lambda _: gate.hold()
    widget = Widget(open_tab(site.page(BUNDLES + script + markup())))
    widget.send("Anyone there?")
    gate.open()
    expect(widget.part("error")).to_contain_text(worker.name)
    expect(widget.input).to_have_value("Anyone there?")
    widget.page.evaluate("PatchBridgeAgent.setRuntimeUrl('/ai/assets/runtime/')")
    widget.button("Try again").click()
    api.model.will("Yes")
    widget.button("Send").click()
    expect(widget.texts).to_have_text(["Anyone there?", "Yes"])
