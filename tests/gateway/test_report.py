"""`pywidget report`."""

import csv
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect
from support.builds import contents
from support.stored import STORED

from builder.cli import main

MARKUP = (
    '</h3><img src="x" onerror="document.title = 1"><script>document.title = 2</script> {{ 7 }}'
)
FORMULA = '=HYPERLINK("https://site.test", "See")'


def report(*arguments):
    result = CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False)
    return result.exit_code, result.output


def read_csv(file):
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def run(file, script):
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


def test_the_files_have_the_usage_and_the_bad_ratings_as_text(
    start, database, model, tmp_path, page
):
    client = start(database=database, models=["large"])
    model.will("Fine", "Fine", "Fine")
    for name in ("small", "large", "large"):
        client.ask(model=name)
    client.rate(
        "1", question=FORMULA, comment="@SUM(1)", answer='两行，\n"引号"', conversationId="-c"
    )
    client.as_user("<b>").rate("2", question=MARKUP, comment=MARKUP, answer=MARKUP)
    client.rate("3", "up", question="Liked")
    if database:
        (tmp_path / ".env").write_text(f"GATEWAY_DATABASE_URL={database}")
    code, said = report(tmp_path)
    out = tmp_path / ".pywidget/report"
    assert (code, (tmp_path / ".pywidget/.gitignore").read_text()) == (0, "*\n")

    usage = [(r["model"], r["calls"], r["input_tokens"]) for r in read_csv(out / "usage.csv")]
    assert usage == [("large", "2", "62"), ("small", "1", "31")]
    newest, oldest = read_csv(out / "badly-rated.csv")
    assert (newest["user"], newest["question"]) == ("<b>", MARKUP)
    assert list(oldest.values())[1:] == [f"'{FORMULA}", "'@SUM(1)", '两行，\n"引号"', "a", "'-c"]

    page.goto(said.split("Open ")[1].strip())
    expect(page.get_by_role("heading", level=3)).to_have_text([MARKUP, FORMULA])
    expect(page.locator("script, img, b, link")).to_have_count(0)
    totals = ["3", "0 failed", "93", "0 cached", "27", "33%", "1 up, 2 down"]
    expect(page.get_by_role("definition")).to_have_text(totals)
    page.get_by_text("The answer").last.click()
    expect(page.get_by_text("两行")).to_be_visible()


def test_only_the_days_asked_for_count_and_none_is_said(start, model, tmp_path):
    client = start()
    model.will("Fine")
    client.ask()
    client.rate()
    run(
        tmp_path / ".pywidget/gateway.db",
        "UPDATE pywidget_daily_usage SET day = date(day, '-3 days');"
        "UPDATE pywidget_feedback SET rated_at = datetime(rated_at, '-3 days')",
    )
    for days, count in ((5, 1), (3, 0)):
        code, said = report(tmp_path, "--days", days, "--out", out := tmp_path / "a/b")
        assert (code, "no usage and no ratings" in said) == (0, not count)
        assert [len(read_csv(file)) for file in out.glob("*.csv")] == [count, count]
    assert (out / "usage.csv").read_text(encoding="utf-8-sig").startswith('"day","model"')


def test_a_relative_file_is_the_projects_in_a_variable_and_ours_in_the_option(
    start, tmp_path, monkeypatch
):
    (project := tmp_path / "my café 100%?").mkdir()
    monkeypatch.chdir(project)
    (project / ".env").write_text("GATEWAY_DATABASE_URL=sqlite:///own.db")
    start(folder=project).rate()
    monkeypatch.chdir(tmp_path)
    for n, where in enumerate([[project], ["--database", f"{project.name}/own.db"]]):
        assert report(*where, "--out", n)[0] == 0
        assert len(read_csv(tmp_path / f"{n}/badly-rated.csv")) == 1


def recorded(version):
    return (STORED / f"gateway-{version}/sqlite.sql").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (None, "There is no database at"),
        ("", "No gateway has used this database"),
        ("CREATE TABLE orders (id)", "No gateway has used this database"),
        (b"Not a database, but some text.", "cannot be read: file is not a database"),
        (recorded(1), "schema version 1, and a report needs"),
        (f"{recorded(3)} PRAGMA journal_mode=WAL", "Start the gateway with this version"),
        (f"{recorded(4)} UPDATE pywidget_installation SET schema_version = 99", "upgrade pywidget"),
    ],
    ids=["missing", "empty", "another's", "text", "oldest", "older", "newer"],
)
def test_a_database_that_cannot_be_reported_is_named_and_left_alone(tmp_path, script, message):
    file = tmp_path / ".pywidget/gateway.db"
    if script is not None:
        run(file, script if isinstance(script, str) else "")
    if isinstance(script, bytes):
        file.write_bytes(script)
    before = contents(tmp_path)
    code, said = report(tmp_path)
    assert (code, message in said, contents(tmp_path)) == (1, True, before)


def test_postgresql_gets_no_tables_and_its_password_is_not_shown(postgresql, tmp_path):
    for _ in range(2):
        assert "No gateway has used" in report(tmp_path, "--database", postgresql)[1]
    code, said = report(tmp_path, "--database", f"{postgresql}_gone?password=hush")
    assert (code, "does not exist" in said, "hush" in said) == (1, True, False)
    assert "must be sqlite:///FILE or" in report(tmp_path, "--database", "mysql://a:hush@b/c")[1]
