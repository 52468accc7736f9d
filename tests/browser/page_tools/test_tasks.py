"""Whole tasks on real libraries, judged by what the server receives."""

import pytest
from support.http import Response, serving
from support.model import OpenAIServer
from support.outline import approve_all, carry_out, follow
from support.page_tasks import ADMIN_TASKS, TASKS, django_admin, show_scene
from support.widget import BUNDLES, Widget, take_errors, watch_errors


@pytest.fixture(scope="module")
def stage(profile, site):
    """A page of their own, since libraries leave styles and listeners behind."""
    with watch_errors(profile.new_page()) as page:
        page.goto(site.page(BUNDLES))
        yield page


@pytest.fixture
def widget(stage, agent_tag):
    stage.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", agent_tag())
    yield (widget := Widget(stage).until_idle())
    widget.evaluate("element => element.remove()")
    stage.evaluate("async () => { await window.takeDown?.(); window.takeDown = null }")
    assert take_errors(stage) == []


@pytest.fixture
def received(site):
    bodies = []
    site.overrides["/received"] = lambda request: bodies.append(request.json) or Response(204)
    return bodies


@pytest.mark.parametrize("task", TASKS, ids=str)
def test_the_server_receives_what_was_asked_for(stage, widget, model, received, task):
    show_scene(stage, task.library, task.scene)
    follow(model, carry_out(task.steps))
    widget.send(task.goal)
    approve_all(widget)
    assert (model.faults, received) == ([], [task.received])


@pytest.fixture(scope="module")
def admin(tmp_path_factory, plain_build):
    with serving(model := OpenAIServer()) as url:
        given = {"BASE_URL": f"{url}/v1", "MODEL": "small", "API_KEY": "unused"}
        with django_admin(tmp_path_factory.mktemp("admin"), plain_build, **given) as admin:
            yield admin, model


@pytest.mark.parametrize("task", ADMIN_TASKS, ids=str)
def test_djangos_database_holds_what_was_asked_for(tab, admin, task):
    admin, model = admin
    admin.open(tab, task.scene)
    model.replies.clear()
    follow(model, carry_out(task.steps))
    (widget := Widget(tab)).part("launcher").click()
    widget.until_idle().part("new-conversation-button").click()
    widget.send(task.goal)
    approve_all(widget)
    query, rows = task.received
    assert (model.faults, admin.rows(query)) == ([], rows)
