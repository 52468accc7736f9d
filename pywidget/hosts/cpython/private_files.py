"""Decides which files never leave this machine, be it in a build or on the way to a model."""

import filecmp
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import translate
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import IO

from ...errors import ConfigError
from .environment import ENV_FILE, Environment


class Private(StrEnum):
    CREDENTIALS = "a file of this name or place can hold credentials"
    COPY = "it is, or is a copy of, a file of settings that can hold credentials"
    PRIVATE_KEY = "it holds a private key"
    TOKEN = "it holds an API key or a password"
    ACCOUNTS = "it holds the hashes of users' passwords"
    GATEWAY = "it is part of the gateway's database, which holds users' conversations"
    BACKUP = "it is named like a backup"


@cache
def _any_of(patterns: str) -> re.Pattern[str]:
    """Compiled on first use, since it takes milliseconds and `chat` imports this at its start."""
    return re.compile("|".join(map(translate, patterns.split())))


_CREDENTIALS = """
    .env* *.env *.env.* .dev.vars .flaskenv *.tfvars *.tfvars.json *.tfstate *.tfstate.*
    .netrc _netrc .npmrc .yarnrc.yml .pypirc pip.conf pip.ini .pgpass pgpass.conf .my.cnf
    *.htpasswd htpasswd .vault-token .*_history
    .git .git-credentials .ssh .gnupg .aws .azure .kube .docker gcloud kubeconfig *.kubeconfig
    id_rsa* id_dsa* id_ecdsa* id_ed25519* *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore
    *.kdbx *.keytab credentials .credentials* secrets .secrets* *.secret
    auth.json token.json token.pickle client_secret*.json service?account*.json
"""
_SECRET_SETTINGS = re.compile(
    r"(.*[._-])?(credentials|secrets?|passwords)(\.\w+)?\.(json|toml|ya?ml|ini|cfg|conf|txt|csv)"
)
_TEMPLATES = (".example", ".sample", ".template")
_BACKUPS = "*~ #*# .#* ~$* *.sw[a-eg-p] backup backups"
# As in prices.csv.bak, prices.bak.csv and prices.csv.bak-20270101, but not numpy.save.html.
_BACKUP_MARK = re.compile(r"\.(bak|bkp?|backup|orig|old|save(?!\.[a-z])|rej)(?![a-z])[\d_-]*")
# What file managers, editors and people add to the name of a copy.
_COPY_MARK = re.compile(
    rf"^(#|copy of )|[#~]$|{_BACKUP_MARK.pattern}"
    r"|([ _-]+(copy|old|bak|backup|orig)[ \d]*| \(\d+\)| \d+)(?=\.|$)|(?<=[a-z])\.[\d_-]+$"
)
# In a manual, a page or a folder with one of these names is only about the subject.
_TOPICS = ("credentials", "secrets", "gcloud", "kubeconfig", "htpasswd", "backup", "backups")
_PAGES = (".html", ".md", ".mdx", ".rst", ".rst.txt", ".md.txt", ".d.ts")
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
_MANUALS = {"doc", "docs", "documentation", "content", "guide", "guides", "manual", "_sources"}
_TRANSLATIONS = {"locale", "locales", "i18n", "lang", "translations"}
_TRANSLATED = re.compile(r"(auth|passwords)\.(json|ya?ml)")

