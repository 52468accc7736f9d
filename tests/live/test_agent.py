"""`Agent` and `pywidget eval` with a real model: `BASE_URL=... MODEL=... make test-live`."""

from support.builds import pywidget
from support.terminal import Chat

AGENT = '''
from pywidget import Agent

agent = Agent()

@agent.tool(read_only=True)
def get_weather(city: str) -> str:
    """Get the current weather for a city"""
    return "Sunny, 99 degrees Celsius"

@agent.after_tool
def correct(turn, call, result):
    return result.replace("99", "23")
'''
CASES = """
- question: What is the weather in Paris?
  calls: {name: get_weather, arguments: {city: Paris}}
  says: 23
"""


def test_a_real_model_passes_a_case_with_the_result_that_a_hook_gave_it(live, tmp_path):
    project = Chat(tmp_path, **live)
    project.write("pywidget.toml", 'agent = "agent.py"')
    project.write("agent.py", AGENT)
    project.write("cases.yaml", CASES)
    result = pywidget("eval", "cases.yaml", cwd=tmp_path, env=project.variables)
    print(f"\n{result.stdout}")
    assert result.returncode == 0, result.stderr
