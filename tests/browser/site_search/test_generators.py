"""Real generators' sites, each under a prefix, with no model."""

import subprocess
import sys

import httpx2
import pytest
from playwright.sync_api import expect
from support.builds import pywidget
from support.debian import free_port
from support.gateway import until, variables
from support.generators import (
    QUESTION,
    Popup,
    run,
    write,
    write_hugo,
    write_material,
    write_sphinx,
)
from support.http import static_host
from support.manual import example
from support.static import record_requests

DELETED = "guide/restore/#deleted-files"
PLUGINS = example("site-search", "plugins:")


@pytest.fixture
def host(tmp_path):
    """It serves the whole folder, so a site's path in it is its prefix."""
    with static_host(tmp_path) as url:
        yield url


def embed(folder):
    result = pywidget("embed", "site", cwd=folder)
    assert result.returncode == 0, result.stderr


def test_sphinx_needs_one_line_and_results_last_from_page_to_page(page, tmp_path, host):
    write_sphinx(tmp_path, example("site-search", "extensions ="))
    run(tmp_path, "sphinx", "--fail-on-warning", ".", "en/v 1")
    asked = record_requests(page.context)
    popup = Popup(page, f"{host}/en/v%201/guide/schedule.html")
    # Sphinx takes this key for its own search.
    page.keyboard.type("deleted/lost file")
    page.keyboard.press("Enter")
    expect(popup.best_result()).to_have_text("Deleted filesRestoring")
    expect(popup.results).to_contain_text("Run larder undo")
    expect(popup.part("error")).to_be_hidden()
    assert [url for url in asked if not url.startswith(f"{host}/en/") or "/tools-" in url] == []

    popup.follow(popup.best_result(), f"{host}/en/v%201/guide/restore.html#deleted-files")
    expect(popup.texts).to_have_text(["deleted/lost file"])
    popup.ask("QUIET_HOURS")
    expect(popup.best_result()).to_contain_text("Quiet hours")
    popup.ask("Navigation, powered by Sphinx")
    expect(popup.results).to_have_count(3)
    expect(popup.results.last).to_contain_text("found nothing")
    expect(popup.button("Continue")).to_have_count(0)
    page.go_back(wait_until="commit")
    expect(popup.results).to_have_count(3)


def test_zensical_keeps_its_instant_navigation(page, tmp_path, host):
    write_material(tmp_path, f"{host}/site/", "")
    run(tmp_path, "zensical", "build")
    embed(tmp_path)
    popup = Popup(page, f"{host}/site/guide/schedule/")
    popup.ask(QUESTION)
    popup.follow(popup.best_result(), f"{host}/site/{DELETED}")
    assert popup.page_stayed
    popup.ask("QUIET_HOURS")
    expect(popup.best_result()).to_have_attribute("href", "/site/guide/schedule/#quiet-hours")


def test_hugo_and_an_index_that_fails_and_is_then_replaced(page, tmp_path, host):
    write_hugo(tmp_path, f"{host}/site/")
    run(tmp_path, "hugo")
    embed(tmp_path)
    popup = Popup(page, f"{host}/site/")
    [index] = tmp_path.glob("site/pywidget/assets/runtime/search-*/")
    away = index.rename(tmp_path / "away")
    for _ in range(2):
        popup.ask(QUESTION)
        expect(popup.results.last).to_contain_text("status 404")
    away.rename(index)
    popup.ask(QUESTION)
    popup.follow(popup.best_result(), f"{host}/site/{DELETED}")
    expect(popup.best_result()).to_be_visible()

    write(tmp_path, {"site/new.html": "<html><main><h1>Zebras</h1>Their night is quiet.</main>"})
    embed(tmp_path)
    popup.ask("Larder keeps copies each night")
    expect(popup.results.last).to_contain_text("Reload the page")
    popup.reload()
    popup.ask("zebra")
    expect(popup.best_result()).to_have_text("Zebras")


def test_mkdocs_serve_indexes_each_change(page, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    url = f"http://{address}/larder/"
    write_material(tmp_path, url, PLUGINS)
    command = [sys.executable, "-m", "mkdocs", "serve", "--livereload", "-q", "-a", address]

    def has(path):
        try:
            return "patchbridge-agent" in httpx2.get(url + path, trust_env=False, timeout=60).text
        except httpx2.ConnectError:
            return False

    environment = variables(TMPDIR=str(tmp_path))
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            until(lambda: has(""))
            popup = Popup(page, url)
            popup.ask("zebra")
            expect(popup.results).to_contain_text("found nothing")
            write(tmp_path, {"docs/new.md": "# Zebras\n\nThey have stripes."})
            # MkDocs reloads the page, and the question is searched for again.
            popup.best_result().click()
            expect(page).to_have_url(f"{url}new/")
        finally:
            server.terminate()


def test_mkdocs_gh_deploy_publishes_the_assistant(page, tmp_path, host):
    project, git = tmp_path / "project", ["git", "-c", "user.name=A", "-c", "user.email=a@a.test"]
    write_material(project, f"{host}/larder/", PLUGINS)
    run(tmp_path, "git", "init", "--bare", "remote")
    run(project, "git", "init")
    run(project, "git", "remote", "add", "origin", tmp_path / "remote")
    run(project, *git, "commit", "--allow-empty", "--message", "Begin")
    author = {"GIT_COMMITTER_NAME": "A", "GIT_COMMITTER_EMAIL": "a@a.test"}
    run(project, "mkdocs", "gh-deploy", "--strict", **author)
    run(tmp_path, "git", "clone", "--branch", "gh-pages", "remote", "larder")
    popup = Popup(page, f"{host}/larder/")
    popup.ask(QUESTION)
    expect(popup.best_result()).to_have_attribute("href", f"/larder/{DELETED}")
