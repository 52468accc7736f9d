"""Which of a project's files a pattern, or a name, can publish."""

import gzip
import io
import json
import os
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from hashlib import sha256

import pytest
from support.builds import A_TOOL, contents, pack, pywidget, refusal

from builder.archives import as_zip
from builder.errors import BuildError
from builder.project import load_project
from pywidget.gateway import create_app

EVERYTHING = 'include = ["**/*"]\n'
SERVER = '[server]\ntools = ["own.py"]\n'
RANDOM = sha256(b"made up").hexdigest()


@pytest.fixture
def published(project, out):
    def published(files, settings=EVERYTHING):
        folder = project(settings, {"public.txt": "Hello", **files})
        return load_project(folder, out).files.keys() - {"public.txt"}

    return published


def openssl(command, given=None):
    return subprocess.check_output(["openssl", *command.split()], input=given)


def start_gateway(file):
    file.parent.mkdir(parents=True, exist_ok=True)
    create_app(user=lambda request: None, database=f"sqlite:///{file}", folder=file.parent)


def with_a_row_in_its_log(file):
    connection = sqlite3.connect(file)
    connection.executescript("PRAGMA journal_mode=WAL; CREATE TABLE t(a); INSERT INTO t VALUES(1)")
    return closing(connection)


def test_no_pattern_publishes_what_is_named_like_credentials_or_a_backup(published):
    names = """id_rsa tls.pem credentials.json secrets.toml prod.env.bak server_tools.py~ a.csv.BAK
        a.py.orig a.py.swp #a.py# a.py.~2~ a.bak.csv a.sql.bak-20270101 a.py.old backups/shop.sql
        ~$prices.xlsx secrets/db.txt gcp-credentials.json secrets.prod.yaml pip.conf token.json.1
        venv/pyvenv.cfg venv/bin/activate"""
    copies = ["credentials (1).json", "Copy of token.json", "pywidget - Copy.toml"]
    assert published(dict.fromkeys([*names.split(), *copies], "x")) == set()


def test_a_copy_of_the_variables_is_left_out_under_any_name(published):
    assert published({".env": "PIN=1234", "variables.txt": "PIN=1234"}) == set()


def test_ordinary_files_with_similar_names_or_words_are_published(published):
    files = dict.fromkeys(["secrets.py", "bakery.csv", "a.origin.json", "a.swf", "a (1).png"], "x")
    files |= {
        "docs/secrets/index.html": "-----BEGIN PRIVATE KEY-----\n...\n-----END PRIVATE KEY-----",
        "docs/backup/index.html": f"API_KEY=your-api-key-here, or sk-{'x' * 48}",
        "map.js": f"pk.{RANDOM}",
        "uv.lock": "x",
        "data.zip": as_zip({"a.csv": b"1"}),
        "cut.gz": gzip.compress(RANDOM.encode())[:20],
        "public.der": openssl("pkey -pubout -outform DER", openssl("genpkey -algorithm ed25519")),
    }
    variables = f"API_KEY=your-api-key-here\nMAP_TOKEN=pk.{RANDOM}"
    assert published(files | {".env": variables}) == files.keys()


def test_a_manuals_pages_and_translations_are_published_whatever_they_are_about(published):
    names = """docs/secrets/index.md docs/backup/restore.rst docs/backup/step.png api/numpy.save.md
        _sources/library/secrets.rst.txt docs/api/process.env.md process.env.html vite.env.d.ts
        locales/en/auth.json i18n/de/passwords.yml"""
    files = dict.fromkeys(names.split(), "x") | {"README.md": f'SECRET_KEY = "{RANDOM}"'}
    private = """secrets/notes.md docs/secrets/db.txt docs/a.md.bak docs/prod.env a.py.save
        locales/credentials.json secrets/locales/auth.json"""
    assert published(files | dict.fromkeys(private.split(), "x")) == files.keys()


def test_a_sites_settings_and_accounts_are_known_by_their_passwords(project, published):
    hashed = f"pbkdf2_sha256$1000000${RANDOM[:22]}${RANDOM[:43]}="
    private = {
        "mysite/settings.py": f"SECRET_KEY = 'django-insecure-{RANDOM[:40]}(&%$#@!^*)'",
        "dev.py": f"KEY = os.environ.get('KEY', 'django-insecure-{RANDOM[:50]}')",
        "flask.cfg": f'app.config["SECRET_KEY"] = "{RANDOM}"',
        "compose.yml": f"POSTGRES_PASSWORD: {RANDOM[:20]}\n",
        "db.py": f'URL = "postgresql://shop:{RANDOM[:20]}@db.example.test/shop"',
        "dump.json": json.dumps([{"password": hashed}]),
        "users.csv": f"ann,$2b$12${RANDOM[:53]}\n",
        "me_accessKeys.csv": f"Access key ID,Secret access key\nAKIA{'Q7' * 8},{RANDOM[:40]}",
        "run.ipynb": f"login('hf_{RANDOM[:34]}')",
        "run.sh": f"curl -H 'Authorization: Bearer {RANDOM[::-2]}'",
        ".env": f"MISTRAL_API_KEY={RANDOM[::-2]}",
    }
    public = {
        "base.py": 'SECRET_KEY = os.environ["DJANGO_SECRET_KEY_2"]\nPASSWORD = read_password_v2(a)',
        "routes.py": 'RESET_PASSWORD = "/api/v1/reset-password"',
        "local.yml": "url: postgresql://postgres:postgres@localhost:5432/shop",
        "links.txt": f"https://a.test/a?AWSAccessKeyId=AKIA{'Q7' * 8}&Signature={RANDOM}",
    }
    with with_a_row_in_its_log(project("") / "db.sqlite3") as accounts, accounts:
        accounts.execute("INSERT INTO t VALUES(?)", [hashed]).connection.commit()
        assert published(private | public) == public.keys()


