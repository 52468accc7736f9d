"""The bare element uses the gateway that served its script."""

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route, Router
from support.builds import build, pywidget
from support.gateway import serving_asgi
from support.http import serving
from support.site import Site
from support.widget import Widget, tag

BUNDLE = "/assets/patchbridge-agent.js"


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    """It has a script."""
    project = tmp_path_factory.mktemp("starter")
    assert pywidget("init", project).returncode == 0
    return build(project, project / "dist")


def test_a_new_project_asks_the_gateway_wherever_that_is_mounted(start, model, page, starter):
    client = start(user=lambda _: "a", assets=starter / "assets")
    markup = f'<script src="/shop/helper{BUNDLE}"></script>{tag()}'
    site = Router([Mount("/shop/helper", client.gateway), Route("/", HTMLResponse(markup))])
    model.will("From the model.")
    with serving_asgi(site) as url:
        page.goto(url)
        widget = Widget(page).until_idle()
        widget.ask("Hello")
        expect(widget.texts).to_have_text(["Hello", "From the model."])
        assert client.titles() == ["Hello"]


def test_a_public_gateway_on_another_origin_wins_over_the_projects_model_but_not_the_elements(
    start, model, page, tmp_path
):
    (project := tmp_path / "project").mkdir()
    (project / "pywidget.toml").write_text(f'[model]\nurl = "{model.url}"\nname = "listed"')
    dist = build(project, tmp_path / "dist")
    with serving(site := Site(dist)) as site.url:
        public = {"public": True, "origins": [site.url], "instructions": "Be kind."}
        client = start(provider=None, folder=project, assets=dist / "assets", **public)
        model.key = None
        for attributes in ({}, {"model": "named"}, {"model_url": model.url, "model": "own"}):
            model.will("Hello.")
            page.goto(site.page(f'<script src="{client.url}{BUNDLE}"></script>{tag(**attributes)}'))
            Widget(page).until_idle().ask("Hi")
        expect(Widget(page).texts).to_have_text(["Hi", "Hello."] * 3)
    asked = [(each.json["model"], b"Be kind." in each.body) for each in model.requests]
    assert asked == [("listed", True), ("named", False), ("own", False)]


def test_a_cached_script_is_kept_only_while_it_names_the_same_gateway(start, starter):
    private = start(assets=starter / "assets")
    public = start(
        public=True, origins=["https://a.test"], instructions="Be kind.", assets=starter / "assets"
    )
    cached = {"If-None-Match": private.get(BUNDLE).headers["ETag"]}
    answers = [each.get(BUNDLE, headers=cached) for each in (private, public)]
    assert [each.status_code for each in answers] == [304, 200]
    assert {each.headers["Cache-Control"] for each in answers} == {"no-cache"}
