"""The command in a pipe: what goes to stdout and to stderr, and how it exits."""

import re
import signal
import subprocess

import pytest
from support.builds import PYWIDGET
from support.http import Drop, Gate, json_response
from support.model import Call, Finish, Think
from support.terminal import offered, tool_results

ESCAPES = "\x1b]0;title\x07 \x1b[2J \x9b2J \rover"


def test_only_the_final_answer_goes_to_stdout(chat, model):
    chat.write("package.json", '{"scripts": {"start": "tsx agent.ts"}}')
    model.will(
        ["Let me look.", Call("list_files", {"dir": "."})],
        Call("read_file", {"file_path": "package.json"}),
        [Think("Easy."), "It has **start**."],
    )
    result = chat.run("请列出当前目录文件，", "再读取 package.json")
    assert (result.returncode, result.stdout) == (0, "It has **start**.\n")
    assert 'Let me look.\n→ list_files {"dir": "."}\n→ read_file' in result.stderr
    assert tool_results(model) == ["package.json", '{"scripts": {"start": "tsx agent.ts"}}']
    question = model.requests[0].json["messages"][-1]["content"]
    assert question == "请列出当前目录文件， 再读取 package.json"


@pytest.mark.parametrize(("arguments", "question"), [([], "a diff"), (["Sum:"], "Sum:\n\na diff")])
def test_piped_text_is_the_question_or_follows_it(chat, model, arguments, question):
    model.will("Fine.")
    assert chat.run(*arguments, piped="a diff\n").stdout == "Fine.\n"
    assert model.requests[0].json["messages"][-1]["content"] == question


@pytest.mark.parametrize(
    ("piped", "message"),
    [(" \n", "There is no question"), ("x" * 1_000_001, "over the limit of 1,000,000 bytes")],
    ids=["empty", "huge"],
)
def test_a_question_that_cannot_be_asked_is_refused(chat, model, piped, message):
    result = chat.run(piped=piped)
    assert (result.returncode, model.requests) == (2, [])
    assert message in result.stderr


def test_a_refused_key_fails_with_the_fix_and_without_the_key(chat, model):
    model.will(json_response({"error": {"message": "Wrong key sk-hush"}}, 401))
    result = chat.run("Hi", API_KEY="sk-hush")
    assert (result.returncode, result.stdout) == (1, "")
    assert "Set API_KEY" in result.stderr
    assert "sk-hush" not in result.stderr


def test_a_broken_connection_fails_and_keeps_what_had_arrived(chat, model):
    model.will(["Half an ans", Drop])
    result = chat.run("Hi")
    assert (result.returncode, result.stdout) == (1, "Half an ans\n")


def test_a_busy_provider_is_asked_again(chat, model):
    busy = json_response({"error": "Busy"}, 429)
    busy.headers["Retry-After"] = "0"
    model.will(busy, "Here.")
    assert chat.run("Hi").stdout == "Here.\n"


def test_an_answer_that_was_cut_short_is_not_a_success(chat, model):
    model.will(["It beg", Finish()])
    result = chat.run("Hi")
    assert (result.returncode, result.stdout) == (3, "It beg\n")
    assert "cut short" in result.stderr


def test_a_turn_ends_after_a_hundred_model_calls(chat, model):
    model.will(*(Call("list_files") for _ in range(101)))
    result = chat.run("Loop")
    assert (result.returncode, len(model.requests)) == (3, 100)
    assert "Set MAX_MODEL_CALLS" in result.stderr


@pytest.mark.parametrize("text", ["word ", "     "])
def test_a_huge_result_is_clipped_instead_of_failing_the_turn(project, model, text):
    model.will(Call("repeat", {"text": text, "times": 400_000}), "Long.")
    assert project.run("Go").stdout == "Long.\n"
    [result] = tool_results(model)
    assert len(result) <= 500_000
    assert "[Clipped: the whole text has 2000000 characters" in result


