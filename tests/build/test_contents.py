"""What a build writes, and what it leaves out."""

import gzip
import re
import tomllib

import pytest
from support.builds import A_TOOL, REPOSITORY, build, contents, library, pack, pywidget

from builder.errors import BuildError
from builder.packs.internals import RELIANCES, check_internals, pyodide_sources
from builder.toolchain import get_toolchain

BUNDLES = ["", "-webmcp-adapter", "-tool-inspector", "-call-trace"]


def test_a_build_has_the_four_bundles_the_module_and_a_page(plain_build):
    fixed = {name for name in contents(plain_build) if "/runtime/" not in name}
    assert fixed == {
        *(f"assets/patchbridge-agent{suffix}.js" for suffix in BUNDLES),
        "assets/patchbridge-agent.mjs",
        "assets/patchbridge-agent.d.mts",
        "assets/LICENSES.txt",
        "index.html",
        ".pywidget-build.json",
    }


def test_runtime_files_are_named_by_their_contents(plain_build, toolkit_build, demo_build):
    plain, toolkit, demo = (
        contents(dist / "assets/runtime") for dist in (plain_build, toolkit_build, demo_build)
    )
    named = r"[a-z]+(-[a-z]{2})?-[0-9a-f]{16}(\.(js|wasm|pack)|/[\w-]+\.pack)"
    assert [name for name in demo if not re.fullmatch(named, name)] == []
    assert plain.items() < toolkit.items()
    own = {name.split("-")[0] for name in demo.keys() - toolkit.keys()}
    assert own == {"project", "tools", "library"}


def test_the_agent_starts_from_the_bytecode_of_only_what_it_imports(toolkit_build):
    agent = pack(toolkit_build, "agent")
    assert {"asyncio/events.pyc", "markdown_it/main.pyc", "pywidget/protocol/messages.pyc"} <= set(
        agent
    )
    unwanted = ("sqlite3/", "xml/", "unittest/", "jsonschema/", "pywidget/testing/")
    unwanted += (
        "pygments/",
        "latex2mathml/",
        "pywidget/tools/functions/declaring",
        "pywidget/tools/functions/tables",
    )
    assert [name for name in agent if name.startswith(unwanted) or name.endswith(".py")] == []


def test_tools_get_the_whole_standard_library(toolkit_build):
    standard = [name for name in pyodide_sources(get_toolchain()) if not name.endswith(".mjs")]
    published = library(toolkit_build) | pack(toolkit_build, "agent")
    assert {"sqlite3/dbapi2.py", "email/parser.py", "encodings/gbk.py"} <= set(standard)
    assert [name for name in standard if re.sub(r"\.py$", ".pyc", name) not in published] == []


def test_the_starters_tool_adds_little_to_what_a_visitor_downloads(tmp_path, out):
    assert pywidget("init", tmp_path / "starter").returncode == 0
    runtime = contents(build(tmp_path / "starter", out) / "assets/runtime")
    added = ("tools-", "project-", "validation-")
    assert sum(len(file) for name, file in runtime.items() if name.startswith(added)) < 600_000


def test_a_pyodide_that_changes_a_private_part_in_use_is_refused():
    check_internals(sources := pyodide_sources(get_toolchain()))
    for ours, theirs, code in RELIANCES:
        assert (REPOSITORY / ours).is_file()
        with pytest.raises(BuildError, match=re.escape(f"{ours} relies on `{code}` in {theirs}")):
            check_internals(sources | {theirs: sources[theirs].replace(code.encode(), b"")})


def test_a_project_that_uses_no_time_zone_gets_no_data_for_them(toolkit_build):
    assert list(toolkit_build.glob("assets/runtime/requirements-*")) == []
    assert [name for name in library(toolkit_build) if "Tokyo" in name] == []


def test_a_library_that_uses_time_zones_brings_their_data_and_its_licence(project, out):
    folder = project('tools = ["t.py"]\nrequirements = ["tzlocal==5.3.1"]', {"t.py": A_TOOL})
    assert "tzdata/zoneinfo/Asia/Tokyo" in pack(build(folder, out), "requirements")
    assert "tzdata-" in (out / "assets/LICENSES.txt").read_text("utf-8")


def test_the_start_up_stays_within_its_byte_budget(plain_build):
    entry = (plain_build / "assets/patchbridge-agent.js").read_bytes()
    [agent] = plain_build.glob("assets/runtime/agent-*")
    assert len(gzip.compress(entry)) < 30_000
    assert agent.stat().st_size < 950_000
    for role in ("highlighting", "mathml"):
        [later] = plain_build.glob(f"assets/runtime/{role}-*")
        assert later.stat().st_size < 400_000


