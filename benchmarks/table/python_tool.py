"""What the first call of a Python tool costs, since its worker has to start."""

from ..harness import OURS, Call, Figure, Lab, Readings, Reply, Tab, Target, require

FIRST_CALL = Figure(
    "First Python tool call on a later visit, after a reply that took one second",
    target=Target("at most 100 ms more", excess=100),
)


def measure(lab: Lab) -> Readings:
    page = lab.published.page("pages/element.js", lab.published.with_tools())

    def call(tab: Tab) -> float:
        lab.model.will(Reply(Call("double", {"number": 21}), delay_seconds=1))
        tab.ask()
        require(lab.model.exchanges[-1].tool_results[-1] == "42", "the tool did not run")
        return lab.model.tool_ms

    def visit(tab: Tab) -> float:
        tab.page.goto(page)
        tab.call("start")
        tab.call("newConversation")
        return call(tab)

    profile = lab.used_profile(visit)
    for _ in lab.runs:
        with lab.browser(profile) as browser:
            yield FIRST_CALL.of(OURS, visit(tab := browser.new_tab()))
            yield FIRST_CALL.of("the same call, repeated", call(tab))
