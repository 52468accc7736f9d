"""The site: its login, its page, its API, and the gateway that holds the model's key."""

import os
import secrets
from typing import Annotated

import records
from admin_script import model as script
from api import router
from fastapi import FastAPI, Form, Request, Response
from fastapi.responses import RedirectResponse
from fastapi.templating import Jinja2Templates
from starlette.middleware.sessions import SessionMiddleware

from pywidget.gateway import create_app

# Both accounts have the password in PASSWORD.
ACCOUNTS = ("clerk", "manager")
PASSWORD = os.environ["PASSWORD"]

gateway = create_app(
    user=lambda request: request.session.get("name"), script=script, assets="dist/assets"
)
app = FastAPI(lifespan=gateway.lifespan)
# Its cookie is SameSite=Lax, so another site's forms cannot use the login.
app.add_middleware(SessionMiddleware, secret_key=os.environ["SECRET_KEY"])
app.include_router(router)
app.mount("/ai", gateway)
templates = Jinja2Templates("templates")


@app.get("/")
async def home(request: Request) -> Response:
    if "name" not in request.session:
        return RedirectResponse("/login")
    shown = {"records": records, "questions": script.questions}
    # Or Back would show the records after a logout.
    private = {"Cache-Control": "no-store"}
    return templates.TemplateResponse(request, "home.html", shown, headers=private)


@app.get("/login")
def login_form(request: Request) -> Response:
    return templates.TemplateResponse(request, "login.html")


@app.post("/login")
def log_in(
    request: Request, name: Annotated[str, Form()], password: Annotated[str, Form()]
) -> Response:
    if name not in ACCOUNTS or not secrets.compare_digest(password.encode(), PASSWORD.encode()):
        return templates.TemplateResponse(request, "login.html", {"failed": True}, 401)
    request.session["name"] = name
    return RedirectResponse("/", 303)


@app.post("/logout")
def log_out(request: Request) -> Response:
    request.session.clear()
    return RedirectResponse("/login", 303)
