"""Compare our protocols with the Robust Reading Competition's own results, image by image.

    python benchmarks/official_scores.py FOLDER

Each folder in FOLDER holds gt.zip, submit.zip and expected_PROTOCOL.json.
"""

import argparse
import json
import sys
from pathlib import Path

from fen_lasnet_d2.formats.reading import read_set
from fen_lasnet_d2.scoring.protocols import matcher, pair_results
from fen_lasnet_d2.scoring.tally import Tally


def count_differences(expected_file: Path) -> int:
    protocol = expected_file.stem.removeprefix("expected_")
    expected = json.loads(expected_file.read_text())
    truths, submitted = (
        read_set(expected_file.with_name(name), need_images=False).images
        for name in ("gt.zip", "submit.zip")
    )
    outcomes, differences = [], 0
    for truth, result in zip(truths, pair_results(truths, submitted)[0], strict=True):
        outcomes.append(matcher(protocol)(truth.regions, result.regions if result else []))
        tally = Tally.of(outcomes[-1:])
        ours = tally.precision, tally.recall
        if not tally.truths:  # The scripts' convention for one image; it adds nothing to the total.
            ours = (
                float(not (tally.detections if protocol == "iou" else result and result.regions)),
                1.0,
            )
        theirs = expected["images"][truth.name]
        if max(abs(a - b) for a, b in zip(ours, theirs, strict=True)) > 1e-5:
            print(f"{protocol} {truth.name}: ours {ours}, official {theirs}")
            differences += 1
    total = Tally.of(outcomes).figures()
    print(f"{protocol}: {differences} of {len(truths)} images differ; {total}")
    return differences + sum(abs(total[key] - expected["total"][key]) > 1e-5 for key in total)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    files = sorted(parser.parse_args().folder.rglob("expected_*.json"))
    if not files:
        parser.error("no expected_*.json in that folder")
    sys.exit(sum(map(count_differences, files)) > 0)
