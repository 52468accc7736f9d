"""Decides which of a project's files the public gets to see."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import chain
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from pywidget.hosts.cpython.environment import ENV_FILE
from pywidget.hosts.cpython.private_files import Private, PrivateFiles, is_copy, why_by_name
from pywidget.hosts.cpython.settings import SETTINGS_FILE

from ..archives import Files, members
from ..errors import BuildError
from .output_folder import was_built
from .paths import CONTROL_CHARACTER, existing_file
from .server_code import gateway_users, may_import, server_files
from .settings import Server

_INSTALLED = ("__pycache__", "node_modules", "site-packages")
_SERVER = "[server] uses it, and what the server runs stays private"
_IMPORTED = "the server may run it; if the browser needs it too, give its full name"
_MEMBER_BYTES = 1 << 26
# A package's tests come with keys, and a compiled library can hold known answers of a hash.
_HAS_SAMPLE_SECRETS = re.compile(r"(^|/)(tests?|testing)/|\.so(\.\d+)*$")
_NOT_UTF_8 = re.compile(r"[\ud800-\udfff]")


def _as_typed(name: str) -> str:
    """macOS can store é as two characters and opens it either way. A browser's Python does not."""
    return normalize("NFC", name)


def list_by_reason(left_out: dict[str, str]) -> str:
    """A line for each reason."""
    names: dict[str, list[str]] = {}
    for name, reason in sorted(left_out.items()):
        names.setdefault(reason, []).append(name)
    return "".join(f"\n  {', '.join(names[reason])}: {reason}" for reason in names)


