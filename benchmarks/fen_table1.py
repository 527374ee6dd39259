"""FEN's Table 1 for our small backbone: train each row, export it, then score and time it.

    python benchmarks/fen_table1.py [--steps 2000] [--runs output/table1]

A run that is finished is not trained again.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from fen_lasnet_d2 import TextDetector, get_config
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.data.records import regions_of
from fen_lasnet_d2.export.folder import export_model
from fen_lasnet_d2.scoring.analysis import sweep
from fen_lasnet_d2.scoring.protocols import matcher
from fen_lasnet_d2.training.torch_backend import load_model

# Each row's config, and the config that trains its weights.
ROWS = {
    "R-FCN": ("table1_rfcn", "table1_rfcn"),
    "R-FCN + positives mining": ("table1_mining", "table1_mining"),
    "R-FCN + enhancement stem": ("table1_stem", "table1_stem"),
    "FEN": ("small", "small"),
    "FEN, multi-scale": ("table1_multi_scale", "small"),
}
THRESHOLDS = [twentieths / 20 for twentieths in range(6, 20)]
TIMED_IMAGES = 40


def train(name, runs, steps):
    weights = runs / name / "model_final.pth"
    if not weights.exists():
        script = Path(__file__).parents[1] / "train_net.py"
        options = ["--resume", "SOLVER.MAX_ITER", str(steps), "OUTPUT_DIR", weights.parent]
        call = [sys.executable, script, "--config-file", f"fen/{name}.yaml", *options]
        subprocess.run(call, check=True, stdout=sys.stderr)
    return weights


def score(detector, records, thresholds):
    detector.search = replace(detector.search, threshold=min(thresholds))
    found = [each.to_labels().regions for each in detector([r["file_name"] for r in records])]
    return sweep(list(map(regions_of, records)), found, matcher("deteval"), thresholds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--runs", type=Path, default=Path("output/table1"))
    options = parser.parse_args()
    training, test = load_records("icdar2013_trainval")[::2], load_records("icdar2013_test")
    calibration = [Path(record["file_name"]) for record in training]

    detectors, tallies = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, (row, (config, trained)) in enumerate(ROWS.items()):
            cfg, folder = get_config(f"fen/{config}.yaml"), Path(scratch, str(number))
            model = load_model(cfg, train(trained, options.runs, options.steps))
            export_model(model, cfg, folder, calibration)
            detectors[row] = TextDetector(folder)
            # Half regions lower every score, so each row needs its own threshold.
            best = np.argmax([each.hmean for each in score(detectors[row], training, THRESHOLDS)])
            (tallies[row],) = score(detectors[row], test, [THRESHOLDS[best]])

    seconds = dict.fromkeys(ROWS, 0.0)
    for record in test[:: len(test) // TIMED_IMAGES][:TIMED_IMAGES]:
        for row, detector in detectors.items():
            detector(record["file_name"])  # A new size costs every row the same.
            started = time.perf_counter()
            detector(record["file_name"])
            seconds[row] += (time.perf_counter() - started) / TIMED_IMAGES
    print("| Row | Precision | Recall | F | ms an image | Time |\n|---|---|---|---|---|---|")
    for row, tally in tallies.items():
        print(
            f"| {row} | {tally.precision:.3f} | {tally.recall:.3f} | {tally.hmean:.3f} "
            f"| {1000 * seconds[row]:.1f} | {seconds[row] / seconds['R-FCN']:.2f}x |"
        )


if __name__ == "__main__":
    main()
