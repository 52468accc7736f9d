"""What the example plays without a model. Like a model, it sees only the file's profile."""

import re
from collections.abc import Callable

from pywidget.testing import ModelRequest, Reply, ScriptedModel, calls, last_result, says

TOTALS = """\
from openpyxl import Workbook

rows = db.execute({sql!r}).fetchall()
show(Chart({title!r}, rows, columns={headings!r}))

book = Workbook()
for row in [{headings!r}, *rows]:
    book.active.append(row)
book.save("totals.xlsx")
(leader, most), whole = rows[0], sum(total for _, total in rows)
print(f"The largest is **{{leader}}**, with **{{most:,.2f}}** of {{whole:,.2f}} in all.")
"""
BY_MONTH = """\
rows = db.execute({sql!r}).fetchall()
show(Chart({title!r}, rows, kind="line", columns={headings!r}))
month, total = max(rows, key=lambda row: row[1])
print(f"The best month was **{{month}}**, with **{{total:,.2f}}**.")
"""


def summing(code: str, by: str, query: str) -> Callable[[ModelRequest], Reply]:
    """Adds up the last column of numbers, by the first column of the type `by`."""

    def step(request: ModelRequest) -> Reply:
        said = "\n".join(message.text for message in request.messages if message.role == "user")
        profile = said.rpartition("[Attached file: ")[2]
        if not (table := re.search(r'`db` has it as: ("\w+")', profile)):
            return says("Attach a CSV file or a workbook first, and then ask again.")
        first_sheet = profile.partition("First rows:")[0]
        groups = re.findall(rf'^- "(.+)": {by}\b', first_sheet, re.MULTILINE)
        numbers = re.findall(r'^- "(.+)": (?:number|integer)\b', first_sheet, re.MULTILINE)
        if not (groups and numbers):
            return says(f"I am only a script, and need a {by} column and a column of numbers.")
        group, number = groups[0], numbers[-1]
        sql = query.format(table=table[1], group=f'"{group}"', number=f'"{number}"')
        heading = "Month" if by == "date" else group
        title = f"{number} by {heading.lower()}"
        return calls(
            "run_python", code=code.format(sql=sql, title=title, headings=[heading, number])
        )

    return step


def reporting(more: str = "") -> Callable[[ModelRequest], Reply]:
    def step(request: ModelRequest) -> Reply:
        result = last_result(request)
        if result.status == "error":
            return says("My code failed on this file. A real model would now try again.")
        # Lines in brackets are the sandbox's own.
        printed = [line for line in result.text.splitlines() if not line.startswith("[")]
        return says(" ".join([*printed, more]))

    return step


model = ScriptedModel(
    {
        "What are the totals?": [
            summing(
                TOTALS,
                "text",
                "select {group}, round(total({number}), 2) from {table} group by 1 order by 2 desc",
            ),
            reporting("Here are [the totals as a workbook](totals.xlsx)."),
        ],
        "How did they change by month?": [
            summing(
                BY_MONTH,
                "date",
                "select substr({group}, 1, 7), round(total({number}), 2) from {table} "
                "where {group} is not null group by 1",
            ),
            reporting(),
        ],
    },
    otherwise=says("I am only a script. Set a model in pywidget.toml to ask your own questions."),
    seconds_per_word=0.01,
)
