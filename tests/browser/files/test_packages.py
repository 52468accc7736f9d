"""The sandbox's `requirements`, from a mirror that stands in for Pyodide's own distribution."""

import json

from playwright.sync_api import expect
from support.builds import build
from support.files import SALES, file
from support.manual import example
from support.model import Call
from support.packages import stand_in_distribution
from support.widget import PNG

# As much of it as the sandbox relies on.
PYPLOT = f"""
import base64
figures = []
class Figure:
    def savefig(self, file, **options):
        file.write(base64.b64decode("{PNG}"))
def plot(*values): figures.append(Figure())
def get_fignums(): return range(len(figures))
def figure(number): return figures[number]
def close(which): figures.clear()
"""


def test_the_manuals_project_gets_each_package_when_its_code_names_it(visit, site, model, tmp_path):
    mirror = stand_in_distribution(
        tmp_path / "mirror",
        pandas=({"pandas/__init__.py": "from pytz import ZONE"}, ["pytz"]),
        pytz=({"pytz.py": "ZONE = 'UTC'"}, []),
        matplotlib=({"matplotlib/__init__.py": "", "matplotlib/pyplot.py": PYPLOT}, []),
    )
    (project := tmp_path / "project").mkdir()
    (project / "tools.py").write_text(example("files", "Upload"))
    (project / "pywidget.toml").write_text(
        f'tools = ["tools.py"]\npyodide_packages = "{mirror.as_posix()}"\n'
        + example("files", "accept =")
        + example("files", "requirements =")
    )
    site.dist = build(project, tmp_path / "dist")
    locked = json.loads((project / "pywidget.lock").read_text())["sandbox"]["packages"]
    assert [each["name"] for each in locked] == ["matplotlib", "pandas", "pytz"]

    def fetched():
        return {path.split("-")[1] for path in site.paths if "/package-" in path}

    chat = visit()
    assert chat.run("import pandas\npandas.ZONE") == ["'UTC'"]
    assert fetched() == {"pandas", "pytz"}
    assert "pandas.read_sql" in json.dumps(model.requests[0].json["tools"])
    [told] = chat.run("import matplotlib.pyplot as plt\nplt.plot([1, 2])")
    assert "the image figure-1.png" in told
    expect(chat.root.get_by_role("img", name="figure-1.png")).to_be_visible()

    chat.attach(file("a.txt", "text"), file("sales.csv", SALES))
    expect(chat.part("composer").get_by_role("alert")).to_contain_text("a.txt is not one of these")
    expect(chat.part("composer").locator("[part=file] summary")).to_be_visible()
    assert chat.calls_give(Call("count_lines", {"file": "sales.csv"})) == ["12"]
