"""Tasks that outlast a page, or the limits of a turn."""

from playwright.sync_api import expect
from support.model import Call
from support.outline import click, follow
from support.widget import Widget

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'
TRACES = "element => element.controller.getCallTraceSource().snapshot()"


def test_the_trace_of_a_turn_has_its_steps_on_every_page(tab, site, agent_tag, model):
    def task():
        first = yield Call("page.read")
        yield [click(first, "link Next"), Call("page.read")]
        yield click((yield Call("page.read")), "link Next")
        yield "There."

    def with_agent(markup):
        return site.page(markup + agent_tag(call_trace="persistent") + SCRIPT)

    third = with_agent("<h1>Third</h1>")
    second = with_agent(f'<a href="{third}">Next</a>')
    tab.goto(with_agent(f'<a href="{second}">Next</a>'))
    follow(model, task())
    (widget := Widget(tab)).send("Go to the end")
    for _ in range(2):
        with tab.expect_navigation():
            widget.button("Approve").click()
    expect(widget.texts).to_have_text(["Go to the end", "There."])
    live = widget.until_idle().evaluate(TRACES)
    [trace] = live["traces"]
    calls = [record for record in trace["records"] if record["type"] == "tool-call"]
    assert [call["toolName"] for call in calls] == ["page.read", "page.click"] * 2
    assert ("# Third" in calls[-1]["resultText"], trace["outcome"]["type"]) == (True, "completed")
    tab.wait_for_function("JSON.stringify(localStorage).includes('There.')")
    tab.reload()
    tab.wait_for_function(f"({TRACES})(document.querySelector('patchbridge-agent')).traces.length")
    assert widget.evaluate(TRACES) == live


def test_a_task_of_25_actions_goes_on_from_where_the_limit_ended_it(beside, model):
    def step(body):
        results = [each["content"] for each in body["messages"] if each["role"] == "tool"]
        if not results:
            return Call("page.read")
        return "All added." if "25 added" in results[-1] else click(results[0], "button Add")

    model.will(*[step] * 30)
    add = "<button onclick='count.textContent = `${log.push(1)} added`'>Add</button>"
    (widget := beside(f"{add}<p id=count>0 added</p>")).send("Add 25")
    for count in range(1, 26):
        if count == 15:
            widget.part("error").get_by_role("button", name="Continue").click()
        widget.button("Approve").click()
        expect(widget.page.locator("#count")).to_have_text(f"{count} added")
    expect(widget.texts).to_have_text(["Add 25", "All added."])
    assert widget.page.evaluate("log.length") == 25
