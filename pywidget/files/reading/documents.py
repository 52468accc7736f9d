"""Text and PDF files as numbered pages."""

import io
from collections.abc import Callable, Sequence
from functools import partial

from ...errors import ToolError

# In any script this is fewer tokens than a result may have by default, so a page arrives whole.
_PAGE_CHARACTERS = 6_000
_PDF_PAGE_CHARACTERS = 40_000
_SAMPLE_CHARACTERS = 300

Pages = Sequence[Callable[[], str]]


def text_pages(text: str) -> Pages:
    """A page ends with a line, unless that line is very long."""
    pages, start = [], 0
    while start < len(text):
        end = start + _PAGE_CHARACTERS
        if end < len(text):
            end = text.rfind("\n", end - _PAGE_CHARACTERS // 4, end) + 1 or end
        pages.append(partial(text.__getitem__, slice(start, end)))
        start = end
    return pages


def pdf_pages(data: bytes) -> Pages:
    import pypdf  # noqa: PLC0415

    try:
        return [page.extract_text for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except (pypdf.errors.FileNotDecryptedError, pypdf.errors.DependencyError) as error:
        raise ValueError("it is encrypted. Save a copy without a password") from error


def describe_document(kind: str, pages: Pages) -> str:
    start = " ".join(pages[0]().split())[:_SAMPLE_CHARACTERS] if pages else ""
    sample = f"It begins: {start}" if start else "Its first page has no text, and may be a scan."
    return f"{kind} of {len(pages):,} page{'s' * (len(pages) != 1)}, for files.read. {sample}"


def page_of(name: str, pages: Pages, number: int) -> str:
    if not 1 <= number <= len(pages):
        raise ToolError(f"{name} has no page {number}. Its last is page {len(pages)}.")
    text = pages[number - 1]()
    note = "" if text.strip() else " It has no text, and may be a scan."
    if len(text) > _PDF_PAGE_CHARACTERS:
        note = f" Only its first {_PDF_PAGE_CHARACTERS} characters follow."
    return f"[Page {number} of {len(pages)}.{note}]\n{text[:_PDF_PAGE_CHARACTERS]}"
