"""Fixtures for a folder of tests that share one page, because starting Python is slow."""

import pytest

from .http import serving
from .site import Site
from .widget import BUNDLES, watch_errors


@pytest.fixture(scope="session")
def site(plain_build):
    with serving(site := Site(plain_build)) as site.url:
        yield site


@pytest.fixture(scope="session")
def profile(browser):
    with browser.new_context(viewport={"width": 1000, "height": 800}, locale="en-US") as context:
        yield context


@pytest.fixture(scope="session")
def lasting_page(profile, site):
    page = watch_errors(profile.new_page())
    page.goto(site.page(BUNDLES))
    return page
