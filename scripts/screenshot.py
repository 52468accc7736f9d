"""Takes the README's screenshot: builds the demo, and asks it questions in Chrome."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect, sync_playwright

REPOSITORY = Path(__file__).parents[1]
sys.path.append(str(REPOSITORY / "tests"))

from support import chrome  # noqa: E402
from support.builds import build  # noqa: E402
from support.http import static_host  # noqa: E402

OUT = REPOSITORY / "docs/screenshot.png"


def main() -> None:
    expect.set_options(timeout=60_000)
    with (
        TemporaryDirectory() as folder,
        static_host(build(REPOSITORY / "examples/demo", folder)) as url,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=chrome.find(), args=chrome.QUIET)
        page = browser.new_page(viewport={"width": 1440, "height": 1020}, device_scale_factor=1.5)
        page.goto(url)
        suggestions = page.locator("[part=suggestions]")
        suggestions.get_by_text("When will").click()
        expect(page.locator("mfrac")).to_be_visible()
        expect(page.locator("[part=code-block] code span").first).to_be_visible()
        suggestions.get_by_text("Open a work order").click()
        expect(page.locator("[part=approval]")).to_be_visible()
        page.mouse.move(0, 0)
        page.screenshot(path=OUT, animations="disabled")
    print(f"Wrote {OUT.relative_to(REPOSITORY)}")


if __name__ == "__main__":
    main()
