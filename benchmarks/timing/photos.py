"""One photo at a time, from file to boxes, on default settings."""

from pathlib import Path
from statistics import mean

from .processes import CONTENDERS, PEER, time_calls
from .tables import table

_WARM_UP = 3


def measure(files: list[Path], rounds: int) -> str:
    runs = {name: [] for name in CONTENDERS}
    # They take turns, so that a busy spell slows all of them.
    for _ in range(rounds):
        for name in CONTENDERS:
            runs[name].append(time_calls(name, files[:1] * _WARM_UP + files))
    times = {name: mean(t for run in runs[name] for t in run["times"][_WARM_UP:]) for name in runs}
    peaks = {name: max(run["peak"] for run in runs[name]) for name in runs}
    return table(
        f"One photo at a time, from file to boxes: the mean of {len(files) * rounds} calls.",
        ["Detector", "ms an image", "Speed", "Peak MiB"],
        (
            [name, f"{times[name]:.1f}", f"{times[PEER] / times[name]:.1f}x", f"{peaks[name]:.0f}"]
            for name in runs
        ),
    )
