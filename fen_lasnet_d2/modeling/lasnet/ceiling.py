"""The paper's ceiling analysis: LAFS with the true confidence in place of the predicted one."""

from dataclasses import dataclass, fields

import numpy as np
from detectron2.structures import Instances

from ...decoders import LASNetDecoder
from ...decoders.lafs import ANGLE, Locations
from ...geometry.boxes import Array, scale_boxes, to_box_frame
from ...geometry.overlap import nearby_pairs
from ..instances import rotated_boxes


@dataclass(frozen=True, kw_only=True)
class CeilingDecoder(LASNetDecoder):
    truths: Instances

    @classmethod
    def of(cls, decoder: LASNetDecoder, truths: Instances) -> "CeilingDecoder":
        settings = {field.name: getattr(decoder, field.name) for field in fields(decoder)}
        return cls(**settings, truths=truths[truths.gt_classes >= 0])

    def locations(self, points: Array, raw: Array, size: tuple[int, int]) -> Locations:
        factors = np.divide(size, self.truths.image_size[::-1])
        truths = scale_boxes(rotated_boxes(self.truths.gt_boxes), factors)
        return with_true_confidence(super().locations(points, raw, size), truths)


def with_true_confidence(locations: Locations, truths: Array) -> Locations:
    """Each location inside one of the (N, 5) true boxes is ranked by its real error."""
    points = np.column_stack([locations.points, np.zeros((len(locations.points), 3))])
    place, owner = nearby_pairs(points, truths)
    radians = np.radians(truths[owner, 4])
    dx, dy = (locations.points[place] - truths[owner, :2]).T
    along, down = to_box_frame(dx, dy, radians)
    width, height = truths[owner, 2:4].T / 2
    geometry = np.column_stack(
        [height + down, width - along, height - down, width + along, radians]
    )
    inside = np.flatnonzero(geometry[:, :4].min(axis=1) > 0)
    inside = inside[np.unique(place[inside], return_index=True)[1]]
    place, owner = place[inside], owner[inside]

    predicted = locations.take(place)
    truth = predicted._replace(geometry=geometry[inside]).aligned(predicted.geometry[:, ANGLE])
    gap = np.abs(predicted.geometry - truth.geometry)
    least, most = np.full((len(truths), 5), np.inf), np.zeros((len(truths), 5))
    np.minimum.at(least, owner, gap)
    np.maximum.at(most, owner, gap)
    confidence = np.zeros_like(locations.confidence)
    confidence[place] = 1 - (gap - least[owner]) / np.maximum((most - least)[owner], 1e-6)
    return locations._replace(confidence=confidence)