def test_no_pattern_publishes_a_module_that_the_server_names_in_a_string(published):
    files = {
        "shop/asgi.py": "import pywidget.gateway\nenviron['SETTINGS'] = 'shop.settings'",
        "shop/settings.py": "URLS = 'shop.urls'\nAPP = 'shop.wsgi:app'\nopen('stock.csv')",
        **dict.fromkeys(["shop/urls.py", "shop/wsgi.py", "stock.py"], ""),
    }
    assert published(files) == {"stock.py"}


def test_a_key_is_known_by_its_content(published):
    key = openssl("genpkey -algorithm ed25519")
    rsa = openssl("genrsa -traditional 1024")
    files = {
        "plain": key,
        "encrypted.txt": openssl("rsa -traditional -aes128 -passout pass:made-up", rsa),
        "powershell.txt": key.decode().encode("utf-16"),
        "account.json": json.dumps({"private_key": key.decode()}),
        "late.log": b"line\n" * 1_000_000 + key,
        "a.der": openssl("pkey -outform DER", key),
        "b.der": openssl("rsa -traditional -outform DER", rsa),
        "openssh": f"-----BEGIN OPENSSH PRIVATE KEY-----\n{RANDOM}",
        "pgp.asc": f"-----BEGIN PGP PRIVATE KEY BLOCK-----\nComment: made up\n\n{RANDOM}",
        "putty": f"PuTTY-User-Key-File-3: ssh-ed25519\r\nPrivate-Lines: 1\r\n{RANDOM}",
        "age.txt": f"AGE-SECRET-KEY-1{RANDOM.upper()[:58]}",
        "jwk.json": json.dumps({"d": RANDOM, "kty": "EC"}),
        "config.py": f'KEY = "sk-proj-{RANDOM}"',
        "notes.md": f"The model's key is {RANDOM[:20]}.",
        "key.gz": gzip.compress(key),
        "site.zip": as_zip({"site/.env": b"A=1"}),
    }
    assert published(files | {".env": f"API_KEY={RANDOM[:20]}"}) == set()


def test_the_gateways_database_is_known_by_its_tables_and_a_sites_own_is_published(
    project, published
):
    folder = project("")
    start_gateway(folder / "data/chats")
    shutil.copy(folder / "data/chats", folder / "data/prices.csv")
    shutil.make_archive(folder / "monday", "gztar", folder / "data")
    with (
        with_a_row_in_its_log(folder / "data/chats") as chats,
        with_a_row_in_its_log(folder / "data/shop.db"),
        with_a_row_in_its_log(folder / "data/both.db"),
    ):
        start_gateway(folder / "data/both.db")
        assert b"pywidget" not in (folder / "data/both.db").read_bytes()
        shutil.copy(folder / "data/chats-wal", folder / "stray")
        names = published({"dump.sql": "\n".join(chats.iterdump())})
    assert names == {"data/shop.db", "data/shop.db-wal", "data/shop.db-shm"}


def test_an_earlier_build_is_left_out_wherever_it_is(project, published, plain_build):
    folder = project("")
    shutil.copytree(plain_build, folder / "site")
    shutil.copytree(plain_build / "assets", folder / "static/ai")
    ours = {"site/about.html": "x", "static/ai/logo.svg": "x"}
    assert published(ours) == ours.keys()


@pytest.mark.parametrize(
    ("code", "public"),
    [
        ("importlib.import_module('parts.a')", {"b.py", "parts/c.py", "d.py"}),
        ("import_module(f'parts.{name}')", {"b.py"}),
        ("__import__('b')", {"parts/a.py", "parts/c.py", "d.py"}),
        ("importlib.import_module(name)", set()),
        ("spec_from_file_location('x', HERE / 'b.py')", set()),
        ("sys.path.append('parts'); import a", set()),
    ],
)
def test_no_pattern_publishes_what_the_server_may_import_by_a_call(published, code, public):
    files = {"own.py": code, "parts/a.py": "", "parts/c.py": "import d", "b.py": "", "d.py": ""}
    assert published(files, EVERYTHING + SERVER) == public


