"""A project's tools, as the gateway runs them."""

import runpy

from support import depot


def test_limits_hold_and_an_interrupted_tool_is_an_error_result(start):
    module = runpy.run_path(depot.FOLDER / "depot.py")
    client = start(tools=[module["order"], module["Faults"].interrupt, module["later"]])
    answers = [client.call(f"local.{name}", **arguments) for name, arguments, _ in depot.CALLS]
    assert depot.unexpected([answer.json()["content"] for answer in answers]) == []
