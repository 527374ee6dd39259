"""FEN's Table 1 for our small backbone: train each row, export it, then score and time it.

    python benchmarks/fen_table1.py [--steps 6000] [--runs output/table1]

A run that is finished is not trained again. Each logs its validation F every 1,000 steps, to show
whether it has levelled off. The intervals hold 95% of 2,000 resamplings of the test images.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from fen_lasnet_d2 import TextDetector, get_config
from fen_lasnet_d2.data.catalog import load_records
from fen_lasnet_d2.data.records import regions_of
from fen_lasnet_d2.export.folder import export_model
from fen_lasnet_d2.scoring.analysis import sweep
from fen_lasnet_d2.scoring.protocols import matcher
from fen_lasnet_d2.scoring.tally import Tally
from fen_lasnet_d2.training.torch_backend import load_model

# Each row's config, and the config that trains its weights.
ROWS = {
    "R-FCN": ("table1_rfcn", "table1_rfcn"),
    "R-FCN + positives mining": ("table1_mining", "table1_mining"),
    "R-FCN + enhancement stem": ("table1_stem", "table1_stem"),
    "FEN": ("table1_full", "table1_full"),
    "FEN, multi-scale": ("table1_multi_scale", "table1_full"),
}
THRESHOLDS = [twentieths / 20 for twentieths in range(6, 20)]
TIMED_IMAGES = 40
RESAMPLINGS = 2000


def train(name, runs, steps):
    weights = runs / name / "model_final.pth"
    if not weights.exists():
        script = Path(__file__).parents[1] / "train_net.py"
        options = ["--resume", "SOLVER.MAX_ITER", str(steps), "OUTPUT_DIR", weights.parent]
        call = [sys.executable, script, "--config-file", f"fen/{name}.yaml", *options]
        subprocess.run(call, check=True, stdout=sys.stderr)
    return weights


def score(detector, records, thresholds):
    """(thresholds, images, 4): the fields of each image's `Tally`."""
    detector.search = replace(detector.search, threshold=min(thresholds))
    found = [each.to_labels().regions for each in detector([r["file_name"] for r in records])]
    tallies = (
        sweep([regions_of(record)], [own], matcher("deteval"), thresholds)
        for record, own in zip(records, found, strict=True)
    )
    return np.swapaxes([list(map(astuple, each)) for each in tallies], 0, 1)


def total(counts):
    return Tally(*counts.sum(axis=0))


def interval(values, sign=""):
    low, high = np.percentile(values, (2.5, 97.5))
    return f"{low:{sign}.3f} to {high:{sign}.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--runs", type=Path, default=Path("output/table1"))
    options = parser.parse_args()
    training, test = load_records("icdar2013_trainval")[::2], load_records("icdar2013_test")
    calibration = [Path(record["file_name"]) for record in training]

    detectors, counts = {}, {}
    with tempfile.TemporaryDirectory() as scratch:
        for number, (row, (config, trained)) in enumerate(ROWS.items()):
            cfg, folder = get_config(f"fen/{config}.yaml"), Path(scratch, str(number))
            model = load_model(cfg, train(trained, options.runs, options.steps))
            export_model(model, cfg, folder, calibration)
            detectors[row] = TextDetector(folder)
            tried = score(detectors[row], training, THRESHOLDS)
            best = THRESHOLDS[np.argmax([total(each).hmean for each in tried])]
            (counts[row],) = score(detectors[row], test, [best])

    seconds = dict.fromkeys(ROWS, 0.0)
    for record in test[:: len(test) // TIMED_IMAGES][:TIMED_IMAGES]:
        for row, detector in detectors.items():
            detector(record["file_name"])  # A new size costs every row the same.
            started = time.perf_counter()
            detector(record["file_name"])
            seconds[row] += (time.perf_counter() - started) / TIMED_IMAGES
    # Every row gets the same draws, so that their differences are paired.
    draws = np.random.default_rng(0).integers(len(test), size=(RESAMPLINGS, len(test)))
    drawn = {row: np.array([total(counts[row][each]).hmean for each in draws]) for row in ROWS}
    print("| Row | Precision | Recall | F | Interval | Over R-FCN | ms an image | Time |")
    print("|---" * 8 + "|")
    for row in ROWS:
        figures = " | ".join(f"{each:.3f}" for each in total(counts[row]).figures().values())
        print(
            f"| {row} | {figures} | {interval(drawn[row])} "
            f"| {interval(drawn[row] - drawn['R-FCN'], '+')} "
            f"| {1000 * seconds[row]:.1f} | {seconds[row] / seconds['R-FCN']:.2f}x |"
        )


if __name__ == "__main__":
    main()
