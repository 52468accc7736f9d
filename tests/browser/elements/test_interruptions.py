"""Nothing is lost when a turn is cut short, wherever conversations are kept."""

import json
from base64 import b64decode

import pytest
from playwright.sync_api import expect
from support.http import Drop, Gate, json_response
from support.model import Call
from support.widget import BUNDLES, Widget, image_file, message, show


@pytest.fixture(params=["server", "browser"])
def setup(request, api):
    """The widget's attributes, and the script of the model that they lead to."""
    if request.param == "server":
        return {}, api.model
    model = request.getfixturevalue("model")
    return {"model_url": model.url}, model


def go_on(widget, script):
    """Continues the conversation, and returns what the model was told."""
    script.will("Going on")
    widget.ask("Go on")
    expect(widget.texts.last).to_have_text("Going on")
    expect(widget.part("error")).to_be_hidden()
    return json.dumps(script.requests[-1].json)


@pytest.mark.parametrize("cause", ["stop", "failure"])
def test_a_stopped_or_failed_answer_reopens_with_its_partial_text(mount, setup, cause):
    attributes, script = setup
    script.will(["So far", gate := Gate(), Drop])
    widget = mount(**attributes)
    widget.send("Tell me")
    expect(widget.part("streaming-message")).to_have_text("So far")
    widget.until_turn_ends(widget.button("Stop").click if cause == "stop" else gate.open)
    widget = mount(**attributes)
    expect(widget.texts).to_have_text(["Tell me", "So far"])
    expect(widget.input).to_have_value("")
    expect(widget.button("Continue")).to_be_visible()
    assert "So far" in go_on(widget, script)


def test_a_stop_during_a_write_reopens_with_its_outcome_unknown(mount, setup):
    attributes, script = setup
    script.will([Call("ship"), Call("ship")])
    widget = mount(**attributes)
    widget.add_tool("ship", "() => new Promise(() => {})", requireConfirmation=False)
    widget.send("Ship both")
    widget.page.wait_for_function("document.querySelector('patchbridge-agent').calls")
    widget.until_turn_ends(widget.button("Stop").click)
    widget = mount(**attributes)
    expect(widget.part("tool-result-block")).to_contain_text(["Outcome unknown", "never ran"])
    assert "Outcome unknown" in go_on(widget, script)


def test_the_page_that_a_tool_navigates_to_shows_the_call_and_goes_on(visit, setup, site, markup):
    attributes, script = setup
    destination = site.page(BUNDLES + markup(**attributes))
    widget = visit(**attributes)
    widget.add_tool("open_order", "({url}) => new Promise(() => location.assign(url))")
    script.will(Call("open_order", {"url": destination}))
    widget.send("Open order 9")
    widget.button("Approve").click()
    widget.page.wait_for_url(destination)
    expect(widget.until_idle().texts).to_have_text(["Open order 9"])
    expect(widget.part("tool-call-block")).to_contain_text("open order")
    assert "Outcome unknown" in go_on(widget, script)


def test_a_question_sent_before_python_is_up_survives_a_reload_as_a_draft(
    site, open_tab, markup, api, plain_build
):
    [worker] = plain_build.glob("assets/runtime/worker*")
    gate = Gate()
    site.overrides[f"/slow{api.path}/{worker.name}"] = lambda _: gate.hold()
    [content] = plain_build.glob("assets/runtime/content*")
    site.overrides[f"/slow{api.path}/{content.name}"] = site.file(f"assets/runtime/{content.name}")
    slow = f"<script>PatchBridgeAgent.setRuntimeUrl('/slow{api.path}/')</script>"
    path = f"/app{api.path}"
    widget = Widget(open_tab(site.page(BUNDLES + slow + markup(), path)))
    expect(widget.part("status")).to_have_text("Starting…")
    widget.attach(image_file())
    widget.send("Early")
    expect(widget.part("user-message")).to_have_text("Early")
    expect(widget.part("status").get_by_role("progressbar")).to_be_visible()
    widget.input.fill("And half a thought")
    site.page(BUNDLES + markup(), path)
    widget.reload()
    gate.open()
    expect(widget.input).to_have_value("Early\n\nAnd half a thought")
    expect(widget.button("Remove the image")).to_have_count(1)
    assert api.model.requests == []


