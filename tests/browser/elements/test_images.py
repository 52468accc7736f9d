"""Images that the visitor attaches."""

import pytest
from playwright.sync_api import expect
from support.http import Gate, Response
from support.widget import PNG, image_file, message

BASE64 = {"type": "base64", "mediaType": "image/png", "data": PNG}


def thumbnails(widget):
    return widget.part("composer").get_by_role("img")


def test_images_go_after_the_text_and_leave_the_composer(widget, api):
    api.model.will("A dot")
    widget.attach(image_file(), image_file())
    widget.button("Remove the image").first.click()
    expect(thumbnails(widget)).to_have_count(1)
    widget.ask("What is this?")
    [question] = api.model.requests[0].json["request"]["messages"]
    assert question["blocks"] == [
        {"type": "text", "text": "What is this?"},
        {"type": "image", "source": BASE64},
    ]
    expect(thumbnails(widget)).to_have_count(0)
    expect(widget.part("image-block").get_by_role("img")).to_have_js_property("naturalWidth", 1)


def test_text_a_base64_image_and_a_url_image_are_shown_and_saved_in_order(widget, api, site):
    api.model.will("Two dots")
    images = [{"source": BASE64}, {"source": {"type": "url", "url": f"{site.url}/dot.png"}}]
    widget.evaluate("(element, images) => element.controller.sendMessage('See', images)", images)
    [saved] = api.conversations.values()
    assert saved["context"]["messages"][0]["blocks"] == [
        {"type": "text", "text": "See"},
        *({"type": "image", **image} for image in images),
    ]
    shown = widget.part("image-block").locator("img").evaluate_all("all => all.map(i => i.src)")
    assert shown == [f"data:image/png;base64,{PNG}", f"{site.url}/dot.png"]


def test_a_question_of_only_images_is_titled_in_the_pages_language(mount, api):
    for language, title in {"zh-CN": "[图片]", "en": "[Image]"}.items():
        widget = mount(lang=language)
        widget.part("new-conversation-button").click()
        api.model.will("A dot")
        widget.attach(image_file())
        expect(thumbnails(widget)).to_have_count(1)
        widget.until_turn_ends(widget.part("send-button").click)
        expect(widget.conversations.first).to_have_text(title)


def test_bad_files_get_a_hint_and_good_ones_stay(widget):
    limit = 8 * 1024 * 1024
    widget.attach(
        {"name": "notes.pdf", "mimeType": "application/pdf", "buffer": b"%PDF"},
        image_file("huge.png") | {"buffer": bytes(limit + 1)},
        image_file(),
    )
    hint = widget.part("composer").get_by_role("alert")
    expect(hint).to_have_text(
        "notes.pdf is not a PNG, JPEG, WebP or GIF image. huge.png is larger than 8 MB."
    )
    expect(thumbnails(widget)).to_have_count(1)
    widget.attach(*[image_file()] * 4)
    expect(hint).to_have_text("A message can have at most 4 images.")
    expect(thumbnails(widget)).to_have_count(4)
    widget.button("Remove the image").first.click()
    expect(hint).to_be_hidden()


def test_a_file_that_cannot_be_read_gets_a_hint(widget):
    widget.page.evaluate("""() => {
        const {readAsDataURL} = FileReader.prototype;
        FileReader.prototype.readAsDataURL = function () {
            Object.assign(FileReader.prototype, {readAsDataURL});
            this.dispatchEvent(new ProgressEvent("error"));
        };
    }""")
    widget.attach(image_file("moved.png"), image_file())
    expect(widget.root.get_by_role("alert")).to_have_text("moved.png could not be read.")
    expect(thumbnails(widget)).to_have_count(1)


def test_a_large_image_that_loads_late_is_capped_and_the_view_stays_at_the_end(mount, api, site):
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="900" height="900"/>'
    gate = Gate()
    site.overrides["/late.svg"] = lambda _: (
        gate.hold() or Response(200, svg, {"Content-Type": "image/svg+xml"})
    )
    image = {"type": "image", "source": {"type": "url", "url": f"{site.url}/late.svg"}}
    api.add_conversation(
        "Old", [message("user", "Look\n" * 30, image), message("assistant", "End")]
    )
    widget = mount()
    widget.part("messages").evaluate("list => { list.style.overflowAnchor = 'none' }")
    expect(widget.texts.last).to_be_in_viewport()
    gate.open()
    expect(widget.part("image-block").get_by_role("img")).to_have_js_property("height", 220)
    expect(widget.texts.last).to_be_in_viewport()


@pytest.mark.parametrize("way", ["paste", "drop"])
def test_a_pasted_or_dropped_image_is_scaled_down_and_sent_even_at_once(widget, api, way):
    api.model.will("A wall")
    hand_over = """async (input, way) => {
        const canvas = new OffscreenCanvas(4000, 2000);
        canvas.getContext("2d").fillRect(0, 0, 9, 9);
        const data = new DataTransfer();
        data.items.add(new File([await canvas.convertToBlob()], "wall.png", {type: "image/png"}));
        const init = {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data};
        input.dispatchEvent(new (way === "paste" ? ClipboardEvent : DragEvent)(way, init));
        input.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
    }"""
    widget.until_turn_ends(lambda: widget.input.evaluate(hand_over, way))
    image = widget.part("image-block").get_by_role("img")
    expect(image).to_have_js_property("naturalWidth", 1568)
    expect(image).to_have_js_property("naturalHeight", 784)
