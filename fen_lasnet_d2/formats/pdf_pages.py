"""A PDF as a label file for its own pages."""

from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..images import Page, pages
from ..pdf import open_page
from .annotations import LabelledImage, Problem


def read_pages(path: Path, name: str, level: str) -> Iterator[LabelledImage | Problem]:
    """Each page's "words" or "lines", or why it has none. Like a damaged image, it is skipped."""
    try:
        numbers = [page.number for page in pages(path) if isinstance(page, Page)]
    except InputError as error:
        yield Problem(str(path), f"{error.cause}; skipped")
        return
    for number in numbers or [1]:
        try:
            yield _read_page(path, name, number, level)
        except InputError as error:
            yield Problem(f"{path}: page {number}", f"{error.cause}; skipped")


def _read_page(path: Path, name: str, number: int, level: str) -> LabelledImage:
    from .pdf import page_regions

    with open_page(path, number) as page:
        if page.scan_scale:
            raise InputError("is a scan, whose text layer is missing or only a machine's guess")
    regions = page_regions(path, number, level)
    for region in regions:
        region.place = f"{path}: page {number}"
    return LabelledImage(name, regions, path, page=number)
