"""`pywidget init`."""

import subprocess
import sys

from support.builds import build, contents, pack, pywidget, refusal


def test_a_new_project_builds_and_passes_its_test(tmp_path, out):
    folder = tmp_path / "new/my project"
    assert "pywidget serve" in pywidget("init", folder).stdout
    assert "files/tools.py" in pack(build(folder, out), "project")
    command = [sys.executable, "-m", "pytest", folder]
    assert "1 passed" in subprocess.check_output(command, cwd=tmp_path, text=True)


def test_nothing_is_written_if_a_file_is_in_the_way(tmp_path):
    (tmp_path / "tools.py").write_text("mine")
    assert "tools.py exists already" in refusal("init", tmp_path)
    assert contents(tmp_path) == {"tools.py": b"mine"}