def test_a_long_turn_is_summarised_by_the_summary_model(project, model):
    steps = [Call("repeat", {"text": "word ", "times": 600}) for _ in range(4)] + ["Done."]
    model.will(*[lambda body: "Notes." if body["model"] == "small" else steps.pop(0)] * 20)
    result = project.run(
        "Go", SUMMARY_MODEL="small", SUMMARY_TRIGGER_TOKENS=2000, MAX_CONTEXT_MESSAGES=2
    )
    assert result.stdout == "Done.\n"
    assert "summarised" in result.stderr
    assert b"Notes." in model.requests[-1].body


def test_no_control_character_from_a_model_or_a_tool_is_written(project, model):
    calls = [Call(name, {"text": ESCAPES}) for name in ("repeat", "fail")]
    model.will([ESCAPES, *calls, Call("\x1b[2J")], ESCAPES)
    result = project.run("Go")
    assert result.stdout == "\\x1b]0;title\\x07 \\x1b[2J \\x9b2J \\rover\n"
    assert not set(result.stderr) & set("\x1b\x07\x9b")


def test_with_no_terminal_a_write_is_declined_and_the_way_out_is_named(project, model):
    model.will(Call("note", {"text": "hi"}), "I may not.")
    result = project.run("Go", piped="y\n")
    assert (result.returncode, result.stdout) == (4, "I may not.\n")
    assert "--yes" in result.stderr
    assert not (project.folder / "note.txt").exists()


def test_yes_allows_a_write(project, model):
    model.will(Call("note", {"text": "hi"}), "Done.")
    assert project.run("Go", "--yes").returncode == 0
    assert (project.folder / "note.txt").read_text() == "hi"


def test_what_a_tool_prints_or_raises_stays_out_of_the_answer(project, model):
    model.will([Call("repeat", {"text": "a"}), Call("fail", {"text": "boom"})], "Done.")
    result = project.run("Go")
    assert result.stdout == "Done.\n"
    assert "Repeating a" in result.stderr
    assert "own.py, line" in result.stderr
    repeated, failed = tool_results(model)
    assert repeated == "a"
    assert re.fullmatch(r"Error: fail failed with ValueError: boom \(own.py, line \d+\)", failed)


def test_browser_tools_are_offered_too_and_a_file_that_fails_is_named(project, model):
    project.write("pywidget.toml", 'tools = ["own.py", "dom.py"]')
    project.write("dom.py", "import js")
    model.will("Hello.")
    result = project.run("Hi")
    assert "without the tools of dom.py. ModuleNotFoundError" in result.stderr
    assert {"note", "read_file"} <= offered(model).keys()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_closes_the_stream_and_sets_the_exit_code(chat, model, number):
    model.will(["So far", gate := Gate()])
    with chat.started("Hi") as process:
        gate.wait_until_reached()
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert model.requests[0].hung_up.wait(30)


def test_a_plain_question_loads_none_of_the_slow_libraries(chat, model):
    model.will("Hello.")
    lines = chat.run("Hi", PYTHONPROFILEIMPORTTIME=1).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert "httpx2" in loaded
    assert not loaded & {"pywidget_builder.site", "jsonschema", "mcp", "prompt_toolkit", "rich"}


def test_a_question_past_the_limit_is_not_sent(chat, model):
    result = chat.run("Review this", piped="x" * 1_000_000)
    assert (result.returncode, result.stdout, model.requests) == (2, "", [])
    assert "past the limit of 1000000 characters" in result.stderr


@pytest.mark.parametrize(
    ("redirection", "code", "answer", "said"),
    [
        ("<&-", 0, "Hello.\n", ""),
        ("0>/dev/null", 0, "Hello.\n", ""),
        ("<&- 2>&-", 0, "Hello.\n", ""),
        ("<&- >&-", 2, "", "Error: stdout is closed, so the answer would be lost.\n"),
    ],
)
def test_a_closed_stream_does_no_harm_or_is_named(chat, model, redirection, code, answer, said):
    model.will("Hello.")
    command = ["sh", "-c", f'"$0" chat --no-chrome Hi {redirection}', PYWIDGET]
    options = {"cwd": chat.folder, "env": chat.variables, "text": True}
    result = subprocess.run(command, capture_output=True, check=False, **options)
    assert (result.returncode, result.stdout, result.stderr) == (code, answer, said)
    assert len(model.requests) == bool(answer)
