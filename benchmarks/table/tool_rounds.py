"""The loop's own cost, with a model and a tool that take no time."""

from ..harness import OURS, Call, Figure, Lab, Readings, Tab, Target, require

ROUNDS = 15

TURN = Figure("A turn of 15 tool rounds, headless", target=Target("no slower", ratio=1))
IN_ELEMENT = Figure("The same in the element, which also draws each call")


def measure(lab: Lab) -> Readings:
    def turn(tab: Tab, how: str = "ask") -> float:
        tab.call("newConversation")
        tab.browser.settle()
        lab.model.will(*(Call("double", {"number": number}) for number in range(ROUNDS)))
        ms = tab.ask(how)
        results = lab.model.exchanges[-1].tool_results
        require(results == [str(2 * n) for n in range(ROUNDS)], f"the tools gave {results}")
        return ms

    with lab.started(lab.published.page("peers/ai-sdk.js", lab.published.plain())) as tab:
        tab.call("addTools", ["double"])
        sides = {OURS: "ask", "AI SDK": "askPeer"}
        for how in sides.values():
            turn(tab, how)
        for _ in lab.runs:
            for side, how in sides.items():
                yield TURN.of(side, turn(tab, how))
    with lab.started(lab.element_page) as tab:
        tab.call("addTools", ["double"])
        turn(tab)
        for _ in lab.runs:
            yield IN_ELEMENT.of(OURS, turn(tab))
