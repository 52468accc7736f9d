"""The manual's examples of the gateway, as they are written."""

import json
import logging
import shlex
import shutil

import pytest
from fastapi import FastAPI, Request
from starlette.middleware.sessions import SessionMiddleware
from support import mcp_server
from support.builds import pywidget
from support.debian import nginx
from support.gateway import (
    Client,
    events,
    pywidget_serve,
    refused,
    serving_asgi,
    until,
    uvicorn_process,
    variables,
)
from support.manual import OLLAMA, example
from support.sites import copy_example, seed_django

from pywidget.gateway import User, create_app

BUNDLE = "/assets/patchbridge-agent.js"
DOCS = "https://docs.example.com"
DJANGO_IMPORTS = """
from django.core.asgi import get_asgi_application
from starlette.applications import Starlette
from starlette.routing import Mount
"""
DJANGO_LOGIN = """
from pathlib import Path
from django.contrib.auth.models import User
from django.test import Client
(client := Client()).force_login(User.objects.create_user("clerk"))
Path("session").write_text(client.cookies["sessionid"].value)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch, model):
    """The current folder, with the manual's .env."""
    (folder := tmp_path / "site").mkdir()
    (folder / ".env").write_text(example("gateway", "BASE_URL=", {OLLAMA: model.url}))
    monkeypatch.chdir(folder)
    return folder


def assert_it_answers(client, model, /, **request):
    model.will("Hello.")
    assert events(client.ask(**request))[-1]["stopReason"] == "end-turn"
    assert model.requests[-1].json["model"] == request.get("model", "qwen3")


def test_serve_follows_the_server_table(folder, model):
    (folder / "pywidget.toml").write_text(example("gateway", "login.py:current_user"))
    (folder / "server_tools.py").write_text(example("README", "def stock"))
    (folder / "login.py").write_text("current_user = lambda request: request.headers.get('x-user')")
    with pywidget_serve(folder) as server, Client(f"{server.url}/ai", "a", Origin=DOCS) as client:
        assert client.call("local.stock", sku="K-9").json()["content"] == "4"
        assert_it_answers(client, model, model="qwen3-mini")


def test_serve_gives_ratings_and_usage_to_the_hooks_and_the_report_has_them(folder, model):
    (folder / "hooks.py").write_text(example("gateway", "def tell_the_team"))
    (folder / "pywidget.toml").write_text(example("gateway", "hooks.py:tell_the_team"))
    with pywidget_serve(folder) as server, Client(f"{server.url}/ai") as client:
        assert_it_answers(client, model)
        client.rate()
        until(lambda: "local disliked the answer to 'Which pump?'" in server.said())
        until(lambda: "local used 40 tokens of qwen3" in server.said())
        command = shlex.split(example("gateway", "pywidget report"))
        assert pywidget(*command[1:]).returncode == 0
    assert "Which pump?" in (folder / ".pywidget/report/report.html").read_text(encoding="utf-8")


def test_fastapi_behind_nginx_serves_whoever_logs_in_and_logs_the_call(
    folder, model, plain_build, caplog
):
    def log_in(request: Request):
        request.session["name"] = "17"

    caplog.set_level(logging.INFO, "pywidget.gateway")
    shutil.copytree(plain_build, "dist")
    exec(example("gateway", "FastAPI("), module := {"FastAPI": FastAPI})
    (app := module["app"]).add_middleware(SessionMiddleware, secret_key="hush")
    app.post("/login")(log_in)
    with (
        serving_asgi(app) as url,
        nginx(example("gateway", "proxy_pass", {"http://127.0.0.1:8001": url})) as proxy,
        Client(f"{proxy}/ai", Origin=proxy) as client,
    ):
        assert client.get(BUNDLE).status_code == 200
        assert refused(client.get("/tools")) == (401, "AUTH_REQUIRED")
        client.post(f"{url}/login", headers={"Origin": url})
        assert_it_answers(client, model)
    [line] = until(lambda: [text for text in caplog.messages if "model_call" in text])
    varying = dict.fromkeys(["trace_id", "duration_ms"])
    assert json.loads(line) | varying == json.loads(example("gateway", "model_call")) | varying


def test_django_serves_whoever_has_a_session(folder, model, plain_build):
    site = copy_example("django_site", folder, plain_build)
    shutil.copy(".env", site)
    (site / "asgi.py").write_text(DJANGO_IMPORTS + example("gateway", "session_user"))
    given = {"SECRET_KEY": "hush", "DJANGO_SETTINGS_MODULE": "shop.settings"}
    with uvicorn_process("asgi:application", site, **given) as server:
        seed_django(site, variables(**given), DJANGO_LOGIN)
        with Client(f"{server.url}/ai") as client:
            assert client.get(f"{server.url}/admin/login/").status_code == 200
            assert refused(client.get("/tools")) == (401, "AUTH_REQUIRED")
            client.cookies["sessionid"] = (site / "session").read_text()
            assert_it_answers(client, model)


def test_public_mode_answers_a_page_of_the_listed_origin(folder, model):
    exec(example("gateway", "public=True"), module := {"create_app": create_app})
    with serving_asgi(module["app"]) as url, Client(url, Origin=DOCS) as client:
        assert_it_answers(client, model)


def test_each_user_gets_the_server_tools_that_they_may_use(folder, monkeypatch):
    def current_user(request):
        return User("a", [request.headers["x-user"]])

    monkeypatch.setenv("TICKETS_KEY", f"Bearer {mcp_server.TOKEN}")
    with mcp_server.over_http() as tickets:
        ours = {"https://tickets.example.com/mcp": tickets, "X-Key": "Authorization"}
        exec(example("gateway", "cancel_order", ours), module := {"current_user": current_user})
        with (
            serving_asgi(module["gateway"]) as url,
            Client(url, "orders:cancel") as clerk,
            Client(url, "support") as support,
        ):
            assert list(clerk.tools()) == ["local.cancel_order"]
            assert clerk.call("local.cancel_order", number=7).json()["isError"] is False
            assert {name.rpartition(".")[0] for name in support.tools()} == {"mcp.tickets"}


FLASK_SITE = """
from flask import Flask, session

app = Flask(__name__)
app.secret_key = "hush"
app.post("/login")(lambda: session.update(user_id=17) or "")
"""


def test_flask_serves_whoever_has_its_cookie(folder, model, plain_build, monkeypatch):
    shutil.copytree(plain_build, "dist")
    (folder / "mysite.py").write_text(FLASK_SITE)
    monkeypatch.syspath_prepend(folder)
    exec(example("gateway", "from flask"), module := {})
    (browser := module["site"].test_client()).post("/login")
    with serving_asgi(module["app"]) as url, Client(f"{url}/ai") as client:
        assert refused(client.get("/tools")) == (401, "AUTH_REQUIRED")
        client.cookies["session"] = browser.get_cookie("session").value
        assert_it_answers(client, model)
