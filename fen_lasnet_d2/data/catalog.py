"""Text datasets in Detectron2's catalog. Nothing is read until a set is asked for."""

import difflib
import logging
import os
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from detectron2.config import CfgNode
from detectron2.data import DatasetCatalog, MetadataCatalog

from .. import __version__
from ..errors import InputError
from ..files import cached
from ..formats.reading import Source, read_set
from ..formats.splits import split_part
from ..synthetic.saving import save_scenes
from ..synthetic.scenes import generate
from .corpus import CORPUS_SETS, read_corpus_set
from .records import Record, annotations_of, categories_of, regions_of, ribbons_of, to_records

_LOG = logging.getLogger(__name__)
_PROBLEMS_LOGGED = 20
_ONE_CLASS = ["text"]


class _Benchmark(NamedTuple):
    folder: str
    format: str
    protocol: str
    # For each split, the folders of its labels and of its images.
    train: tuple[str, str]
    test: tuple[str, str] | None
    level: str = "words"


_BENCHMARKS = {
    "icdar2015": _Benchmark(
        *("icdar2015", "icdar2015", "iou"),
        ("ch4_training_localization_transcription_gt", "ch4_training_images"),
        ("Challenge4_Test_Task1_GT", "ch4_test_images"),
    ),
    "icdar2013": _Benchmark(
        *("icdar2013", "icdar2013", "deteval"),
        ("Challenge2_Training_Task1_GT", "Challenge2_Training_Task12_Images"),
        ("Challenge2_Test_Task1_GT", "Challenge2_Test_Task12_Images"),
    ),
    "icdar2011": _Benchmark(
        *("icdar2011", "icdar2013", "deteval"),
        ("train-textloc", "train-textloc"),
        ("test-textloc-gt", "test-textloc-gt"),
    ),
    "td500": _Benchmark(
        "MSRA-TD500", "td500", "iou", ("train", "train"), ("test", "test"), "lines"
    ),
    "sroie": _Benchmark("sroie", "icdar2015", "iou", ("train", "train"), ("test", "test"), "lines"),
    "au_mstr": _Benchmark("au_mstr", "icdar2015", "iou", ("train", "train"), ("test", "test")),
    "born_digital": _Benchmark(
        *("born_digital", "icdar2013", "deteval"),
        ("Challenge1_Training_Task1_GT", "Challenge1_Training_Task12_Images"),
        None,
    ),
    "total_text": _Benchmark(
        "total_text", "polygons", "iou", ("train_gts", "train_images"), ("test_gts", "test_images")
    ),
    # MLT's test labels are not public; its published validation set stands in for them.
    "mlt2017": _Benchmark(
        *("mlt2017", "mlt", "iou"),
        ("ch8_training_localization_transcription_gt_v2", "ch8_training_images"),
        ("ch8_validation_localization_transcription_gt_v2", "ch8_validation_images"),
    ),
    "scenes": _Benchmark("scenes", "icdar2015", "iou", ("", ""), None),
    "line_scenes": _Benchmark("line_scenes", "icdar2015", "iou", ("", ""), None, "lines"),
    "prose": _Benchmark("prose", "icdar2015", "iou", ("", ""), None),
}
# Word-level sets that are also offered with their words joined into lines.
_JOINABLE = ("icdar2013", "icdar2015", "total_text")
# Seed and count of the plain scenes that need no folder of datasets.
_SYNTHETIC = {"synthetic_train": (1, 200), "synthetic_val": (2, 30)}


def register_text_dataset(
    name: str,
    source: Source,
    *,
    format: str | None = None,
    images: Source | None = None,
    part: str = "all",
    protocol: str = "iou",
) -> None:
    """Add a labelled set to Detectron2's catalog.

    Args:
        source: a folder, zip or label file. Its format is recognised unless `format` names it.
        images: the folder of images, if it is not in or beside `source`.
        part: "all"; "val" for every tenth image (every fifth of under 100); "train" for the rest.
        protocol: how `TextEvaluator` scores it by default.
    """
    if part not in ("all", "train", "val"):
        raise InputError(f'part is "all", "train" or "val", not {part!r}')
    folder = images and os.path.abspath(images)
    loader = partial(_load, os.path.abspath(source), format, folder, part, name)
    _register(name, loader, protocol)


