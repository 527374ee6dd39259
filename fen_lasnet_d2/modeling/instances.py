"""Detectron2's boxes as NumPy arrays."""

import numpy as np
from detectron2.structures import Boxes, RotatedBoxes

from ..geometry.boxes import Array, bounds_to_quads, rectangles_to_boxes


def rotated_boxes(boxes: Boxes | RotatedBoxes) -> Array:
    """(N, 5), from either kind."""
    values: Array = boxes.tensor.detach().cpu().numpy().astype(np.float64)
    return (
        values if isinstance(boxes, RotatedBoxes) else rectangles_to_boxes(bounds_to_quads(values))
    )