def test_no_pattern_publishes_a_copy_of_server_code_or_a_site_that_mounts_the_gateway(published):
    files = {"own.py": "A = 2", "own copy.py": "A = 1", "own_old.py": "A = 0", "a.txt": "A = 2"}
    files |= {"app.py": "import config\nfrom pywidget.gateway import create_app", "config.py": ""}
    files |= {"own.pyc": "x", "mcp.json": "{}", "login.txt": "me"}
    mcp = '[server.mcp.a]\ncommand = "a"\nargs = ["--config=mcp.json"]\nenv = {A = "login.txt"}'
    assert published(files, EVERYTHING + SERVER + mcp) == set()


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("tls.pem", "can hold credentials"),
        ("a.csv.bak", "named like a backup"),
        ("deploy", "holds a private key"),
        ("chats.db", "the gateway's database"),
    ],
)
def test_naming_a_private_file_is_refused(project, out, name, reason):
    files = {"tls.pem": "x", "a.csv.bak": "x", "deploy": openssl("genpkey -algorithm ed25519")}
    start_gateway(project("", files) / "chats.db")
    for settings in (f'include = ["{name}"]', f'page = "{name}"', f'include = ["{name}*"]'):
        with pytest.raises(BuildError) as error:
            load_project(project(settings), out)
        assert name in str(error.value)
        assert reason in str(error.value)


def test_the_build_says_what_it_left_out_and_why(project, out):
    files = dict.fromkeys(["id_rsa", "t.py~", "a.bak", ".git/a", ".git/b/c", "a.csv"], "x")
    folder = project(f'tools = ["t.py"]\n{EVERYTHING}', {"t.py": A_TOOL, **files})
    assert (
        "for anyone to read: a.csv, t.py\n"
        "Left out, though `include` matches:\n"
        "  .git/, pywidget.toml: hidden files and pywidget.toml can hold secrets\n"
        "  a.bak, t.py~: it is named like a backup\n"
        "  id_rsa: a file of this name or place can hold credentials\n"
    ) in pywidget("build", folder, "--out", out).stdout
    assert pack(out, "project").keys() == {"entry.json", "files/a.csv", "files/t.py"}


@pytest.mark.parametrize(
    ("place", "exposed"),
    [
        (".", "the whole project"),
        ("..", "the whole project"),
        ("link", "the whole project"),
        ("www", "deep/.env"),
        ("linking", "the whole project"),
        ("server", "own.py"),
        ("data", "gateway's database"),
    ],
)
def test_an_output_folder_with_private_files_is_refused(project, place, exposed):
    files = {"www/deep/.env": "A=1", "server/own.py": A_TOOL, "linking/a.txt": ""}
    folder = project('[server]\ntools = ["server/own.py"]', files)
    start_gateway(folder / "data/chats")
    before = contents(folder)
    (folder / "link").symlink_to(folder)
    (folder / "linking/up").symlink_to(folder)
    assert exposed in refusal("build", "--out", place, cwd=folder)
    assert contents(folder) == before


def test_a_checkout_of_a_site_can_be_built_into(project):
    files = dict.fromkeys([".git/config", ".nojekyll", "a.css~", "secrets/index.html"], "x")
    folder = project("", {f"site/{name}": content for name, content in files.items()})
    assert pywidget("build", "--out", "site", cwd=folder).returncode == 0


def test_accents_work_under_an_ascii_locale(project):
    files = {"é.py": A_TOOL, "é.csv": "1", "\udce9.csv": "2"}
    folder = project('tools = ["é.py"]\ninclude = ["*.csv"]', files)
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    result = pywidget("build", folder, "--out", folder / "é", env=env)
    assert "for anyone to read: é.csv, é.py\n" in result.stdout, result.stderr
    assert "\\udce9.csv: its name is not UTF-8" in result.stdout


WHEEL = "shop-1.0-py3-none-any.whl"


def compressed(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("member", "content"),
    [
        ("shop/.env", "PIN=1234"),
        ("shop/config.py", f"KEY = 'sk-{RANDOM}'"),
        ("shop/own.py", A_TOOL.lstrip()),
    ],
)
def test_a_wheel_with_a_private_file_is_refused(project, out, member, content):
    files = {WHEEL: compressed({member: content}), "own.py": A_TOOL}
    with pytest.raises(BuildError, match=f"archive with a private file, {member}"):
        load_project(project(f'requirements = ["{WHEEL}"]\n{SERVER}', files), out)


def test_a_wheel_may_have_certificates_and_keys_for_its_tests(project, out):
    members = {
        "shop/ca.pem": b"-----BEGIN CERTIFICATE-----",
        "shop/own.py": b"# Not the server's.",
        "shop/tests/server.key": openssl("genpkey -algorithm ed25519"),
    }
    files = {WHEEL: compressed(members), "own.py": A_TOOL}
    assert load_project(project(f'requirements = ["{WHEEL}"]\n{SERVER}', files), out).wheels
