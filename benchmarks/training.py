"""Training speed: `TextTrainer` beside the same model in Detectron2's stock float32 loop.

python benchmarks/training.py [--seconds 20]
"""

import argparse
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
from detectron2.engine import SimpleTrainer
from detectron2.modeling import build_model
from detectron2.utils.events import EventStorage

from fen_lasnet_d2 import TextTrainer, get_config
from fen_lasnet_d2.data.loader import build_text_train_loader
from fen_lasnet_d2.synthetic.saving import save_scenes
from fen_lasnet_d2.synthetic.scenes import generate

WARM_UP_STEPS = 5


def write_scenes(folder, count=40):
    save_scenes((generate(seed, "mixed", (1280, 720)) for seed in range(count)), Path(folder))


def configure(name, scenes, overrides):
    """The config with random weights, on the scenes."""
    own = {
        "MODEL.BACKBONE.PRETRAINED": "",
        "MODEL.WEIGHTS": "",
        "DATASETS.SOURCE.PATH": os.fspath(scenes),
        "DATASETS.TRAIN": ("source_all",),
        "DATASETS.TRAIN_SHARES": (),
        "DATASETS.TEST": (),
        # A deep random network with frozen norms diverges at any real rate.
        "SOLVER.BASE_LR": 1e-9,
        "OUTPUT_DIR": "",
    }
    return get_config(name, [*(part for pair in own.items() for part in pair), *overrides])


def make_plain(model):
    """PyTorch's defaults: channels first, and its own convolutions."""
    model.to(memory_format=torch.contiguous_format)
    model.backbone.register_forward_pre_hook(lambda _, inputs: inputs[0].contiguous())
    for module in model.modules():
        if type(module).__name__ == "DepthwiseConv2d":
            module.__class__ = torch.nn.Conv2d
    return model


def stock_trainer(cfg):
    model, loader = make_plain(build_model(cfg)), build_text_train_loader(cfg)
    loader.collate_fn, loader.pin_memory = list, False
    return SimpleTrainer(model, loader, TextTrainer.build_optimizer(cfg, model))


def our_trainer(cfg):
    class WithoutHooks(TextTrainer):
        def build_hooks(self):
            return []

    return WithoutHooks(cfg)


def take_steps(trainer, least, seconds=0.0):
    """Seconds a step, and the share of them spent on loading and targets, or waiting for them."""
    with EventStorage() as trainer.storage:
        started, steps = time.perf_counter(), 0
        while steps < least or time.perf_counter() - started < seconds:
            trainer.run_step()
            trainer.iter, steps = trainer.iter + 1, steps + 1
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        spent = time.perf_counter() - started
        return spent / steps, trainer.storage.history("data_time").global_avg() * steps / spent


def measure(make, name, scenes, seconds):
    trainer = make(configure(name, scenes, ["MODEL.DEVICE", "cpu"]))
    take_steps(trainer, WARM_UP_STEPS)
    return take_steps(trainer, WARM_UP_STEPS, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="for each timing")
    seconds = parser.parse_args().seconds
    print("| Config | Stock loop, ms a step | Ours | Speed | Loading and targets |")
    print("|---|---|---|---|---|")
    # Our trainer tunes the allocator for its whole process, so each timing has its own.
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as scenes, pool:
        write_scenes(scenes)
        for name in ("lasnet/small.yaml", "fen/small.yaml"):
            (stock, _), (ours, loading) = (
                pool.submit(measure, make, name, scenes, seconds).result()
                for make in (stock_trainer, our_trainer)
            )
            print(
                f"| `{name}` | {1000 * stock:.0f} | {1000 * ours:.0f} | {stock / ours:.1f}x "
                f"| {loading:.0%} |"
            )


if __name__ == "__main__":
    main()
