"""Who a request comes from."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from hashlib import sha256
from ipaddress import IPv6Address, ip_network
from typing import Protocol

from starlette.requests import Request

from ..errors import Code
from ..hosts.cpython.threads import awaitable
from ..protocol.wire import ACCOUNT_HEADER, USER_HEADER
from ..tools import LOCAL_USER, User
from .database import Database
from .refusal import RefusedError

FindUser = Callable[[Request], Awaitable[User | str | None] | User | str | None]
"""The host's function. A string is a user's id, and None means that nobody is logged in."""


class Users(Protocol):
    async def identify(self, request: Request) -> tuple[User, dict[str, str]]:
        """The user, and the headers by which a page tells users apart, if there are several."""


class Logins:
    def __init__(self, find: FindUser, database: Database) -> None:
        self._find = awaitable(find)
        self._sign = database.sign

    async def identify(self, request: Request) -> tuple[User, dict[str, str]]:
        found = await self._find(request) or ""
        user = found if isinstance(found, User) else User(found)
        # With str(), all anonymous users or missing ids would become one shared account.
        if not isinstance(user.id, str):
            raise TypeError(f"A user's id must be a string, not {type(user.id).__name__}.")
        if not user.id.strip():
            raise RefusedError(401, Code.AUTH_REQUIRED, "Log in to use the assistant.")
        if user is LOCAL_USER:
            return user, {}
        # A plain hash: it names local history, which must outlast the database and its secret.
        account = sha256(f"pywidget account:{user.id}".encode(errors="surrogatepass")).hexdigest()
        return user, {USER_HEADER: self._sign("user", user.id), ACCOUNT_HEADER: account[:32]}


class Visitors:
    """Without logins, the limits of one user apply to one network address."""

    def __init__(self, database: Database) -> None:
        self._sign = database.sign

    async def identify(self, request: Request) -> tuple[User, dict[str, str]]:
        address = request.client.host if request.client else ""
        with suppress(ValueError):
            # One IPv6 subscriber is commonly given a whole /56 to choose from.
            mapped = IPv6Address(address).ipv4_mapped
            address = str(mapped or ip_network((address, 56), strict=False))
        # No tag: a visitor who moves to another network is not another user.
        return User(f"visitor-{self._sign('visitor', address)}"), {}
