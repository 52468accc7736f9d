"""The built widget with a real model: `BASE_URL=... MODEL=... make test-live`."""

import json

from playwright.sync_api import expect
from support.builds import build
from support.static import ask, hosted

TOOLS = '''
from pywidget import tool

@tool(read_only=True)
def get_weather(city: str) -> str:
    """Get the current weather for a city"""
    return f"Sunny, {18 + len(city)} degrees Celsius"
'''


def test_a_real_model_calls_a_python_tool_and_answers_from_its_result(live, page, tmp_path):
    settings = {"url": live["BASE_URL"], "name": live["MODEL"], "api": live["MODEL_API"]}
    model = "\n".join(f"{key} = {json.dumps(value)}" for key, value in settings.items())
    (tmp_path / "pywidget.toml").write_text(f'tools = ["tools.py"]\n[model]\n{model}\n')
    (tmp_path / "tools.py").write_text(TOOLS)
    with hosted(build(tmp_path, tmp_path / "dist"), tmp_path / "host") as (url, _):
        page.goto(url)
        agent = page.locator("patchbridge-agent")
        agent.evaluate("(agent, key) => { agent.apiKey = key }", live["API_KEY"])
        ask(page, "What is the weather in Paris?")
        answer = agent.locator("[part~=text-block][part~=assistant-message]").last
        expect(answer).to_contain_text("23", timeout=120_000)
        expect(agent.locator("[part=status]")).to_be_hidden()
        expect(agent.locator("[part~=tool-call-block]").first).to_contain_text("get weather")
        print(f"\nThe model answered: {(text := answer.inner_text())}")
        page.reload()
        expect(answer).to_have_text(text, use_inner_text=True)
