"""A FastAPI site whose own login decides who uses the assistant."""

import os
import secrets
from html import escape
from typing import Annotated

from fastapi import FastAPI, Form, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.middleware.sessions import SessionMiddleware

from pywidget import ToolError, tool
from pywidget.gateway import User, create_app

# These stand in for the site's database. Both accounts have the password in PASSWORD.
PERMISSIONS = {"clerk": set[str](), "manager": {"orders:cancel"}}
ORDERS = {"clerk": {1: "open"}, "manager": {2: "open", 3: "shipped"}}

LOGIN = """<!doctype html><title>Log in</title><form method="post" action="/login">
<label>Name <input name="name"></label>
<label>Password <input name="password" type="password"></label>
<button>Log in</button></form>"""
HOME = """<!doctype html><title>Orders</title><h1>Orders of {name}</h1>
<patchbridge-agent login-url="/login"></patchbridge-agent>
<script src="/ai/assets/patchbridge-agent.js"></script>"""


@tool(read_only=True)
def my_orders(user: User) -> dict[int, str]:
    """The user's orders by number, with their status."""
    return ORDERS[user.id]


@tool(permissions=["orders:cancel"])
def cancel_order(user: User, number: int) -> str:
    """Cancel one of the user's open orders."""
    if ORDERS[user.id].get(number) != "open":
        raise ToolError(f"You have no open order {number}.")
    ORDERS[user.id][number] = "cancelled"
    return f"Order {number} is cancelled."


async def current_user(request: Request) -> User | None:
    name = request.session.get("name")
    return User(name, PERMISSIONS[name]) if name in PERMISSIONS else None


gateway = create_app(
    user=current_user,
    instructions="You help people with their orders.",
    tools=[my_orders, cancel_order],
    assets="dist/assets",
)
app = FastAPI(lifespan=gateway.lifespan)
app.add_middleware(SessionMiddleware, secret_key=os.environ["SECRET_KEY"])
app.mount("/ai", gateway)


@app.get("/", response_class=HTMLResponse)
async def home(request: Request) -> str:
    user = await current_user(request)
    return HOME.format(name=escape(user.id)) if user else LOGIN


@app.get("/login", response_class=HTMLResponse)
def login_form() -> str:
    return LOGIN


@app.post("/login")
def log_in(
    request: Request, name: Annotated[str, Form()], password: Annotated[str, Form()]
) -> RedirectResponse:
    if secrets.compare_digest(password.encode(), os.environ["PASSWORD"].encode()):
        request.session["name"] = name
    return RedirectResponse("/", status_code=303)
