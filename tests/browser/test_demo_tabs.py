"""The page that `make serve` shows, with a tab for each of the three jobs."""

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY
from support.http import static_host
from support.static import SUB_PATH, ask, record_requests

from scripts.demo import write_demo


@pytest.fixture(scope="module")
def url(demo_build, build_once, tmp_path_factory):
    spreadsheet = REPOSITORY / "examples/ask_your_spreadsheet"
    root = tmp_path_factory.mktemp("host")
    write_demo(root / SUB_PATH, demo_build, build_once(spreadsheet.name, spreadsheet))
    with static_host(root) as host:
        yield f"{host}/{SUB_PATH}/"


def test_it_shows_sources_a_chart_of_a_file_and_a_change_after_approval(page, url):
    def tab(name, title):
        page.get_by_role("link", name=name).click()
        expect(page.locator("[aria-current=page]")).to_contain_text(name)
        return page.get_by_title(title).content_frame

    requests = record_requests(page.context)
    page.goto(url)
    site = page.get_by_title("A documentation site").content_frame
    site.get_by_role("button", name="How do I get a deleted file back?").click()
    site.locator("[part=sources]").get_by_role("link", name="Restore a deleted file").click()
    expect(site.locator("h2:target")).to_have_text("Restore a deleted file")
    expect(site.locator("[part=messages]")).to_contain_text("It brings back the newest copy")
    ask(site, "zebras")
    expect(site.locator("[part=messages]")).to_contain_text("I found nothing about that")

    files = tab("Ask about a file", "Questions about a file")
    files.get_by_role("button", name="Try it with a sample").dblclick()
    expect(files.get_by_role("link", name="the totals as a workbook")).to_be_visible()
    expect(files.get_by_role("img", name="Revenue by product")).to_have_count(1)

    admin = tab("Act in an admin app", "An admin app")
    admin.locator("[part=messages]").get_by_role("button", name="Open a work order").click()
    admin.get_by_role("button", name="Approve", exact=True).click()
    expect(admin.get_by_role("list", name="Work orders")).to_contain_text("WO-101 · PUMP-7")

    page.go_back()
    expect(files.get_by_role("img", name="Revenue by product")).to_be_visible()
    assert [each for each in requests if not each.startswith((url, "data:"))] == []
