"""Whole tasks on real libraries, judged by what the server receives."""

import pytest
from support.http import Response, serving
from support.model import OpenAIServer
from support.outline import approve_all, carry_out, follow, ref
from support.page_tasks import ADMIN_TASKS, TASKS, django_admin, show_scene
from support.widget import BUNDLES, Widget, take_errors, watch_errors

from .conftest import Tools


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


@pytest.mark.parametrize("library", ["antd", "element"])
def test_a_choice_that_a_list_only_counts_is_kept(stage, received, library):
    show_scene(stage, library, "counted")
    outline = (tools := Tools(stage))("read")
    result = tools("select", ref=ref(outline, "combobox Languages"), options=["Python", "Rust"])
    assert "Could not be read back" in result
    tools("click", ref=ref(outline, "button Save"))
    assert received == [{"languages": ["Go", "Python", "Rust"]}]


@pytest.mark.parametrize("tool", ["fill", "select"])
def test_a_choice_with_a_comma_is_not_taken_for_two(stage, received, tool):
    show_scene(stage, "antd", "towns")
    outline = (tools := Tools(stage))("read")
    town = ref(outline, "combobox Town")
    given = {
        "fill": {"fields": [{"ref": town, "value": "Paris"}]},
        "select": {"ref": town, "options": ["Paris"]},
    }
    tools(tool, **given[tool])
    tools("click", ref=ref(outline, "button Save"))
    assert received == [{"town": "Paris"}]


def test_emptying_the_search_box_of_a_list_does_not_pass_for_clearing_it(stage):
    show_scene(stage, "antd", "towns")
    town = ref((tools := Tools(stage))("read"), "combobox Town")
    assert "cannot empty" in tools.refusal("fill", fields=[{"ref": town, "value": ""}])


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
