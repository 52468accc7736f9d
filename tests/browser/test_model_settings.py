"""A project's [model] and [limits] in the built widget."""

from playwright.sync_api import expect
from support.builds import build
from support.manual import OLLAMA, example
from support.model import Call
from support.static import hosted
from support.widget import Widget


def test_the_manuals_settings_reach_the_model_and_its_limits_hold(page, model, tmp_path):
    settings = example("models-and-memory", "reasoning_effort", {OLLAMA: model.url})
    limits = example("models-and-memory", "[limits]")
    (tmp_path / "pywidget.toml").write_text(settings + limits)
    model.will(*(Call("missing", {"step": step}) for step in range(40)))
    with hosted(build(tmp_path, tmp_path / "dist"), tmp_path / "host") as (url, _):
        page.goto(url)
        widget = Widget(page).until_idle()
        widget.ask("Go")
        expect(widget.part("error")).to_contain_text("limit of 8 model calls")
    wanted = {"temperature": 0, "max_tokens": 2000, "reasoning_effort": "low", "top_k": 20}
    assert model.requests[0].json.items() >= wanted.items()
