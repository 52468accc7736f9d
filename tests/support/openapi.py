"""A FastAPI app to call, and ways to write and read small specifications."""

import json
from base64 import b64decode
from datetime import date
from typing import Annotated, Literal

from fastapi import (
    APIRouter,
    Cookie,
    Depends,
    FastAPI,
    Form,
    Header,
    HTTPException,
    Query,
    Response,
    UploadFile,
)
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import BaseModel, Field

from builder.openapi import openapi_for_terminal, read_api
from builder.project import read_project
from pywidget.hosts.cpython.environment import Environment

from .widget import PNG

TOKEN = "Bearer 0123456789"


class Customer(BaseModel):
    name: str = Field(min_length=1, description="As on the invoice.", examples=["example-secret"])
    credit: int = Field(0, ge=0, le=5_000)
    plan: Literal["free", "paid"] = "free"
    since: date | None = None


def admin_app(filler=0):
    """With `filler` further operations. What it was asked to change is in `state.changes`."""

    def user(user: Annotated[str, Cookie()] = "", authorization: Annotated[str, Header()] = ""):
        if not (user or authorization == TOKEN):
            raise HTTPException(401, "Log in first.")
        return user or "token"

    app = FastAPI(
        servers=[{"url": "https://admin.corp.internal"}],
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.changes = changes = []
    api = APIRouter(prefix="/api", dependencies=[Depends(user)])

    @api.get("/customers")
    def list_customers(
        who: Annotated[str, Depends(user)],
        limit: Annotated[int, Query(ge=1, le=5_000)] = 2,
        plan: Annotated[list[str] | None, Query()] = None,
        x_region: Annotated[str, Header()] = "",
    ):
        """List customers, as in `curl https://admin.corp.internal/api/customers`."""
        rows = [{"id": number, "name": f"Café {number}"} for number in range(limit)]
        return {"rows": rows, "for": who, "plan": plan, "region": x_region}

    @api.post("/customers", status_code=201)
    def create_customer(customer: Customer):
        changes.append(("create", customer.name))
        return customer

    @api.get("/customers/{key}")
    def get_customer(key: str):
        return {"key": key, "name": f"Customer {key}"}

    @api.delete("/customers/{key}", status_code=204)
    def delete_customer(key: str):
        changes.append(("delete", key))

    @api.post("/customers/{key}/notes")
    def add_note(key: str, text: Annotated[str, Form()], tags: Annotated[list[str], Form()]):
        changes.append(("note", text))
        return {"text": text, "tags": tags}

    @api.post("/imports")
    async def import_files(files: list[UploadFile], dry_run: Annotated[bool, Form()]):
        read = [[f.filename, f.content_type, (await f.read()).decode()] for f in files]
        return {"files": read, "dry_run": dry_run}

    @api.get("/reports/chart", tags=["reports"])
    def sales_chart():
        return Response(b64decode(PNG), media_type="image/png")

    @api.get("/reports/archive", tags=["reports"])
    def sales_archive():
        name = {"Content-Disposition": "attachment; filename*=utf-8''ann%C3%A9e.zip"}
        return Response(bytes(range(256)), media_type="application/zip", headers=name)

    @api.post("/refunds")
    def refund(failure: Literal["proxy", "login"]):
        changes.append(("refund", failure))
        return Response(status_code=502) if failure == "proxy" else RedirectResponse("/login", 302)

    for number in range(filler):
        words = f"Count the parts on shelf {number}. " * 40
        api.get(f"/shelves/{number}", name=f"shelf_{number}", description=words)(lambda: 0)

    @app.get("/login", include_in_schema=False)
    def login_page():
        return HTMLResponse("<!doctype html><h1>Log in</h1>")

    app.include_router(api)
    return app


def specification(paths, version="3.1.0", **more):
    return {"openapi": version, "info": {"title": "Test", "version": "1"}, "paths": paths, **more}


def json_body(schema):
    return {"required": True, "content": {"application/json": {"schema": schema}}}


def write_project(folder, spec, settings="", name="openapi.json"):
    folder.mkdir(parents=True, exist_ok=True)
    content = json.dumps(spec) if isinstance(spec, dict) else spec
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    (folder / "pywidget.toml").write_text(f'[openapi]\nspec = "{name}"\n{settings}')
    return folder


def api_of(folder):
    project = read_project(folder)
    return read_api(project, project.settings.openapi)


def tools_of(folder, url):
    return openapi_for_terminal(read_project(folder), Environment({"OPENAPI_ORIGIN": url}, {}))
