"""Reading a page for a model: how long it takes, and how many tokens come of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.gateway import uvicorn_process, variables
from tests.support.sites import copy_example, react_form, seed_django, stock_table

from ..harness import OURS, Browser, Figure, Lab, Readings, Tab, Target, require
from ..harness.published import BENCHMARKS, bundle

_HALF = Target("half", ratio=0.5)
_PEER = "page-controller"
# It draws a box on each control. With 10,000 of those to lay out, a read takes minutes.
_NO_MARKS = "#playwright-highlight-container { display: none }"
_ADMIN = "/admin/shop/order/"
_ORDERS = """
from django.contrib.auth.models import User
from shop.models import Order
manager = User.objects.create_superuser("manager", password="pw")
Order.objects.bulk_create(Order(customer=manager, item=f"Pump {n}") for n in range(1, 41))
"""


@dataclass(frozen=True)
class _Reader:
    side: str
    script: str
    given: dict[str, object]
    wanted: str
    """What its output has to have."""
    style: str = ""


def measure(lab: Lab) -> Readings:
    ours, peer = (
        bundle(BENCHMARKS / script, "--global-name=bench")
        for script in ("pages/page-read.js", "peers/page-controller.js")
    )

    def readers(first: str, last: str) -> list[_Reader]:
        return [
            _Reader(OURS, ours, {}, last),
            _Reader(_PEER, peer, {}, last),
            _Reader(f"{_PEER}, viewport only", peer, {"viewportExpansion": 0}, first),
        ]

    form = publish(lab, "form", f'<div id="app"></div><script>{react_form().decode()}</script>')
    table = publish(lab, "table", stock_table(5000))
    start = [_Reader(OURS, ours, {}, "P-00001"), readers("P-00001", "")[-1]]
    # A first read stops after about a screen, and a read from line 1 has room for the whole list.
    _, *peers = readers("Pump 40", "40 orders")
    orders = [_Reader(OURS, ours, {}, "Pump 40"), peers[1]]
    all_orders = [_Reader(OURS, ours, {"start": 1}, "40 orders"), peers[0]]
    found = [
        _Reader(OURS, ours, {"find": "P-04711"}, "P-04711"),
        _Reader(f"{_PEER}, marks hidden", peer, {}, "P-04711", _NO_MARKS),
    ]
    with _django(lab) as site, lab.browser() as browser:
        counter = browser.open(lab.published.page("peers/tokens.js"))
        _log_in(browser, site)
        pages = [
            ("a React form", form, readers("Full name", "I accept the terms")),
            ("the start of Django's list", site + _ADMIN, orders),
            ("Django's list of 40 orders", site + _ADMIN, all_orders),
            ("the start of 5,000 rows", table, start),
            ("one of 5,000 rows", table, found),
        ]
        for _ in lab.runs:
            for what, url, sides in pages:
                for reader in sides:
                    yield from _read(browser, counter, what, url, reader)


def _read(browser: Browser, counter: Tab, what: str, url: str, reader: _Reader) -> Readings:
    tab = browser.open(url)
    with tab.page:
        tab.page.add_script_tag(content=reader.script)
        if reader.style:
            tab.page.add_style_tag(content=reader.style)
        tab.call("start")
        for label in (f"Reading {what}", f"Reading {what} again"):
            browser.settle()
            result = tab.call("read", reader.given)
            require(reader.wanted in result["text"], f"{reader.side} misread {what}")
            yield Figure(label, target=_HALF).of(reader.side, result["ms"])
    tokens = counter.call("countTokens", result["text"])
    yield Figure(f"The output for {what}", "tokens", _HALF).of(reader.side, tokens)


def publish(lab: Lab, name: str, markup: str) -> str:
    head = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>'
    entry = f'<script src="/{lab.published.plain().name}/assets/patchbridge-agent.js"></script>'
    (lab.published.folder / f"{name}.html").write_text(head + markup + entry, encoding="utf-8")
    return f"/{name}.html"


@contextmanager
def _django(lab: Lab) -> Iterator[str]:
    folder = copy_example("django_site", lab.new_folder(), lab.published.plain())
    given = lab.environment(folder) | {"API_KEY": "unused", "SECRET_KEY": "benchmark"}
    given["DJANGO_SETTINGS_MODULE"] = "shop.settings"
    seed_django(folder, variables(**given), _ORDERS)
    with uvicorn_process("shop.asgi:application", folder, **given) as server:
        yield server.url


def _log_in(browser: Browser, site: str) -> None:
    with browser.open(site + _ADMIN).page as page:
        page.get_by_label("Username").fill("manager")
        page.get_by_label("Password").fill("pw")
        page.get_by_role("button", name="Log in").click()
        page.wait_for_url(site + _ADMIN)
