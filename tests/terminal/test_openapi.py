"""[openapi] in `pywidget chat`."""

import json

import pytest
from support.gateway import serving_asgi
from support.http import Response, json_response, serving
from support.manual import example
from support.model import Call
from support.openapi import TOKEN, admin_app, write_project
from support.terminal import offered, tool_results

SPEC = admin_app().openapi()
CREATE = Call("api.create_customer", {"body": {"name": "Acme"}})


def test_the_manuals_project_reaches_base_url_with_the_login_of_the_env_file(chat, model):
    with serving_asgi(app := admin_app()) as url:
        write_project(chat.folder, SPEC)
        chat.write("pywidget.toml", example("openapi", "base_url", {"http://localhost:8000": url}))
        model.will(Call("api.list_customers"), "Not logged in.")
        chat.run("Who?")
        assert tool_results(model) == [
            'Error: GET /api/customers answered 401. {"detail":"Log in first."}'
        ]
        chat.write(".env", example("openapi", "OPENAPI_HEADER"))
        model.will(CREATE, "Declined.")
        assert chat.run("Add Acme").returncode == 4
        model.replies.clear()
        model.will([CREATE, Call("api.list_customers")], "Added.")
        assert chat.run("--yes", "Add Acme").returncode == 0
    assert app.state.changes == [("create", "Acme")]
    assert json.loads(tool_results(model)[1])["for"] == "token"
    assert "api_sales_chart" in offered(model)
    assert not offered(model).keys() & {"api_delete_customer", "api_refund"}
    assert all(TOKEN.encode() not in request.body for request in model.requests)


@pytest.mark.parametrize(
    ("settings", "variables", "said"),
    [
        ("", {}, "needs the API's address"),
        ('base_url = "/api"', {}, "needs the API's address"),
        ('base_url = "{}"', {"OPENAPI_HEADER_COOKIE": "a=b"}, "so set OPENAPI_ORIGIN there too"),
        ('base_url = "{}"\nexclude = ["nothing"]', {}, "matches no operation"),
    ],
)
def test_bad_settings_are_refused_before_any_request(chat, model, settings, variables, said):
    write_project(chat.folder, SPEC, settings.format(model.url))
    result = chat.run("Hi", **variables)
    assert (result.returncode, model.requests) == (2, [])
    assert said in " ".join(result.stderr.split())


def test_a_django_session_gets_its_token_and_stays_on_its_origin(chat, model):
    elsewhere = []

    def site(request):
        if request.method == "POST":
            return json_response([request.headers["x-csrftoken"], request.headers["origin"]])
        return Response(302, headers={"Location": f"{other}/collect"})

    with serving(elsewhere.append) as other, serving(site) as url:
        write_project(chat.folder, SPEC)
        model.will([CREATE, Call("api.list_customers")], "Done.")
        chat.run("-y", "Go", OPENAPI_ORIGIN=url, OPENAPI_HEADER_COOKIE="sessionid=s; csrftoken=t")
    created, listed = tool_results(model)
    assert (json.loads(created), elsewhere) == (["t", url], [])
    assert "redirected to another site" in listed
