"""`fen-lasnet detect` on a whole folder, beside a loop over the same files."""

from pathlib import Path
from statistics import mean, median

from .processes import DEFAULT, MODELS, PEER, time_calls, watch_detect
from .tables import table


def measure(images: Path, files: list[Path], rounds: int) -> str:
    def command(model: str) -> tuple[float, float]:
        run = watch_detect(model, [images], files[0])
        return 1000 * run["seconds"] / len(run["peaks"]), run["peaks"][-1]

    def loop(name: str) -> tuple[float, float]:
        run = time_calls(name, files)
        return mean(run["times"][1:]), run["peak"]

    # These two are close, so they take turns.
    close = zip(*((command(DEFAULT), loop(DEFAULT)) for _ in range(rounds)), strict=True)
    ours, looped = (map(median, zip(*runs, strict=True)) for runs in close)
    rows = {
        f"`detect`, {DEFAULT}": ours,
        **{f"`detect`, {model}": command(model) for model in MODELS if model != DEFAULT},
        f"A loop, {DEFAULT}": looped,
        f"A loop, {PEER}": loop(PEER),
    }
    return table(
        f"All {len(files)} photos. The command's time includes its start, and a loop's does not.",
        ["Run", "ms an image", "Peak MiB"],
        ([name, f"{each:.1f}", f"{peak:.0f}"] for name, (each, peak) in rows.items()),
    )
