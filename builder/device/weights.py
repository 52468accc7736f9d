"""Cuts a GGUF file, in the project or at a URL, into pieces with checksums."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit
from uuid import uuid4

import httpx2

from pywidget.hosts.browser.built_in.device.facts import Piece
from pywidget.hosts.cpython.provider import is_http_url
from pywidget.protocol.json_codec import dumps, loads, reader

from ..archives import Files
from ..cache import cached, digest, sha256
from ..errors import BuildError
from ..packages.distribution import connection
from ..progress import step
from ..toolchain.downloads import without_secrets

# As much as an interruption can lose. Every static host takes a file of this size.
_PIECE_BYTES = 4 * 2**20
# wllama's limit for one file.
_MAX_BYTES = 2**31 - 1
_SPLIT = re.compile(r"-\d{5}-of-(?!00001)\d{5}$")
_TOO_LARGE = "is larger than 2 GB, which a browser cannot load; use a smaller model or quantisation"


@dataclass(frozen=True)
class Weights:
    name: str
    host: str | None
    pieces: tuple[Piece, ...]
    files: Files = field(default_factory=dict)
    """By their path in the runtime folder."""


def weights_of(gguf: str, project: Path) -> Weights:
    if is_http_url(gguf):
        url = urlsplit(gguf)
        name = _name(unquote(url.path))
        return Weights(name, url.netloc, _pieces_at(gguf))
    name, files = _name(path := gguf.replace("\\", "/")), Files()
    try:
        with (project / Path(path).expanduser()).open("rb") as file:
            _check_size(file.seek(0, 2))
            file.seek(0)
            contents = _checked(iter(partial(file.read, _PIECE_BYTES), b""))
            return Weights(name, None, tuple(as_file(each, files) for each in contents), files)
    except OSError as error:
        raise _refused(f"cannot be read ({error.strerror}): {error.filename}") from error


def as_file(content: bytes, files: Files) -> Piece:
    """A file for each piece, so that a download resumes from a host that serves no ranges."""
    checksum = sha256(content)
    files[path := f"model/{checksum[:16]}.pack"] = content
    return Piece(path, 0, len(content), checksum)


def _pieces_at(url: str) -> tuple[Piece, ...]:
    """The file is read once, and again only if its host says that it has changed."""

    def fill(folder: Path) -> None:
        with step("Reading the model for its checksums"):
            contents = _checked(response.iter_bytes(_PIECE_BYTES))
            pieces = [
                Piece(url, number * _PIECE_BYTES, len(content), sha256(content))
                for number, content in enumerate(contents)
            ]
        (folder / "pieces.json").write_text(dumps(pieces), encoding="utf-8")

    try:
        with httpx2.stream("GET", url, **connection(url)) as response:
            if not response.is_success:
                raise _refused(f"cannot be fetched: the server answered {response.status_code}")
            _check_size(int(response.headers.get("content-length", 0)))
            version = [response.headers.get(each, "") for each in ("etag", "last-modified")]
            # Without either, no earlier reading can be known to hold.
            key = digest(url, str(_PIECE_BYTES), *version, "" if any(version) else uuid4().hex)
            listing = (cached("gguf", key, fill) / "pieces.json").read_text(encoding="utf-8")
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise _refused(f"cannot be fetched: {without_secrets(str(error))}") from error
    return tuple(reader(tuple[Piece, ...])(loads(listing)))


def _checked(contents: Iterable[bytes]) -> Iterator[bytes]:
    size = 0
    for content in contents:
        if not (size or content.startswith(b"GGUF")):
            raise _not_gguf(content)
        _check_size(size := size + len(content))
        yield content
    if not size:
        raise _refused("is empty")


def _check_size(size: int) -> None:
    if size > _MAX_BYTES:
        raise _refused(_TOO_LARGE)


def _not_gguf(start: bytes) -> BuildError:
    if start.startswith(b"version https://git-lfs"):
        return _refused("is only Git LFS's pointer to the model; run `git lfs pull`")
    if start.lstrip().startswith(b"<"):
        return _refused("is a web page. On Hugging Face, put /resolve/ in the place of /blob/")
    return _refused("is not a GGUF file")


def _name(path: str) -> str:
    if _SPLIT.search(name := PurePosixPath(path).name.removesuffix(".gguf")):
        raise _refused("is one part of a split model; join them with `llama-gguf-split --merge`")
    return name or "model"


def _refused(why: str) -> BuildError:
    return BuildError(f"`model.gguf` {why}.")
