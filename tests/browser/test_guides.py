"""The three guides, followed from their own code blocks."""

import json

import pytest
from playwright.sync_api import expect
from support.generators import Popup
from support.manual import OLLAMA, example
from support.model import Call
from support.shell import Shell
from support.terminal import tool_results
from support.widget import Widget


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)


def test_a_documentation_site(shell, page, model):
    question = example("documentation-site", "How do I").strip()
    start = example("documentation-site", "--template")
    with shell.serving(start, "--dev-addr 127.0.0.1:{}") as url:
        assert example("documentation-site", "plugins") in (shell.folder / "mkdocs.yml").read_text()
        popup = Popup(page, url)
        popup.ask(question)
        popup.best_result().click()
        expect(page).to_have_url(f"{url}/schedules/#pause-watering")

        with page.expect_event("load"):
            settings = example("documentation-site", "[model]", {OLLAMA: model.url})
            shell.append("pywidget.toml", settings)
        model.will(Call("site.search", {"query": "pause"}), "[Press](/schedules/#pause-watering).")
        popup.until_idle().ask(question)
        expect(popup.sources).to_contain_text(["Pause watering"])

    shell.run(example("documentation-site", "mkdocs build"))
    assert "<patchbridge-agent" in (shell.folder / "site/schedules/index.html").read_text()


def test_questions_about_files(shell, page, model):
    def ask_about_the_orders(question):
        chat = Widget(page).until_idle()
        chat.attach(shell.folder / "orders.csv")
        expect(chat.part("composer").locator("[part=file] summary")).to_be_visible()
        chat.ask(question)
        return chat

    with shell.serving(example("questions-about-files", "--template")) as url:
        written = (shell.folder / "pywidget.toml").read_text()
        assert example("questions-about-files", "[sandbox]") in written
        page.goto(url)
        chat = ask_about_the_orders(example("questions-about-files", "What are").strip())
        expect(chat.root.get_by_role("img", name="Revenue by product")).to_be_visible()
        expect(chat.root.get_by_role("link", name="the totals as a workbook")).to_be_visible()

        with page.expect_event("load"):
            settings = example("questions-about-files", "[model]", {OLLAMA: model.url})
            shell.append("pywidget.toml", settings)
        count = 'db.execute("select count(*) from orders").fetchone()[0]'
        model.will(Call("run_python", {"code": count}), "Counted.")
        ask_about_the_orders("How many orders are there?")
        assert tool_results(model) == ["180"]

    shell.run(example("questions-about-files", "pywidget build"))
    assert "<patchbridge-agent" in (shell.folder / "dist/index.html").read_text()


def test_an_assistant_for_an_admin_app(shell, page, model):
    def log_in(url):
        page.goto(url)
        page.get_by_label("Name").fill("clerk")
        page.get_by_label("Password").fill("choose-one")
        page.get_by_role("button", name="Log in").click()
        return Widget(page).until_idle()

    prepare = example("admin-assistant", "--template")
    start = example("admin-assistant", "uvicorn")
    printed = [line.strip() for line in shell.run(prepare).splitlines()]
    assert set((prepare + start).splitlines()[1:]) <= set(printed)
    with shell.serving(start) as url:
        chat = log_in(url)
        chat.send(example("admin-assistant", "Move Mill").strip())
        expect(chat.part("approval")).to_contain_text('plan: "basic" → "pro"')
        chat.until_turn_ends(chat.button("Approve").click)
        expect(page.get_by_role("row", name="Mill Bakery")).to_contain_text("pro")

        shell.append("agent.py", example("admin-assistant", "before_tool"))
        shell.run("pywidget build")
        chat.reload()
        chat.ask(example("admin-assistant", "Delete Old").strip())
        expect(chat.texts.last).to_contain_text("The assistant does not delete customers.")

    shell.append(".env", example("admin-assistant", "BASE_URL", {OLLAMA: model.url}))
    with shell.serving(start) as url:
        model.will(Call("api.current_user"), "You are the clerk.")
        log_in(url).ask("Who am I?")
        assert json.loads(tool_results(model)[-1]) == {"name": "clerk"}
