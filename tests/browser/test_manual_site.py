"""The manual as the website that `make docs` builds."""

from playwright.sync_api import expect
from support.builds import REPOSITORY
from support.generators import Popup, run
from support.http import static_host


def test_the_manual_builds_strictly_and_has_its_assistant_and_the_linked_source(page, tmp_path):
    run(REPOSITORY, "mkdocs", "build", "--site-dir", tmp_path / "manual")
    with static_host(tmp_path) as host:
        popup = Popup(page, f"{host}/manual/")
        popup.ask("Where does the CSRF token come from?")
        popup.best_result().click()
        expect(page).to_have_url(f"{host}/manual/openapi/#login-and-csrf")

        popup.part("close-button").click()
        page.get_by_role("link", name="The FastAPI example").click()
        page.get_by_role("link", name="main.py").first.click()
        expect(page.get_by_role("article")).to_contain_text('app.mount("/ai", gateway)')
