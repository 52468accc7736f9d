"""The manual's links lead somewhere, and its examples run."""

import re
from datetime import date

import pytest
from support.builds import REPOSITORY
from support.manual import PAGES, blocks, example

from pywidget.testing import ScriptedModel, calls, run_agent, says

OTHERS = ("CHANGELOG.md", "docs/reference/*.md", "examples/*/README.md")
LINKING = [*PAGES.values(), *(page for pattern in OTHERS for page in REPOSITORY.glob(pattern))]
NOT_RUN = [
    ("README", "make test"),  # It makes the environment that the tests run in.
    ("deployment", "deploy-pages"),  # Only GitHub can.
    ("gateway", "make bench"),  # Benchmarks take minutes.
    ("performance", "make bench"),
]


def anchors(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.*)", prose, re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted(LINKING), ids=lambda p: str(p.relative_to(REPOSITORY)))
def test_every_link_within_the_repository_has_a_target(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_every_code_block_is_taken_by_a_test_or_listed_as_not_run():
    tests = "".join(path.read_text("utf-8") for path in REPOSITORY.glob("tests/**/test_*.py"))
    taken = [*re.findall(r'\bexample\(\s*"([\w-]+)",\s*"([^"]+)"', tests), *NOT_RUN]
    assert [
        (page, block)
        for page in PAGES
        for block in blocks(page)
        if not any(page == name and words in block for name, words in taken)
    ] == []


async def test_the_tool_that_calls_the_site_reports_progress_and_shows_a_table():
    exec(example("python-tools", "late_orders"), module := {})
    tool, asked = module["late_orders"], []
    model = ScriptedModel([calls(tool, since=str(date(2026, 1, 31))), says("One is late.")])

    def site(request):
        asked.append(request.url)
        return [{"order": 7}]

    transcript = await run_agent("Which are late?", model=model, tools=[tool], site=site)
    assert asked == ["/api/orders?late_since=2026-01-31"]
    assert len(transcript.progress) == 1
    assert [table.name for table in transcript.attachments] == ["late-orders.csv"]
