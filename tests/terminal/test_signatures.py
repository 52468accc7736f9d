"""A project's tools, as the terminal runs them."""

from support import depot
from support.terminal import tool_results


def test_limits_hold_and_an_interrupted_tool_is_an_error_result(chat, model):
    chat.write("pywidget.toml", '[server]\ntools = ["depot.py"]')
    chat.write("depot.py", (depot.FOLDER / "depot.py").read_text("utf-8"))
    model.will(depot.model_calls(), "Done.")
    assert chat.run("Go").stdout == "Done.\n"
    assert depot.unexpected(tool_results(model)) == []
