"""Most tests share one page and its worker, and replace what is on it."""

from uuid import uuid4

import pytest
from support.lasting import lasting_page, profile, site  # noqa: F401 (fixtures)
from support.widget import Widget, show, tag, take_errors, watch_errors


class Tools:
    """The page tools as a host invokes them, with no model and no approval."""

    def __init__(self, page):
        self.page = page

    def show(self, markup, script=""):
        """Gives the outline."""
        show(self.page, markup)
        self.page.evaluate(f"async () => {{ scrollTo(0, 0); window.log = []; {script} }}")
        self.page.evaluate("Promise.allSettled([...document.images].map((each) => each.decode()))")
        return self("read")

    def _invoke(self, name, arguments):
        invoke = """async ([name, args]) => {
            const {DefaultToolRegistry, PageToolProvider} = PatchBridgeAgent;
            const tools = await new DefaultToolRegistry([new PageToolProvider()]).refresh();
            return tools.invoke(name, args, {traceId: "t", conversationId: null, toolCallId: "c"});
        }"""
        return self.page.evaluate(invoke, [f"page.{name}", arguments])

    def __call__(self, name, **arguments):
        result = self._invoke(name, arguments)
        assert not result["isError"], result["content"]
        return result["content"]

    def refusal(self, name, **arguments):
        result = self._invoke(name, arguments)
        assert result["isError"], result["content"]
        return result["content"]

    @property
    def log(self):
        return self.page.evaluate("log")


@pytest.fixture
def tools(lasting_page):
    lasting_page.bring_to_front()
    yield Tools(lasting_page)
    show(lasting_page, "")
    assert take_errors(lasting_page) == []


@pytest.fixture
def agent_tag(model):
    """A popup with page tools, in a storage scope of this test's own."""
    given = {"model_url": model.url, "model": "small", "storage_key": uuid4().hex}
    return lambda **more: tag(**given | {"mode": "popup", "open": "", "page_tools": ""} | more)


@pytest.fixture
def beside(tools, agent_tag):
    """Shows markup with a widget beside it."""

    def beside(markup, script="", **attributes):
        tools.show(markup + agent_tag(**attributes), script)
        return Widget(tools.page).until_idle()

    return beside


@pytest.fixture
def tab(profile):
    tab = watch_errors(profile.new_page())
    yield tab
    errors = take_errors(tab)
    tab.close()
    assert errors == []
