"""The widget in Chrome with a gateway: across origins, and in the example sites."""

import os

import pytest
from playwright.sync_api import expect
from support.example_sites import log_in
from support.gateway import KEY, until, uvicorn_process, variables
from support.hosting import SCRIPT
from support.http import Response, serving
from support.model import Call
from support.outline import click, fill, follow
from support.provider import capture
from support.site import Site
from support.sites import copy_example, seed_django
from support.terminal import tool_results
from support.widget import Widget, tag

SEED = """
from django.contrib.auth.models import User
from shop.models import Order
Order.objects.create(customer=User.objects.create_user("clerk", password="pw"), item="Pump")
Order.objects.create(customer=User.objects.create_superuser("manager", password="pw"), item="Valve")
"""


def test_a_static_site_uses_a_public_gateway_on_another_origin(start, model, page, plain_build):
    with serving(site := Site(plain_build)) as site.url:
        gateway = start(
            {"max_output_tokens": 1000, "max_daily_tokens_per_user": 5000},
            public=True,
            origins=[site.url],
            instructions="Be kind.",
            assets=plain_build / "assets",
        )
        script = f'<script src="{gateway.url}/assets/patchbridge-agent.js"></script>'
        markup = script + tag(endpoint=gateway.url, history="local", instructions="Be rude.")
        page.goto(site.page(markup))
        overflow = Response(400, capture("openai-context-overflow.body.json").encode())
        model.will("One.", overflow, "The notes.", "Two.")
        widget = Widget(page).until_idle()
        widget.ask("First")
        widget.ask("Second")
        widget.reload()
        expect(widget.texts).to_have_text(["First", "One.", "Second", "Two."])
        expect(widget.part("error")).to_be_hidden()
        sent = [request.json["messages"] for request in model.requests]
        assert {each["content"] for one in sent for each in one if each["role"] == "system"} == {
            "Be kind."
        }
        assert "You keep the notes" in sent[2][1]["content"]
        assert "The notes." in sent[3][1]["content"]

        model.key = "another"
        widget.ask("Third")
        expect(widget.part("error")).to_contain_text("refused this site's key")
        expect(widget.root.locator("input[type=password]")).to_have_count(0)

        asked = []
        page.context.on("request", lambda request: asked.append(request.url))
        widget.ask("Long " * 4000)
        expect(widget.part("error")).to_contain_text("allowance for today")
        assert asked.count(f"{gateway.url}/model/stream") == 1


def test_a_site_that_is_not_listed_is_told_so(start, model, page, plain_build):
    gateway = start(public=True, origins=["https://listed.test"], instructions="Be kind.")
    with serving(site := Site(plain_build)) as site.url:
        page.goto(site.page(SCRIPT + tag(endpoint=gateway.url, history="local")))
        widget = Widget(page).until_idle()
        widget.ask("Hi")
        expect(widget.part("error")).to_contain_text("not available on this site")
        expect(widget.part("error")).to_contain_text(f"The site {site.url} is not allowed")
    assert model.requests == []


@pytest.fixture
def example(model, plain_build, tmp_path):
    """Copies an example, and gives its folder and its variables."""

    def example(name, **more):
        folder = copy_example(name, tmp_path, plain_build)
        model.key = KEY
        given = {"BASE_URL": model.url, "MODEL": "small", "API_KEY": KEY}
        return folder, given | {"SECRET_KEY": os.urandom(32).hex()} | more

    return example


def test_the_django_example_serves_whoever_its_login_names(example, model, page):
    folder, given = example("django_site", DJANGO_SETTINGS_MODULE="shop.settings")
    seed_django(folder, variables(**given), SEED)
    others, own = (Call("local.cancel_order", {"order_id": number}) for number in (1, 2))
    model.will(Call("local.my_orders"), "Listed.", [others, own], "Cancelled.")
    with uvicorn_process("shop.asgi:application", folder, **given) as server:
        assert page.request.get(f"{server.url}/ai/tools").status == 401
        widget = log_in(page, f"{server.url}/accounts/login/", "clerk")
        widget.ask("My orders?")
        assert tool_results(model) == ['[{"id":1,"item":"Pump","status":"open"}]']
        widget.reload()
        expect(widget.texts).to_have_text(["My orders?", "Listed."])
        widget = log_in(page, f"{server.url}/accounts/login/", "manager")
        expect(widget.conversations).to_have_count(0)
        widget.send("Cancel both")
        widget.until_turn_ends(widget.button("Approve").click)
        expect(widget.texts).to_have_text(["Cancel both", "Cancelled."])
    assert tool_results(model) == ["Error: You have no open order 1.", "Order 2 is cancelled."]


