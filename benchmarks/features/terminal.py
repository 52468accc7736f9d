"""`pywidget chat`, with its file tools and with long texts."""

from tests.support.builds import PYWIDGET
from tests.support.terminal import Chat

from ..harness import Call, Figure, Lab, Readings, Reply, require
from ..harness.model import now_ms
from ..harness.texts import answer, marker, require_markers

CHAT = [PYWIDGET, "chat", "--no-chrome", "Hi"]


def files(lab: Lab) -> Readings:
    for count, kilobytes in ((10, 1), (20_000, 50_000)):
        folder = lab.new_folder()
        (folder / "notes.txt").write_text(f"{marker(0):999}\n" * kilobytes, encoding="utf-8")
        for number in range(count):
            (folder / marker(number)).touch()
        for _ in lab.runs:
            for call, side in (
                (Call("list_files", {}), f"{count:,} files"),
                (Call("read_file", {"file_path": "notes.txt"}), f"{kilobytes:,} KB"),
            ):
                lab.model.will(call)
                lab.run(CHAT, folder)
                [result] = lab.model.exchanges[-1].tool_results
                require(marker(0) in result, f"{call.name} gave {result:.200}")
                label = f"`{call.name}` as the first call, reply to next request"
                yield Figure(label).of(side, lab.model.tool_ms)


def text(lab: Lab) -> Readings:
    folder = lab.new_folder()
    for _ in lab.runs:
        for kilobytes in (2, 500):
            side, written = f"{kilobytes} KB", answer(kilobytes * 1000)
            began = now_ms()
            lab.run(CHAT, folder, piped=written)
            require_markers(written, lab.model.exchanges[-1].body.decode())
            ms = lab.model.exchanges[-1].asked_ms - began
            yield Figure("A piped question, start to request").of(side, ms)

            lab.model.will(written)
            output = lab.run(CHAT, folder)
            ms = _since_reply_ms(lab)
            require_markers(written, output)
            yield Figure("A piped answer, reply to exit").of(side, ms)

        for kilobytes in (2, 50):
            written = answer(kilobytes * 1000)
            lab.model.will(Reply(written, chunk_characters=64, chunks_per_second=200))
            with Chat(folder, **lab.environment(folder)).on_terminal("Hi") as terminal:
                shown = terminal.read()
                ms = _since_reply_ms(lab)
            require_markers(written, shown)
            yield Figure("An answer on a terminal, last chunk to exit").of(f"{kilobytes} KB", ms)


def _since_reply_ms(lab: Lab) -> float:
    return now_ms() - lab.model.exchanges[-1].sent_ms[-1]
