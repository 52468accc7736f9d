"""The demo, served by `python -m http.server` under a sub-path."""

import pytest
from playwright.sync_api import expect
from support.model import Call
from support.static import ask, hosted, record_requests

LABEL = "This is a script, not an AI."


@pytest.fixture(scope="module")
def demo_url(demo_build, tmp_path_factory):
    with hosted(demo_build, tmp_path_factory.mktemp("host")) as (url, _):
        yield url


@pytest.fixture
def demo(page, demo_url, model):
    """The open demo. Any request to somewhere else than it or the model fails the test."""
    urls = record_requests(page.context)
    page.set_viewport_size({"width": 1440, "height": 900})
    page.goto(demo_url)
    yield page
    assert any(url.endswith(".wasm") for url in urls), "the workers' requests were not seen"
    assert [url for url in urls if not url.startswith((demo_url, model.url))] == []


def connect(page, model):
    page.get_by_label("OpenAI-compatible URL").fill(model.url)
    page.get_by_label("Model", exact=True).fill("tiny")
    page.get_by_role("button", name="Connect", exact=True).click()


def test_without_a_model_a_labelled_script_answers_from_the_real_python_tools(demo):
    agent = demo.locator("patchbridge-agent")
    expect(agent.get_by_text(LABEL)).to_be_visible()
    agent = agent.locator("[part=messages]")
    agent.get_by_role("button", name="Which equipment is in alarm?").click()
    expect(agent.get_by_role("row", name="PUMP-7 Coolant pump 83 °C +8")).to_be_visible()
    agent.get_by_role("button", name="When will the compressor overheat?").click()
    expect(agent.get_by_text("rising by 1.0 °C an hour")).to_be_visible()
    expect(agent.get_by_role("button", name="Which equipment is in alarm?").last).to_be_visible()
    expect(agent.locator("mfrac")).to_be_visible()
    ask(demo, "Tell me a joke")
    expect(agent.get_by_text("I am only a script")).to_be_visible()

    trace = demo.locator("patchbridge-agent-call-trace")
    expect(trace.locator("[data-kind=tool-call]")).to_contain_text(["list_alarms", "temperature"])
    inspector = demo.locator("patchbridge-agent-tool-inspector")
    expect(inspector.locator("[part=source]")).to_have_text(["Page", "Python", "Python"])


def test_the_page_changes_only_after_approval(demo):
    suggestion = demo.locator("[part=messages]").get_by_role("button", name="Open a work order")
    orders = demo.get_by_role("list", name="Work orders").get_by_role("listitem")
    suggestion.click()
    demo.get_by_role("button", name="Reject", exact=True).click()
    expect(demo.locator("[part=messages]").get_by_text("I have not opened")).to_be_visible()
    expect(orders).to_have_count(0)
    suggestion.click()
    demo.get_by_role("button", name="Approve", exact=True).click()
    expect(orders).to_have_text(["WO-101 · PUMP-7 · Inspect the bearings"])


def test_the_assistant_can_be_shown_as_a_popup(demo):
    demo.get_by_label("Show as").select_option("popup")
    expect(demo.get_by_role("dialog", name="Plant assistant")).to_be_visible()
    demo.get_by_role("button", name="Close", exact=True).click()
    expect(demo.get_by_role("button", name="Open Plant assistant")).to_be_visible()


def test_a_connected_model_gets_the_visitors_key_and_the_conversation_outlasts_a_reload(
    demo, model
):
    model.key = "sk-visitor"
    model.will(Call("temperature_trend", {"equipment_id": "pump-7"}), ["It is ", "**too hot**."])
    connect(demo, model)
    expect(demo.get_by_text(LABEL)).to_be_hidden()
    ask(demo, "How is the coolant pump?")
    demo.get_by_label("API key for 127.0.0.1").fill("sk-visitor")
    demo.get_by_role("button", name="Use key").click()
    answer = demo.locator("patchbridge-agent [part~=text-block][part~=assistant-message]")
    expect(answer).to_have_text("It is too hot.")
    expect(demo.locator("patchbridge-agent [part=status]")).to_be_hidden()

    first, second = (request.json for request in model.requests)
    assert first["model"] == "tiny"
    assert first["messages"][0]["content"].startswith("You help the maintenance team")
    assert '"celsius":83' in second["messages"][-1]["content"]
    demo.reload()
    expect(answer).to_have_text("It is too hot.")
    expect(demo.locator("patchbridge-agent-call-trace [part=trace]")).to_have_count(2)
    demo.get_by_role("button", name="Disconnect").click()
    expect(demo.get_by_text(LABEL)).to_be_visible()
