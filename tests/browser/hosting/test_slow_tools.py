"""A Python tool whose worker is still being downloaded."""

import pytest
from playwright.sync_api import expect
from support.hosting import ELEMENT, SCRIPT
from support.http import Gate, serving
from support.model import Call
from support.site import Site
from support.widget import Widget


@pytest.mark.parametrize("ending", ["stop", "reload"])
def test_a_call_that_only_waited_for_its_worker_never_ran(page, toolkit_build, ending):
    [pack] = (toolkit_build / "assets/runtime").glob("project-*")
    gate = Gate()
    with serving(site := Site(toolkit_build)) as site.url:
        site.overrides[f"/ai/assets/runtime/{pack.name}"] = lambda _: gate.hold() and None
        api = site.endpoint("/ai")
        api.model.will(Call("ship", {"order": 1}), Call("ship", {"order": 2}), "Shipped.")
        page.goto(site.page(SCRIPT + ELEMENT))
        widget = Widget(page).until_idle()
        widget.send("Ship it")
        widget.button("Approve").click()
        expect(widget.part("status")).to_contain_text("Running a tool")
        gate.wait_until_reached()
        api.wait_until(lambda: "tool-result" in str(api.conversations))
        widget.button("Stop").click() if ending == "stop" else widget.reload()
        results = widget.part("tool-result-block")
        expect(results).to_contain_text("never ran")

        widget.until_idle().send("Ship the other")
        widget.button("Approve").click()
        widget.until_turn_ends(gate.open)
        expect(results.last).to_contain_text("[2]")
