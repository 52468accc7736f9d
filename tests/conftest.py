"""Fixtures for every kind of test. Each project is built once, by the real command."""

from inspect import signature

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect
from support import chrome
from support.builds import REPOSITORY, build
from support.http import TIMEOUT_SECONDS, serving
from support.model import OpenAIServer
from support.site import Site

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    about = "run only the tests that set up an /ai endpoint, and give them the real gateway"
    parser.addoption("--gateway", action="store_true", help=about)


def _sets_up_an_endpoint(item):
    asked_for = signature(item.function).parameters
    if "setup" in asked_for:
        return item.callspec.params["setup"] == "server"
    return "api" in asked_for or "site" in asked_for


def pytest_collection_modifyitems(config, items):
    if config.getoption("--gateway"):
        others = [item for item in items if not _sets_up_an_endpoint(item)]
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if item not in others]
    # Once Playwright has started, its event loop keeps async tests from running theirs.
    items.sort(key=lambda item: "playwright" in item.fixturenames)


@pytest.fixture(scope="session", autouse=True)
def _endpoints(pytestconfig, tmp_path_factory):
    if not pytestconfig.getoption("--gateway"):
        yield
        return
    from support.gateway_endpoint import gateway_endpoints  # noqa: PLC0415 (slow)

    with gateway_endpoints(tmp_path_factory) as Site.new_endpoint:
        yield


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return {**browser_type_launch_args, "executable_path": chrome.find(), "args": chrome.QUIET}


@pytest.fixture(scope="session")
def plain_build(tmp_path_factory):
    """With no project at all."""
    return build(tmp_path_factory.mktemp("nothing"), tmp_path_factory.mktemp("plain"))


@pytest.fixture(scope="session")
def toolkit_build(tmp_path_factory):
    return build(REPOSITORY / "tests/projects/toolkit", tmp_path_factory.mktemp("toolkit"))


@pytest.fixture(scope="session")
def demo_build(tmp_path_factory):
    return build(REPOSITORY / "examples/demo", tmp_path_factory.mktemp("demo"))


@pytest.fixture
def model():
    """An OpenAI-compatible server on an origin of its own."""
    server = OpenAIServer()
    with serving(server) as url:
        server.url = f"{url}/v1"
        yield server
