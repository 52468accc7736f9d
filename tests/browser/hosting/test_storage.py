"""A browser whose visitor has blocked all site data."""

import json

import pytest
from playwright.sync_api import expect
from support.hosting import SCRIPT, expect_answer, expect_result
from support.model import Call
from support.static import ask

BLOCK = 2


@pytest.fixture
def context(browser_type, browser_type_launch_args, tmp_path):
    (tmp_path / "Default").mkdir()
    preferences = {"profile": {"default_content_setting_values": {"cookies": BLOCK}}}
    (tmp_path / "Default/Preferences").write_text(json.dumps(preferences))
    with browser_type.launch_persistent_context(tmp_path, **browser_type_launch_args) as context:
        yield context


def test_with_storage_blocked_the_visitor_chats_and_is_told_that_nothing_is_kept(page, site, model):
    element = f'<patchbridge-agent model-url="{model.url}" call-trace="persistent">'
    page.goto(site.page(SCRIPT + element))
    assert page.evaluate("try { localStorage } catch (error) { error.name }") == "SecurityError"
    expect(page.get_by_text("This browser blocks storage")).to_be_visible()
    model.will(Call("ship", {"order": 7}), "Shipped.")
    ask(page, "Ship order 7")
    page.get_by_role("button", name="Approve").click()
    expect_answer(page, "Shipped.")
    expect_result(page, "7")

    model.will(*[f"Answer {number}" for number in range(4)])
    before, after, erased = page.evaluate(
        """async () => {
          const { controller } = document.querySelector("patchbridge-agent");
          for (let turn = 0; turn < 4; turn++) await controller.sendMessage("More");
          const { conversation, messages } = controller.getState();
          controller.startNewConversation();
          await controller.loadConversation(conversation.conversationId);
          const reopened = controller.getState().messages;
          await controller.eraseLocalData();
          return [messages, reopened, controller.getState().conversations];
        }"""
    )
    assert (len(after), after, erased) == (12, before, [])
    expect(page.locator("[part=error]")).to_be_hidden()
