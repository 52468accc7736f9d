"""The other features, through each interface, on a small input and a large one."""

from functools import partial

from ..harness import Case
from . import browser, gateway, openapi, outputs, spreadsheet, terminal

CASES = [
    *(
        Case(f"{interface}-{work.__name__}", partial(work, interface), "sizes", runs=1)
        for interface in ("element", "headless")
        for work in (browser.history, browser.results)
    ),
    Case("tables", outputs.tables, "sizes", runs=1, patience_seconds=180),
    Case("charts", outputs.charts, "sizes", runs=1, patience_seconds=180),
    Case("spreadsheet", spreadsheet.beside_others, runs=3, patience_seconds=300),
    Case("spreadsheet-sizes", spreadsheet.by_size, "sizes", runs=1, patience_seconds=300),
    Case("run-python", spreadsheet.warm_call, runs=3),
    Case("element-viewers", browser.viewers, "sizes", runs=1),
    Case("gateway-routes", gateway.measure, "sizes", runs=3),
    Case("openapi-build", openapi.measure, "sizes", runs=3),
    Case("terminal-files", terminal.files, "sizes", runs=3),
    Case("terminal-text", terminal.text, "sizes", runs=1),
]
