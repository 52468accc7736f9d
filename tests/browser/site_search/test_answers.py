"""Answers with sources on MkDocs Material, and what a visitor gets when no answer comes."""

import json
import shlex
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from support.builds import pywidget
from support.gateway import serving_asgi
from support.generators import QUESTION, Popup, run, write, write_hugo, write_material
from support.http import Drop, Gate, json_response, serving, static_host
from support.manual import OLLAMA, example
from support.model import Call, OpenAIServer

from pywidget.gateway import GatewayLimits, Provider, create_app

DELETED = "/site/guide/restore/#deleted-files"
PRIVATE = "# Account\n\n<p data-agent-private>Your code is 4711.</p>\n\nIt is shown once.\n"


def search(query="deleted file"):
    return Call("site.search", {"query": query})


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    """The host's URL and the model. The site is under /site/."""
    folder = tmp_path_factory.mktemp("material")
    with static_host(folder) as host, serving(model := OpenAIServer()) as url:
        model.url = f"{url}/v1"
        write_material(folder, f"{host}/site/", example("site-search", "plugins:"))
        settings = example("site-search", "[model]", {OLLAMA: model.url})
        write(folder, {"pywidget.toml": settings, "docs/account.md": PRIVATE, "docs/a.pdf": "%"})
        run(folder, "mkdocs", "build", "--strict")
        yield host, model


@pytest.fixture
def host(material):
    return material[0]


@pytest.fixture
def model(material):
    model = material[1]
    model.replies, model.requests, model.key = [], [], None
    return model


def last_request(model):
    return json.dumps(model.requests[-1].json["messages"], ensure_ascii=False)


def test_only_what_was_retrieved_is_a_source_and_a_click_does_not_reload(page, host, model):
    popup = Popup(page, f"{host}/site/guide/schedule/")
    answer = (
        f"[Undo it]({DELETED}), [not this](/site/guide/schedule/#quiet-hours), "
        "[nor this](/site/guide/restore/#made-up)."
    )
    model.will(search(), answer)
    popup.ask(QUESTION)
    first, *_, result = model.requests[-1].json["messages"]
    assert "If the site does not answer the question, say so" in first["content"]
    assert json.loads(result["content"])["sections"][0] == {
        "url": DELETED,
        "headings": "Restoring > Deleted files",
        "text": "Run larder undo to get a deleted file back.",
    }
    expect(popup.sources).to_have_text(["Deleted filesRestoring"])
    expect(popup.results).to_have_count(0)
    popup.follow(popup.sources, host + DELETED)
    page.go_back()
    expect(page.get_by_role("heading", name="Quiet hours")).to_be_visible()
    popup.follow(popup.messages.get_by_role("link", name="Undo it"), host + DELETED)
    assert popup.page_stayed

    model.will(Call("site.read", {"url": "/site/guide/schedule/"}), "The site does not say.")
    popup.ask("Is it free?")
    popup.reload()
    expect(popup.sources).to_have_count(1)
    popup.part("looked-at").get_by_text("Sections that were looked at").click()
    expect(popup.part("looked-at").get_by_role("link")).to_contain_text(["Schedules", "Quiet"])


def test_a_link_to_a_page_that_the_site_does_not_have_is_text(page, host, model):
    popup = Popup(page, f"{host}/site/guide/schedule/")
    dead = ["/site/guide/none/", "none.html", "../none/", "/none/", f"{host}/site/none", "guide/"]
    # As the model writes each, and where it leads.
    live = {
        "/site/guide/restore/": "/site/guide/restore/",
        "/site/guide/restore.html#whole-disks": "/site/guide/restore/#whole-disks",
        "/guide/restore": "/site/guide/restore/",
        "../guide/restore/": "/site/guide/restore/",
        f"{host}/site/a.pdf": "/site/a.pdf",
        "/site/": "/site/",
        "#quiet-hours": "#quiet-hours",
        f"{host}/shop/": f"{host}/shop/",
        "https://else.test/site/none/": "https://else.test/site/none/",
    }
    text = " ".join(f"[link {n}]({href})" for n, href in enumerate([*dead, *live]))
    model.will([text, gate := Gate(), " Done."])
    popup.send("Links?")
    links = popup.messages.get_by_role("link")
    for end in (gate.open, lambda: None):
        expect(links).to_have_count(len(live))
        assert [each.get_attribute("href") for each in links.all()] == list(live.values())
        end()
        expect(popup.texts.last).to_contain_text("link 0 link 1")
    expect(popup.sources).to_have_count(0)


