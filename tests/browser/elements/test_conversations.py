"""The list of conversations."""

from playwright.sync_api import expect
from support.endpoint import failure
from support.http import Gate
from support.widget import message


def add(api, title, **options):
    api.add_conversation(title, [message("user", f"About {title}")], **options)


def test_the_newest_opens_first_and_a_click_opens_another(api, mount):
    add(api, None)
    add(api, "Pumps")
    widget = mount()
    expect(widget.conversations).to_have_text(["Pumps", "Untitled"])
    expect(widget.texts).to_have_text(["About Pumps"])
    widget.button("Untitled").click()
    expect(widget.texts).to_have_text(["About None"])
    expect(widget.button("Untitled")).to_have_attribute("aria-current", "true")
    expect(widget.button("Pumps")).to_have_attribute("aria-current", "false")
    expect(mount().texts).to_have_text(["About None"])


def test_a_new_chat_is_titled_by_the_first_thirty_characters(api, mount):
    add(api, "Pumps")
    widget = mount()
    widget.button("New chat").click()
    expect(widget.texts).to_have_count(0)
    api.model.will("Noted")
    widget.ask("x" * 31)
    expect(widget.conversations).to_have_text(["x" * 30 + "…", "Pumps"])


def test_markup_in_an_id_or_title_stays_text_and_the_id_still_opens_it(api, mount):
    title = '"><img src=x onerror="window.hit=1">'
    add(api, title, id="a\"'><b>&amp;")
    add(api, "Pumps")
    widget = mount()
    widget.button(title).click()
    expect(widget.texts).to_have_text([f"About {title}"])
    expect(widget.part("conversation-list").locator("img, b")).to_have_count(0)


def test_deleting_asks_first(api, mount):
    add(api, "Pumps")
    widget = mount()
    widget.choose("Pumps", "Delete")
    expect(widget.button("Cancel")).to_be_focused()
    widget.button("Cancel").click()
    expect(widget.button("More for Pumps")).to_be_focused()
    assert len(api.conversations) == 1
    widget.choose("Pumps", "Delete")
    widget.button("Delete").click()
    expect(widget.part("conversation-list")).to_have_text("No conversations yet")
    expect(widget.texts).to_have_count(0)
    assert api.conversations == {}


def test_a_failed_deletion_says_why_and_keeps_the_conversation(api, mount):
    add(api, "Pumps")
    api.disturb("DELETE /conversations/{id}", failure(500, "CONVERSATION_FAILED", "Disk is full."))
    widget = mount()
    widget.choose("Pumps", "Delete")
    widget.button("Delete").click()
    expect(widget.root.get_by_role("alert")).to_contain_text("Disk is full.")
    expect(widget.button("Pumps")).to_be_visible()


def test_opening_another_conversation_in_mid_stream_keeps_the_one_that_was_left(api, mount):
    add(api, "Pumps")
    widget = mount()
    widget.button("New chat").click()
    expect(widget.texts).to_have_count(0)
    api.model.will(["So far", Gate()])
    widget.send("Valves")
    expect(widget.part("streaming-message")).to_be_visible()
    widget.button("Pumps").click()
    expect(widget.texts).to_have_text(["About Pumps"])
    widget.button("Valves").click()
    expect(widget.texts).to_have_text(["Valves", "So far"])


def test_a_narrow_widget_keeps_the_list_behind_a_button(api, mount):
    add(api, "Valves")
    add(api, "Pumps")
    widget = mount(style="width: 360px")
    expect(widget.part("conversation-list")).to_be_hidden()
    widget.button("Conversations").click()
    expect(widget.button("Conversations")).to_have_attribute("aria-expanded", "true")
    widget.button("Valves").click()
    expect(widget.texts).to_have_text(["About Valves"])
    expect(widget.part("conversation-list")).to_be_hidden()


def test_any_conversation_can_be_renamed_and_found_by_its_title_or_text(api, mount):
    add(api, "Valves")
    add(api, "Pumps")
    widget = mount()
    for old, new in {"Valves": "Old valves", "Pumps": "<b>New</b> pumps"}.items():
        widget.choose(old, "Rename")
        widget.page.keyboard.type(new)
        widget.page.keyboard.press("Enter")
        expect(widget.button(f"More for {new}")).to_be_focused()
    widget = mount()
    search = widget.root.get_by_role("searchbox")
    search.fill("VALVES old")
    expect(widget.conversations).to_have_text(["Old valves"])
    search.fill("about PUMPS")
    expect(widget.conversations).to_have_text(["<b>New</b> pumps"])
    search.fill("fans")
    expect(widget.part("conversation-list")).to_have_text("Nothing found")
    search.press("Escape")
    expect(widget.conversations).to_have_count(2)


def test_a_conversation_is_exported_as_a_markdown_file(api, mount):
    api.add_conversation("Pumps", [message("user", "Hot?"), message("assistant", "**Yes**")])
    widget = mount()
    with widget.page.expect_download() as download:
        widget.choose("Pumps", "Export as Markdown")
    assert download.value.suggested_filename == "Pumps.md"
    assert (
        download.value.path().read_text()
        == "# Pumps\n\n## You\n\nHot?\n\n## Assistant\n\n**Yes**\n"
    )
