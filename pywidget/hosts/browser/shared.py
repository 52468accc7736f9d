"""What all the controllers and runs of a page have in common."""

from dataclasses import dataclass, field

from ...conversation.pending import PendingSaves
from ...runtime.asides import Asides
from .bridge import Remote
from .file_link import FileLink
from .packs import Packs
from .page_link import PageLink
from .project_link import Scopes


@dataclass(frozen=True, slots=True)
class Shared:
    worker: Remote
    """The worker's own script, which has `fetch` and IndexedDB."""
    packs: Packs
    page_link: PageLink
    saves: PendingSaves
    files: FileLink
    scopes: Scopes
    asides: Asides = field(default_factory=Asides)
