"""`pywidget embed`, and what it does to the files of a site."""

import re
import shlex

import pytest
from support.builds import contents, pywidget, refusal
from support.manual import example

from builder.embed.tags import with_popup

TAGS = '<patchbridge-agent mode="popup" data-pywidget-embed=""></patchbridge-agent>'
TAGS += '<script src="s.js" defer=""></script>'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "shift_jis", "utf-16", "iso-2022-jp"])
@pytest.mark.parametrize(
    "page",
    [
        "<html>\r\n<body>設定\r\n@</body>\r\n</html>\r\n",
        "<HTML><BODY>設定\r@</BODY ></HTML>",
        "<!doctype html><p>設定@</html>\n",
        "<!DOCTYPE html><title>a</body></title><p>設定\n@",
        "<body><script>'</body>'</script><!-- </body> --><a title='></body>'>"
        "@</body><!--</body>-->",
        "<body><pre>&lt;patchbridge-agent&gt;</pre><!-- <patchbridge-agent> -->a < b, it's@</body>",
    ],
)
def test_the_tags_are_the_only_change_and_are_added_once(page, encoding):
    once = with_popup(page.replace("@", "").encode(encoding), "a.html", "old.js", "/ai")
    assert with_popup(once, "a.html", "s.js", None) == page.replace("@", TAGS).encode(encoding)


@pytest.mark.parametrize(
    "page", [b"", b"site-verification: a.html", b"<li>A part</li>", b"<body><patchbridge-agent>"]
)
def test_a_part_of_a_page_or_one_with_its_own_widget_is_left_alone(page):
    assert with_popup(page, "a.html", "s.js", None) is None


@pytest.mark.parametrize(
    ("base", "src"),
    [
        ("", "../../s.js"),
        ('<base target="_top">', "../../s.js"),
        ('<base href="../">', "../s.js"),
        ("<base href=/docs/>", "s.js"),
        ('<base href="https://example.com/docs/a/b/c.html">', "../../s.js"),
    ],
)
def test_the_script_is_found_from_the_pages_base(base, src):
    assert (
        f'src="{src}"' in with_popup(f"<head>{base}".encode(), "a/b/c.html", "s.js", None).decode()
    )


def test_it_needs_no_project_and_a_second_run_follows_the_site(tmp_path):
    site = tmp_path / "site"
    _, *command = shlex.split(example("site-search", "# or public"), comments=True)
    (site / "a").mkdir(parents=True)
    (outside := tmp_path / "outside.html").write_text("<body>Zebra")
    (site / "link.html").symlink_to(outside)
    for name in ("index.html", "a/b.html", "404.html"):
        (site / name).write_bytes(f"<body>Caf\xe9 {name}\r\n</body>".encode("latin-1"))
    (site / "a/b.html").chmod(0o444)
    before = contents(site)

    result = pywidget(*command, cwd=tmp_path)
    assert "Reading page 1 of 2" in result.stderr
    assert "on 2 of 2 pages" in result.stdout
    first = contents(site)
    pages = {name: page for name, page in first.items() if not name.startswith("pywidget/")}
    assert {n: re.sub(b"<patchbridge.*</script>", b"", p) for n, p in pages.items()} == before
    assert b'src="../pywidget/assets/patchbridge-agent.js?v=' in first["a/b.html"]
    assert (site / "a/b.html").stat().st_mode & 0o777 == 0o444
    assert not any("/tools-" in name for name in first)

    assert pywidget(*command, cwd=tmp_path).returncode == 0
    assert contents(site) == first

    (site / "a/b.html").unlink()
    assert pywidget(*command, cwd=tmp_path).returncode == 0
    assert len(list(site.glob("pywidget/assets/runtime/search-*/"))) == 1
    assert contents(site)["index.html"] != first["index.html"]


@pytest.mark.parametrize(
    ("settings", "arguments", "said"),
    [
        ("", ["embed", "site"], "has no HTML page"),
        ("", ["embed", "site", "--endpoint", "example.com"], "must start with https://"),
        ("", ["embed", "site", "--endpoint", "https://a:b@example.com/ai"], "no login"),
        ("[search]\nexclud = []", ["embed", "site"], "did you mean `exclude`"),
        ("[search]", ["build"], "needs `site`"),
        ('[search]\nsite = "none"', ["build"], "Build the site first"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, settings, arguments, said):
    (tmp_path / "site").mkdir()
    (tmp_path / "pywidget.toml").write_text(settings)
    assert said in refusal(*arguments, cwd=tmp_path)
    assert list(contents(tmp_path)) == ["pywidget.toml"]
