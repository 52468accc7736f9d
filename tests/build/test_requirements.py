"""Requirements, their lock file, and Pyodide's own distribution."""

import json
import shutil

import pytest
from support.builds import A_TOOL, build, contents, pack, pywidget, refusal
from support.http import static_host
from support.packages import cache_without_packages, wheel, write_distribution

from builder.archives import as_pack


def test_a_lock_gives_the_same_bytes_elsewhere_and_names_no_location(project, out, tmp_path):
    mine = "wheels/mine-1.0-py3-none-any.whl"
    folder = project(
        f'tools = ["t.py"]\nrequirements = ["six==1.16.0", "{mine}"]\n'
        'pyodide_packages = "../mirror"',
        {"t.py": "import mine" + A_TOOL, mine: wheel("mine", "import charts, six", "charts")},
    )
    mirror = write_distribution(tmp_path / "mirror")
    assert mine in pywidget("build", folder, "--out", out).stdout
    # With the pin gone from the settings, only the lock holds six back.
    settings = folder / "pywidget.toml"
    settings.write_text(settings.read_text().replace("==1.16.0", ""))
    build(folder, out)
    text = (folder / "pywidget.lock").read_text()
    lock = json.loads(text)
    assert [(each["name"], each["version"], each["source"]) for each in lock["packages"]] == [
        ("charts", "1.0", "pyodide"),
        ("colours", "1.0", "pyodide"),
        ("libink", "1.0", "pyodide"),
        ("mine", "1.0", "project"),
        ("six", "1.16.0", "index"),
    ]
    assert (lock["version"], "://" in text, "mirror" in text) == (1, False, False)

    copy = shutil.copytree(folder, tmp_path / "elsewhere/copy")
    env = cache_without_packages(tmp_path / "cache")
    with static_host(mirror) as env["PYWIDGET_PYODIDE_PACKAGES"]:
        result = pywidget("build", copy, "--out", tmp_path / "again", env=env)
    assert result.returncode == 0, result.stderr
    assert contents(tmp_path / "again") == contents(out)
    assert (copy / "pywidget.lock").read_text() == text

    for package, words in [(0, "other bytes than expected"), (4, "DO NOT MATCH THE HASHES")]:
        changed = text.replace(lock["packages"][package]["sha256"], "0" * 64)
        (folder / "pywidget.lock").write_text(changed)
        assert words in refusal("build", folder, "--out", out)


@pytest.mark.parametrize(
    ("settings", "files", "message"),
    [
        ('["six",\n"psycopg2_binary"]', {}, "pywidget.toml, line 3: "),
        ('["a @ https://me:hush@127.0.0.1/a.whl"]', {}, "put the wheel in the project"),
        ('["gone-1-py3-none-any.whl"]', {}, "gone-1-py3-none-any.whl does not exist"),
        ('["six"]', {"pywidget.lock": "<<<<<<< HEAD"}, "pywidget.lock is damaged"),
        ('["six"]\npyodide_packages = "gone"', {}, "cannot be read from `pyodide_packages`"),
        (
            '["six"]\npyodide_packages = "."',
            {"pyodide-lock.json": '{"info": {"abi_version": "1999_0"}, "packages": {}}'},
            "is for another Pyodide",
        ),
    ],
)
def test_a_requirement_that_cannot_be_met_says_why(project, out, settings, files, message):
    folder = project(f'tools = ["t.py"]\nrequirements = {settings}', {"t.py": A_TOOL, **files})
    said = refusal("build", folder, "--out", out)
    assert message in said
    assert "hush" not in said


def test_the_libraries_for_typed_tools_stay_small_and_out_of_the_agent(toolkit_build):
    tools = pack(toolkit_build, "tools")
    libraries = {name: code for name, code in tools.items() if name.startswith("pywidget-lib")}
    assert 0 < len(as_pack(libraries)) <= 400_000
    assert [name for name in pack(toolkit_build, "agent") if "mashumaro" in name] == []
