"""Django's login and ORM, for a gateway that runs beside Django's own ASGI app."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

from django.conf import settings
from django.contrib import auth
from django.db import connections
from django.http import HttpRequest
from starlette.requests import Request

from ..tools import User


@contextmanager
def orm() -> Iterator[None]:
    """Decorate a tool that uses the ORM with `@orm()`. Django closes its connections at the end of
    one of its own requests, and a tool runs outside those, in a thread of its own."""
    try:
        yield
    finally:
        connections.close_all()


@orm()
def session_user(request: Request) -> User | None:
    """Whoever the session cookie has logged in, with Django's user object as the `account`."""
    sessions = import_module(settings.SESSION_ENGINE).SessionStore
    carrier = HttpRequest()
    carrier.session = sessions(request.cookies.get(settings.SESSION_COOKIE_NAME))
    # After a change of SECRET_KEY Django moves the session to a new key, and only its own
    # responses can tell the browser of that.
    carrier.session.cycle_key = lambda: None
    account = auth.get_user(carrier)
    if not account.is_authenticated:
        return None
    return User(str(account.pk), account.get_all_permissions(), account)
