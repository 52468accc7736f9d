"""The loop's own cost, with a model that takes no time."""

from ..harness import OURS, Call, Figure, Lab, Readings, Reply, Tab, Target, require

ROUNDS = 15
READS, READ_MS = 4, 100

TURN = Figure("A turn of 15 tool rounds, headless", target=Target("0.75 of the time", ratio=0.75))
IN_ELEMENT = Figure("The same in the element, which also draws each call")
WITH_READS = Figure(f"{ROUNDS} rounds, each with {READS} reads of {READ_MS} ms, headless")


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


def with_slow_reads(lab: Lab) -> Readings:
    def turn(how: str) -> float:
        tab.call("newConversation")
        tab.browser.settle()
        # Numbered, or it would look like a model that goes round in circles.
        reads = (Call("wait", {"ms": READ_MS, "round": number}) for number in range(ROUNDS))
        lab.model.will(*(Reply((read,) * READS) for read in reads))
        ms = tab.ask(how)
        results = lab.model.exchanges[-1].tool_results
        require(results == ["ok"] * ROUNDS * READS, f"the tools gave {results}")
        return ms

    with lab.started(lab.published.page("peers/ai-sdk.js", lab.published.plain())) as tab:
        tab.call("start", {"limits": {"maxToolCalls": ROUNDS * READS}})
        tab.call("addWaiters")
        sides = {OURS: "ask", "AI SDK": "askPeer"}
        for how in sides.values():
            turn(how)
        for _ in lab.runs:
            for side, how in sides.items():
                yield WITH_READS.of(side, turn(how))
