"""`fen-lasnet detect` on a whole folder."""

from pathlib import Path

from .processes import MODELS, watch_detect
from .tables import table


def measure(images: Path) -> str:
    rows = []
    for model in MODELS:
        run = watch_detect(model, [images], next(images.glob("*.jpg")))
        count, peak = len(run["peaks"]), run["peaks"][-1]
        rows.append([model, count, f"{1000 * run['seconds'] / count:.1f}", f"{peak:.0f}"])
    return table(
        "`fen-lasnet detect` on the whole folder, with a later start included.",
        ["Model", "Images", "ms an image", "Peak MiB"],
        rows,
    )
