import pytest
from playwright.sync_api import expect
from support.files import PROJECT
from support.hosting import SCRIPT
from support.http import serving
from support.model import Call
from support.site import Site
from support.widget import Widget, tag

KEYS = """async () => {
  const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
  const database = await done(indexedDB.open("pywidget"));
  return done(database.transaction("records").objectStore("records").getAllKeys());
}"""


class Chat(Widget):
    model = None

    def calls_give(self, *calls, answer="Done."):
        """What the model is told of each."""
        self.model.will(list(calls), answer)
        self.ask("Go")
        return [each["content"] for each in self.model.requests[-1].json["messages"][-len(calls) :]]

    def run(self, *cells, **more):
        return self.calls_give(*(Call("run_python", {"code": code}) for code in cells), **more)

    def delete(self, title):
        self.choose(title, "Delete")
        self.root.locator(".options .danger").click()
        expect(self.conversations).to_have_count(0)

    def stored_blobs(self):
        return [key for key in self.page.evaluate(KEYS) if "blob" in key]

    def downloaded(self, action):
        with self.page.expect_download() as download:
            action()
        return download.value.suggested_filename, download.value.path().read_bytes()


@pytest.fixture(scope="session")
def files_build(build_once):
    return build_once("spreadsheets", PROJECT)


@pytest.fixture
def site(files_build):
    with serving(site := Site(files_build)) as site.url:
        yield site


@pytest.fixture
def chat_at(page, model):
    def chat_at(url, page=page):
        page.goto(url)
        chat = Chat(page).until_idle()
        chat.model = model
        return chat

    return chat_at


@pytest.fixture
def visit(chat_at, site, model):
    def visit(script=SCRIPT, headers=None, host="127.0.0.1", **attributes):
        widget = tag(**attributes or {"model_url": model.url}, style="height: 95vh")
        return chat_at(site.page(script + widget, headers=headers).replace("127.0.0.1", host))

    return visit
