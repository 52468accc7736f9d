"""The element with an input of the usual size, and with one ten times as large."""

from collections.abc import Callable, Iterator

from ..harness import Call, Figure, Lab, Readings, Reply, Tab, Target, require
from ..harness.memory import measure_memory
from ..harness.texts import answer
from .pictures import noise_png

LINEAR = Target("at most 10 times", ratio=10)

Times = Iterator[tuple[str, float]]
"""Each with its label."""


def block(shape: str, lab: Lab) -> Readings:
    def work(tab: Tab, characters: int) -> Times:
        # The same pace for both sizes, so that the larger is also drawn ten times as often.
        reply = Reply(answer(characters, shape), chunk_characters=64, chunks_per_second=200)
        lab.model.will(reply)
        turn: list[float] = []
        activity = tab.browser.trace(lambda: turn.append(tab.ask()))
        yield "The turn", turn[0]
        yield "Main-thread time", activity.main_ms
        yield "Worker time", activity.worker_ms

    # Or the highlighter's download would count as part of the answer.
    return _at_both_sizes(lab, 10_000, "characters", work, warm_up=answer(500, shape))


def messages(lab: Lab) -> Readings:
    def work(tab: Tab, count: int) -> Times:
        tab.store("long", count)
        tab.call("list", "long-0")
        tab.browser.settle()
        yield "Opening it", tab.call("open", "long-0", count)
        tab.call("allDrawn")
        tab.browser.settle()
        yield "The next turn, which summarises it", tab.ask()
        require(tab.call("isSummarised"), "there is no summary")
        yield "The turn after that", tab.ask()

    return _at_both_sizes(lab, 1000, "messages", work)


def conversations(lab: Lab) -> Readings:
    def work(tab: Tab, count: int) -> Times:
        tab.store("short", 10, copies=count)
        tab.store("longer", 12)
        tab.browser.settle()
        yield "Listing them", tab.call("list", "longer-0")
        yield "A turn", tab.ask()
        yield "The first search", tab.call("search", "m11x", "longer-0")

    return _at_both_sizes(lab, 100, "conversations", work)


def tools(lab: Lab) -> Readings:
    def work(tab: Tab, count: int) -> Times:
        yield "Registering them", tab.call("addTools", [f"double_{n}" for n in range(count)])
        for label in ("The first turn with a call", "The second"):
            lab.model.will(Call(f"double_{count - 1}", {"number": 21}))
            yield label, tab.ask()
            last = lab.model.exchanges[-1]
            require(len(last.request["tools"]) == count, "not every tool was offered")
            require(last.tool_results[-1] == "42", "the tool did not run")

    return _at_both_sizes(lab, 50, "tools", work)


def images(lab: Lab) -> Readings:
    def work(tab: Tab, kilobytes: int) -> Times:
        paths = [lab.new_folder() / "noise.png" for _ in range(4)]
        for seed, path in enumerate(paths):
            path.write_bytes(noise_png(kilobytes * 1000, seed))
        tab.call("expectImages", len(paths))
        tab.page.locator("input[type=file]").set_input_files(paths)
        yield "Attaching four", tab.call("attached")
        yield "The turn that sends them", tab.ask()
        require(lab.model.exchanges[-1].body.count(b"data:image/") == 4, "an image was not sent")
        yield "Ten more turns", sum(tab.ask() for _ in range(10))

    return _at_both_sizes(lab, 800, "KB each", work)


def _at_both_sizes(
    lab: Lab, usual: int, unit: str, work: Callable[[Tab, int], Times], warm_up: str | None = None
) -> Readings:
    for _ in lab.runs:
        for size in (usual, usual * 10):
            side = f"{size:,} {unit}"
            lab.model.will(*filter(None, [warm_up]))
            with lab.started(lab.element_page, memory=True) as tab:
                before = measure_memory(tab.page)
                for label, ms in work(tab, size):
                    yield Figure(label, target=LINEAR).of(side, ms)
                after = measure_memory(tab.page)
            for label, added in {
                "Memory added to the page": after.page_mb - before.page_mb,
                "Memory added to the worker": after.worker_mb - before.worker_mb,
            }.items():
                yield Figure(label, "MB", LINEAR).of(side, added)
            yield Figure("Size of WebAssembly's memory", "MB").of(side, after.wasm_mb)
