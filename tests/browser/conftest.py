import pytest
from support.http import serving
from support.site import Site


@pytest.fixture
def site(plain_build):
    """The plain build under /ai/, as it would replace another implementation's four files."""
    with serving(site := Site(plain_build)) as site.url:
        yield site


@pytest.fixture
def api(site):
    """The strict endpoint at /ai. A request that breaks the protocol fails the test."""
    endpoint = site.endpoint("/ai")
    yield endpoint
    assert endpoint.violations == []


@pytest.fixture
def page(page):
    """An uncaught error in the page fails the test, unless it takes it from `page.errors`."""

    def note(error):
        page.errors.append(error)

    page.errors = []
    page.on("pageerror", note)
    yield page
    assert page.errors == []
