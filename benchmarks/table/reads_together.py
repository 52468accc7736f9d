"""Several slow reads in one reply."""

from ..harness import OURS, Call, Figure, Lab, Readings, Reply, Target, require

CALLS, CALL_MS = 5, 200

READS = Figure("Five read-only calls of 200 ms in one reply", target=Target("300 ms", value=300))


def measure(lab: Lab) -> Readings:
    def reads(how: str) -> float:
        tab.call("newConversation")
        lab.model.will(Reply((Call("wait", {"ms": CALL_MS}),) * CALLS))
        tab.ask(how)
        require(lab.model.exchanges[-1].tool_results == ["ok"] * CALLS, "a call did not run")
        return lab.model.tool_ms

    with lab.started(lab.published.page("peers/ai-sdk.js", lab.published.plain())) as tab:
        tab.call("addWaiters")
        sides = {OURS: "ask", "AI SDK": "askPeer"}
        for how in sides.values():
            reads(how)
        for _ in lab.runs:
            for side, how in sides.items():
                yield READS.of(side, reads(how))
