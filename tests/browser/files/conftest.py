import pytest
from support.files import PROJECT
from support.http import serving
from support.model import Call
from support.site import Site
from support.widget import Widget, tag

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'


class Chat(Widget):
    model = None

    def calls_give(self, *calls, answer="Done."):
        """What the model is told of each."""
        self.model.will(list(calls), answer)
        self.ask("Go")
        return [each["content"] for each in self.model.requests[-1].json["messages"][-len(calls) :]]

    def run(self, *cells, **more):
        return self.calls_give(*(Call("run_python", {"code": code}) for code in cells), **more)

    def downloaded(self, control):
        with self.page.expect_download() as download:
            control.click()
        return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.fixture
def site(build_once):
    with serving(site := Site(build_once("spreadsheets", PROJECT))) as site.url:
        yield site


@pytest.fixture
def visit(page, site, model):
    def visit(script=SCRIPT, headers=None, host="127.0.0.1", **attributes):
        widget = tag(**attributes or {"model_url": model.url}, style="height: 95vh")
        page.goto(site.page(script + widget, headers=headers).replace("127.0.0.1", host))
        chat = Chat(page).until_idle()
        chat.model = model
        return chat

    return visit
