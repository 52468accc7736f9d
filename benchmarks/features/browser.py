"""Features in the page. `pages/element.js` and `pages/headless.js` have the same exports."""

from ..harness import Call, Figure, Lab, Readings, require
from ..harness.texts import dialogue, marker, require_markers


def history(interface: str, lab: Lab) -> Readings:
    page = lab.published.page(f"pages/{interface}.js", lab.published.plain())
    for _ in lab.runs:
        for others, length in ((10, 20), (300, 2000)):
            listed, long = f"{others} conversations", f"{length:,} messages"
            with lab.started(page) as tab:
                tab.store("short", 10, copies=others)
                tab.store("long", length)
                yield Figure("List").of(listed, tab.call("list", "long-0"))
                for label in ("Search", "Search again"):
                    yield Figure(label).of(listed, tab.call("search", marker(19), "long-0"))
                yield Figure("Rename").of(long, tab.call("rename", "long-0", "renamed"))
                exported = tab.call("exportMarkdown", "renamed")
                require_markers(str(dialogue(length)), exported["text"])
                yield Figure("Export").of(long, exported["ms"])
                yield Figure("Open").of(long, tab.call("open", "renamed", length))
                tab.page.reload()
                yield Figure("Reload").of(long, tab.call("reopen", length))
                tab.browser.settle()
                yield Figure("A turn, with a summary if one is due").of(long, tab.ask())
                require(tab.call("isSummarised") == (length > 1000), "the summary is wrong")
                yield Figure("Regenerate").of(long, tab.ask("regenerate"))
                yield Figure("Delete").of(long, tab.call("remove", "renamed"))


def results(interface: str, lab: Lab) -> Readings:
    page = lab.published.page(f"pages/{interface}.js", lab.published.with_tools())
    with lab.started(page) as tab:

        def turn(name: str, rows: int) -> float:
            tab.call("newConversation")
            lab.model.will(Call(name, {"count": rows}))
            ms = tab.ask()
            [result] = lab.model.exchanges[-1].tool_results
            require(marker(0) in result, f"{name} gave {result:.200}")
            return ms

        turn("show_orders", 1)
        for _ in lab.runs:
            # The larger is near the limit of a result.
            for rows in (10, 2000):
                side = f"{rows:,} rows"
                yield Figure("A turn with a tool's JSON result").of(side, turn("list_orders", rows))
                if interface == "element":
                    yield Figure("Open its card").of(side, tab.call("expandResult"))
            # Without a card to show it on, a Table is a result like the one above.
            for rows in (10, 50_000) if interface == "element" else ():
                ms = turn("show_orders", rows)
                require(tab.call("shownRows") > 10, "the table is not shown")
                yield Figure("A turn with a Table").of(f"{rows:,} rows", ms)


def viewers(lab: Lab) -> Readings:
    build = lab.published.plain()
    scripts = "".join(
        f'<script src="/{build.name}/assets/patchbridge-agent-{name}.js"></script>'
        for name in ("call-trace", "tool-inspector")
    )
    page = lab.published.page("pages/call-trace.js", build, then=scripts)
    calls = [Call("double", {"number": number}) for number in range(5)]
    for _ in lab.runs:
        for turns, tools in ((2, 5), (30, 500)):
            with lab.started(page) as tab:
                tab.call("addTools", ["double"])
                for _ in range(turns - 1):
                    lab.model.will(*calls)
                    tab.ask()
                side = f"{turns} turns"
                yield Figure("Show the call trace").of(side, tab.call("showTrace", turns))
                yield Figure("Open a record").of(side, tab.call("openRecord"))
                lab.model.will(*calls)
                yield Figure("A turn of five calls, with the trace open").of(side, tab.ask())
                tab.call("addTools", names := [f"double_{n}" for n in range(tools)])
                ms = tab.call("showInspector", names[-1])
                yield Figure("Show the inspector").of(f"{tools} tools", ms)
