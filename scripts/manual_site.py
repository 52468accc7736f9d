"""A MkDocs hook that lets the manual link to the rest of the repository, as it can on GitHub.

The README and the changelog become pages. So does each other file or folder that a page links to,
under source/. A link to something that git does not have stays as it is, for MkDocs to report.
"""

import posixpath
import re
import subprocess
from pathlib import Path, PurePosixPath

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel
from pygments.lexers import find_lexer_class_for_filename

_REPOSITORY = Path(__file__).parents[1]
_PAGES = {"README.md": "index.md", "CHANGELOG.md": "changelog.md"}
# Code is matched first, so that what looks like a link within it is passed over.
_LINK = re.compile(r"(?P<ticks>`+).*?(?P=ticks)|(?<=\]\()(?P<path>[^):#\s]+)(?=[)#])", re.DOTALL)
_CODE_IN_TABLE = re.compile(r"^\|.*`.*", re.MULTILINE)
_NOT_SEARCHED = "---\nsearch: {exclude: true}\n---\n"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=_REPOSITORY, encoding="utf-8").split("\0")
    sources = {PurePosixPath(name) for name in names if name and (_REPOSITORY / name).exists()}
    known = {str(each) for path in sources for each in (path, *path.parents)}
    pending = [*_PAGES, *(f"docs/{file.src_uri}" for file in files.documentation_pages())]
    # The list grows, as pages link to further files.
    for path in pending:

        def relink(match: re.Match[str], path: str = path) -> str:
            home = path if (_REPOSITORY / path).is_dir() else posixpath.dirname(path)
            if not match["path"] or (target := _joined(home, match["path"])) not in known:
                return match[0]
            if target not in pending and files.get_file_from_path(_place(target)) is None:
                pending.append(target)
            return posixpath.relpath(_place(target), posixpath.dirname(_place(path)) or ".")

        text = _LINK.sub(relink, _markdown(path, known))
        if file := files.get_file_from_path(_place(path)):
            file.content_string = text
        elif path in _PAGES:
            files.append(File.generated(config, _place(path), content=text))
        else:
            text, unlisted = _NOT_SEARCHED + text, InclusionLevel.NOT_IN_NAV
            files.append(File.generated(config, _place(path), content=text, inclusion=unlisted))
    return files


def _joined(folder: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(folder, path))


def _place(path: str) -> str:
    """Within the site's sources."""
    if path in _PAGES or path.startswith("docs/"):
        return _PAGES.get(path) or path.removeprefix("docs/")
    # Hosts leave out names that start with a dot, and take a folder that ends in .html for a page.
    return f"source/{path.replace('.', '-')}/index.md"


def _markdown(path: str, known: set[str]) -> str:
    if (file := _REPOSITORY / path).is_dir():
        names = sorted(PurePosixPath(each).name for each in known if _joined(each, "..") == path)
        readme = _markdown(f"{path}/README.md", known) if "README.md" in names else f"# `{path}`"
        links = (f"- [`{name}`]({name})" for name in names if name != "README.md")
        return "\n".join([readme, "", "## Files", "", *links])
    text = file.read_text(encoding="utf-8")
    if file.suffix == ".md":
        return _CODE_IN_TABLE.sub(lambda row: _bars_unescaped(row[0]), text)
    lexer = find_lexer_class_for_filename(file.name)
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"# `{path}`\n\n{fence}{lexer.aliases[0] if lexer else 'text'}\n{text}\n{fence}\n"


def _bars_unescaped(row: str) -> str:
    """In a table, GitHub needs a backslash before a bar within code, and MkDocs would show it."""
    return re.sub("`[^`]*`", lambda code: code[0].replace("\\|", "|"), row)
