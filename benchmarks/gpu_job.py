"""All that waits for a GPU, most useful first, in calls that each end within a time limit.

    python benchmarks/gpu_job.py [--minutes 9] [--output output/gpu] [--only PIECE ...]

Each call goes on where the last one stopped. A training run is stopped by SIGTERM, so it saves.
Status 3 means that more is left. `--tiny` takes the same steps in miniature, on any machine.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
MORE_IS_LEFT = 3
SECONDS_TO_SAVE = 20
TINY = {
    "DATASETS.TRAIN": "('synthetic_train',)",
    "DATASETS.TRAIN_SHARES": "(1,)",
    "DATASETS.TEST": "()",
    "MODEL.BACKBONE.PRETRAINED": "",
    "INPUT.TEXT_CROP.SIZE": 96,
    "DATALOADER.NUM_WORKERS": 0,
    "SOLVER.COMPILE": "",
    "SOLVER.IMS_PER_BATCH": 2,
    "SOLVER.DECAY_START": 1,
    "SOLVER.MAX_ITER": 3,
}


def pieces(output, tiny):
    """Each one's name, and its arguments to Python."""

    def train(name, keys=None):
        keys = {"OUTPUT_DIR": output / name} | (keys or {}) | (TINY if tiny else {})
        pairs = (str(each) for pair in keys.items() for each in pair)
        return [ROOT / "train_net.py", "--config-file", f"recipes/{name}.yaml", "--resume", *pairs]

    def after(name):
        return {"MODEL.WEIGHTS": output / name / "model_final.pth"}

    fast = {"DATALOADER.NUM_WORKERS": 12, "SOLVER.COMPILE": "reduce-overhead"}
    return {
        "tests": ["-m", "pytest", ROOT / "tests/training/test_cuda.py"],
        "speed": [ROOT / "benchmarks/gpu.py", *(["--device", "cpu", "--tiny"] if tiny else [])],
        "icdar2015": train("icdar2015", fast),
        "fen": train("fen", fast),
        "r50_corpus": train("r50_corpus"),
        "r50_icdar2015": train("r50_icdar2015", after("r50_corpus")),
        "r50_fen": train("r50_fen"),
    }


def finishes(arguments, log, deadline):
    """False if it had to be stopped."""
    with open(log, "a") as file:
        # In a group of its own, so that its workers stop with it.
        call = [sys.executable, *arguments]
        work = subprocess.Popen(call, stdout=file, stderr=file, process_group=0)
    try:
        if work.wait(deadline - SECONDS_TO_SAVE - time.monotonic()):
            sys.exit(f"it failed: see {log}")
        return True
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        os.killpg(work.pid, signal.SIGTERM)
    try:
        work.wait(SECONDS_TO_SAVE)
    except subprocess.TimeoutExpired:  # It is in the middle of compiling, or of an evaluation.
        os.killpg(work.pid, signal.SIGKILL)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=9)
    parser.add_argument("--output", type=Path, default=Path("output/gpu"))
    parser.add_argument("--only", nargs="+", choices=list(pieces(Path(), False)))
    parser.add_argument("--tiny", action="store_true")
    options = parser.parse_args()
    deadline = time.monotonic() + 60 * options.minutes
    options.output.mkdir(parents=True, exist_ok=True)
    for name, arguments in pieces(options.output, options.tiny).items():
        done = options.output / f"{name}.done"
        if done.exists() or (options.only and name not in options.only):
            continue
        print(name, flush=True)
        if not finishes(arguments, done.with_suffix(".log"), deadline):
            sys.exit(MORE_IS_LEFT)
        done.touch()


if __name__ == "__main__":
    main()
