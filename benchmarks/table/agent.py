"""The owner's `Agent`: in a Python program beside pydantic-ai, and its hooks in a page."""

import subprocess
import sys

from tests.support.builds import build

from ..harness import OURS, Call, Figure, Lab, Readings, Target, require
from ..harness.model import now_ms
from ..harness.published import BENCHMARKS, PEERS
from ..harness.texts import answer, require_markers

ROUNDS = 15
_HALF = Target("half the time", ratio=0.5)

START = Figure("A program with an agent, start to first typed output", target=_HALF)
ROUNDS_TYPED = Figure("`agent.run` with 15 tool rounds and typed output", target=_HALF)
STREAM = Figure("`agent.stream` of a 20 KB answer", target=_HALF)
HOOKED = Figure("A turn of 15 Python tool rounds in the element, with all five hooks")


def in_a_program(lab: Lab) -> Readings:
    def timed(process: "subprocess.Popen[str]", question: str) -> tuple[float, str]:
        assert process.stdin and process.stdout
        began = now_ms()
        print(question, file=process.stdin, flush=True)
        output = process.stdout.readline()
        return now_ms() - began, output

    def typed(process: "subprocess.Popen[str]", rounds: int) -> float:
        lab.model.will(*(Call("double", {"number": n}) for n in range(rounds)), '{"sum": 7}')
        ms, output = timed(process, "typed")
        results = lab.model.exchanges[-1].tool_results
        require(output == "Total(sum=7)\n", f"the output is {output!r}")
        require(results == [str(2 * n) for n in range(rounds)], f"the tools gave {results}")
        return ms

    folder, text = lab.new_folder(), answer(20_000)
    for _ in lab.runs:
        for side, name in {OURS: "ours", "pydantic-ai": "theirs"}.items():
            command = [sys.executable, str(PEERS / "agent_program.py"), name]
            pipe, env = subprocess.PIPE, lab.environment(folder)
            with subprocess.Popen(
                command, stdin=pipe, stdout=pipe, text=True, cwd=folder, env=env
            ) as process:
                yield START.of(side, typed(process, 0))
                typed(process, 1)
                yield ROUNDS_TYPED.of(side, typed(process, ROUNDS))
                lab.model.will(text)
                ms, output = timed(process, "text")
                require_markers(text, output)
                yield STREAM.of(side, ms)


def hooks(lab: Lab) -> Readings:
    hooked = lab.published.made("hooked", lambda out: build(BENCHMARKS / "hooked_project", out))
    for side, built in {OURS: hooked, "without hooks": lab.published.with_tools()}.items():
        with lab.started(lab.published.page("pages/element.js", built)) as tab:
            for run in [None, *lab.runs]:
                tab.call("newConversation")
                tab.browser.settle()
                lab.model.will(*(Call("double", {"number": n}) for n in range(ROUNDS)))
                ms = tab.ask()
                results = lab.model.exchanges[-1].tool_results
                require(results == [str(2 * n) for n in range(ROUNDS)], f"the tools gave {results}")
                if run is not None:
                    yield HOOKED.of(side, ms)
