"""Five kinds of picture, one at a time, from file to boxes, on default settings."""

from pathlib import Path
from statistics import mean

from PIL import Image

from fen_lasnet_d2.formats.splits import evenly
from fen_lasnet_d2.images import Picture

from .processes import PEER, time_calls
from .tables import table

_WARM_UP = 2


def measure(datasets: Path, count: int, scratch: Path) -> str:
    def some(folder: str, pattern: str, most: int) -> list[Path]:
        return evenly(sorted((datasets / folder).rglob(pattern)), most)

    def rendered(folder: str, size: tuple[int, int], most: int) -> list[Path]:
        upright = (p for p in some(folder, "*.pdf", 3 * most) if _is_upright(p))
        paths = {pdf: scratch / f"{size[0]}-{pdf.stem}.jpg" for pdf in evenly(list(upright), most)}
        for pdf, path in paths.items():
            Image.fromarray(Picture(pdf, 1).resized(size)).save(path, quality=90)
        return list(paths.values())

    kinds = {
        "ICDAR 2015 street photos": ("words", some("icdar2015/ch4_test_images", "*.jpg", count)),
        "MSRA-TD500 photos": ("lines", some("MSRA-TD500/test", "*.JPG", count // 2)),
        "SROIE receipts": ("lines", some("sroie/test", "*.jpg", count // 2)),
        "Forms of 760x1000": ("words", rendered("pdfs/tax_forms", (760, 1000), count // 4)),
        "A4 scans at 300 dpi": ("words", rendered("unlabelled/scans", (2480, 3508), count // 4)),
    }
    return table(
        "One picture at a time, from file to boxes, beside RapidOCR's detector on OpenVINO.",
        ["Pictures", "Model", "Megapixels run", "ms", "Peer's ms", "Speed", "Peak MiB", "Peer's"],
        ([name, model, *_compare(model, files)] for name, (model, files) in kinds.items() if files),
    )


def _is_upright(pdf: Path) -> bool:
    width, height = Picture(pdf, 1).size
    return width < height


def _compare(model: str, files: list[Path]) -> list[str]:
    ours, theirs = (time_calls(name, files[:1] * _WARM_UP + files) for name in (model, PEER))
    own, peer = (mean(run["times"][_WARM_UP:]) for run in (ours, theirs))
    megapixels = mean(ours["pixels"][_WARM_UP:]) / 1e6
    speeds = f"{megapixels:.2f}", f"{own:.1f}", f"{peer:.1f}", f"{peer / own:.1f}x"
    return [*speeds, f"{ours['peak']:.0f}", f"{theirs['peak']:.0f}"]
