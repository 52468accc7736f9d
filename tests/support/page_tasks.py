"""Tasks on pages made with real libraries. The tests and the benchmark against a peer share them.

`tests/sites/tasks` has a script for each library, and each of those has several scenes.
"""

import sqlite3
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache

from .gateway import uvicorn_process, variables
from .sites import SITES, bundled, copy_example, seed_django

STYLES = {
    "bootstrap": "bootstrap/dist/css/bootstrap.min.css",
    "element": "element-plus/dist/index.css",
    "flatpickr": "flatpickr/dist/flatpickr.min.css",
    "select2": "select2/dist/css/select2.min.css",
    "tabulator": "tabulator-tables/dist/css/tabulator.min.css",
}


@dataclass(frozen=True)
class Set:
    name: str
    value: object
    """A list is options to choose."""
    after: str = ""
    """The words that tell it from its twins."""
    retry: tuple[str, str] | None = None
    """If the model learns that the field holds the first of these, it gives the second."""


@dataclass(frozen=True)
class Click:
    name: str
    after: str = ""


@dataclass(frozen=True)
class Task:
    library: str
    scene: str
    goal: str
    steps: list[list[Set] | Click]
    received: object
    """By the server."""

    def __str__(self):
        return f"{self.library}: {self.goal}"


SAVE = Click("Save")
RUST, DEPOT = [Set("Language", "Rust")], [Set("Depot", "Depot 47")]
BOTH = [Set("Languages", ["Python", "Rust"])]
PLACE = [Set("Country", "Japan"), Set("Region", "Kanto")]
RENAME = [Click("Rename"), [Set("New name", "final")], SAVE]
ARCHIVE = [Click("Actions"), Click("Archive")]
DAY, SEATS = Set("Day", "2030-05-17"), Set("Seats", "3")
VOLUME = [Set("Volume", "40")]
BIRTHDAY = Set("Birthday", "1990-03-04", retry=("19/", "04/03/1990"))


def _task(library, scene, goal, fields, /, **received):
    return Task(library, scene, goal, [fields, SAVE], received)


TASKS = [
    _task(
        *("bootstrap", "consent", "tick all but one"),
        [Set("Select all", True), Set("Advertisers", False)],
        all="on",
        Analytics="on",
    ),
    _task(
        *("bootstrap", "towns", "one of two fields of the same name"),
        [Set("Town", "Leeds", after="Delivery")],
        Billing="York",
        Delivery="Leeds",
    ),
    _task("bootstrap", "regions", "a country and region", PLACE, country="Japan", region="Kanto"),
    _task("bootstrap", "range", "a slider", VOLUME, volume="40"),
    Task(
        "bootstrap", "cards", "one of two cards", [Click("Buy", "Toaster")], {"bought": "Toaster"}
    ),
    Task("bootstrap", "menu", "a menu", ARCHIVE, {"action": "Archive"}),
    Task("bootstrap", "modal", "a dialog", RENAME, {"name": "final"}),
    _task("mui", "select", "a list", RUST, language="Rust"),
    _task("mui", "multiple", "add to a list", BOTH, languages="Python,Rust"),
    _task("mui", "autocomplete", "search a list", DEPOT, depot="Depot 47"),
    _task("mui", "tags", "add to chips", BOTH, languages="Python,Rust"),
    _task(
        "mui",
        "settings",
        "a switch and slider",
        [Set("Dark", True), *VOLUME],
        dark="on",
        volume="40",
    ),
    Task("mui", "modal", "a dialog", RENAME, {"name": "final"}),
    _task("antd", "select", "a list", RUST, language="Rust"),
    _task("antd", "long", "a list that draws only what is in view", DEPOT, depot="Depot 47"),
    _task("antd", "multiple", "add to a list", BOTH, languages=["Python", "Rust"]),
    _task(
        *("antd", "order", "a date, number and radio"),
        [DAY, SEATS, Set("Vegan", True)],
        day="2030-05-17",
        seats=3,
        meal="Vegan",
    ),
    _task("antd", "slider", "a slider", VOLUME, volume=40),
    _task("element", "select", "a list", RUST, language="Rust"),
    _task("element", "multiple", "add to a list", BOTH, languages=["Python", "Rust"]),
    _task("element", "search", "search a list", DEPOT, depot="Depot 47"),
    _task(
        *("element", "order", "a date, number and switch"),
        [DAY, SEATS, Set("Gift", True)],
        day="2030-05-17",
        seats=3,
        gift=True,
    ),
    _task("radix", "select", "a list", RUST, language="Rust"),
    _task(
        *("radix", "choices", "a checkbox and radio"),
        [Set("Gift", True), Set("Vegan", True)],
        gift="on",
        meal="Vegan",
    ),
    _task("radix", "slider", "a slider", VOLUME, volume="40"),
    Task("radix", "menu", "a menu", ARCHIVE, {"action": "Archive"}),
    Task(
        *("react-select", "select", "choose, then choose again"),
        [[Set("Language", "Go")], RUST, SAVE],
        {"language": "Rust"},
    ),
    _task("react-select", "multiple", "add to a list", BOTH, languages="Python|Rust"),
    _task("react-select", "search", "search a server", DEPOT, depot="Depot 47"),
    _task(
        "react-select", "regions", "a country and region", PLACE, country="Japan", region="Kanto"
    ),
    _task("select2", "select", "a list", RUST, language="Rust"),
    _task("select2", "multiple", "add to a list", BOTH, languages="Python|Rust"),
    _task("select2", "search", "search a server", DEPOT, depot="Depot 47"),
    _task(
        *("flatpickr", "typed", "a date in a format that the page does not state"),
        [BIRTHDAY, Set("Town", "Leeds")],
        birthday="04/03/1990",
        town="Leeds",
    ),
    Task(
        *("flatpickr", "calendar", "a day of a calendar"),
        [Click("Birthday"), Click("March 4, 1990"), SAVE],
        {"birthday": "04/03/1990", "town": ""},
    ),
    _task(
        *("imask", "amount", "an amount with a decimal comma"),
        [Set("Amount", "12.50", retry=("1.250", "12,5"))],
        amount="12,5",
    ),
    _task("imask", "phone", "a phone number", [Set("Phone", "5550104477")], phone="(555) 010-4477"),
    _task(
        *("tabulator", "grid", "select a row"),
        [Set("Select Row", True, after="Pump")],
        selected=["Valve"],
        stock=[11, 21, 31],
    ),
    Task(
        *("tabulator", "grid", "edit a cell"),
        [Click("21"), [Set("", "25", after="Valve")], SAVE],
        {"selected": [], "stock": [11, 25, 31]},
    ),
]

