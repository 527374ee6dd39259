"""The set `pdf_pages`: pages of born-digital PDFs, labelled by their own text layer."""

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from ..formats.pdf import label_page
from ..formats.pdf_glyphs import read_glyphs
from ..geometry.boxes import signed_area
from ..pdf import open_page
from .building import Job
from .material import PageChoice, find_pdfs, interleaved, page_choices, random_source
from .samples import MAX_PIXELS, Sample

_MOST_PAGES_EACH = 5
# Business papers are what people bring most, and many of the invoices turn out to be scans.
_WEIGHTS = {"invoices": 3.5, "tax_forms": 1.5}
_EM_PIXELS = (19, 27)
_LEAST_EM_PIXELS = 13
_LEAST_WORDS = 25


def jobs(root: Path, seed: int) -> list[Job]:
    groups = defaultdict(list)
    for path in find_pdfs(root / "pdfs"):
        folders = path.relative_to(root / "pdfs").parts[:-1]
        # Each package of manuals is in another script, so each counts as a set.
        groups["/".join(folders[: 2 if folders[:1] == ("manuals",) else 1])].append(path)
    choices = interleaved(
        (page_choices(paths, _MOST_PAGES_EACH, seed), _WEIGHTS.get(name, 1))
        for name, paths in groups.items()
    )
    return [partial(_label, choice) for choice in choices]


def _label(choice: PageChoice) -> Sample | None:
    if not (located := choice.locate()):
        return None
    with open_page(*located) as page:
        if page.scan_scale or not len(glyphs := read_glyphs(page)):
            return None
        em = float(np.median(glyphs.em))
        wanted = random_source(choice.seed, f"{choice.path.name} {choice.rank}").uniform(
            *_EM_PIXELS
        )
        scale = min(wanted / em, page.largest_scale(MAX_PIXELS))
        if scale * em < _LEAST_EM_PIXELS:
            return None
        sample = Sample(*label_page(page, page.size(scale), glyphs))
    return sample if _is_mostly_labelled(sample) else None


def _is_mostly_labelled(sample: Sample) -> bool:
    if sum(not word.ignore for word in sample.words) < _LEAST_WORDS:
        return False
    areas = signed_area(np.array([line.polygon for line in sample.lines]))
    return bool(areas[[not line.ignore for line in sample.lines]].sum() > 0.35 * areas.sum())
