"""Results and responses far past their limits end a turn, and the worker goes on."""

import pytest


@pytest.mark.parametrize(
    ("setup", "code"),
    [
        (
            """const controller = create({model: scripted(calls("dump"), says("Ok"))});
            controller.registerTool(tool("dump", () => "x".repeat(50e6)));""",
            "TOOL_RESULT_LIMIT_EXCEEDED",
        ),
        (
            """const piece = new Uint8Array(2 ** 20).fill(120);
            const transport = answering(
              () => new Response(new ReadableStream({pull: body => body.enqueue(piece)})),
              () => Response.json({choices: [{message: {content: "Ok"}, finish_reason: "stop"}]}),
            );
            const controller = create({provider: {url: "/v1", model: "m"}, transport});""",
            "MODEL_PROTOCOL_ERROR",
        ),
    ],
    ids=["a page tool's result", "an endless line"],
)
def test_the_turn_fails_and_the_next_one_works(js, setup, code):
    script = """
        await controller.sendMessage("Go");
        const {error} = controller.getState();
        await controller.sendMessage("Again");
        return [error.code, texts(controller.getState()).at(-1)];
    """
    assert js(setup + script) == [code, "Ok"]
