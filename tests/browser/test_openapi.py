"""[openapi] in Chrome, against FastAPI, Django REST framework and Flask-WTF."""

import json
import shutil
import subprocess
import sys

import flask
import pytest
from flask_wtf import CSRFProtect
from playwright.sync_api import expect
from starlette.middleware.wsgi import WSGIMiddleware
from starlette.responses import HTMLResponse
from starlette.staticfiles import StaticFiles
from support.builds import REPOSITORY, build, contents, unpacked
from support.gateway import serving_asgi, uvicorn_process
from support.http import json_response, serving
from support.model import Call
from support.openapi import admin_app, write_project
from support.site import Site
from support.terminal import offered, tool_results
from support.widget import Widget

pytestmark = pytest.mark.filterwarnings("ignore:starlette.middleware.wsgi")

WIDGET = """<script src="/ai/assets/patchbridge-agent.js"></script>
<patchbridge-agent model-url="%s" model="m" style="height: 95vh"></patchbridge-agent>"""
NEW_CUSTOMER = {"body": {"name": "Acme"}}


@pytest.fixture(scope="module")
def admin_build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("admin")
    spec = admin_app(filler=200).openapi()
    return build(write_project(folder / "project", spec, 'exclude = ["shelf_13"]'), folder / "dist")


@pytest.fixture
def admin(admin_build, page, model):
    """The widget, on a page of the FastAPI app that has logged the visitor in."""
    app = admin_app()
    login = {"Set-Cookie": "user=first; HttpOnly"}
    app.get("/")(lambda: HTMLResponse(f"<!doctype html>{WIDGET % model.url}", headers=login))
    app.mount("/ai", StaticFiles(directory=admin_build))
    with serving_asgi(app) as url:
        page.goto(url)
        widget = Widget(page).until_idle()
        widget.changes = app.state.changes
        yield widget


def operation(name, arguments=None):
    return Call("openapi.call", {"operation": f"api.{name}", "arguments": arguments or {}})


def results(widget, model, *calls, press=()):
    model.will(list(calls), "Done.")

    def send():
        widget.send("Go")
        for button in press:
            widget.button(button).click()

    widget.until_turn_ends(send)
    return tool_results(model)[-len(calls) :]


def test_the_model_finds_an_operation_and_reads_as_the_visitor(admin, model, page, admin_build):
    fetched = []
    page.context.on("request", lambda request: fetched.append(request.url.rpartition("/")[2]))
    [found] = results(admin, model, Call("openapi.search", {"query": "show all customers"}))
    assert "api.list_customers: GET /api/customers" in found
    assert '"maximum":5000' in found
    asked = {"limit": 1, "plan": ["a&b", "é"], "x-region": "north"}
    listed, long, refused = results(
        admin,
        model,
        operation("list_customers", asked),
        operation("list_customers", {"limit": 5000}),
        operation("shelf_13"),
    )
    assert json.loads(listed) == {
        "rows": [{"id": 0, "name": "Café 0"}],
        "for": "first",
        "plan": ["a&b", "é"],
        "region": "north",
    }
    shortened, note = long.split("\n")
    assert json.loads(shortened)["rows"][-1].endswith("more, of 5000]")
    assert (json.loads(shortened)["for"], note[:5]) == ("first", "[Cut:")
    assert refused.startswith("Error: There is no operation named api.shelf_13.")
    assert len({json.dumps(request.json["tools"]) for request in model.requests}) == 1
    assert sorted(offered(model)) == ["openapi_call", "openapi_describe", "openapi_search"]
    published = {path.name for path in admin_build.glob("assets/runtime/operations-*")}
    assert 0 < len(published & set(fetched)) < len(published) - 1


def test_approval_is_of_the_operation_itself_and_lasts_through_a_reload(admin, model):
    [invalid] = results(admin, model, operation("create_customer", {"body": {"credit": -1}}))
    assert invalid.startswith("Error: Invalid arguments for api.create_customer.")
    create = [operation("create_customer", NEW_CUSTOMER) for _ in range(2)]
    results(admin, model, *create, press=["Allow for this conversation"])
    model.will(operation("delete_customer", {"key": "a b?#"}), "Deleted.")
    admin.send("Delete it")
    expect(admin.part("approval")).to_contain_text('Delete Customer: "Customer a b?#"')
    expect(admin.button("Allow for this conversation")).to_have_count(0)
    admin.until_turn_ends(admin.button("Approve").click)
    assert admin.changes == [("create", "Acme"), ("create", "Acme"), ("delete", "a b?#")]
    before = model.requests[-1].json["messages"]
    admin.reload()
    expect(admin.messages).not_to_contain_text("openapi.call")
    results(admin, model, operation("get_customer", {"key": "1"}))
    assert model.requests[-1].json["messages"][: len(before)] == before


def test_forms_and_files_go_up_and_files_come_down(admin, model, page):
    files = [{"file_name": name, "file_text": "a,é\r\n1,2"} for name in ("año.csv", "b.txt")]
    note, imported, chart, archive = results(
        admin,
        model,
        operation("add_note", {"key": "1", "body": {"text": "a=b&c +é", "tags": ["x", "y"]}}),
        operation("import_files", {"body": {"files": files, "dry_run": False}}),
        operation("sales_chart"),
        operation("sales_archive"),
        press=["Approve", "Approve"],
    )
    assert json.loads(note) == {"text": "a=b&c +é", "tags": ["x", "y"]}
    assert json.loads(imported) == {
        "files": [["año.csv", "text/csv", "a,é\r\n1,2"], ["b.txt", "text/plain", "a,é\r\n1,2"]],
        "dry_run": False,
    }
    assert chart.startswith("[Shown to the user: the image chart.png")
    assert archive == "[Shown to the user: the file année.zip, 256 bytes.]"
    expect(admin.part("tool-output").locator("img")).to_have_js_property("naturalWidth", 1)
    with page.expect_download() as download:
        admin.button("Download année.zip").click()
    assert download.value.path().read_bytes() == bytes(range(256))


