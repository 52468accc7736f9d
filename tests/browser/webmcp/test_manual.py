"""The manual's example of WebMCP, as it is written."""

from support.manual import example


def test_the_adapter_publishes_only_the_named_tool(run):
    assert run(
        "register('stock'); register('secret'); const agent = {toolRegistry: registry};"
        + example("embedding", "connectDocumentWebMcp")
        + "try { return await offered() } finally { adapter.stop() }"
    ) == ["stock"]