def test_page_tools_finish_a_task_across_the_pages_of_djangos_admin(example, model, page):
    def task():
        index = yield Call("page.read", {"find": "orders"})
        orders = yield click(index, "link Orders")
        form = yield click(orders, "link Pump")
        changed = yield fill(form, {"textbox Item:": "Pump, large", "checkbox Cancelled": True})
        assert 'Item:="Pump, large"' in changed
        saved = yield click(form, "button Save")
        yield next(line for line in saved.splitlines() if "successfully" in line).split("]")[-1]

    folder, given = example("django_site", DJANGO_SETTINGS_MODULE="shop.settings")
    seed_django(folder, variables(**given), SEED)
    follow(model, task())
    with uvicorn_process("shop.asgi:application", folder, **given) as server:
        page.goto(f"{server.url}/admin/")
        page.get_by_label("Username").fill("manager")
        page.get_by_label("Password").fill("pw")
        page.get_by_role("button", name="Log in").click()
        widget = Widget(page)
        widget.part("launcher").click()
        widget.send("Make the pump a large one, and cancel it")
        for step in ("link Orders", "link Pump", "Tick the checkbox Cancelled", "button Save"):
            expect(widget.part("approval")).to_contain_text(step)
            widget.button("Approve").click()
        expect(widget.texts.last).to_contain_text("was changed successfully")
        expect(page.get_by_role("row", name="Pump, large").get_by_alt_text("True")).to_be_visible()
        expect(widget.part("tool-call-block").locator(".state")).to_have_text(["Done"] * 5)
        token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
        page.goto(f"{server.url}/admin/shop/order/1/history/")
        expect(page.get_by_role("row", name="Changed Item and Cancelled")).to_have_count(1)
    assert len(model.requests) == 6
    assert token.encode() not in model.requests[-1].body


@pytest.mark.parametrize("moment", ["before a question", "before an approval"])
def test_a_tab_left_open_clears_itself_when_someone_else_logs_in(example, model, page, moment):
    folder, given = example("django_site", DJANGO_SETTINGS_MODULE="shop.settings")
    seed_django(folder, variables(**given), SEED)
    with uvicorn_process("shop.asgi:application", folder, **given) as server:
        model.will("Noted.")
        widget = log_in(page, f"{server.url}/accounts/login/", "manager")
        widget.ask("My secret")
        if approving := moment == "before an approval":
            model.will(Call("local.cancel_order", {"order_id": 2}))
            widget.send("Cancel it")
            expect(widget.button("Approve")).to_be_visible()
        asked = len(model.requests)
        other = log_in(page.context.new_page(), f"{server.url}/accounts/login/", "clerk")
        widget.button("Approve").click() if approving else widget.send("Another secret")

        expect(widget.part("composer")).to_contain_text("Someone else has logged in")
        widget.until_idle()
        expect(widget.root).not_to_contain_text("secret")
        expect(widget.input).to_have_value("")
        assert len(model.requests) == asked
        model.will("Hello, clerk.")
        widget.ask("Hello")
        other.reload()
        expect(other.conversations).to_have_count(1)
        expect(other.texts).to_have_text(["Hello", "Hello, clerk."])


def test_a_draft_comes_back_only_to_the_user_who_wrote_it(example, page):
    folder, given = example("fastapi_site", PASSWORD="pw")
    with uvicorn_process("main:app", folder, **given) as server:
        widget = log_in(page, f"{server.url}/login", "manager")
        widget.input.fill("My secret")
        widget.reload()
        expect(widget.input).to_have_value("My secret")
        widget = log_in(page, f"{server.url}/login", "clerk")
        expect(widget.input).to_have_value("")
        assert "secret" not in page.evaluate("JSON.stringify(sessionStorage)")


def test_a_public_visitors_rating_reaches_the_owner_even_after_failures(
    start, model, page, plain_build
):
    rated = []
    with serving(site := Site(plain_build)) as site.url:
        gateway = start(
            public=True,
            origins=[site.url],
            instructions="Be kind.",
            assets=plain_build / "assets",
            on_feedback=lambda _, feedback: rated.append(feedback),
        )
        script = f'<script src="{gateway.url}/assets/patchbridge-agent.js"></script>'
        page.goto(site.page(script + tag()))
        model.will("Four.")
        (widget := Widget(page).until_idle()).ask("Stock?")
        # The next page has not yet heard from the gateway that it takes ratings.
        widget.reload()
        page.route("**/feedback", lambda route: route.abort(), times=2)
        widget.button("Bad answer").click()
        page.keyboard.type("It is five")
        for _ in range(2):
            with page.expect_event("requestfailed"):
                widget.button("Send feedback").click()
            expect(widget.root.get_by_text("could not be sent")).to_be_visible()
        widget.button("Send feedback").click()
        expect(widget.root.get_by_text("Thank you")).to_be_visible()
        widget.button("Bad answer").click()
        until(lambda: len(rated) == 2)
    told = [(each.rating, each.comment, each.question, each.answer) for each in rated]
    assert told == [("down", "It is five", "Stock?", "Four."), (None, "", "", "")]
