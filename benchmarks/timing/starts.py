"""From launching Python to the first result."""

import tempfile
from pathlib import Path
from statistics import median

from .processes import CONTENDERS, PEERS, time_calls
from .tables import table


def measure(file: Path, rounds: int, scratch: Path) -> str:
    first, later = ({name: [] for name in CONTENDERS} for _ in range(2))
    for _ in range(rounds):
        for name in CONTENDERS:
            later[name].append(time_calls(name, [file]))
            if name not in PEERS:
                empty = Path(tempfile.mkdtemp(dir=scratch))
                first[name].append(time_calls(name, [file], XDG_CACHE_HOME=empty))

    def cells(runs: list[dict[str, float]]) -> list[str]:
        seconds, peak = (median(run[key] for run in runs) for key in ("start", "peak"))
        return [f"{seconds:.2f}", f"{peak:.0f}"]

    return table(
        f"From launching Python to the first result: the median of {rounds}. Our first start ever\n"
        "compiles the graph, and later ones read it from the cache. The peer's are all alike.",
        ["Detector", "First start ever, s", "Peak MiB", "Later starts, s", "Peak MiB"],
        ([name, *cells(first[name] or later[name]), *cells(later[name])] for name in CONTENDERS),
    )
