"""One self-contained HTML page about a set of results."""

import base64
import contextlib
import io
from collections.abc import Mapping, Sequence
from html import escape

import numpy as np
from PIL import Image

from ..errors import InputError
from ..formats.annotations import LabelledImage, Region
from ..formats.pages import title
from ..geometry.boxes import Mask
from ..images import Picture, Pixels
from ..rendering import AMBER, GREEN, GREY, RED, draw_outlines
from ..scoring.analysis import recall_by_group, sweep
from ..scoring.protocols import Matcher
from ..scoring.tally import Outcome, Tally
from .curve import draw_curve

_WORST_SHOWN = 12
_MISSES_NAMED = 12
_PICTURE_SIDE = 1000
_KEY = {"hit": GREEN, "miss": RED, "false alarm": AMBER, "don't-care": GREY}
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 1100px; margin: 2em auto; padding: 0 1em;
       color: #222; background: #fff; overflow-wrap: anywhere }
.row { display: flex; flex-wrap: wrap; gap: 1em 3em; align-items: flex-start }
.figure b { display: block; font-size: 2em }
td, th { padding: 1px 8px; text-align: right; white-space: nowrap }
caption { text-align: left; font-weight: bold }
figure { margin: 0; flex: 1 1 100% } img, svg { max-width: 100% }
.key { border-bottom: 4px solid; margin-right: 1em }
"""


def render(
    truths: Sequence[LabelledImage],
    found: Sequence[Sequence[Region]],
    match: Matcher,
    heading: str,
    by_class: Mapping[str, Tally] | None = None,
) -> str:
    regions = [image.regions for image in truths]
    outcomes = list(map(match, regions, found))
    tally = Tally.of(outcomes)
    figures = {"H-mean": tally.hmean, "precision": tally.precision, "recall": tally.recall}
    headline = (
        f'<div class="figure"><b>{value:.3f}</b>{name}</div>' for name, value in figures.items()
    )
    key = (
        f'<span class="key" style="border-color: rgb{c}">{name}</span>' for name, c in _KEY.items()
    )
    worst = sorted(range(len(truths)), key=lambda index: -sum(_failures(outcomes[index])))
    pictures = (
        _figure(truths[index], found[index], outcomes[index])
        for index in worst[:_WORST_SHOWN]
        if sum(_failures(outcomes[index]))
    )
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Text detection report</title><link rel="icon" href="data:,"><style>{_STYLE}</style>
<h1>Text detection report</h1>
<p>{escape(heading)}. {len(truths)} images, {tally.truths} cared-for boxes, {tally.detections}
counted detections.</p>
<div class="row">{"".join(headline)}</div>{_class_table(by_class) if by_class else ""}
<h2>Precision and recall</h2>{_curve(regions, found, match)}
<h2>Recall by kind of text</h2><div class="row">{_tables(regions, outcomes)}</div>
<h2>Worst images</h2><p>{"".join(key)}</p>
<div class="row">{"".join(pictures) or "No failures."}</div>
</html>
"""


def _class_table(by_class: Mapping[str, Tally]) -> str:
    rows = "".join(
        f"<tr><th>{escape(name or '(no class)')}<td>{tally.truths}<td>{tally.hmean:.3f}"
        f"<td>{tally.precision:.3f}<td>{tally.recall:.3f}"
        for name, tally in by_class.items()
    )
    return (
        "<h2>By class</h2><p>On this page, a hit must also have the right class.</p>"
        f"<table><tr><th><th>boxes<th>H-mean<th>precision<th>recall{rows}</table>"
    )


def _curve(
    truths: Sequence[Sequence[Region]], found: Sequence[Sequence[Region]], match: Matcher
) -> str:
    scores = [each.score for regions in found for each in regions if each.score is not None]
    if not scores:
        return "<p>These results hold no scores, so they have no curve.</p>"
    thresholds = np.unique(np.quantile(scores, np.linspace(0, 0.98, 30), method="lower")).tolist()
    tallies = sweep(truths, found, match, thresholds)
    best = max(range(len(tallies)), key=lambda index: tallies[index].hmean)
    return (
        f"{draw_curve(thresholds, tallies)}<p>Best threshold found by a sweep over these same "
        f"images: {thresholds[best]:.3f}, with H-mean {tallies[best].hmean:.3f}. That figure is "
        "optimistic; the one at the top is for the results as given. The curve ends at the lowest "
        "score in the results: detect with <code>--threshold 0</code> to see all of it.</p>"
    )


def _tables(truths: Sequence[Sequence[Region]], outcomes: Sequence[Outcome]) -> str:
    tables = []
    for name, groups in recall_by_group(truths, outcomes).items():
        rows = "".join(
            f'<tr><td>{span}<td>{count}<td>{recall:.2f}<td><meter value="{recall:.3f}"></meter>'
            for span, count, recall in groups
        )
        tables.append(
            f"<table><caption>By {name}</caption><tr><th><th>boxes<th>recall{rows}</table>"
        )
    return "".join(tables)


def _failures(outcome: Outcome) -> tuple[int, int]:
    misses = outcome.cared & (outcome.recall_credits == 0)
    return int(misses.sum()), int((outcome.counted & (outcome.precision_credits == 0)).sum())


def _figure(image: LabelledImage, found: Sequence[Region], outcome: Outcome) -> str:
    def chosen(regions: Sequence[Region], mask: Mask) -> list[Region]:
        return [regions[index] for index in np.flatnonzero(mask).tolist()]

    missed = chosen(image.regions, outcome.cared & (outcome.recall_credits == 0))
    layers = {
        GREY: chosen(image.regions, ~outcome.cared),
        GREEN: chosen(found, outcome.precision_credits > 0),
        AMBER: chosen(found, outcome.counted & (outcome.precision_credits == 0)),
        RED: missed,
    }
    pixels, scale = _canvas(image, found)
    for colour, regions in layers.items():
        draw_outlines(pixels, (region.polygon * scale for region in regions), colour)
    data = io.BytesIO()
    Image.fromarray(pixels).save(data, "JPEG", quality=85, subsampling=0)
    words = ", ".join(region.text for region in missed[:_MISSES_NAMED] if region.text)
    caption = "{}: {} missed, {} false".format(title(image), *_failures(outcome))
    caption += words and f". Missed: {words}"
    encoded = base64.b64encode(data.getvalue()).decode()
    return (
        f'<figure><img alt="" src="data:image/jpeg;base64,{encoded}">'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _canvas(image: LabelledImage, found: Sequence[Region]) -> tuple[Pixels, float]:
    """The image, or a blank sheet where there is none, and its scale."""
    with contextlib.suppress(InputError):
        if image.path:
            picture = Picture(image.path, image.page)
            scale = _PICTURE_SIDE / max(picture.size)
            return picture.resized(picture.scaled_size(scale)).copy(), scale
    corners = np.concatenate([region.polygon for region in (*image.regions, *found)])
    extent = np.maximum(corners.max(axis=0) * 1.05, 1)
    scale = _PICTURE_SIDE / float(extent.max())
    width, height = np.ceil(extent * scale).astype(int)
    return np.full((height, width, 3), 245, np.uint8), scale
