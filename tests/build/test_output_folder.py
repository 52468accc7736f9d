"""A build never costs anyone a file, or the last output that worked."""

import json
import shutil
import signal
import subprocess
from hashlib import sha256
from pathlib import Path

import pytest
from support.builds import A_TOOL, PYWIDGET, build, contents, refusal

from builder.errors import BuildError
from builder.project.output_folder import write_output
from builder.site.build import build as build_here

SETTINGS = 'tools = ["tools.py"]'


@pytest.fixture
def built(toolkit_build, out):
    return shutil.copytree(toolkit_build, out)


def test_a_rebuild_removes_its_own_old_files_and_keeps_everyone_elses(project, built):
    [old] = built.glob("assets/runtime/project-*")
    theirs = {"CNAME": b"example.org", "assets/runtime/notes.txt": b"mine"}
    for name, content in theirs.items():
        (built / name).write_bytes(content)
    build(project(SETTINGS, {"tools.py": A_TOOL}), built)
    assert not old.exists()
    assert theirs.items() < contents(built).items()


def test_a_page_that_pywidget_did_not_write_is_not_overwritten(project, out):
    out.mkdir()
    (out / "index.html").write_text("My site")
    assert "index.html was not written by pywidget" in refusal("build", project(""), "--out", out)
    assert contents(out) == {"index.html": b"My site"}


def test_a_file_that_was_edited_after_its_build_is_neither_replaced_nor_removed(project, built):
    (built / "index.html").write_text("Edited")
    assert "has been changed since" in refusal("build", project(""), "--out", built)
    build(project("page = false"), built)
    assert (built / "index.html").read_text() == "Edited"


def test_a_record_that_points_outside_the_folder_deletes_nothing_there(project, built, tmp_path):
    (outside := tmp_path / "outside.txt").write_bytes(b"keep")
    record = json.loads((built / ".pywidget-build.json").read_text())
    for name in ("../outside.txt", str(outside)):
        record["files"][name] = [sha256(b"keep").hexdigest()]
    (built / ".pywidget-build.json").write_text(json.dumps(record))
    build(project(""), built)
    assert outside.read_bytes() == b"keep"


def test_a_failed_build_leaves_the_last_good_output(project, built, toolkit_build):
    refusal("build", project(SETTINGS, {"tools.py": "def broken(:"}), "--out", built)
    assert contents(built) == contents(toolkit_build)


def test_an_interrupted_build_leaves_the_last_good_output(project, built, toolkit_build):
    folder = project(SETTINGS, {"tools.py": "while True: pass"})
    command = [PYWIDGET, "build", folder, "--out", built]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("Importing the project's tools" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert contents(built) == contents(toolkit_build)


def test_a_tools_file_that_never_finishes_importing_ends_the_build(project, out, monkeypatch):
    monkeypatch.setattr("builder.packs.payload.IMPORT_SECONDS", 2)
    with pytest.raises(BuildError, match=r"Importing tools\.py did not finish in 2 seconds"):
        build_here(project(SETTINGS, {"tools.py": "while True: pass"}), out)
    assert not out.exists()


def test_a_build_that_dies_among_its_renames_does_not_block_the_next(out, monkeypatch):
    write_output(out, {"a": b"1", "b": b"1", "old": b"1"})
    rename = Path.replace

    def fail_at_b(path, target):
        if target.name == "b":
            raise OSError("the power failed")
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="power"):
        patch.setattr(Path, "replace", fail_at_b)
        write_output(out, {"a": b"2", "b": b"2"})
    write_output(out, {"a": b"3", "b": b"3"})
    files = contents(out)
    del files[".pywidget-build.json"]
    assert files == {"a": b"3", "b": b"3"}
