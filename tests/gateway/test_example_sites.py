"""The FastAPI and Django examples in Chrome, set up as their READMEs say, with no model."""

import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect
from support.builds import PYWIDGET, REPOSITORY, build
from support.example_sites import log_in
from support.gateway import KEY, uvicorn_process, variables
from support.http import Response, serving
from support.model import Call
from support.sites import copy_example
from support.terminal import offered, tool_results

SECRETS = {"SECRET_KEY": "only for tests", "PASSWORD": "pw"}


@pytest.fixture(scope="module")
def admin_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "admin"
    ignored = shutil.ignore_patterns(".*", "dist", "*.db")
    shutil.copytree(REPOSITORY / "examples/fastapi_site", folder, ignore=ignored)
    subprocess.run([sys.executable, "api.py"], cwd=folder, check=True)
    build(folder, folder / "dist")
    return folder


@pytest.fixture
def admin(admin_folder, tmp_path):
    """Starts the app, with no conversations yet."""
    given = SECRETS | {"GATEWAY_DATABASE_URL": f"sqlite:///{tmp_path}/gateway.db"}
    return lambda **more: uvicorn_process("main:app", admin_folder, **given, **more)


def answer(widget, question, words, button="Approve"):
    widget.send(question)
    expect(widget.part("approval")).to_contain_text(words)
    widget.until_turn_ends(widget.button(button).click)


def test_the_admin_app_plays_its_script_against_its_own_api(admin, admin_folder, page):
    with admin() as server:
        assert page.request.get(f"{server.url}/api/customers").status == 401
        widget = log_in(page, server.url, "clerk")
        customers, last = page.get_by_role("table", name="Customers"), widget.texts.last
        widget.until_turn_ends(widget.button("Which invoices are overdue?").click)
        expect(last).to_contain_text("Invoice 52: 900 euros")
        answer(widget, "Move Mill Bakery to the pro plan", 'plan: "basic" → "pro"')
        expect(customers.get_by_role("row", name="Mill Bakery")).to_contain_text("pro")
        answer(widget, "Delete Old Kiosk", 'Delete Customer: "Old Kiosk"')
        expect(last).to_contain_text("Only a manager can do that.")

        page.get_by_role("button", name="Log out").click()
        expect(page).to_have_url(f"{server.url}/login")
        page.go_back()
        expect(page.get_by_label("Password")).to_be_visible()
        widget = log_in(page, server.url, "manager")
        expect(widget.conversations).to_have_count(0)
        answer(widget, "Delete Old Kiosk", "kiosk@example.net")
        expect(last).to_have_text("Old Kiosk is deleted.")
        expect(customers).not_to_contain_text("Old Kiosk")
        widget.ask("Refund all of invoice 51")
        expect(last).to_contain_text("The assistant may refund at most 500 euros")
        widget.attach(admin_folder / "customers.csv")
        expect(widget.part("file").locator("summary")).to_be_visible()
        answer(widget, "Import the attached customers.csv", 'file: "customers.csv"')
        expect(customers).to_contain_text("Café du Parc")

        page.context.clear_cookies()
        widget.send("Which invoices are overdue?")
        expect(page).to_have_url(f"{server.url}/login")


def test_the_admin_app_with_a_model_keeps_to_its_hooks_and_to_one_user(admin, model, page):
    model.key = KEY
    with admin(BASE_URL=model.url, MODEL="small", API_KEY=KEY) as server:
        widget = log_in(page, server.url, "manager")
        model.will(Call("api.get_customer", {"id": 16}), "Found.")
        widget.ask("Who is 16?")
        assert '"iban":"…5432"' in tool_results(model)[0]
        assert "Today is " in model.requests[0].json["messages"][0]["content"]
        assert sum(name.startswith("api_") for name in offered(model)) == 29

        model.will(Call("api.cancel_order", {"id": 33}))
        widget.send("Cancel order 33")
        expect(widget.button("Approve")).to_be_visible()
        log_in(page.context.new_page(), f"{server.url}/login", "clerk")
        widget.button("Approve").click()
        expect(widget.part("composer")).to_contain_text("Someone else has logged in")
        assert page.request.get(f"{server.url}/api/activity").json() == []


def test_the_admin_apps_cases_pass_with_its_script_and_write_nothing(admin_folder):
    def api(request):
        methods.add(request.method)
        return Response(401)

    methods = set()
    with serving(api) as url:
        command = [PYWIDGET, "eval", "cases.yaml", "--script"]
        options = {"cwd": admin_folder, "env": variables(OPENAPI_ORIGIN=url)}
        done = subprocess.run(command, **options, capture_output=True, text=True, check=False)
    assert (done.returncode, methods - {"GET"}) == (0, set()), done.stdout + done.stderr
    assert "3/3" in done.stdout


def test_a_customer_of_the_shop_cancels_an_order_of_their_own(plain_build, tmp_path, page):
    folder = copy_example("django_site", tmp_path, plain_build)
    given = SECRETS | {"DJANGO_SETTINGS_MODULE": "shop.settings"}
    for command in ("migrate", "sample_orders"):
        django = [sys.executable, "-m", "django", command, "--verbosity", "0"]
        subprocess.run(django, cwd=folder, env=variables(**given), check=True)
    with uvicorn_process("shop.asgi:application", folder, **given) as server:
        widget = log_in(page, server.url, "customer")
        widget.until_turn_ends(widget.button("Where are my orders?").click)
        expect(widget.texts.last).to_contain_text("Order 1, Kettle: shipped")
        expect(page.locator("body")).not_to_contain_text("Tray")
        cancel = widget, "Cancel my newest open order", "Cancel order 3, Six cups?"
        answer(*cancel, button="Reject")
        answer(*cancel)
        expect(page.locator("#orders li")).to_have_text(
            ["Order 1, Kettle: shipped", "Order 2, Teapot: open", "Order 3, Six cups: cancelled"]
        )
        for number in (1, 4):
            call = {"name": "local.cancel_order", "arguments": {"order_id": number}}
            origin = {"Origin": server.url}
            said = page.request.post(f"{server.url}/ai/tools/call", data=call, headers=origin)
            assert said.json()["content"] == f"You have no open order {number}."

        page.get_by_role("button", name="Log out").click()
        expect(page.get_by_role("button", name="Log in")).to_be_visible()
        assert page.request.get(f"{server.url}/ai/tools").status == 401
