"""What a build offers in the sandbox: its packages, and the tool that tells the model of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from ..tools import Annotations, ToolDefinition
from ..tools.definition import RUN_PYTHON

# Libraries import these by themselves, in the middle of a call.
_IMPLIED = {
    **dict.fromkeys(["read_excel", "to_excel", "ExcelFile", "ExcelWriter"], "openpyxl"),
    **dict.fromkeys(["plot", "hist", "boxplot"], "matplotlib"),
    **dict.fromkeys(["ZoneInfo", "tz_convert", "tz_localize"], "tzdata"),
}
_CHART = 'Chart(name, rows, kind="bar"|"line"|"area"|"scatter"|"pie"|"histogram", x=, y=, color=)'


@dataclass(frozen=True, slots=True)
class Package:
    name: str
    role: str
    """Of its pack."""
    modules: tuple[str, ...]
    needs: tuple[str, ...]
    """The names of other packages."""
    offered: bool
    """Whether the model is told of it."""


@dataclass(frozen=True, slots=True)
class Catalogue:
    accept: tuple[str, ...]
    has_sandbox: bool
    packages: tuple[Package, ...]

    def roles_for(self, modules: Iterable[str]) -> list[str]:
        """The packs that have these modules, and whatever those need."""
        wanted = {module.partition(".")[0] for module in modules}
        by_name = {each.name: each for each in self.packages}
        found = [each for each in self.packages if wanted.intersection(each.modules)]
        for package in found:
            found += [by_name[name] for name in package.needs if by_name[name] not in found]
        return [each.role for each in found]

    def roles_for_code(self, code: str) -> list[str]:
        """An import cannot wait for a download, so whatever the code names is fetched first."""
        words = set(re.findall(r"\w+", re.sub(r"(?m)^\s*#.*", "", code)))
        return self.roles_for([*words, *(_IMPLIED[word] for word in words & _IMPLIED.keys())])

    @property
    def tool(self) -> ToolDefinition:
        installed = [each.name for each in self.packages if each.offered]
        advice = [
            "Use openpyxl to write xlsx.",
            "pandas.read_sql(sql, db) gives a data frame."
            if "pandas" in installed
            else "There is no pandas: use SQL.",
            "Open matplotlib figures are shown to the user."
            if "matplotlib" in installed
            else "There is no matplotlib: use Chart.",
        ]
        description = (
            "Run Python in a private notebook, with no network. Variables last between calls. "
            "You get what is printed and the value of the last line, so keep those short. "
            "Attached files are in the working folder. Each attached table is already cleaned, "
            "typed and loaded into `db`, a sqlite3 connection, with dates as YYYY-MM-DD: query "
            "that, and do not parse the file again. "
            f"To show something to the user, call show() with Table(name, rows) or {_CHART}; "
            "rows can be db.execute(sql). A file that you write becomes a download, which your "
            "answer can link to as [totals](totals.xlsx). "
            f"Installed, beside the standard library: {', '.join(installed)}. "
            f"Nothing else can be installed. {' '.join(advice)}"
        )
        schema = {
            "type": "object",
            "properties": {"code": {"type": "string"}},
            "required": ["code"],
            "additionalProperties": False,
        }
        # It changes nothing outside the sandbox, so nobody is asked.
        hints = Annotations(read_only_hint=True, untrusted_content_hint=True)
        return ToolDefinition(RUN_PYTHON, description, schema, None, hints, "PYTHON")
