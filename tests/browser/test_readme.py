"""The README's examples, as they are written."""

import re

from playwright.sync_api import expect
from support.builds import REPOSITORY, build
from support.model import Call
from support.static import hosted
from support.widget import Widget

README = (REPOSITORY / "README.md").read_text(encoding="utf-8")


def example(language, model):
    [code] = re.findall(rf"^```{language}\n(.*?)^```", README, re.M | re.S)
    return code.replace("http://localhost:11434/v1", model.url)


def test_the_smallest_embed_answers_with_the_example_tool(page, model, tmp_path):
    (tmp_path / "pywidget.toml").write_text(example("toml", model))
    (tmp_path / "tools.py").write_text(example("python", model))
    model.will(Call("stock", {"sku": "K-9"}), lambda body: body["messages"][-1]["content"])
    with hosted(build(tmp_path, tmp_path / "dist"), tmp_path / "host") as (url, folder):
        (folder / "embed.html").write_text(example("html", model))
        page.goto(url + "embed.html")
        widget = Widget(page)
        widget.ask("How many K-9?")
        expect(widget.texts.last).to_have_text("4")
    assert model.requests[0].json["model"] == "qwen3"
