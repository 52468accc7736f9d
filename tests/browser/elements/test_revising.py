"""What the visitor can do with messages and approvals."""

from playwright.sync_api import expect
from support.http import Gate
from support.model import Call, Finish
from support.widget import BUNDLES, Widget

CODE = "```python\nprint('<b>')\n```"


def clipboard(widget):
    widget.input.fill("")
    widget.input.press("ControlOrMeta+V")
    return widget.input


def test_an_answer_is_copied_as_markdown_and_code_as_it_is(widget, api):
    api.model.will(f"**Run**\n\n{CODE}")
    widget.ask("How?")
    widget.button("Copy").last.click()
    expect(widget.button("Copied")).to_be_visible()
    expect(clipboard(widget)).to_have_value(f"**Run**\n\n{CODE}")
    widget.button("Copy the code").click()
    expect(widget.part("code-block").get_by_role("button")).to_have_accessible_name("Copied")
    expect(clipboard(widget)).to_have_value("print('<b>')")


def test_copying_works_on_a_plain_http_page(site, open_tab, markup, api):
    api.model.will("Plain")
    widget = Widget(open_tab(site.page(BUNDLES + markup()).replace("127.0.0.1", "intranet.test")))
    widget.ask("Hi")
    widget.button("Copy").last.click()
    expect(clipboard(widget)).to_have_value("Plain")


def test_a_question_is_edited_and_an_answer_regenerated_by_keyboard(widget, api):
    api.model.will("One", "Two", "Three")
    widget.ask("Frist")
    widget.button("Edit").press("Enter")
    editor = widget.root.get_by_label("Your message")
    expect(editor).to_be_focused()
    editor.press("Escape")
    expect(widget.button("Edit")).to_be_focused()
    widget.page.keyboard.press("Enter")
    editor.fill("First")
    widget.until_turn_ends(lambda: editor.press("Enter"))
    expect(widget.texts).to_have_text(["First", "Two"])
    widget.until_turn_ends(lambda: widget.button("Regenerate").press("Enter"))
    expect(widget.texts).to_have_text(["First", "Three"])
    expect(widget.input).to_be_focused()


def test_an_answer_goes_on_after_the_length_limit_and_after_a_stop(widget, api):
    api.model.will(["One", Finish()], ["Two", Gate()], "Three")
    widget.ask("Count")
    widget.button("Continue").click()
    expect(widget.part("streaming-message")).to_have_text("One Two")
    widget.until_turn_ends(widget.button("Stop").click)
    widget.until_turn_ends(widget.button("Continue").click)
    expect(widget.part("assistant-message")).to_have_text(["One Two Three"])
    expect(widget.button("Continue")).to_have_count(0)


def test_a_tool_is_allowed_until_revoked_and_a_destructive_one_never(widget, api):
    widget.add_tool("ship")
    widget.add_tool("scrap", destructiveHint=True)
    api.model.will(Call("ship"), Call("ship"), Call("scrap"), Call("ship"))
    widget.send("Go")
    widget.button("Allow for this conversation").click()
    expect(widget.part("approval")).to_contain_text("scrap")
    assert len(widget.calls) == 2
    expect(widget.part("approval").get_by_role("button")).to_have_text(
        ["Approve", "Reject", "Reject with a reason"]
    )
    widget.button("Ask again before ship").click()
    widget.button("Reject").click()
    expect(widget.part("approval")).to_contain_text("ship")
    assert len(widget.calls) == 2


def test_suggestions_are_on_the_empty_screen_only_and_leave_the_draft(mount, api):
    api.model.will("Four")
    widget = mount(suggestions="Stock?\n  Orders?\n")
    expect(widget.part("suggestions").get_by_role("button")).to_have_text(["Stock?", "Orders?"])
    widget.input.fill("A draft")
    widget.until_turn_ends(widget.button("Stock?").click)
    expect(widget.texts).to_have_text(["Stock?", "Four"])
    expect(widget.part("suggestions")).to_have_count(0)
    expect(widget.input).to_have_value("A draft")
