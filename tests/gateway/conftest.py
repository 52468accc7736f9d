import os
from contextlib import ExitStack
from uuid import uuid4

import psycopg
import pytest
from support import debian
from support.gateway import KEY, Client, serving_asgi, variables
from support.http import TIMEOUT_SECONDS

from pywidget.gateway import GatewayLimits, Provider, User, create_app
from pywidget.gateway.database import DEFAULT_FILE, make_engine, sqlite_url


@pytest.fixture(autouse=True)
def _own_variables(monkeypatch):
    for name in os.environ.keys() - variables().keys() - {"PYTEST_CURRENT_TEST"}:
        if not name.startswith(("PLAYWRIGHT", "CHROME", "TMP")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def cluster():
    with debian.postgresql() as url:
        yield url


@pytest.fixture
def postgresql(cluster):
    """The URL of an empty database."""
    name = f"test_{uuid4().hex}"
    with psycopg.connect(cluster, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{cluster.rpartition('/')[0]}/{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    return None if request.param == "sqlite" else request.getfixturevalue("postgresql")


@pytest.fixture
def rows(database, tmp_path):
    """Runs a query on `database`."""
    engine = make_engine(database or sqlite_url(tmp_path / DEFAULT_FILE), TIMEOUT_SECONDS)

    def rows(query):
        with engine.connect() as connection:
            return list(map(tuple, connection.exec_driver_sql(query)))

    yield rows
    engine.dispose()


def header_user(request):
    name = request.headers.get("x-user")
    return name and User(name, request.headers.get("x-may", "").split())


@pytest.fixture
def start(model, tmp_path):
    """Starts a gateway, and gives a client for the user "a". Its `as_user` gives another."""
    model.key = KEY
    with ExitStack() as stack:

        def start(limits=None, **options):
            usual = {"provider": Provider(model.url, "small", KEY), "folder": tmp_path}
            usual |= {} if options.get("public") else {"user": header_user}
            gateway = create_app(limits=limits and GatewayLimits(**limits), **usual | options)
            url = stack.enter_context(serving_asgi(gateway))

            def as_user(name, **headers):
                return stack.enter_context(Client(url, name, **headers))

            client = as_user("a")
            client.gateway, client.url, client.as_user = gateway, url, as_user
            return client

        yield start


@pytest.fixture
def client(start):
    return start()
