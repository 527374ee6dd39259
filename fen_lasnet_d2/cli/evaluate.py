"""`fen-lasnet evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import is_occupied, replacing
from ..formats.annotations import LabelledImage, LabelledSet, count_categories
from ..formats.pages import title
from ..formats.reading import read_set
from ..formats.sniffing import FORMATS
from ..scoring.classes import RegionsByImage, share_classes, tally_by_class, within_classes
from ..scoring.protocols import PROTOCOLS, Matcher, matcher, pair_results
from ..scoring.sizes import check_scale, check_stated_sizes
from ..scoring.tally import Tally
from .console import add_set_arguments, fraction, printable, say, say_problems


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser, "truth")
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a folder, zip or file, in any format")
    add("--results-format", choices=FORMATS, metavar="FORMAT", help="as --format, for the results")
    add("--protocol", choices=PROTOCOLS, default="iou")
    add(
        "--iou", type=fraction, default=0.5, metavar="T", help="for the iou protocol (default: 0.5)"
    )
    add("--json", action="store_true", help="print the figures as JSON fractions")
    add(
        "--report",
        type=Path,
        metavar="FILE.html",
        help="also write a page with curves and failures",
    )
    add("--overwrite", action="store_true", help="replace an earlier --report")


def run(options: Namespace) -> int:
    _check_report(options)
    labelled = read_set(options.truth, options.format, options.images, need_images=False)
    say_problems(labelled.problems)
    for note in labelled.notes:
        say(f"note: {note}")
    truths, results = labelled.images, _results_for(labelled, options)
    true = [truth.regions for truth in truths]
    found = [result.regions if result else [] for result in results]

    plain = matcher(options.protocol, options.iou)
    by_class = _tally_classes(true, found, plain)
    match = within_classes(plain) if by_class else plain
    figures = _figures(Tally.of(map(match, true, found))) | {"images": len(truths)}
    if by_class:
        figures["classes"] = {name: _figures(tally) for name, tally in by_class.items()}
        figures["ignoring_classes"] = _figures(Tally.of(map(plain, true, found)))
    print(json.dumps(figures) if options.json else _table(figures))

    if options.report:
        from ..report.page import render

        for truth, result in zip(truths, results, strict=True):
            if result and not truth.path:
                truth.path, truth.page = result.path, result.page
        method = f"IoU above {options.iou:g}" if options.protocol == "iou" else options.protocol
        heading = f"{options.results} against {options.truth}, {method}"
        with replacing(options.report) as partial:
            page = render(truths, found, match, heading, by_class)
            partial.write_text(page, encoding="utf-8", errors="replace")
    return 0


def _check_report(options: Namespace) -> None:
    report: Path | None = options.report
    if report and (report.suffix.lower() not in (".html", ".htm") or report.is_dir()):
        options.wrong_call("--report takes a file's name that ends in .html")
    if report and is_occupied(report) and not options.overwrite:
        raise InputError("exists; pass --overwrite to replace it", report)


def _results_for(labelled: LabelledSet, options: Namespace) -> list[LabelledImage | None]:
    """The result for each labelled image, where there is one."""
    try:
        given = read_set(options.results, options.results_format, None, False, labelled)
    except InputError as error:
        raise InputError(error.cause.replace("--format", "--results-format"), error.place) from None
    is_inside = options.results.resolve().parent.is_relative_to(options.truth.resolve())
    if is_inside and given.format == labelled.format:
        cause = f"holds the results, which were read as its labels too; move {options.results} out"
        raise InputError(cause, options.truth)
    results, strays = pair_results(labelled.images, given.images)
    pairs = [(a, b) for a, b in zip(labelled.images, results, strict=True) if b]
    if not pairs:
        raise InputError(f"no result is for an image of {options.truth}", options.results)
    # A text file says nothing of its image: any size came from a like-named one near it.
    if not FORMATS[given.format].region_line:
        check_stated_sizes(pairs)
    check_scale(pairs)
    if strays:
        example = title(strays[0])
        say(f"warning: left out {len(strays)} results with no labels, such as {example}")
    if missing := sum(result is None or bool(result.error) for result in results):
        say(f"warning: {missing} of {len(results)} images have no result, so no detections")
    return results


def _tally_classes(true: RegionsByImage, found: RegionsByImage, match: Matcher) -> dict[str, Tally]:
    """Empty unless the two sides can be scored by class."""
    if share_classes(true, found):
        return tally_by_class(true, found, match)
    if (ours := count_categories(true)) and (theirs := count_categories(found)):
        names = " against ".join(", ".join(sorted(side)[:3]) for side in (theirs, ours))
        say(f"warning: scored without classes, since their names differ: {names}")
    return {}


def _figures(tally: Tally) -> dict[str, Any]:
    return tally.figures() | {"truths": tally.truths, "detections": tally.detections}


def _table(figures: dict[str, Any]) -> str:
    rows = [("", figures)]
    if "classes" in figures:
        rows += [(name or "(no class)", each) for name, each in figures["classes"].items()]
        rows.append(("(ignoring classes)", figures["ignoring_classes"]))
    line = "precision {precision:.4f}  recall {recall:.4f}  hmean {hmean:.4f}"
    return "\n".join(f"{line.format(**row)}  {printable(name)}".rstrip() for name, row in rows)
