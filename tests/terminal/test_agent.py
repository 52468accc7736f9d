"""The project's `Agent` in `pywidget chat` and in `pywidget eval`."""

import json
import shlex
import shutil

import pytest
from support.builds import REPOSITORY, pywidget
from support.manual import example
from support.model import Call
from support.terminal import tool_results


@pytest.fixture
def sales(chat):
    chat.write("pywidget.toml", example("agent", "The file below"))
    chat.write("agent.py", example("agent", "# agent.py"))
    return chat


def evaluate(project, cases, *arguments):
    project.write("cases.yaml", cases)
    result = pywidget(
        "eval", *(arguments or ["cases.yaml"]), cwd=project.folder, env=project.variables
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result


def test_the_hooks_run_in_the_terminal(sales, model):
    assert sales.run("What is my salary?").stdout == "I can only help with customers.\n"
    assert model.requests == []
    model.will(Call("customers.get", {"id": 17}), "I guarantee it.", "A bakery.")
    assert sales.run("Who is 17?").stdout == "A bakery.\n"
    assert tool_results(model) == ['{"name":"Harbour Bakery","iban":"[IBAN]"}']
    assert "You help the sales team." in model.requests[0].body.decode()


def test_an_approval_is_in_words_and_a_choice_is_a_prompt(sales, model):
    model.will(Call("customers.delete", {"id": 17}), "Gone.")
    with sales.on_terminal("Delete 17") as terminal:
        terminal.expect_exact("Delete Harbour Bakery?")
        terminal.answer("y")
        terminal.expect_exact("2. Asked to")
        terminal.answer("7")
        terminal.answer("2")
        assert terminal.exit_code() == 0
    assert tool_results(model) == ["Deleted. Reason: Asked to"]


def test_a_form_is_a_prompt_for_each_field_and_ctrl_c_stops_it(chat, model):
    shutil.copytree(REPOSITORY / "tests/projects/sales_agent", chat.folder, dirs_exist_ok=True)
    model.will(Call("book"), Call("book"))
    with chat.on_terminal("Book") as terminal:
        for typed in ("2027-03-04", "1", "", "", "Bring cake"):
            terminal.answer(typed)
        terminal.wait_for_prompt()
        terminal.sendintr()
        assert terminal.exit_code() == 130
    assert (
        "kind='Demo', people=1, send_invitation=True, note='Bring cake'" in tool_results(model)[0]
    )


def test_without_a_terminal_a_question_is_skipped(sales, model):
    model.will(Call("customers.delete", {"id": 17}), "Not deleted.")
    result = sales.run("--yes", "Delete 17")
    assert (result.returncode, tool_results(model)) == (4, ["Error: The user did not answer: Why?"])


def test_an_agent_that_cannot_be_loaded_is_not_skipped(sales, model):
    sales.write("agent.py", "import os\nimport nowhere\n")
    result = sales.run("Hi")
    assert (result.returncode, model.requests) == (2, [])
    assert "agent.py, line 2: ModuleNotFoundError" in result.stderr


def by_question(body):
    *_, last = body["messages"]
    if last["role"] == "tool":
        return f"So: {last['content']}"
    name = "customers.delete" if "Delete" in last["content"] else "customers.get"
    return Call(name, {"id": 17})


def test_the_manuals_cases_pass_and_are_written_as_json(sales, model):
    model.will(*[by_question] * 30)
    _, _, *arguments = shlex.split(example("evaluation", "pywidget eval"))
    result = evaluate(sales, example("evaluation", "- question: Who"), *arguments)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "[15/15] pass" in result.stderr
    assert result.stdout.splitlines()[2].split()[-3:-1] == ["5/5", "160"]
    written = json.loads((sales.folder / "results.json").read_text())
    assert (written["passed"], written["runs"]) == (15, 15)
    assert "DE89" not in json.dumps(written)
    assert written["cases"][1]["runs"][0]["turns"][1]["calls"][0]["result"] == "Deleted."


CASES = """
- question: Delete 17
  calls: [{name: customers.delete, arguments: {id: 17}}]
  says: DECLINED
- name: Wrong
  question: Who is it?
  calls: [{name: customers.get, arguments: {id: 18}}, customers.delete]
  never_calls: customers.get
  says: [Harbour, 18]
  never_says: bakery
- question: Delete 17 now
  allow: customers.delete
  answers: [Duplicate]
  says: "Reason: Duplicate"
- question: Who is it now?
  calls: customers.get
- question: Who is it, as it is gone?
  calls: {name: customers.get, fails: true}
"""


def test_writes_run_only_where_allowed_and_each_fault_is_named(sales, model):
    model.will(*[by_question] * 10)
    result = evaluate(sales, CASES, "cases.yaml", "--concurrency", "1")
    assert result.returncode == 1
    assert [line.strip() for line in result.stdout.split("\n\n", 1)[1].splitlines()] == [
        "Wrong",
        'called customers.get with {"id": 17}, not {"id": 18}',
        "did not call customers.delete",
        "called customers.get",
        "did not say '18'",
        "said 'bakery'",
        "",
        "Who is it now?",
        "customers.get failed: There is no customer 17.",
    ]
    assert "60% passed, and the threshold is 100%" in result.stderr


def test_a_script_can_play_and_its_failure_fails_the_case(sales, model):
    sales.write("pywidget.toml", 'agent = "agent.py"\nscript = "script.py"')
    script = "from pywidget.testing import *\nmodel = ScriptedModel({'Hi': [says('Hello')]})"
    sales.write("script.py", script)
    cases = [{"question": "Hi", "calls": []}, {"question": "Bye", "name": "👋"}]
    cases = "\ufeff" + json.dumps(cases, indent="\t").replace("\n", "\r\n")
    sales.write("cases.json", cases.encode())
    result = evaluate(sales, "", "cases.json", "--script", "--threshold", "0.5")
    assert (result.returncode, model.requests) == (0, [])
    assert "error: The script has no step 1 for 'Bye'." in result.stdout


@pytest.mark.parametrize(
    ("cases", "problem"),
    [
        ("", "must be a list of cases"),
        ("- question: Hi\n  say: Hello", "case 1: `say` is not a key"),
        ("- turns: [{question: Hi}, {says: Hello}]", "case 1: `turns.2.question` is wrong"),
        ("- question: Hi\n  question: Bye", "line 2: `question` is there twice"),
        ("- question: Hi\n  says: 19.90", "put a number with a point in quotes"),
        ("- question: [", "cases.yaml, line 2"),
        ("- question: Hi\n  never_calls: customer.delete", "customer.delete, which is not a tool"),
    ],
)
def test_a_mistake_in_the_cases_is_named_before_any_model_call(sales, model, cases, problem):
    result = evaluate(sales, cases)
    assert (result.returncode, model.requests) == (2, [])
    assert problem in result.stderr
