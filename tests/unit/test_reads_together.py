"""Read-only calls of one reply run together, and everything else one at a time."""

import asyncio

from support.agent import Agent, FakeTools, Gate, failure, soon

from pywidget.testing import calls, says


def looks(*numbers):
    return sum((calls("look", n=n) for n in numbers[1:]), calls("look", n=numbers[0]))


async def test_results_keep_the_order_of_the_calls_though_the_last_ends_first():
    gates = [Gate() for _ in range(5)]

    async def look(arguments):
        await gates[arguments["n"]]()
        return str(arguments["n"])

    agent = Agent(looks(*range(5)), says("Done"), tools=FakeTools(look=look))
    turn = agent.send_message("Hi")
    for gate in gates:
        await gate.reached()
    for place in reversed(range(5)):
        assert agent.results == []
        gates[place].open()
        await agent.until(lambda state, place=place: state.calls[place].outcome == "done")
    await soon(turn)
    assert agent.results == [("success", str(n)) for n in range(5)]
    assert agent.model.requests[1].messages[2:] == agent.state.messages[2:-1]


async def test_a_write_runs_after_the_reads_before_it_and_before_those_after_it():
    running, overlaps = set(), []

    async def note(arguments):
        running.add(arguments["n"])
        overlaps.append(set(running))
        await asyncio.wait_for(together[arguments["n"]].wait(), 5)
        running.remove(arguments["n"])

    first, last, alone = asyncio.Barrier(2), asyncio.Barrier(2), asyncio.Barrier(1)
    together = [first, first, alone, alone, last, last]
    reply = looks(0, 1) + calls("write", n=2) + calls("write", n=3) + looks(4, 5)
    await Agent(reply, says("Done"), tools=FakeTools(look=note, write=note)).ask()
    assert overlaps == [{0}, {0, 1}, {2}, {3}, {4}, {4, 5}]


async def test_a_failure_that_ends_the_turn_stops_the_other_reads_and_keeps_finished_ones():
    gate = Gate()

    async def look(arguments):
        if arguments["n"] == 2:
            await gate.reached()
            raise failure("MODEL_PROTOCOL_ERROR")
        return await gate() if arguments["n"] == 0 else "seen"

    agent = await Agent(looks(0, 1, 2), tools=FakeTools(look=look)).ask()
    await soon(gate.cancelled.wait())
    assert [call.outcome for call in agent.state.calls] == ["started", "done", "started"]
    assert (agent.code, agent.results[1]) == ("MODEL_PROTOCOL_ERROR", ("success", "seen"))
