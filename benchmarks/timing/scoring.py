"""`fen-lasnet evaluate` on the set, and on ten copies of it."""

import json
from pathlib import Path
from statistics import median

from .processes import time_command
from .tables import table

_COPIES = 10


def measure(images: Path, labels: Path, scratch: Path) -> str:
    found = scratch / "found.jsonl"
    time_command("detect", images, "--output", found)
    records = [json.loads(line) for line in found.read_text().splitlines()]
    sets = {
        len(records): (labels, found),
        len(records) * _COPIES: _multiply(records, labels, scratch / "copies"),
    }
    time_command("evaluate", labels, found)
    rows = []
    for count, paths in sets.items():
        seconds = median(time_command("evaluate", *paths) for _ in range(3))
        rows.append([count, f"{seconds:.2f}", f"{1000 * seconds / count:.2f}"])
    return table(
        "`fen-lasnet evaluate`, start-up included: the median of 3.",
        ["Images", "Seconds", "ms an image"],
        rows,
    )


def _multiply(records: list[dict], labels: Path, folder: Path) -> tuple[Path, Path]:
    """The same layout, with the images beside the labels, since their headers are read too."""
    for name in ("images", "labels"):
        (folder / name).mkdir(parents=True)
    with (folder / "found.jsonl").open("w") as file:
        for copy in range(_COPIES):
            for record in records:
                image = Path(record["image"]).absolute()
                twin = folder / "images" / f"{copy}_{image.name}"
                twin.symlink_to(image)
                label = labels.absolute() / f"gt_{image.stem}.txt"
                (folder / "labels" / f"gt_{twin.stem}.txt").symlink_to(label)
                print(json.dumps(record | {"image": str(twin)}), file=file)
    return folder / "labels", folder / "found.jsonl"
