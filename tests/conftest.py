"""Fixtures for every kind of test. Each project is built once, by the real command."""

import pytest
from playwright.sync_api import expect
from support import chrome
from support.builds import REPOSITORY, build
from support.http import TIMEOUT_SECONDS, serving
from support.model import OpenAIServer

expect.set_options(timeout=TIMEOUT_SECONDS * 1000)


def pytest_collection_modifyitems(items):
    # Once Playwright has started, its event loop keeps async tests from running theirs.
    items.sort(key=lambda item: "playwright" in item.fixturenames)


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
