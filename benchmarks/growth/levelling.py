"""Memory over long use. Nothing is meant to be kept, so whatever keeps growing is a leak."""

from collections.abc import Callable

from ..harness import Call, Figure, Lab, Readings, Tab, Target
from ..harness.memory import measure_memory

LEVEL = Target("at most 5% more in the second half", ratio=1.05)
PAGE = Figure("The page's memory", "MB", LEVEL)
WORKER = Figure("The worker's memory", "MB", LEVEL)
WASM = Figure("Size of WebAssembly's memory", "MB", LEVEL)
STEPS = 10


def turns(lab: Lab) -> Readings:
    def conversation(tab: Tab) -> None:
        tab.call("newConversation")
        lab.model.will(Call("double", {"number": 21}))
        for _ in range(10):
            tab.ask()
        tab.call("deleteAll")

    return _series(lab, 500, "turns", conversation, uses=10)


def mounts(lab: Lab) -> Readings:
    def mount(tab: Tab) -> None:
        tab.call("deleteAll")
        tab.call("unmount")
        tab.call("start")
        tab.ask()

    return _series(lab, 100, "mounts", mount, uses=1)


def _series(lab: Lab, total: int, unit: str, use: Callable[[Tab], None], uses: int) -> Readings:
    """One call of `use` makes `uses` of the total."""
    step = total // STEPS
    for _ in lab.runs:
        with lab.started(lab.element_page, memory=True) as tab:
            tab.call("addTools", ["double"])
            for done in range(0, total + 1, step):
                for _ in range(step // uses if done else 0):
                    use(tab)
                tab.browser.settle()
                memory, side = measure_memory(tab.page), f"{done} {unit}"
                yield PAGE.of(side, memory.page_mb)
                yield WORKER.of(side, memory.worker_mb)
                yield WASM.of(side, memory.wasm_mb)
