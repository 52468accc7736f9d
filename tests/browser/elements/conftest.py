"""One site and one browser profile serve all these tests, because starting Python is slow.

Each test has an endpoint and a storage scope of its own.
"""

from uuid import uuid4

import pytest
from support.lasting import lasting_page, profile, site  # noqa: F401 (fixtures)
from support.widget import BUNDLES, Widget, show, tag, take_errors, watch_errors


@pytest.fixture
def stage(lasting_page):
    """An empty page that has loaded the bundles. Do not navigate it."""
    lasting_page.bring_to_front()
    yield lasting_page
    show(lasting_page, "")
    assert take_errors(lasting_page) == []


@pytest.fixture
def open_tab(profile):
    """For a test of loading or leaving a page."""
    tabs = []

    def open_tab(url):
        tabs.append(tab := watch_errors(profile.new_page()))
        tab.goto(url)
        return tab

    yield open_tab
    errors = [error for tab in tabs for error in take_errors(tab)]
    for tab in tabs:
        tab.close()
    assert errors == []


@pytest.fixture
def api(site):
    endpoint = site.endpoint()
    yield endpoint
    assert endpoint.violations == []


@pytest.fixture
def markup(api):
    """The widget's tag. Unless it names a model, it talks to `api`."""
    scope = uuid4().hex

    def markup(**attributes):
        source = {"model": "small"} if "model_url" in attributes else {"endpoint": api.path}
        return tag(**{"storage_key": scope, **source, **attributes})

    return markup


@pytest.fixture
def mount(stage, markup):
    def mount(**attributes):
        show(stage, f"<main>{markup(**attributes)}</main><aside></aside>")
        return Widget(stage).until_idle()

    return mount


@pytest.fixture
def widget(mount):
    return mount()


@pytest.fixture
def visit(site, open_tab, markup):
    """The widget in a tab of its own, which may be reloaded."""

    def visit(**attributes):
        return Widget(open_tab(site.page(BUNDLES + markup(**attributes)))).until_idle()

    return visit