def test_a_write_that_a_proxy_or_the_login_page_answers_ends_the_turn(admin, model):
    for number, failure in enumerate(["proxy", "login"], 1):
        model.will(operation("refund", {"failure": failure}))
        admin.send("Refund it")
        admin.until_turn_ends(admin.button("Approve").click)
        expect(admin.root.locator(".toolUnknown")).to_have_count(number)
        assert len(model.requests) == len(admin.changes) == number


def test_a_build_has_no_tools_worker_and_only_what_the_tools_need(admin_build):
    files = contents(admin_build)
    assert [name for name in files if "runtime/tools-" in name or name.endswith("api.json")] == []
    text = b"".join(unpacked(c) if n.endswith(".pack") else c for n, c in files.items())
    assert b"As on the invoice." in text
    for private in (b"corp.internal", b"example-secret", b'shelf_13"', b'shelves/13"'):
        assert private not in text


@pytest.mark.parametrize(
    "token",
    [
        '<meta name="csrf-token" content="{{ csrf_token() }}">',
        '<input type="hidden" name="csrf_token" value="{{ csrf_token() }}">',
    ],
    ids=["meta", "field"],
)
def test_flask_wtf_takes_the_token(admin_build, page, model, token):
    app = flask.Flask("crm", static_folder=admin_build, static_url_path="/ai")
    app.secret_key = "only for tests"
    CSRFProtect(app)
    html = f"<!doctype html>{token}{WIDGET % model.url}"
    app.add_url_rule("/", "home", lambda: flask.render_template_string(html))
    app.add_url_rule("/api/customers", "create", lambda: flask.request.json, methods=["POST"])
    with serving_asgi(WSGIMiddleware(app), lifespan="off") as url:
        page.context.add_cookies([{"name": "csrftoken", "value": "of-another-app", "url": url}])
        page.goto(url)
        assert page.request.post(f"{url}/api/customers", data={}).status == 400
        call = operation("create_customer", NEW_CUSTOMER)
        [created] = results(Widget(page).until_idle(), model, call, press=["Approve"])
    assert json.loads(created) == {"name": "Acme"}


def test_the_token_of_rails_meta_tags_goes_with_writes_only(admin_build, page, model):
    with serving(site := Site(admin_build)) as site.url:
        site.overrides["/api/customers"] = lambda r: json_response(r.headers.get("x-csrf-token"))
        tags = '<meta name="csrf-param" content="authenticity_token">'
        page.goto(site.page(f'{tags}<meta name="csrf-token" content="a+b/=">{WIDGET % model.url}'))
        calls = operation("create_customer", NEW_CUSTOMER), operation("list_customers")
        told = results(Widget(page).until_idle(), model, *calls, press=["Approve"])
    assert told == ['"a+b/="', "null"]


def test_django_rest_framework_with_its_session_and_its_csrf_check(tmp_path, page, model):
    shutil.copy(REPOSITORY / "tests/apis/django_desk.py", tmp_path)
    subprocess.run([sys.executable, "django_desk.py"], cwd=tmp_path, check=True)
    (project := tmp_path / "agent").mkdir()
    (project / "pywidget.toml").write_text('[openapi]\nspec = "../openapi.yaml"\n[files]')
    build(project, tmp_path / "dist")
    with uvicorn_process("django_desk:app", tmp_path, "--lifespan", "off") as server:
        page.goto(f"{server.url}/as/first?model={model.url}")
        assert page.request.post(f"{server.url}/api/tickets/", data={}).status == 403
        widget = Widget(page).until_idle()
        created, changed, too_long, listed = results(
            widget,
            model,
            Call("api.tickets_create", {"body": {"title": "Printer", "level": "low"}}),
            Call("api.tickets_partial_update", {"id": 1, "body": {"level": None}}),
            Call("api.tickets_create", {"body": {"title": "x" * 31}}),
            Call("api.tickets_list", {"search": "print"}),
            press=["Approve", "Approve"],
        )
        ticket = {"id": 1, "owner": "first", "title": "Printer", "level": None}
        assert created.endswith('"level":"low"}\n[Status 201.]')
        assert (json.loads(changed), json.loads(listed)) == (ticket, [ticket])
        assert "arguments.body.title" in too_long
        assert sum(name.startswith("api_") for name in offered(model)) == 6

        content = "pr\u00fcfen\r\n--\r\n".encode("utf-16") * 1000
        widget.attach({"name": "spool log.txt", "mimeType": "text/plain", "buffer": content})
        expect(widget.part("file").locator("summary")).to_be_visible()
        missing, _ = results(
            widget,
            model,
            *(
                Call("api.tickets_partial_update", {"id": 1, "body": {"log": {"attached_file": n}}})
                for n in ("other.txt", "spool log.txt")
            ),
            press=["Approve"],
        )
        assert missing == "Error: No attached file is named other.txt. These are: spool log.txt."
        assert (tmp_path / "media/spool_log.txt").read_bytes() == content

        def delete():
            call = Call("api.tickets_destroy", {"id": 1})
            return results(widget, model, call, press=["Approve"])[0]

        # A login in another tab changes the user and the token under this page.
        page.request.get(f"{server.url}/as/second?model=")
        assert delete().startswith("Error: DELETE /api/tickets/1/ answered 404.")
        page.request.get(f"{server.url}/as/first?model=")
        assert delete() == "[Status 204.]"