# A scene is a path here, and what the server received is a query with its rows.
ADMIN_TASKS = [
    Task(
        *("django", "/admin/shop/order/add/", "add a record"),
        [[Set("Customer", "clerk"), Set("Item", "Gasket"), Set("Cancelled", True)], SAVE],
        ("select customer_id, cancelled from shop_order where item = 'Gasket'", [(1, 1)]),
    ),
    Task(
        *("django", "/admin/auth/group/1/change/", "move an option between two lists"),
        [
            [Set("Available permissions", ["Shop | order | Can view order"])],
            Click("Choose selected permissions"),
            SAVE,
        ],
        (
            "select codename from auth_group_permissions join auth_permission p"
            " on p.id = permission_id",
            [("view_order",)],
        ),
    ),
    Task(
        *("django", "/admin/shop/order/", "delete one row, through a page that asks"),
        [
            [
                Set("Select this object for an action - Valve", True),
                Set("Action", "Delete selected orders"),
            ],
            Click("Go"),
            Click("Yes, I\u2019m sure"),
        ],
        ("select item from shop_order where item != 'Gasket'", [("Pump",)]),
    ),
]
_SEED = """
from pathlib import Path
from django.contrib.auth.models import Group, User
from django.test import Client
from shop.models import Order
clerk = User.objects.create_user("clerk")
Order.objects.bulk_create(Order(customer=clerk, item=item) for item in ("Pump", "Valve"))
Group.objects.create(name="Buyers")
(client := Client()).force_login(User.objects.create_superuser("manager"))
Path("session").write_text(client.cookies["sessionid"].value)
"""


class Admin:
    def __init__(self, folder, url):
        self._folder = folder
        self._url = url

    def open(self, page, path):
        session = (self._folder / "session").read_text()
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": self._url}])
        page.goto(self._url + path)

    def rows(self, query):
        [file] = self._folder.glob("*.db")
        with closing(sqlite3.connect(file)) as database:
            return database.execute(query).fetchall()


@contextmanager
def django_admin(folder, dist, **given):
    """The Django example with a few records. `given` are the variables that name its model."""
    folder = copy_example("django_site", folder, dist)
    given |= {"SECRET_KEY": "tasks", "DJANGO_SETTINGS_MODULE": "shop.settings"}
    seed_django(folder, variables(**given), _SEED)
    with uvicorn_process("shop.asgi:application", folder, **given) as server:
        yield Admin(folder, server.url)


_SHOW = """async ([library, scene, css]) => {
    await window.takeDown?.();
    for (const old of document.querySelectorAll("#root, #library")) old.remove();
    const style = Object.assign(document.createElement("style"), {id: "library", textContent: css});
    const root = Object.assign(document.createElement("div"), {id: "root", style: "margin: 16px"});
    document.head.append(style);
    document.body.prepend(root);
    window.takeDown = await libraries[library][scene](root);
}"""


@cache
def _script(library):
    [script] = (SITES / "tasks").glob(f"{library}.js*")
    return bundled(script).decode()


def show_scene(page, library, scene):
    """In place of the last one. A page loads each library once."""
    if not page.evaluate("name => name in (window.libraries ??= {})", library):
        page.add_script_tag(content=_script(library))
        page.evaluate("name => { libraries[name] = window.scenes }", library)
    css = (SITES / "node_modules" / STYLES[library]).read_text() if library in STYLES else ""
    page.evaluate(_SHOW, [library, scene, css])
