"""A table, chart, image or file that a tool returned, as nodes. The page fetches its bytes."""

from collections.abc import Iterator

from ...conversation.entries import Output
from ...protocol.json_codec import dumps
from ...tools.layouts import ChartLayout
from ..nodes import Node, Nodes, element, label
from ..tables import page_size, render_rows, table_of


def render_output(output: Output) -> Nodes:
    # A character that reverses text could disguise the name's extension.
    name = "".join(filter(str.isprintable, output.name))
    description = [element("p", output.description, dir="auto")] if output.description else []
    download = element("#download", name=name, blob=output.blob)
    if chart := output.chart:
        title = element("p", chart.title, class_="tool", dir="auto")
        notes = tuple(_notes(chart, output.cells[0][0] if any(output.cells) else ""))
        if not chart.series:
            return title, *description, _caption("chartEmpty"), *notes
        summary = element("summary", label("chartData"))
        values = element("details", summary, element("div", *_table(output), download))
        drawn = element(
            "#chart", *notes, values, layout=dumps(chart), name=name.removesuffix(".csv")
        )
        return title, *description, drawn
    if output.kind == "image":
        alt = output.description or name
        picture = element("#picture", blob=output.blob, type=output.media_type, alt=alt)
        return *description, picture, download
    return *description, *_table(output), download


def _table(output: Output) -> Iterator[Node]:
    if not output.cells:
        return
    (headings, *rows), layout = output.cells, output.table
    if layout and layout.row_count and headings:
        size = page_size(output.cells)
        columns = [
            [name, bool(style)] for name, style in zip(headings, layout.formats, strict=False)
        ]
        yield element(
            "#table",
            *render_rows(rows[:size], layout),
            blob=output.blob,
            columns=dumps(columns),
            total=str(layout.row_count),
            size=str(size),
        )
    elif headings:
        yield table_of(headings, rows)
    if layout and not layout.row_count:
        yield _caption("noRows")
    if layout.column_count > len(headings) if layout else output.partial:
        yield _caption("partOfTable")


def _notes(chart: ChartLayout, column: str) -> Iterator[Node]:
    for note in chart.notes:
        count, total = f"{note.count:,}", f"{note.total:,}"
        yield _caption(f"chart-{note.kind}", count=count, total=total, column=column)


def _caption(name: str, **values: str) -> Node:
    return element("p", label(name, **values), class_="caption")
