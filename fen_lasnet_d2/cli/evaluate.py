"""`fen-lasnet evaluate`"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..files import replacing
from ..formats.reading import read_set
from ..scoring.protocols import PROTOCOLS, matcher, pair_results
from ..scoring.tally import Tally
from .console import add_set_arguments, fraction, say, say_problems


def add_arguments(parser: ArgumentParser) -> None:
    add_set_arguments(parser, "truth")
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a folder, zip or file, in any format")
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


def run(options: Namespace) -> int:
    if options.report and options.report.suffix.lower() not in (".html", ".htm"):
        options.wrong_call("--report takes a name that ends in .html")
    labelled = read_set(options.truth, options.format, options.images, need_images=False)
    say_problems(labelled.problems)
    truths = labelled.images
    results, strays = pair_results(truths, read_set(options.results, need_images=False).images)
    if not any(results):
        raise InputError(f"no result is for an image of {options.truth}", options.results)
    if strays:
        say(f"warning: left out {len(strays)} results with no labels, such as {strays[0].name}")
    if missing := sum(result is None or bool(result.error) for result in results):
        say(f"warning: {missing} of {len(truths)} images have no result, so no detections")

    match = matcher(options.protocol, options.iou)
    found = [result.regions if result else [] for result in results]
    tally = Tally.of(match(truth.regions, each) for truth, each in zip(truths, found, strict=True))
    if options.json:
        counts = {"images": len(truths), "truths": tally.truths, "detections": tally.detections}
        print(json.dumps(tally.figures() | counts))
    else:
        print(
            "precision {precision:.4f}  recall {recall:.4f}  hmean {hmean:.4f}".format(
                **tally.figures()
            )
        )
    if options.report:
        from ..report.page import render

        for truth, result in zip(truths, results, strict=True):
            truth.path = truth.path or (result.path if result else None)
        method = f"IoU above {options.iou:g}" if options.protocol == "iou" else options.protocol
        with replacing(options.report) as partial:
            page = render(
                truths, found, match, f"{options.results} against {options.truth}, {method}"
            )
            partial.write_text(page, encoding="utf-8", errors="replace")
    return 0
