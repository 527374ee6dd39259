"""Where each prediction lies in LASNet's maps."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError

LEVELS = ("words", "lines")
# A score's logit, four log distances, radians, and five logits of confidence.
BOX_CHANNELS = 11
DISTANCE_UNIT = 8.0
MAX_LOG_DISTANCE = 7.0
HEIGHT_UNIT = 16.0


@dataclass(frozen=True)
class Channels:
    """The paper's maps for each level; then what the levels share; then a logit for each class.

    Attributes:
        levels: none for the paper's head, whose one level is whatever it was trained on.
        classes: how many logits of classes there are.
    """

    levels: Sequence[str] = ()
    classes: int = 0

    def __post_init__(self) -> None:
        if tuple(self.levels) not in ((), LEVELS):
            raise InputError(f"the levels are {list(LEVELS)} or none, not {self.levels}")

    @property
    def boxes(self) -> list[slice]:
        count = len(self.levels) or 1
        return [slice(n * BOX_CHANNELS, (n + 1) * BOX_CHANNELS) for n in range(count)]

    @property
    def heading(self) -> slice:
        """The cosine and sine of twice the text's angle; then a vector the way that it reads.

        The vector's part along the text is a logit, so it is short where up and down look alike.
        """
        return self._after(self.boxes[-1], 4 if self.levels else 0)

    @property
    def size(self) -> slice:
        """The logit of text, however small, and its height as `HEIGHT_UNIT * exp(x)`."""
        return self._after(self.heading, 2 if self.levels else 0)

    @property
    def class_logits(self) -> slice:
        return self._after(self.size, self.classes)

    @property
    def count(self) -> int:
        return int(self.class_logits.stop)

    @staticmethod
    def _after(part: slice, count: int) -> slice:
        return slice(part.stop, part.stop + count)
