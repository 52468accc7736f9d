"""Pages that were not written for an agent: a React form, a long table and Django's admin."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from builder.toolchain import NODE, WEB

REPOSITORY = Path(__file__).parents[2]
SITES = REPOSITORY / "tests/sites"
_ITEMS = ("Pump", "Valve", "Gasket", "Bearing", "Filter", "Coupling", "Sensor")
_PLACES = ("Lyon", "Osaka", "Lima", "Perth", "Tartu")


def react_form():
    """The script of a page that has a <div id="app">."""
    return bundled("react_form.jsx")


def bundled(name):
    """A script of `tests/sites`, with the libraries that it imports."""
    command = [NODE, WEB / "node_modules/esbuild/bin/esbuild", "--bundle", "--minify"]
    command += [SITES / name, "--jsx=automatic"]
    env = {**os.environ, "NODE_PATH": str(WEB / "node_modules")}
    return subprocess.run(command, env=env, capture_output=True, check=True).stdout


def stock_row(number):
    item, place = _ITEMS[number % len(_ITEMS)], _PLACES[number % len(_PLACES)]
    return f"P-{number:05}", f"{item} {number % 97}", place, str(number * 37 % 1009)


def stock_table(rows):
    def row(number):
        code, *others = stock_row(number)
        cells = [f'<a href="/parts/{code}">{code}</a>', *others, "<button>Reorder</button>"]
        return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"

    head = "".join(f"<th>{name}</th>" for name in ("Part", "Item", "Depot", "In stock", "Action"))
    body = "\n".join(map(row, range(1, rows + 1)))
    return f"<h1>Stock</h1><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def copy_example(name, folder, dist):
    ignored = shutil.ignore_patterns(".*", "dist", "*.db")
    copy = shutil.copytree(REPOSITORY / "examples" / name, folder / name, ignore=ignored)
    shutil.copytree(dist, copy / "dist")
    return copy


def seed_django(folder, env, script):
    """Makes the Django example's tables, and runs `script` in its shell."""
    migrate = "from django.core.management import call_command; call_command('migrate')"
    command = [sys.executable, "-m", "django", "shell", "-c", f"{migrate}\n{script}"]
    subprocess.run(command, cwd=folder, env=env, check=True, stdout=subprocess.DEVNULL)
