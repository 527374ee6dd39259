"""Bending a sheet, with its labels, along an arc or a wave."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..geometry.boxes import Array
from .sheets import Sheet

_MOST_PAIRS = 16
# A label stays a quad if its edges stray from straight by less than this share of its height.
_STRAIGHT = 0.03


@dataclass(frozen=True)
class Arc:
    """Around (0, 0). A positive radius arches over it, and a negative one hangs below it."""

    radius: float

    def forward(self, x: Array, y: Array) -> tuple[Array, Array]:
        angle, reach = x / self.radius, self.radius - y
        return reach * np.sin(angle), -reach * np.cos(angle)

    def backward(self, x: Array, y: Array) -> tuple[Array, Array]:
        side = 1 if self.radius > 0 else -1
        return np.arctan2(side * x, -side * y) * self.radius, self.radius - side * np.hypot(x, y)


@dataclass(frozen=True)
class Wave:
    """A sine that advances `rate` radians a pixel, and whose steepest slope is `slope`."""

    rate: float
    slope: float
    phase: float

    def forward(self, x: Array, y: Array) -> tuple[Array, Array]:
        height, slope = self._at(x)
        across = y / np.sqrt(1 + slope**2)
        return x - across * slope, height + across

    def backward(self, x: Array, y: Array) -> tuple[Array, Array]:
        foot = x
        for _ in range(4):  # Slide along the wave to the foot of each point's perpendicular.
            height, slope = self._at(foot)
            foot = foot + (x - foot + (y - height) * slope) / (1 + slope**2)
        height, slope = self._at(foot)
        return foot, (y - height) * np.sqrt(1 + slope**2)

    def _at(self, x: Array) -> tuple[Array, Array]:
        angle = self.rate * x + self.phase
        return self.slope / self.rate * np.sin(angle), self.slope * np.cos(angle)


def bend(sheet: Sheet, curve: Arc | Wave) -> tuple[Sheet, Array]:
    """The sheet with its middle row on the curve, and its top left corner in the curve's frame."""
    centre = np.array([sheet.width, sheet.height]) / 2

    def edges(quad: Array, pairs: int) -> Array:
        top, bottom = np.linspace(quad[0], quad[1], pairs), np.linspace(quad[2], quad[3], pairs)
        points = np.concatenate([top, bottom])
        return np.stack(curve.forward(*(points - centre).T), axis=1)

    rim = edges(np.array([(0, 0), (2, 0), (2, 2), (0, 2)]) * centre, 48)
    corner = np.floor(rim.min(axis=0)) - 1
    bent = Sheet(*(rim.max(axis=0) - corner + 1))
    # OpenCV counts from pixel centres, and labels from pixel corners.
    xs = np.arange(bent.width, dtype=np.float32) + float(corner[0] + 0.5)
    ys = np.arange(bent.height, dtype=np.float32) + float(corner[1] + 0.5)
    x, y = curve.backward(*np.meshgrid(xs, ys))
    x, y = x + float(centre[0] - 0.5), y + float(centre[1] - 0.5)
    bent.ink = np.asarray(cv2.remap(sheet.ink, x, y, cv2.INTER_LINEAR), np.uint8)

    def outline(quad: Array) -> Array:
        length, height = quad[2] - quad[0]
        pairs = int(np.clip(2 + length / height / 0.7, 3, _MOST_PAIRS))
        polygon = edges(quad, pairs)
        stray = polygon[:pairs] - np.linspace(polygon[0], polygon[pairs - 1], pairs)
        straight = np.hypot(*stray.T).max() < _STRAIGHT * height
        return (edges(quad, 2) if straight else polygon) - corner

    bent.take_labels(sheet, outline)
    return bent, corner