def draw_noise(widget):
    """Attaches an image of about 800 KB, which is small enough to be sent as it is."""
    png = widget.page.evaluate(
        """() => {
          const canvas = Object.assign(document.createElement("canvas"), {width: 480, height: 480});
          const noise = new ImageData(480, 480);
          noise.data.set(noise.data.map(() => Math.random() * 256));
          canvas.getContext("2d").putImageData(noise, 0, 0);
          return canvas.toDataURL().split(",")[1];
        }"""
    )
    widget.attach(image_file() | {"buffer": b64decode(png)})


def test_a_draft_keeps_its_images_until_they_are_sent_whatever_their_size(mount, api):
    api.model.will("Noise")
    draw_noise(widget := mount())
    images = widget.button("Remove the image")
    expect(images).to_have_count(1)
    mount().ask("What is this?")
    assert "base64" in json.dumps(api.model.requests[0].json)
    mount()
    expect(images).to_have_count(0)

    for _ in range(4):
        draw_noise(widget)
    expect(images).to_have_count(4)
    sources = "element => [...element.shadowRoot.querySelectorAll('img')].map(each => each.src)"
    before = widget.evaluate(sources)
    mount()
    expect(images).to_have_count(4)
    assert widget.evaluate(sources) == before


@pytest.mark.parametrize(("user", "kept"), [("author", 1), ("another", 0)])
def test_a_drafts_images_come_back_only_to_their_author(mount, api, user, kept):
    def log_in(name):
        listing = json_response({"conversations": []})
        listing.headers["X-Agent-User"] = name
        api.disturb("GET /conversations", listing)
        return mount()

    (widget := log_in("author")).attach(image_file())
    images = widget.button("Remove the image")
    expect(images).to_have_count(1)
    log_in(user)
    expect(images).to_have_count(kept)


def test_stop_gives_back_a_question_that_still_waits_for_the_history(stage, markup, api):
    api.disturb("GET /conversations", gate := Gate())
    show(stage, markup())
    widget = Widget(stage)
    widget.send("Early")
    widget.button("Stop").click()
    expect(widget.input).to_have_value("Early")
    gate.open()
    expect(widget.until_idle().part("message")).to_have_count(0)


def test_a_question_that_waits_during_a_rebuild_returns_once(stage, markup, api):
    api.disturb("GET /conversations", gate := Gate())
    show(stage, markup())
    widget = Widget(stage)
    gate.wait_until_reached()
    widget.send("Early")
    widget.set("call-trace", "memory")
    expect(widget.until_idle().input).to_have_value("Early")
    gate.open()
    api.model.will("Here")
    widget.until_turn_ends(widget.button("Send").click)
    widget.set("call-trace", "off")
    expect(widget.texts).to_have_text(["Early", "Here"])
    expect(widget.input).to_have_value("")


def test_a_turn_that_was_left_unanswered_can_be_continued_once_it_is_reopened(mount, api):
    api.add_conversation("Cut off", [message("user", "Tell me")])
    api.model.will("Gladly.")
    widget = mount()
    widget.until_turn_ends(widget.button("Continue").click)
    expect(widget.texts).to_have_text(["Tell me", "Gladly."])
    expect(widget.button("Continue")).to_have_count(0)


def test_a_closed_popup_says_that_it_waits_for_an_approval(mount, api):
    api.model.will(Call("ship"))
    widget = mount(mode="popup", open="")
    widget.add_tool("ship")
    widget.send("Ship it")
    widget.part("close-button").click()
    label = "Open AI assistant. Waiting for your approval"
    expect(widget.part("launcher")).to_have_accessible_name(label)
