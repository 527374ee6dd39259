"""A long run's weights in float16, with their step: a sixth of a checkpoint, to carry elsewhere.

While the rate is constant, a run loses next to nothing by going on from its weights alone.
"""

from contextlib import nullcontext
from pathlib import Path

from detectron2.engine import HookBase
from detectron2.utils import comm
from safetensors import safe_open

from ..files import replacing
from ..modeling.weights import write_weights
from .averaging import AveragedWeights

SNAPSHOT_SUFFIX = ".safetensors"


class Snapshots(HookBase):
    """Keeps `OUTPUT_DIR/snapshot.safetensors` as new as the last periodic checkpoint."""

    def __init__(self, average: AveragedWeights | None) -> None:
        self._weights = average.applied if average else nullcontext

    def after_step(self) -> None:
        trainer, steps = self.trainer, self.trainer.iter + 1
        if steps % trainer.cfg.SOLVER.CHECKPOINT_PERIOD == 0 and comm.is_main_process():
            path = Path(trainer.cfg.OUTPUT_DIR, f"snapshot{SNAPSHOT_SUFFIX}")
            with self._weights(), replacing(path) as partial:
                write_weights(
                    trainer.checkpointer.model.state_dict(), partial, {"steps": str(steps)}
                )


def snapshot_step(path: str) -> int:
    """How many steps made these weights; 0 if they do not say."""
    with safe_open(path, "pt") as file:
        return int((file.metadata() or {}).get("steps", 0))
