"""Pictures from thumbnails to posters, and a new size at every call."""

from pathlib import Path
from statistics import mean

from .pictures import extremes, mixed_sizes
from .processes import OURS, PEERS, time_calls
from .tables import table

_CHANGES, _SIDES = 12, (400, 1600)


def measure(files: list[Path], scratch: Path) -> str:
    groups = {name: [path] for name, path in extremes(scratch).items()}
    changing = mixed_sizes(files, _CHANGES, _SIDES, scratch)
    groups["Ever-changing sizes, {} to {} a side".format(*_SIDES)] = changing
    calls = [files[0], *(path for group in groups.values() for path in group for _ in range(2))]

    rows = {name: [name] for name in groups}
    for contender in OURS | PEERS:
        times = iter(time_calls(contender, calls)["times"][1:])
        for name, group in groups.items():
            first, second = zip(*((next(times), next(times)) for _ in group), strict=True)
            rows[name].append(f"{mean(first):.0f} / {mean(second):.0f}")
    return table(
        "Milliseconds for the first call at a size / for the next. The last row is a mean over\n"
        f"{_CHANGES} stretched photos; the others are generated. The peer shrinks large pictures.",
        ["Picture", *OURS, *PEERS],
        rows.values(),
    )
