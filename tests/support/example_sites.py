"""The FastAPI and Django examples, as a visitor uses them."""

from .widget import Widget


def log_in(page, url, name):
    page.goto(url)
    page.get_by_label("name").fill(name)
    page.get_by_label("Password").fill("pw")
    page.get_by_role("button", name="Log in").click()
    return Widget(page).until_idle()
