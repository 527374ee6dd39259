"""Pages in names: `report.pdf-page0002` stands for a page wherever only a name can say so."""

import re
from pathlib import PurePosixPath

from ..images import SUFFIXES_WITH_PDF
from .annotations import LabelledImage
from .pairing import written_path

_PAGE_NAME = re.compile(r"(.*(\.\w+))-page([0-9]{4,6})(?:\.png)?", re.DOTALL)


def split_page(name: str) -> tuple[str, int | None]:
    """The inverse of `saving.page_name`, with or without its `.png`."""
    match = _PAGE_NAME.fullmatch(name)
    if match and match[2].lower() in SUFFIXES_WITH_PDF and int(match[3]):
        return match[1], int(match[3])
    return name, None


def page_of(image: LabelledImage) -> tuple[PurePosixPath, int]:
    """The file and the page that it stands for. Where none is named, that is the first."""
    name, page = split_page(image.name)
    return written_path(name), image.page or page or 1


def title(image: LabelledImage) -> str:
    """Its name and any page, for messages."""
    return image.name if image.page is None else f"{image.name}, page {image.page}"
