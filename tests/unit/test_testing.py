"""The public testing helpers, and the demo's own tools and script run through them."""

import runpy
from pathlib import Path

import pytest

from pywidget import AgentError, tool
from pywidget.testing import ScriptedModel, calls, last_result, run_agent, says, thinks

DEMO = Path(__file__).parents[2] / "examples" / "demo"


@tool
def reboot(device: str) -> str:
    """Restart a device."""
    return f"{device} restarted"


@pytest.fixture(scope="module")
def demo_tools():
    names = runpy.run_path(str(DEMO / "tools.py"))
    return [names["list_alarms"], names["temperature_trend"]]


@pytest.fixture
def demo_script():
    return runpy.run_path(str(DEMO / "script.py"))["model"]


@pytest.mark.parametrize(
    ("approve", "answer"), [(True, "pump restarted"), (False, "The user declined to run reboot.")]
)
async def test_a_script_drives_real_tools_with_real_approval(approve, answer):
    model = ScriptedModel([calls(reboot, device="pump"), lambda r: says(last_result(r).text)])
    transcript = await run_agent("Go", model=model, tools=[reboot], approve=approve)
    assert (transcript.answer, transcript.asked) == (answer, ("reboot",))


async def test_a_reply_keeps_its_parts_and_its_spacing_and_the_request_is_recorded():
    model = ScriptedModel([thinks("hm") + says(" a  b\n")])
    [reply] = (await run_agent("Go", model=model, instructions="Be brief.")).messages
    assert (reply.reasoning, reply.text) == ("hm", " a  b\n")
    assert [message.text for message in model.requests[0].messages] == ["Be brief.", "Go"]


async def test_a_script_by_question_can_be_played_again_and_has_a_fallback():
    model = ScriptedModel({"A": [says("a")]}, otherwise=says("?"))
    assert [(await run_agent(q, model=model)).answer for q in "ABA"] == ["a", "?", "a"]


async def test_a_typed_question_need_not_have_the_scripts_capitals_or_its_last_mark():
    script = {"Is K-9 sold?": [says("yes")], "US?": [says("there")], "us": [says("here")]}
    model = ScriptedModel(script, otherwise=says("?"))
    typed = ["is  k-9 sold", "Is K-8 sold?", "US?", "us"]
    answers = [(await run_agent(question, model=model)).answer for question in typed]
    assert answers == ["yes", "?", "there", "here"]


async def test_a_script_that_runs_out_names_the_missing_step():
    with pytest.raises(AgentError, match="no step 2 for 'Go'"):
        await run_agent("Go", model=ScriptedModel([calls("anything")]))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Which equipment is in alarm?", "| PUMP-7 | Coolant pump | 83 °C | +8 |\n| CONV-3"),
        ("When will the compressor overheat?", "at 91 °C and rising by 1.0 °C an hour"),
        ("Open a work order for the coolant pump", "I have not opened"),
        ("Anything else?", "only a script"),
    ],
)
async def test_the_demo_answers_from_its_tools(question, words, demo_tools, demo_script):
    transcript = await run_agent(question, model=demo_script, tools=demo_tools)
    assert words in transcript.answer
    assert transcript.asked == ()


@pytest.mark.parametrize(
    ("step", "status", "words"),
    [
        (calls("list_alarms", area="Utilities"), "success", "[]"),
        (calls("list_alarms", area="Roof"), "error", "arguments.area"),
        (calls("temperature_trend", equipment_id="press-5"), "success", '"hours_to_limit":null'),
        (calls("temperature_trend", equipment_id="X"), "error", "The ids are PUMP-1"),
    ],
)
async def test_the_demos_tools_cope_with_other_questions(step, status, words, demo_tools):
    model = ScriptedModel([step, says("Ok")])
    [result] = (await run_agent("Go", model=model, tools=demo_tools)).results
    assert result.status == status
    assert words in result.text