def test_the_model_is_told_the_page_and_the_selection_unless_it_is_private(page, host, model):
    popup = Popup(page, f"{host}/site/guide/schedule/?token=hush#quiet-hours")
    model.will("One.", "Two.", "Three.")
    page.get_by_text("A copy is made").click(click_count=3)
    popup.input.click()
    page.keyboard.type("Is this so?")
    popup.until_turn_ends(lambda: page.keyboard.press("Enter"))
    told = last_request(model)
    assert "/site/guide/schedule/#quiet-hours" in told
    assert "Schedules - Larder" in told
    assert "A copy is made each night." in told
    assert "hush" not in told

    page.get_by_role("link", name="Account").first.click()
    expect(page.get_by_text("4711")).to_be_visible()
    popup.ask("And here?")
    told = json.dumps(model.requests[-1].json["messages"][-1])
    assert "/site/account/" in told
    assert "each night" not in told
    page.get_by_text("4711").click(click_count=3)
    popup.ask("And this?")
    assert "code is" not in last_request(model)
    assert popup.page_stayed


def test_on_a_phone_a_source_shows_the_page_and_the_answer_is_still_there(page, host, model):
    page.set_viewport_size({"width": 375, "height": 667})
    popup = Popup(page, f"{host}/site/")
    model.will(search(), f"[Undo it]({DELETED}).")
    popup.ask(QUESTION)
    popup.follow(popup.sources, host + DELETED)
    expect(popup.part("panel")).to_be_hidden()
    popup.part("launcher").click()
    expect(popup.sources).to_be_in_viewport()


@pytest.mark.parametrize(
    "failure",
    [
        json_response({"error": {"message": "Invalid API Key"}}, 401),
        ["You can", Drop],
    ],
    ids=["wants a key", "breaks off"],
)
def test_a_model_that_gives_no_answer_leaves_search_results(page, host, model, failure):
    popup = Popup(page, f"{host}/site/")
    model.will(*[failure] * 5)
    popup.ask(QUESTION)
    expect(popup.root.get_by_role("alert")).to_be_visible()
    expect(popup.best_result()).to_be_in_viewport()
    popup.follow(popup.best_result(), host + DELETED)


def test_an_answer_that_comes_later_replaces_the_results(page, host, model):
    popup = Popup(page, f"{host}/site/")
    model.will(search(), json_response({"error": {"message": "Down."}}, 400), "Undo it.")
    popup.ask(QUESTION)
    expect(popup.best_result()).to_have_attribute("href", DELETED)
    popup.button("Try again").click()
    expect(popup.texts).to_have_text([QUESTION, "Undo it."])
    expect(popup.results).to_have_count(0)


def test_a_gateway_that_is_used_up_or_down_leaves_search_results(page, model, tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("hugo")
    write_hugo(tmp_path, "/site/")
    run(tmp_path, "hugo")
    with static_host(tmp_path) as host, ExitStack() as running:
        app = create_app(
            provider=Provider(model.url, "small"),
            folder=tmp_path_factory.mktemp("gateway"),
            limits=GatewayLimits(max_output_tokens=500, max_daily_tokens_per_user=4000),
            public=True,
            origins=[host],
            instructions="Be kind.",
        )
        url = running.enter_context(serving_asgi(app))
        command = example("site-search", "--endpoint", {"https://ai.example.com": url})
        assert pywidget(*shlex.split(command)[1:], cwd=tmp_path).returncode == 0
        popup = Popup(page, f"{host}/site/")
        model.will(search(), f"[Undo it]({DELETED}).")
        popup.ask(QUESTION)
        expect(popup.sources).to_have_count(1)
        assert "say so" in last_request(model)

        popup.ask("quiet hours " * 2000)
        expect(popup.part("error")).to_contain_text("allowance for today")
        expect(popup.best_result()).to_contain_text("Quiet hours")

        running.close()
        with page.context.browser.new_context() as newcomer:
            popup = Popup(newcomer.new_page(), f"{host}/site/")
            popup.send(QUESTION)
            expect(popup.best_result()).to_have_attribute("href", DELETED)
