"""Fixtures for every kind of test. Each project is built once, by the real command."""

import signal

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect
from support import chrome
from support.builds import REPOSITORY, build
from support.http import TIMEOUT_SECONDS, serving
from support.model import OpenAIServer

UNUSED_FEATURES = [
    # The address bar's own pages, which are half the cost of a new context.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup",
    # Playwright's list, because Chrome heeds only the last --disable-features.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning",
]
# Up to a third of a test's time would go on optimising WebAssembly for pages that are soon closed.
UNOPTIMISED = "--js-flags=--liftoff-only --no-wasm-dynamic-tiering"

# A background job ignores these, and so would every program to which a test sends them.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:
    # A handler, unlike ignoring, is not inherited.
    signal.signal(signal.SIGHUP, lambda *_: None)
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


def _uses_playwright(item):
    return "playwright" in item.fixturenames


# Around the other hooks: xdist's reads the groups, and pytest's own changes the order.
@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    # Processes take whole groups, in order, so a file's fixtures are made once.
    for item in items:
        group = item.path.stem + ("-playwright" if _uses_playwright(item) else "")
        item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}-{group}"))
    yield
    # Once Playwright has started, its event loop keeps async tests from running theirs.
    items.sort(key=_uses_playwright)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    args = [*chrome.QUIET, f"--disable-features={','.join(UNUSED_FEATURES)}", UNOPTIMISED]
    return browser_type_launch_args | {
        "executable_path": chrome.find(),
        "args": args,
        # Visitors have it, and with it Back shows a page as it was left.
        "ignore_default_args": ["--disable-back-forward-cache"],
    }


@pytest.fixture(scope="session")
def build_once(tmp_path_factory, worker_id):
    """The first process that needs a project builds it for all of them."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent

    def build_once(name, project):
        out = shared / f"{name}-build"
        with FileLock(shared / f"{name}.lock"):
            return out if out.exists() else build(project, out)

    return build_once


@pytest.fixture(scope="session")
def plain_build(build_once, tmp_path_factory):
    """With no project at all."""
    return build_once("plain", tmp_path_factory.mktemp("nothing"))


@pytest.fixture(scope="session")
def toolkit_build(build_once):
    return build_once("toolkit", REPOSITORY / "tests/projects/toolkit")


@pytest.fixture(scope="session")
def demo_build(build_once):
    return build_once("demo", REPOSITORY / "examples/demo")


@pytest.fixture
def model():
    """An OpenAI-compatible server on an origin of its own."""
    server = OpenAIServer()
    with serving(server) as url:
        server.url = f"{url}/v1"
        yield server
