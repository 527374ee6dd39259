"""The sets of the corpus, in the order in which they are built."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from . import generated, pdf_pages, photos, receipts, scans
from .building import Job


class Recipe(NamedTuple):
    """
    Attributes:
        jobs: from the datasets folder and a seed to the jobs, best first.
        images: how many there are at full size; None for a set that is always built whole.
    """

    jobs: Callable[[Path, int], Iterable[Job]]
    images: int | None


SETS = {
    "pdf_pages": Recipe(pdf_pages.jobs, 2400),
    "receipts": Recipe(receipts.jobs, None),
    "backgrounds": Recipe(photos.background_jobs, 1800),
    "scans": Recipe(scans.jobs, 700),
    "cartons": Recipe(photos.carton_jobs, 900),
    "signs": Recipe(partial(generated.jobs, "signs"), 2500),
    "pages": Recipe(partial(generated.jobs, "pages"), 3000),
    "crops": Recipe(partial(generated.jobs, "crops"), 1500),
}
