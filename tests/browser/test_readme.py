"""The README's examples, as they are written."""

from playwright.sync_api import expect
from support.builds import build
from support.manual import OLLAMA, example
from support.model import Call
from support.static import hosted
from support.widget import Widget


def test_the_smallest_embed_answers_with_the_example_tool(page, model, tmp_path):
    ours = {OLLAMA: model.url}
    embed = example("README", "<script", ours)
    assert example("embedding", "model-url", ours) == embed
    (tmp_path / "pywidget.toml").write_text(example("README", "[model]", ours))
    (tmp_path / "tools.py").write_text(example("README", "def stock"))
    model.will(Call("stock", {"sku": "K-9"}), lambda body: body["messages"][-1]["content"])
    with hosted(build(tmp_path, tmp_path / "dist"), tmp_path / "host") as (url, folder):
        (folder / "embed.html").write_text(embed)
        page.goto(url + "embed.html")
        widget = Widget(page)
        widget.ask("How many K-9?")
        expect(widget.texts.last).to_have_text("4")
    assert model.requests[0].json["model"] == "qwen3"
