"""What a build adds for [files] and [sandbox]."""

from pywidget.protocol.json_codec import dumps
from pywidget.sandbox.catalogue import Catalogue

from ..archives import gzipped
from ..built_in import BuiltIn
from ..project import Project
from ..toolchain import Toolchain
from .packages import offered_packages
from .runtime import runtime_files


def files_built_in(project: Project, toolchain: Toolchain) -> BuiltIn | None:
    """Files are read in a sandbox too, so this has all that the two tables need."""
    files, sandbox = project.settings.files, project.settings.sandbox
    if not (files or sandbox):
        return None
    accept = tuple(ending.lower() for ending in files.accept) if files else ()
    offered = offered_packages(toolchain, project)
    catalogue = Catalogue(accept, bool(sandbox), tuple(each.listing for each in offered))
    packs = runtime_files(toolchain) | {each.listing.role: each.pack for each in offered}
    packs["catalogue"] = gzipped(dumps(catalogue).encode())
    return BuiltIn("files", accept, packs, libraries=[each.library for each in offered])


def sandbox_built_in(project: Project, toolchain: Toolchain) -> BuiltIn | None:
    return BuiltIn("sandbox") if project.settings.sandbox else None
