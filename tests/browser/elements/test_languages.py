"""The widget's languages."""

import re

import pytest
from playwright.sync_api import expect
from support.builds import REPOSITORY
from support.http import Response, serving
from support.site import Site
from support.widget import BUNDLES, Widget, tag

WEB = REPOSITORY / "builder/web"
TRANSLATIONS = sorted(WEB.glob("translations/??.ts"))


def placeholders(*paths):
    source = "".join(path.read_text("utf-8") for path in paths)
    texts = re.findall(r'^  "?([\w:.-]+)"?:\s+(.*?["\']),$', source, re.MULTILINE | re.DOTALL)
    return {name: set(re.findall(r"\{\w+\}", text)) for name, text in texts}


@pytest.mark.parametrize("path", TRANSLATIONS, ids=lambda path: path.stem)
def test_a_language_has_every_text_with_its_places_and_says_who_translated_it(path):
    english = placeholders(*WEB.glob("elements/texts/*.ts"), WEB / "device/texts.ts")
    assert len(english) > 200
    assert placeholders(path) == english
    assert "Model-translated" in path.read_text("utf-8").splitlines()[0]


def fetched(site):
    return re.findall(r"/texts-(\w+)-", " ".join(site.paths))


def test_only_the_pages_language_is_fetched_and_only_once_the_widget_is_shown(
    site, open_tab, markup
):
    site.paths.clear()
    tab = open_tab(site.page(BUNDLES + markup(mode="popup"), html='<html lang="de-AT">'))
    widget = Widget(tab)
    expect(widget.part("launcher")).to_be_visible()
    assert fetched(site) == []
    widget.part("launcher").click()
    expect(widget.part("new-conversation-button")).to_have_text("Neuer Chat")
    assert (fetched(site), len(TRANSLATIONS) >= 10) == (["de"], True)


def test_a_language_that_cannot_be_fetched_leaves_the_widget_in_english(page, plain_build):
    # On a site of its own, of which the browser has nothing in its cache.
    with serving(site := Site(plain_build)) as site.url:
        [file] = site.dist.glob("assets/runtime/texts-ja-*")
        site.overrides[f"/ai/assets/runtime/{file.name}"] = Response(503)
        site.endpoint("/ai").model.will("Hello")
        page.goto(site.page(BUNDLES + tag(lang="ja")))
        (widget := Widget(page).until_idle()).ask("Hi")
        expect(widget.button("Regenerate")).to_be_visible()
    # The import, and one more try past the cache. Drawing again makes no more.
    assert fetched(site).count("ja") == 2
