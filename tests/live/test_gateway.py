"""The widget and `pywidget serve` with a real model: `BASE_URL=... MODEL=... make test-live`."""

from playwright.sync_api import expect
from support.gateway import pywidget_serve
from support.widget import Widget

TOOLS = '''
from pywidget import tool
from pywidget.gateway import User

@tool(read_only=True)
def get_weather(user: User, city: str) -> str:
    """Get the current weather for a city"""
    return f"Sunny, {18 + len(city)} degrees Celsius"
'''


def test_a_real_model_calls_a_server_tool_through_the_gateway(live, page, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "pywidget.toml").write_text('[server]\ntools = ["weather.py"]\n')
    (project / "weather.py").write_text(TOOLS)
    with pywidget_serve(project, **live) as server:
        page.goto(server.url)
        widget = Widget(page).until_idle()
        widget.ask("What is the weather in Paris?")
        expect(widget.texts.last).to_contain_text("23")
        print(f"\nThe model answered: {(text := widget.texts.last.inner_text())}\n{server.said()}")
        assert '"tool":"local.get_weather"' in server.said()
        widget.reload()
        expect(widget.texts.last).to_have_text(text, use_inner_text=True)
