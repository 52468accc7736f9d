"""Which Snowball stemmer reads a page, and the stemmers' files for the browser."""

import re
from collections.abc import Iterable
from importlib.metadata import distribution
from importlib.resources import files

from ..archives import Files

_STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german",
    "el": "greek", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque",
    "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi",
    "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "nb": "norwegian", "ne": "nepali", "nl": "dutch", "nn": "norwegian", "no": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian",
    "st": "sesotho", "sv": "swedish", "ta": "tamil", "tr": "turkish", "uk": "ukrainian",
    "yi": "yiddish",
}  # fmt: skip
_PACKAGE = "snowballstemmer"


def stemmer_for(language_tag: str) -> str:
    """English where there is none, for the English terms that such pages tend to have."""
    return _STEMMERS.get(re.split("[-_]", language_tag.strip().lower())[0], "english")


def stemmer_files(languages: Iterable[str]) -> Files:
    """The very code that made the index, so that a query's words get the same stems."""
    names = ["among.py", "basestemmer.py", *(f"{language}_stemmer.py" for language in languages)]
    code = {f"{_PACKAGE}/{name}": (files(_PACKAGE) / name).read_bytes() for name in names}
    return {f"{_PACKAGE}/__init__.py": b"", **code}


def stemmer_licence() -> bytes:
    [licence] = (path for path in distribution(_PACKAGE).files or () if path.name == "COPYING")
    return licence.read_binary()
