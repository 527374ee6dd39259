"""Whether memory stays flat over a long run of mixed sizes."""

from itertools import cycle, islice
from pathlib import Path

from .pictures import mixed_sizes
from .processes import DEFAULT, watch_detect
from .tables import table

_SIZES, _SIDES = 500, (64, 1280)


def measure(files: list[Path], count: int, scratch: Path) -> str:
    paths = mixed_sizes(files, min(_SIZES, count), _SIDES, scratch)
    peaks = watch_detect(DEFAULT, list(islice(cycle(paths), count)), files[0])["peaks"]
    marks = [max(count * tenths // 10, 1) for tenths in (1, 2, 4, 6, 8, 10)]
    return table(
        f"`fen-lasnet detect` on photos of {len(paths)} sizes in turn, "
        "from {} to {} a side.".format(*_SIDES),
        ["Images done", *map(str, marks)],
        [["Peak MiB", *(f"{peaks[mark - 1]:.0f}" for mark in marks)]],
    )
