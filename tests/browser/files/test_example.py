"""The example "ask your spreadsheet", used as its README says."""

import csv
import io

from openpyxl import load_workbook
from playwright.sync_api import expect
from support.builds import REPOSITORY
from support.files import file
from support.http import static_host
from support.manual import example

PROJECT = REPOSITORY / "examples/ask_your_spreadsheet"


def test_the_sample_gives_the_total_that_it_states(chat_at, build_once):
    assert example("files", "Visitors can attach") in (PROJECT / "pywidget.toml").read_text()
    with static_host(build_once(PROJECT.name, PROJECT)) as url:
        chat = chat_at(url)
        chat.until_turn_ends(chat.button("What are the totals?").click)
        expect(chat.texts.last).to_contain_text("Attach a CSV file or a workbook first")

        name, sample = chat.downloaded(chat.page.get_by_role("link", name="the sample").click)
        stated = list(csv.reader(sample.decode().splitlines(), delimiter=";"))[-1][-1]
        total = float(stated.replace(".", "").replace(",", "."))
        chat.attach(file(name, sample))
        # Twice, as the question waits for the file.
        question = chat.button("What are the totals?").last
        chat.until_turn_ends(lambda: question.evaluate("it => { it.click(); it.click() }"))
        expect(chat.messages.locator(".asked")).to_have_count(2)
        expect(chat.texts.last).to_contain_text(f"of {total:,.2f} in all")
        expect(chat.root.get_by_role("img", name="Revenue by product")).to_be_visible()
        _, book = chat.downloaded(chat.root.get_by_role("link", name="the totals").click)
        _, *rows = load_workbook(io.BytesIO(book)).active.values
        assert round(sum(revenue for _, revenue in rows), 2) == total

        chat.ask("How did they change by month?")
        expect(chat.root.get_by_role("img", name="Revenue by month")).to_be_visible()
