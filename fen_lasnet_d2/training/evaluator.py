"""Precision, recall and H-mean from Detectron2's evaluation loop."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from detectron2.data import MetadataCatalog
from detectron2.evaluation import DatasetEvaluator
from detectron2.structures import Instances
from detectron2.utils import comm

from ..data.catalog import categories_in, load_records
from ..data.records import of_classes, regions_of
from ..formats.annotations import Region
from ..geometry.boxes import Array, boxes_to_quads, enclosing_boxes
from ..modeling.instances import rotated_boxes
from ..scoring.classes import tally_by_class, within_classes
from ..scoring.protocols import matcher
from ..scoring.tally import Tally


class TextEvaluator(DatasetEvaluator):
    """Scores any model's `pred_polygons`, `pred_masks` or `pred_boxes`, upright or rotated."""

    def __init__(
        self,
        dataset_name: str,
        protocol: str | None = None,
        *,
        threshold: float = 0.0,
        stricter_ious: Sequence[float] = (0.6, 0.7, 0.8),
        classes: Sequence[str] = (),
    ) -> None:
        """
        Args:
            protocol: "iou", "deteval" or "icdar2013". The default is the dataset's own.
            threshold: the lowest score that counts. Our models apply `TEST.TEXT.THRESHOLD`
                themselves; set this for a model that does not.
            stricter_ious: under "iou", also report at these, as `hmean@0.7` and so on.
            classes: the model's, as `MODEL.CLASSES`. Other categories are left out, and with
                several a match needs the right class. With none, every class is text.
        """
        records, categories = load_records(dataset_name), categories_in(dataset_name)
        known = classes if set(classes) & set(categories) else ()
        self._truths = {_key(e): of_classes(regions_of(e, categories), known) for e in records}
        self._classes = known if len(known) > 1 else ()
        protocol = protocol or MetadataCatalog.get(dataset_name).get("text_protocol", "iou")
        self._matchers = {"": matcher(protocol)}
        if protocol == "iou":
            self._matchers |= {f"@{iou:g}": matcher(protocol, iou) for iou in stricter_ious}
        self._threshold = threshold
        self.reset()

    def reset(self) -> None:
        self._found: dict[tuple[str, int | None], list[Region]] = {}

    def process(self, inputs: list[dict[str, Any]], outputs: list[dict[str, Any]]) -> None:
        for given, output in zip(inputs, outputs, strict=True):
            instances = output["instances"].to("cpu")
            instances = instances[instances.scores >= self._threshold]
            regions = list(map(Region, _polygons(instances)))
            for n, region in enumerate(regions) if self._classes else ():
                region.category = self._classes[int(instances.pred_classes[n])]
            self._found[_key(given)] = regions

    def evaluate(self) -> dict[str, dict[str, float]]:
        """`{"text": {"precision", "recall", "hmean", ...}}` in percent, on the main process."""
        found = {name: each for part in comm.gather(self._found) for name, each in part.items()}
        if not comm.is_main_process():
            return {}
        figures: dict[str, float] = {}
        truths, guesses = list(self._truths.values()), [found.get(k, []) for k in self._truths]
        for suffix, match in self._matchers.items():
            tally = Tally.of(
                map(within_classes(match) if self._classes else match, truths, guesses)
            )
            figures |= {name + suffix: 100 * value for name, value in tally.figures().items()}
        if self._classes:
            tallies = tally_by_class(truths, guesses, self._matchers[""])
            figures |= {f"hmean-{name}": 100 * tally.hmean for name, tally in tallies.items()}
        return {"text": figures}


def _key(record: dict[str, Any]) -> tuple[str, int | None]:
    return record["file_name"], record.get("page")


def _polygons(instances: Instances) -> Sequence[Array] | Array:
    if instances.has("pred_polygons"):
        return [parts[0].reshape(-1, 2) for parts in instances.pred_polygons]
    if not instances.has("pred_masks"):
        return boxes_to_quads(rotated_boxes(instances.pred_boxes))
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    masks = (mask.numpy().astype(np.uint8) for mask in instances.pred_masks if mask.any())
    hulls = (cv2.convexHull(cv2.findNonZero(mask)).reshape(-1, 1, 2) for mask in masks)
    return boxes_to_quads(enclosing_boxes([(hull + corners).reshape(-1, 2) for hull in hulls]))
