"""The README's examples, as they are written."""

from playwright.sync_api import expect
from support.builds import build
from support.manual import OLLAMA, example
from support.model import Call
from support.shell import Shell
from support.static import hosted
from support.widget import Widget


def test_the_smallest_embed_answers_with_the_example_tool(page, model, tmp_path):
    ours = {OLLAMA: model.url}
    embeds = [example("README", "<script"), example("embedding", "model-url", ours)]
    (tmp_path / "pywidget.toml").write_text(example("README", "[model]", ours))
    (tmp_path / "tools.py").write_text(example("README", "def stock"))
    with hosted(build(tmp_path, tmp_path / "dist"), tmp_path / "host") as (url, folder):
        for number, embed in enumerate(embeds):
            model.will(Call("stock", {"sku": "K-9"}), lambda body: body["messages"][-1]["content"])
            (folder / f"embed-{number}.html").write_text(embed)
            page.goto(f"{url}embed-{number}.html")
            widget = Widget(page).until_idle()
            widget.ask("How many K-9?")
            expect(widget.texts.last).to_have_text("4")
    assert [request.json["model"] for request in model.requests] == ["qwen3"] * 4


def test_the_first_commands_give_an_assistant_that_answers(page, tmp_path):
    # tests/build installs it from a path.
    commands = example("README", "pywidget init", {"SOURCE": "pywidget"})
    with Shell(tmp_path).serving(commands) as url:
        page.goto(url)
        widget = Widget(page)
        widget.button("How many K-9 are left?").click()
        expect(widget.texts.last).to_have_text("4 are left.")