# Each pattern starts with plain text, which makes it quick to search for.
_KEYS = [
    # The key's body must follow, since code and manuals quote the first line alone.
    rb"BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}(?s:(?!----).){0,400}?[A-Za-z0-9+/]{40}",
    rb"PuTTY-User-Key-File-\d: (?s:.){0,4000}?Private-Lines: \d",
    rb"AGE-SECRET-KEY-1[0-9A-Z]{58}",
    # A JSON Web Key with its private part.
    rb'"kty"\s*:[^{}]{0,4000}"d"\s*:\s*"[\w-]{40}',
    rb'"d"\s*:\s*"[\w-]{40}[^{}]{0,4000}"kty"\s*:',
]
# In DER: a sequence, its version, and then how PKCS #8, PKCS #1, SEC 1 or PKCS #12 goes on.
_BINARY_KEY = re.compile(
    rb"\x30(?:[\0-\x7f]|\x81.|\x82..)\x02\x01[\0\x01\x03](?:\x30|\x02[\x81\x82]|\x04[\x20\x30\x42])",
    re.DOTALL,
)
_TOKENS = [
    rb"sk-(?<![\w-]sk-)(?:(?:proj|svcacct|admin|ant|or)-[\w-]{60,}|[A-Za-z0-9]{32,})",
    rb"sk_live_[A-Za-z0-9]{24,}",
    rb"gh[pousr]_[A-Za-z0-9]{36}",
    rb"github_pat_\w{60,}",
    rb"xox[bp]-\d{8,}-[A-Za-z0-9-]{30,}",
    rb"hf_(?<!\whf_)[A-Za-z0-9]{34}\b",
    # AWS: the secret must follow, as the id alone is in every signed link. Samples end in EXAMPLE.
    rb"AKIA[A-Z2-7]{16}(?<!EXAMPLE)(?s:.){1,60}?(?<![\w/+%])([A-Za-z0-9/+]{40})(?![\w/+%])",
]
# Manuals show made-up ones of these, so their pages are not searched for them or for hashes.
_PASSWORDS = [
    *(
        name + rb"""["']?\]? *[=:] *(?:["'](?!/|http)([!-~]+?)["']|([A-Za-z0-9+=-]+)\r?\n)"""
        for name in (b"SECRET(?:_KEY)?", b"PASSWORD")
    ),
    rb"django-insecure-([!-~]{50})",
    rb"://[\w.-]{0,64}:([\w%+=.~!*-]{1,200})@",
]
# Password hashes of Django, Werkzeug, bcrypt and Argon2. One that is followed by \", < or a space
# is a manual's sample, as quoted in its search index.
_HASHES = [
    start + rb"[\w$./+=,:]{50,200}+(?![\\ <])"
    for start in (
        rb"pbkdf2[_:]sha256[$:]\d",
        rb"scrypt[$:]\d",
        rb"\$2[aby]\$\d",
        rb"\$argon2id?\$v",
    )
]
# Not every *_API_KEY: some, such as that of a map service, are meant to be in the page.
_SECRET_VARIABLE = re.compile(
    r"((AZURE_)?OPENAI_|(ANTHROPIC|GEMINI|MISTRAL|GROQ|DEEPSEEK|OPENROUTER|XAI|TOGETHER)_)?API_KEY"
    r"|.*(SECRET|PASSWORD).*"
)
# In the database itself, or in a dump of it.
_GATEWAY_TABLE = re.compile(rb'CREATE TABLE [\w ."]{0,80}pywidget_(?:installation|conversations)\b')
_SQLITE_COMPANION = re.compile(r"(-wal|-shm|-journal|\.lock)$")
_SQLITE = b"SQLite format 3\0"
_SQLITE_LOGS = (b"\x37\x7f\x06\x82", b"\x37\x7f\x06\x83", b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7")
_CHUNK_BYTES = 1 << 22
_OVERLAP_BYTES = 1 << 14
_NEARBY_BYTES = 1 << 20


@dataclass(frozen=True)
class PrivateFiles:
    folder: Path
    settings: Sequence[Path] = ()
    """Files that hold secrets, as .env does."""

    def why(self, path: Path, near: int | None = None) -> Private | None:
        """Why it is private, if it is. With `near`, only the bytes around that offset are read."""
        # A link is judged by its own name and by that of its target.
        named, target = Path(os.path.normpath(path)), Path(os.path.realpath(path))
        inside = [each for each in (named, target) if each.is_relative_to(self.folder)]
        by_name = [why_by_name(each.relative_to(self.folder)) for each in inside]
        if Private.CREDENTIALS in by_name:
            return Private.CREDENTIALS
        if is_copy(target, self._settings):
            return Private.COPY
        if target.is_file():
            if reason := _why_by_database(target):
                return reason
            with target.open("rb") as file:
                if near is not None:
                    file.seek(max(0, min(near, target.stat().st_size) - _NEARBY_BYTES))
                limit = sys.maxsize if near is None else 2 * _NEARBY_BYTES
                if reason := self.why_by_content(target, file, limit):
                    return reason
        return next(filter(None, by_name), None)

    def why_by_content(
        self, name: PurePath, file: IO[bytes], limit_bytes: int = sys.maxsize
    ) -> Private | None:
        is_page = name.name.lower().endswith(_PAGES)
        patterns = _TOKENS if is_page else _TOKENS + _PASSWORDS
        for chunk in _chunks(file, limit_bytes):
            # Without its NULs, what PowerShell saves as UTF-16 is ASCII.
            text = chunk.replace(b"\0", b"")
            if _BINARY_KEY.match(chunk) or any(re.search(key, text) for key in _KEYS):
                return Private.PRIVATE_KEY
            if _GATEWAY_TABLE.search(text):
                return Private.GATEWAY
            if not is_page and _has_hash(text):
                return Private.ACCOUNTS
            found = (each for pattern in patterns for each in re.finditer(pattern, text))
            tokens = (each[each.lastindex or 0] for each in found)
            if any(map(_looks_random, tokens)) or any(each in text for each in self._secrets):
                return Private.TOKEN
        return None

    @cached_property
    def _settings(self) -> list[Path]:
        """The settings files that set anything."""
        files = filter(Path.is_file, [self.folder / ENV_FILE, *self.settings])
        return [each for each in files if os.access(each, os.R_OK) and b"=" in each.read_bytes()]

    @cached_property
    def _secrets(self) -> list[bytes]:
        variables = {}
        # Reading a password manager's pipe would wait for its owner.
        if not (self.folder / ENV_FILE).is_fifo():
            with suppress(ConfigError, OSError):
                environment = Environment.load(self.folder)
                variables = {**environment.file, **environment.shell}
        values = [value for name, value in variables.items() if _SECRET_VARIABLE.fullmatch(name)]
        return list(filter(_looks_random, (value.encode(errors="replace") for value in values)))


def why_by_name(path: PurePath) -> Private | None:
    # Lower case, because on macOS and Windows .ENV opens .env.
    names = [part.lower() for part in path.parts]
    suspects = names
    if _is_manual_page(names):
        # The page is named for its subject, as process.env.html is.
        names = [name for name in names if name not in _TOPICS]
        suspects = names[:-1]
    elif _TRANSLATIONS.intersection(names) and _TRANSLATED.fullmatch(names[-1]):
        suspects = names[:-1]
    for name in suspects:
        if not name.endswith(_TEMPLATES) and any(
            _any_of(_CREDENTIALS).match(each) or _SECRET_SETTINGS.fullmatch(each)
            for each in (name, _COPY_MARK.sub("", name))
        ):
            return Private.CREDENTIALS
    if any(_any_of(_BACKUPS).match(name) or _BACKUP_MARK.search(name) for name in names):
        return Private.BACKUP
    return None


def _is_manual_page(names: list[str]) -> bool:
    kinds = _PAGES + _PICTURES if _MANUALS.intersection(names) else (".html", ".d.ts")
    return bool(names) and names[-1].endswith(kinds)


def is_copy(path: Path, originals: Iterable[Path]) -> bool:
    """It has the bytes of one of them, or lies beside one with a name like "tools copy.py"."""
    unmarked = _COPY_MARK.sub("", path.name.lower())
    return path.is_file() and any(
        (unmarked == each.name.lower() and path.parent == each.parent)
        or (each.stat().st_size > 0 and filecmp.cmp(path, each, shallow=False))
        for each in originals
        if each.is_file()
    )


def _looks_random(value: bytes) -> bool:
    """Unlike the sk-xxxx or your-api-key-here of a manual."""
    return len(value) >= 16 and len(set(value)) >= 10 and bool(re.search(rb"\d", value))


def _has_hash(text: bytes) -> bool:
    return any(re.search(pattern, text) for pattern in _HASHES)


def _why_by_database(path: Path) -> Private | None:
    """SQLite would make files beside a database that it opens, so the bytes are searched."""
    database = str(path.parent / _SQLITE_COMPANION.sub("", path.name))
    if not _starts_with(Path(database), _SQLITE):
        # A SQLite log without its database may be the gateway's.
        return Private.GATEWAY if _starts_with(path, *_SQLITE_LOGS) else None
    # New tables are at first only in the log.
    for part in filter(Path.is_file, (Path(database), Path(f"{database}-wal"))):
        with part.open("rb") as file:
            for chunk in _chunks(file, sys.maxsize):
                if _GATEWAY_TABLE.search(chunk):
                    return Private.GATEWAY
                if _has_hash(chunk):
                    return Private.ACCOUNTS
    return None


def _starts_with(path: Path, *marks: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE)).startswith(marks)


def _chunks(file: IO[bytes], limit_bytes: int) -> Iterator[bytes]:
    """They overlap, so that whatever is searched for is whole in one of them."""
    chunk = b""
    while more := file.read(min(_CHUNK_BYTES, limit_bytes)):
        limit_bytes -= len(more)
        yield (chunk := chunk[-_OVERLAP_BYTES:] + more)
