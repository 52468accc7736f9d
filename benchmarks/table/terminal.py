"""How long the terminal agent takes to start."""

import sys

from tests.support.builds import PYWIDGET

from ..harness import OURS, Figure, Lab, Readings, Target
from ..harness.model import now_ms
from ..harness.published import PEERS
from ..harness.texts import require_markers

START = Figure(
    "`pywidget chat --no-chrome`, start to first request", target=Target("half the time", ratio=0.5)
)
COMMANDS = {
    OURS: [PYWIDGET, "chat", "--no-chrome", "Hi"],
    "a script on `openai`": [sys.executable, str(PEERS / "openai_chat.py"), "Hi"],
}


def measure(lab: Lab) -> Readings:
    folder = lab.new_folder()
    # Python writes its bytecode on the first run.
    for command in COMMANDS.values():
        lab.run(command, folder)
    for _ in lab.runs:
        for side, command in COMMANDS.items():
            started = now_ms()
            output = lab.run(command, folder)
            exchange = lab.model.exchanges[-1]
            require_markers(str(exchange.reply.content), output)
            yield START.of(side, exchange.asked_ms - started)
