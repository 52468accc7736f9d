"""What the gateway and LiteLLM's proxy each add to the same streams from the same mock."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from ..gateway_streams import (
    MODEL,
    Measured,
    Server,
    chat_server,
    gateway_app,
    gateway_server,
    measure,
    model_app,
    percentile,
)
from ..harness import OURS, Figure, Lab, Readings, Target, require
from ..harness.litellm_proxy import KEY, litellm_proxy
from ..harness.servers import started

# A load that both keep up with. Past it, a delay would only measure the length of the run.
STREAMS, WORDS, PAUSE_SECONDS, RAMP_SECONDS = 100, 50, 0.1, 3
HALF = Target("at most half", ratio=0.5)
PROCESSOR = Figure(f"Processor time for a stream of {WORDS} words, {STREAMS} at once", target=HALF)
FIRST_WORD = Figure("Delay added to the first word, 99th percentile", target=HALF)
LATER_WORD = Figure("Delay added to a later word, 99th percentile", target=HALF)


def beside_litellm(lab: Lab) -> Readings:
    folder = lab.new_folder()
    with (
        started(model_app, PAUSE_SECONDS) as model,
        started(gateway_app, model[0], str(folder), STREAMS) as gateway,
        litellm_proxy(folder, f"http://127.0.0.1:{model[0]}/v1", MODEL) as proxy,
    ):
        sides = {OURS: gateway_server(*gateway), "LiteLLM": chat_server(*proxy, key=KEY)}
        for _ in lab.runs:
            direct = _streams(chat_server(*model))
            for side, server in sides.items():
                through = _streams(server)
                yield PROCESSOR.of(side, through.processor_ms / STREAMS)
                for figure, before, after in (
                    (FIRST_WORD, direct.first_word_ms, through.first_word_ms),
                    (LATER_WORD, direct.later_word_ms, through.later_word_ms),
                ):
                    yield figure.of(side, percentile(after, 99) - percentile(before, 99))


def _streams(server: Server) -> Measured:
    # The lab's Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as thread:
        measured = thread.submit(
            asyncio.run, measure(server, STREAMS, WORDS, RAMP_SECONDS)
        ).result()
    require(not measured.errors, f"streams failed: {measured.errors[:1]}")
    return measured