def register_source(cfg: CfgNode) -> None:
    """Register the set that `DATASETS.SOURCE` names, in place of any earlier one."""
    source = cfg.DATASETS.SOURCE
    for part in ("train", "val", "all") if source.PATH else ():
        for catalog in (DatasetCatalog, MetadataCatalog):
            catalog.pop(f"source_{part}", None)
        register_text_dataset(
            f"source_{part}",
            source.PATH,
            format=source.FORMAT or None,
            images=source.IMAGES or None,
            part=part,
        )


def register_builtin_datasets() -> None:
    """A name that the host has already registered stays the host's."""
    loaders = {name: (partial(_load_synthetic, name), "iou") for name in _SYNTHETIC}
    for name, benchmark in _BENCHMARKS.items():
        for part in ("train", "val", "trainval", *(["test"] if benchmark.test else [])):
            loaders[f"{name}_{part}"] = (
                partial(_load_benchmark, benchmark, part),
                benchmark.protocol,
            )
            if name in _JOINABLE:
                loaders[f"{name}_lines_{part}"] = partial(_load_lines, benchmark, part), "iou"
    for name, part in product(CORPUS_SETS, ("train", "val")):
        loaders[f"corpus_{name}_{part}"] = partial(_load_corpus, name, part), "iou"
    for name, (loader, protocol) in loaders.items():
        if name not in DatasetCatalog:
            _register(name, loader, protocol)
            MetadataCatalog.get(name).thing_classes = _ONE_CLASS


def categories_in(name: str) -> list[str]:
    """A set's `thing_classes`, which are known only once it has been read."""
    metadata = MetadataCatalog.get(name)
    if metadata.get("thing_classes") is None:
        load_records(name)
    return list(metadata.get("thing_classes", _ONE_CLASS))


def load_records(name: str) -> list[Record]:
    """`DatasetCatalog.get`, with a short message for a misspelt or empty set."""
    if name not in DatasetCatalog:
        close = difflib.get_close_matches(name, DatasetCatalog.list())
        hint = f"; did you mean {' or '.join(close)}?" if close else ""
        raise InputError(f"no dataset is registered as {name!r}{hint}")
    records: list[Record] = DatasetCatalog.get(name)
    if not records:
        raise InputError("has no labelled images", name)
    return records


def _register(name: str, loader: Callable[[], list[Record]], protocol: str) -> None:
    DatasetCatalog.register(name, loader)
    MetadataCatalog.get(name).set(evaluator_type="text", text_protocol=protocol)


def _load(
    source: Source, format: str | None, images: Source | None, part: str, name: str = ""
) -> list[Record]:
    labelled = read_set(source, format, images)
    for problem in labelled.problems[:_PROBLEMS_LOGGED]:
        _LOG.warning("%s", problem)
    if labelled.problems[_PROBLEMS_LOGGED:]:
        _LOG.warning("%s has %d problems: see `fen-lasnet check`", source, len(labelled.problems))
    usable = [image for image in labelled.images if image.path]
    categories = categories_of(usable)  # Of every part, so that they are numbered alike.
    if name:
        vars(MetadataCatalog.get(name))["thing_classes"] = categories or _ONE_CLASS
    return to_records(split_part(usable, part), categories)


def _load_benchmark(benchmark: _Benchmark, part: str) -> list[Record]:
    root = _root() / benchmark.folder
    labels, images = benchmark.test if part == "test" and benchmark.test else benchmark.train
    for folder in (root / labels, root / images):
        if not folder.is_dir():
            raise InputError("no such folder; datasets/README.md says what goes there", folder)
    records = _load(root / labels, benchmark.format, root / images, part)
    return [record | {"level": benchmark.level} for record in records]


def _root() -> Path:
    return Path(os.environ.get("DETECTRON2_DATASETS", "datasets")).expanduser()


def _load_corpus(name: str, part: str) -> list[Record]:
    return read_corpus_set(_root() / "corpus" / name, part)


def _load_lines(benchmark: _Benchmark, part: str) -> list[Record]:
    return [
        record | {"level": "lines", "annotations": annotations_of(lines)}
        for record in _load_benchmark(benchmark, part)
        for _, lines in [ribbons_of(regions_of(record), level="words")]
    ]


def _load_synthetic(name: str) -> list[Record]:
    seed, count = _SYNTHETIC[name]
    scenes = (generate((seed, number), "plain", (320, 256)) for number in range(count))
    return _load(cached(f"{name}-{__version__}", partial(save_scenes, scenes)), None, None, "all")
