"""The examples of Python tools, built and used as their READMEs say."""

import csv
import shutil

from playwright.sync_api import expect
from support.builds import REPOSITORY, build
from support.http import static_host


def copy_of(example, folder):
    return shutil.copytree(REPOSITORY / "examples" / example, folder / example)


def test_numpy_totals_a_csv_file_and_charts_it(page, tmp_path):
    project = copy_of("sales_report", tmp_path)
    lock = (project / "pywidget.lock").read_bytes()
    sales = list(csv.DictReader((project / "sales.csv").read_text().splitlines()))
    north = [row for row in sales if row["region"] == "north" and row["month"] >= "2026-07"]
    with static_host(build(project, tmp_path / "dist")) as url:
        page.goto(url)
        page.get_by_role("button", name="Which region has earned the most since July?").click()
        messages = page.locator("[part=messages]")
        expect(messages).to_contain_text("The north earned the most.")
        units = sum(int(row["units"]) for row in north)
        expect(messages.get_by_role("row", name=f"north {units}")).to_be_visible()
        page.get_by_role("textbox", name="Type a message").fill("How is the south doing?")
        page.get_by_role("button", name="Send").click()
        chart = messages.get_by_role("img", name="Units sold each month in the south")
        expect(chart).to_be_visible()
        expect(messages.get_by_role("button", name="Download as a picture")).to_be_visible()
        messages.get_by_text("Values", exact=True).click()
        south = next(row for row in sales if row["region"] == "south")
        expect(
            messages.get_by_role("row", name=f"{south['month']} {south['units']}")
        ).to_be_visible()
        expect(messages).to_contain_text("Its sales change by -")
    assert (project / "pywidget.lock").read_bytes() == lock


def test_a_documentation_site_searches_its_own_pages_and_links_to_them(page, tmp_path):
    project = copy_of("docs_site", tmp_path)
    shutil.rmtree(project / "site/assistant", ignore_errors=True)
    build(project, project / "site/assistant")
    with static_host(project / "site") as url:
        page.goto(url)
        page.get_by_role("textbox", name="Type a message").fill("How do I get a deleted file back?")
        page.get_by_role("button", name="Send").click()
        messages = page.locator("[part=messages]")
        expect(messages).to_contain_text("Search results from this site")
        messages.get_by_role("link", name="Restore a deleted file").click()
        expect(page).to_have_url(f"{url}/restoring.html#one-file")
        expect(page.get_by_role("heading", name="Restore a deleted file")).to_be_visible()
