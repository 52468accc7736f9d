"""The command on a terminal."""

import pytest
from pexpect import TIMEOUT
from support.http import Gate
from support.model import Call
from support.terminal import tool_results


def test_a_follow_up_question_carries_the_conversation(chat, model):
    model.will("Paris.", "Two million.")
    with chat.on_terminal() as terminal:
        terminal.answer("Capital?")
        terminal.answer("How big?")
        terminal.wait_for_prompt()
        terminal.sendeof()
        assert terminal.exit_code() == 0
    said = [message["content"] for message in model.requests[1].json["messages"][1:]]
    assert said == ["Capital?", "Paris.", "How big?"]
    assert "Two million." in terminal.shown


def test_markdown_is_rendered_and_brings_no_escape_of_its_own(chat, model):
    model.will(
        "**Bold** List<String> \x1b]0;a\x07 &#27;]0;b <http://x.test/%1B]0;c> [it](//y.test)"
    )
    with chat.on_terminal("Hi") as terminal:
        assert terminal.exit_code() == 0
    assert "\x1b[1mBold\x1b[0m List<String>" in terminal.shown
    assert "//y.test" in terminal.shown
    assert "\x1b]" not in terminal.shown


def test_ctrl_c_stops_the_answer_and_the_conversation_goes_on(chat, model):
    model.will(["Once upon", Gate()], "Sure.")
    with chat.on_terminal() as terminal:
        terminal.answer("A story")
        terminal.expect_exact("Once upon")
        terminal.sendintr()
        terminal.expect_exact("Stopped.")
        assert model.requests[0].hung_up.wait(30)
        terminal.answer("Shorter")
        terminal.expect_exact("Sure.")
        terminal.answer("exit")
        assert terminal.exit_code() == 0


def test_a_tool_that_blocks_holds_up_neither_ctrl_c_nor_the_exit(project, model):
    model.will(Call("stall"))
    with project.on_terminal("Go") as terminal:
        terminal.expect_exact("Stalling")
        terminal.sendintr()
        assert terminal.exit_code() == 130


def test_a_second_ctrl_c_breaks_into_an_async_tool_that_blocks(project, model):
    model.will(Call("stall_the_loop"))
    with project.on_terminal("Go") as terminal:
        terminal.expect_exact("Stalling")
        # Two signals that are pending together count as one.
        for _ in range(50):
            terminal.sendintr()
            if terminal.expect_exact(["Stopped.", TIMEOUT], timeout=0.5) == 0:
                break
        assert terminal.exit_code() == 130


@pytest.mark.parametrize(
    ("typed", "result"), [("y", "Noted."), ("", "Error: The user declined to run note.")]
)
def test_a_write_runs_only_after_a_yes(project, model, typed, result):
    model.will(Call("note", {"text": "hi"}), "Done.")
    with project.on_terminal("Go") as terminal:
        terminal.answer(typed)
        assert terminal.exit_code() == 0
    assert tool_results(model) == [result]
    assert (project.folder / "note.txt").exists() == bool(typed)


def test_the_approval_shows_the_whole_call_and_ctrl_c_there_stops_the_turn(project, model):
    model.will(Call("note", {"text": "x" * 3000 + "中\u202e\u200b\x1b[8m\nend"}))
    with project.on_terminal("Go") as terminal:
        terminal.wait_for_prompt()
        terminal.sendintr()
        assert terminal.exit_code() == 130
    assert "x" * 3000 + '中\\u202e\\u200b\\u001b[8m\\nend"' in terminal.shown
    assert not (project.folder / "note.txt").exists()


def test_a_yes_that_was_typed_ahead_approves_nothing(project, model):
    model.will([gate := Gate(), Call("note", {"text": "hi"})], "Done.")
    with project.on_terminal("Go") as terminal:
        gate.wait_until_reached()
        terminal.send("yes\r")
        terminal.expect_exact("yes")
        gate.open()
        terminal.answer("n")
        assert terminal.exit_code() == 0
    assert not (project.folder / "note.txt").exists()


def test_the_terminal_is_asked_even_when_the_question_was_piped_in(project, model):
    model.will(Call("note", {"text": "hi"}), "Done.")
    with project.on_terminal(piped="Go") as terminal:
        terminal.answer("y")
        assert terminal.exit_code() == 0
    assert tool_results(model) == ["Noted."]


def test_the_time_limit_ends_an_approval_that_nobody_answers(project, model):
    model.will(Call("note", {"text": "hi"}))
    with project.on_terminal("Go", MAX_DURATION_MS=1500) as terminal:
        assert terminal.exit_code() == 3
    assert "Set MAX_DURATION_MS" in terminal.shown