@dataclass(frozen=True)
class PublicFiles:
    folder: Path
    server: Server

    def named(self, name: str) -> str:
        """The path of a file that the settings name, relative to the project."""
        path = existing_file(self.folder, name)
        if reason := self._why_private(path):
            guessed = reason in (Private.CREDENTIALS, Private.BACKUP)
            advice = " If anyone may read it, give it another name." if guessed else ""
            raise BuildError(f"{name} cannot be published: {reason}.{advice}")
        return path.relative_to(self.folder).as_posix()

    def collect(
        self, named: Collection[str], patterns: Collection[str], out: Path
    ) -> tuple[Files, dict[str, str]]:
        """The files to publish, and for each other path that a pattern matches, why not."""
        names = set(named)
        left_out: dict[str, str] = {}
        for pattern in patterns:
            public, private = self._matches(pattern.replace("\\", "/"), out)
            names |= public
            left_out |= private
        spelt_out = {*named, *patterns}
        files = {
            name if name in spelt_out else _as_typed(name): (self.folder / name).read_bytes()
            for name in sorted(names)
        }
        return files, {name: why for name, why in left_out.items() if name not in names}

    def check_output(self, out: Path) -> None:
        """Refuses a folder with private files: a host serves all of it, not only the build."""
        if exposed := self._private_within(out.resolve()):
            raise BuildError(
                f"Whoever serves {out.resolve()} would publish {exposed}. "
                "Build into a folder of its own with --out."
            )

    def _private_within(self, out: Path) -> str | None:
        private, has_settings = PrivateFiles(out), (self.folder / SETTINGS_FILE).exists()
        for path in chain([out], out.rglob("*")):
            # Servers follow links.
            if has_settings and self.folder.is_relative_to(os.path.realpath(path)):
                return "the whole project"
            name = path.relative_to(out)
            # A checkout of the branch that a host serves is a usual place to build into.
            if ".git" in name.parts or not path.is_file():
                continue
            with suppress(PermissionError):
                reason = _SERVER if self._is_server_file(path) else private.why(path, near=0)
                # A backup in this folder is a copy of a file that is served anyway.
                if reason and reason is not Private.BACKUP:
                    return f"{name} ({reason})"
        return None

    def _matches(self, pattern: str, out: Path) -> tuple[set[str], dict[str, str]]:
        folder = self.folder
        # A name like "prices [2024].csv" is taken as a pattern only if no file has it.
        if (folder / pattern).is_file() or CONTROL_CHARACTER.search(pattern):
            return {self.named(pattern)}, {}
        if (folder / pattern).is_dir():
            everything = PurePosixPath(pattern, "**/*")
            raise BuildError(f"{pattern} is a folder; write {everything} for all.")
        try:
            paths = [path for path in folder.glob(pattern) if path.is_file()]
        except (ValueError, NotImplementedError) as error:
            raise BuildError(f"`include` has the pattern {pattern!r}: {error}.") from error
        public, left_out = set(), {}
        for path in paths:
            name = path.relative_to(folder).as_posix()
            if found := self._private_place(path):
                left_out[found[0]] = found[1]
            elif path.is_relative_to(out) and not folder.is_relative_to(out):
                left_out[f"{out.relative_to(folder).as_posix()}/"] = "it is the output folder"
            elif reason := self._why_private_file(path) or self._why_not_by_pattern(path):
                left_out[name] = reason
            else:
                public.add(name)
        if not public:
            raise BuildError(
                f"`include` has {pattern!r}, which matches no file that can be published."
                + list_by_reason(left_out)
            )
        return public, left_out

    @cached_property
    def _private(self) -> PrivateFiles:
        return PrivateFiles(self.folder, [self.folder / SETTINGS_FILE])

    @cached_property
    def _server_files(self) -> list[Path]:
        return server_files(self.folder, self.server)

    @cached_property
    def _server_code(self) -> set[Path]:
        """A folder stands for every Python file in it."""
        entries = {*self._server_files, *gateway_users(self.folder)}
        return entries | may_import(self.folder, entries)

    def _why_not_by_pattern(self, path: Path) -> str | None:
        """Code that the server imports is published only if `include` gives its full name."""
        source = path.resolve().with_suffix(".py")
        is_code = path.suffix in (".py", ".pyc")
        if is_code and any(source.is_relative_to(each.resolve()) for each in self._server_code):
            return _IMPORTED
        return _IMPORTED if is_copy(path, self._server_code) else None

    def _is_server_file(self, path: Path) -> bool:
        return any(map(path.samefile, self._server_files))

    def _why_private(self, path: Path) -> str | None:
        found = self._private_place(path)
        return found[1] if found else self._why_private_file(path)

    def _why_private_file(self, path: Path) -> str | None:
        if self._is_server_file(path):
            return _SERVER
        if was_built(path):
            return "it is part of an earlier build"
        return self._private.why(path) or self._why_by_members(path)

    def _private_place(self, path: Path) -> tuple[str, str] | None:
        """The file, or the outermost folder, that is private whatever it holds; and the reason."""
        own = path.relative_to(self.folder).as_posix() if path.is_relative_to(self.folder) else ""
        if _NOT_UTF_8.search(own):
            return own, "its name is not UTF-8"
        # A link is judged by its own name and by that of its target.
        for each in (path, path.resolve()):
            if not each.is_relative_to(self.folder) or ".." in each.parts:
                return own, "it is outside the project's folder"
            parts = each.relative_to(self.folder).parts
            for depth, part in enumerate(parts, 1):
                name = f"{'/'.join(parts[:depth])}/" if each == path and depth < len(parts) else own
                if part.startswith(".") or part.lower() == SETTINGS_FILE:
                    return name, "hidden files and pywidget.toml can hold secrets"
                if (
                    part in _INSTALLED
                    or self.folder.joinpath(*parts[:depth], "pyvenv.cfg").exists()
                ):
                    return name, "it was installed or compiled for this machine"
        return None

    def _why_by_members(self, path: Path) -> str | None:
        is_private = self._is_private_in_wheel if path.suffix == ".whl" else self._is_private_member
        for name, content in members(path, _MEMBER_BYTES):
            if is_private(PurePosixPath(name), content):
                return f"it is an archive with a private file, {name}"
        return None

    def _is_private_member(self, member: PurePosixPath, content: bytes) -> bool:
        return bool(
            why_by_name(member) is Private.CREDENTIALS
            or member.name in (SETTINGS_FILE, *(each.name for each in self._server_files))
            or self._private.why_by_content(member, BytesIO(content))
        )

    def _is_private_in_wheel(self, member: PurePosixPath, content: bytes) -> bool:
        """Names say little here: a package can have its own ca.pem, secrets/ or tools.py."""
        if _HAS_SAMPLE_SECRETS.search(member.as_posix()):
            return False
        namesakes = (each for each in self._server_files if each.name == member.name)
        return bool(
            member.name in (ENV_FILE, SETTINGS_FILE)
            or (content and any(content == each.read_bytes() for each in namesakes))
            or self._private.why_by_content(member, BytesIO(content))
        )
