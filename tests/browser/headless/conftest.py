"""Starting Python is slow, so tests share one page unless they ask for a fresh one."""

from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

import pytest
from support.http import Response, serving
from support.site import Site

HOST_PAGE = """
<script type="importmap">
  {"imports": {"@patchbridge-agent/agent": "/ai/assets/patchbridge-agent.mjs"}}
</script>
<script type="module" src="/app/kit.js"></script>
"""
KIT = Path(__file__).with_name("kit.js").read_bytes()


class Tab:
    """A page with the module's exports and those of kit.js as globals."""

    def __init__(self, context, site):
        self.page = context.new_page()
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.message))
        site.overrides["/app/kit.js"] = Response(200, KIT, {"Content-Type": "text/javascript"})
        self.page.goto(site.page(HOST_PAGE))

    def __call__(self, body, given=None):
        """Runs the body of an async function whose parameter is `given`."""
        return self.page.evaluate(f"given => finishing(async () => {{ {body} }})", given)

    def begin(self, api, scope):
        self("Object.assign(window, given)", {"endpoint": api.path, "scope": scope})

    @contextmanager
    def testing(self, api):
        """An uncaught error, or a logged one that the test has not taken, fails the test."""
        self.begin(api, uuid4().hex)
        yield self
        logged = self("return cleanUp()")
        errors, self.errors = self.errors, []
        assert (errors, logged) == ([], [])


@pytest.fixture(scope="session")
def shared_site(plain_build):
    with serving(site := Site(plain_build)) as site.url:
        yield site


@pytest.fixture(scope="session")
def shared_tab(browser, shared_site):
    context = browser.new_context()
    yield Tab(context, shared_site)
    context.close()


@pytest.fixture
def server(shared_site):
    """The endpoint of the shared page, which knows its path as `endpoint`."""
    endpoint = shared_site.endpoint()
    yield endpoint
    assert endpoint.violations == []


@pytest.fixture
def js(shared_tab, server):
    with shared_tab.testing(server) as tab:
        yield tab


@pytest.fixture
def fresh(context, site, api):
    """A page in which Python has not started, with `api` as its endpoint."""
    with Tab(context, site).testing(api) as tab:
        yield tab


@pytest.fixture
def second_tab(shared_tab, shared_site, server, js):
    """Has a worker of its own, and the same storage scope as `js`."""
    tab = Tab(shared_tab.page.context, shared_site)
    with tab.testing(server):
        tab.begin(server, js("return scope"))
        yield tab
    tab.page.close()
