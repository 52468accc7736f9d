import pytest
from selenium.webdriver.support.wait import WebDriverWait
from support.browsers import PATIENCE_SECONDS, firefox, webkit

FIND = """const [selector, text] = arguments;
    const { shadowRoot } = document.querySelector("patchbridge-agent");
    return [...shadowRoot.querySelectorAll(selector)]
      .find((each) => each.checkVisibility() && each.textContent.includes(text));"""


@pytest.fixture(params=[firefox, webkit])
def driver(request):
    with request.param() as driver:
        driver.set_window_size(1100, 800)
        yield driver


@pytest.fixture
def shown(driver):
    """Waits for an element of the widget that is visible and has this text."""

    def shown(selector, text=""):
        wait = WebDriverWait(driver, PATIENCE_SECONDS, poll_frequency=0.1)
        found = lambda _: driver.execute_script(FIND, selector, text)  # noqa: E731
        return wait.until(found, f"{selector} {text}")

    return shown