@pytest.mark.parametrize(
    "name",
    ["pywidget", "Pyodide", "CPython", "Emscripten", "preact", "idb", "chart.js", "@kurkle/color",
     "zstddec",
     "attrs-", "jsonschema-",
     "jsonschema_specifications-", "markdown_it_py-", "mdurl-", "referencing-", "rpds_py-",
     "latex2mathml-", "linkify_it_py-", "pygments-"],
)  # fmt: skip
def test_the_output_carries_the_licence_of_what_it_redistributes(plain_build, name):
    notices = (plain_build / "assets/LICENSES.txt").read_text(encoding="utf-8")
    texts = re.findall(
        rf"^={{78}}\n{name}[\d.]*\n={{78}}\n(.*?)(?=^={{78}}|\Z)", notices, re.M | re.S
    )
    assert any(re.search("copyright|licen[cs]e", text, re.I) for text in texts)


def test_only_listed_files_are_published_and_never_secrets(project, out):
    files = dict.fromkeys(["data/.env", "data/prod.env", "settings.py", "data/.git/x"], "SECRET")
    files |= {"tools.py": A_TOOL, "data/prices.csv": "1", "data/deep/more.csv": "2"}
    folder = project('tools = ["tools.py"]\ninclude = ["data/**/*"]', files)
    (folder / "data/link.csv").symlink_to(folder / "data/.env")
    result = pywidget("build", folder, "--out", out)
    listed = ["data/deep/more.csv", "data/prices.csv", "tools.py"]
    assert set(pack(out, "project")) == {"entry.json", *(f"files/{name}" for name in listed)}
    assert f"for anyone to read: {', '.join(listed)}\n" in result.stdout


def test_a_build_reports_sizes_and_the_next_command_with_progress_on_stderr(project, tmp_path):
    folder = project('tools = ["tools.py"]', {"tools.py": A_TOOL})
    result = pywidget("build", cwd=folder)
    assert re.search(r"^assets/patchbridge-agent\.js +[\d.]+ kB", result.stdout, re.M)
    assert result.stdout.endswith("python -m http.server --bind 127.0.0.1 --directory dist\n")
    assert "Importing the project's tools" in result.stderr
    assert (folder / "dist/index.html").is_file()


def test_the_page_is_a_template_or_can_be_left_out(project, out):
    page = '<script src="{{ assets }}/x.js"></script>{% include "part.html" %}'
    files = {"page.html": page, "part.html": "<p>é</p>"}
    build(project('page = "page.html"\ninclude = ["part.html"]', files), out)
    assert (
        out / "index.html"
    ).read_bytes() == '<script src="assets/x.js"></script><p>é</p>'.encode()
    build(project("page = false"), out)
    assert not (out / "index.html").exists()


def test_files_saved_on_windows_give_the_same_tools(project, out, tmp_path):
    def windows(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    settings = 'instructions = """\nOne.\nTwo é.\n"""\ntools = [\'.{}lib{}tools.py\']\n'
    clean = build(project(settings.format("/", "/"), {"lib/tools.py": A_TOOL}), tmp_path / "clean")
    build(project(windows(settings.format("\\", "\\")), {"lib/tools.py": windows(A_TOOL)}), out)
    bundles = [(dist / "assets/patchbridge-agent.js").read_text("utf-8") for dist in (clean, out)]
    # The minifier picks its names by how often each letter occurs, in the pack's hash too.
    varying = r"project-\w+|(?<![\w$\\])[A-Za-z_$][\w$]?(?![\w$])"
    assert len({re.sub(varying, "_", bundle) for bundle in bundles}) == 1


def test_the_toolchain_extra_names_the_versions_that_are_locked():
    settings = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))
    pins = [
        line.partition(";")[0] for line in settings["project"]["optional-dependencies"]["toolchain"]
    ]
    locked = (REPOSITORY / "builder/locks/toolchain.txt").read_text(encoding="utf-8").split()
    assert len(pins) == 2
    assert set(pins) < set(locked)


def test_a_built_page_asks_for_the_bundle_of_its_own_build(plain_build, toolkit_build):
    pages = [(dist / "index.html").read_text("utf-8") for dist in (plain_build, toolkit_build)]
    urls = {re.search(r'"assets/patchbridge-agent\.js\?v=\w+"', page)[0] for page in pages}
    assert len(urls) == 2
