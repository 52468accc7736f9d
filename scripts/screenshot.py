"""Takes the README's screenshots: builds each example, and asks it questions in Chrome.

The name of a picture as an argument takes only that one.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, expect, sync_playwright

REPOSITORY = Path(__file__).parents[1]
sys.path += [str(REPOSITORY), str(REPOSITORY / "tests")]

from support import chrome  # noqa: E402
from support.builds import build  # noqa: E402
from support.http import static_host  # noqa: E402

EXAMPLES = REPOSITORY / "examples"


def demo(page: Page) -> None:
    suggestions = page.locator("[part=suggestions]")
    suggestions.get_by_text("When will").click()
    expect(page.locator("mfrac")).to_be_visible()
    expect(page.locator("[part=code-block] code span").first).to_be_visible()
    suggestions.get_by_text("Open a work order").click()
    expect(page.locator("[part=approval]")).to_be_visible()


def ask_your_spreadsheet(page: Page) -> None:
    page.locator("input[type=file]").set_input_files(EXAMPLES / "ask_your_spreadsheet/orders.csv")
    expect(page.locator("[part=file] summary")).to_be_visible()
    page.locator("[part=suggestions]").get_by_text("totals").click()
    expect(page.get_by_role("link", name="the totals as a workbook")).to_be_visible()
    expect(page.locator("[part=status]")).to_be_hidden()
    expect(page.locator("canvas[style*=width]")).to_be_visible()


PICTURES = {"screenshot": (demo, 1440, 1020), "spreadsheet": (ask_your_spreadsheet, 1112, 870)}


def main() -> None:
    expect.set_options(timeout=60_000)
    for name in sys.argv[1:] or PICTURES:
        use, width, height = PICTURES[name]
        with (
            TemporaryDirectory() as folder,
            static_host(build(EXAMPLES / use.__name__, folder)) as url,
            sync_playwright() as playwright,
        ):
            browser = playwright.chromium.launch(executable_path=chrome.find(), args=chrome.QUIET)
            page = browser.new_page(
                viewport={"width": width, "height": height},
                device_scale_factor=1.5,
                reduced_motion="reduce",
            )
            page.goto(url)
            use(page)
            page.mouse.move(0, 0)
            page.screenshot(path=REPOSITORY / f"docs/{name}.png", animations="disabled")
        print(f"Wrote docs/{name}.png")


if __name__ == "__main__":
    main()
