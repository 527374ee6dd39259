"""Both models on a GPU: checked against the CPU, and timed beside plain float32 eager PyTorch.

    python benchmarks/gpu.py

`--device cpu --tiny` goes through the same steps without a GPU.
"""

import argparse
import copy
import gc
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
from detectron2.modeling import build_model
from training import (
    WARM_UP_STEPS,
    configure,
    make_plain,
    our_trainer,
    stock_trainer,
    take_steps,
    write_scenes,
)

from fen_lasnet_d2 import TextDetector
from fen_lasnet_d2.geometry.overlap import pairwise_iou
from fen_lasnet_d2.synthetic.scenes import generate
from fen_lasnet_d2.training.precision import mixed_precision
from fen_lasnet_d2.zoo.folder import shipped_models

# Each config's batch and crop size.
CASES = {
    "lasnet/small.yaml": (32, 640),
    "lasnet/r50_pretrain.yaml": (16, 640),
    "fen/small.yaml": (32, 640),
    "fen/r101_icdar2013.yaml": (8, 720),
}
INFERENCE_BATCH = 8


def seconds_a_call(call, seconds):
    """`call` must bring its result to the host."""
    for _ in range(3):
        call()
    started, calls = time.perf_counter(), 0
    while time.perf_counter() - started < seconds:
        call()
        calls += 1
    return (time.perf_counter() - started) / calls


def difference_from_cpu(model):
    """Of the dense outputs in float32, as a share of their norm."""

    def flat(network):
        pixels = torch.from_numpy(generate(0, "signs", (320, 256)).pixels)[None]
        outputs = network.dense(pixels.to(network.device))
        parts = outputs.values() if isinstance(outputs, dict) else [outputs]
        return torch.cat([part.flatten().cpu() for part in parts])

    wanted = flat(copy.deepcopy(model).cpu())
    return float((flat(model) - wanted).norm() / wanted.norm())


@torch.no_grad()
def inference_row(cfg, options):
    model = build_model(cfg).eval()
    difference = difference_from_cpu(model)
    assert difference < 1e-2, f"the GPU differs from the CPU by {difference}"
    size = (96, 64) if options.tiny else (1280, 736)
    batch = np.stack([generate(0, "signs", size).pixels] * INFERENCE_BATCH)
    with mixed_precision(model.device):
        ours = seconds_a_call(lambda: model.run(batch), options.seconds / 3) / len(batch)
    make_plain(model)
    single, batched = (
        seconds_a_call(lambda each=each: model.run(each), options.seconds / 3) / len(each)
        for each in (batch[:1], batch)
    )
    return [
        f"{difference:.0e}",
        *(f"{1000 * each:.2f}" for each in (single, batched, ours)),
        f"{single / ours:.1f}x",
    ]


def release_memory():
    """The other configs' processes share the GPU."""
    torch.compiler.reset()
    gc.collect()
    torch.cuda.empty_cache()


def measure(name, scenes, options, ready, turn):
    """All configs compile side by side, and are then timed one at a time."""
    batch, side = (2, 64) if options.tiny else CASES[name]
    keys = ["MODEL.DEVICE", options.device, "SOLVER.IMS_PER_BATCH", batch]
    keys += ["INPUT.TEXT_CROP.SIZE", side, "DATALOADER.NUM_WORKERS", options.workers]
    cfg = configure(name, scenes, keys)
    try:
        trainer = our_trainer(configure(name, scenes, [*keys, "SOLVER.COMPILE", options.compile]))
        take_steps(trainer, WARM_UP_STEPS)
    finally:
        ready.wait()
    with turn:
        steps = []
        for make in (None, our_trainer, stock_trainer):
            trainer = make(cfg) if make else trainer
            # Twice the workers' number of steps uses up the batches that they had prepared.
            take_steps(trainer, max(WARM_UP_STEPS, 2 * options.workers))
            steps.insert(0, take_steps(trainer, 2, options.seconds)[0])
            trainer = None
            release_memory()
        rates = [f"{batch / step:.0f}" for step in steps]
        speeds = ", ".join(f"{steps[0] / step:.1f}x" for step in steps[1:])
        inference = inference_row(cfg, options)
        release_memory()
        # The tables come last, so a run that is stopped would show nothing.
        print(name, *rates, speeds, *inference, sep=" | ", file=sys.stderr, flush=True)
        return [f"{batch} x {side}", *rates, speeds], inference


def shipped_row(model, scenes, options):
    """Through `TextDetector` and the command, from JPEG files to boxes."""
    files = sorted(Path(scenes).glob("*.jpg"))
    device = "torch" if options.device == "cpu" else options.device
    detector = TextDetector(model, device)
    wanted = TextDetector(model, "torch")(files[:6])
    overlaps = [
        pairwise_iou(cpu.rotated_boxes, gpu.rotated_boxes).max(axis=1, initial=0)
        for cpu, gpu in zip(wanted, detector(files[:6]), strict=True)
    ]
    agreement = np.mean(np.concatenate(overlaps) > 0.8)
    assert agreement > 0.9, f"{model} finds only {agreement:.0%} of the CPU's boxes"
    each = seconds_a_call(lambda: detector(files), options.seconds) / len(files)
    command = [sys.executable, "-m", "fen_lasnet_d2", "detect", "--model", model]
    folders, started = [scenes] * (1 if options.tiny else 20), time.perf_counter()
    records = subprocess.check_output([*command, "--device", device, *folders]).splitlines()
    whole = f"{len(records)} in {time.perf_counter() - started:.1f} s"
    return [f"{agreement:.1%}", f"{1000 * each:.1f}", whole]


def print_table(headings, rows):
    print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for name, cells in rows:
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--compile", default="reduce-overhead", help='a mode, or "" for none')
    parser.add_argument("--workers", type=int, default=12, help="processes that load batches")
    parser.add_argument("--seconds", type=float, default=3, help="for each timing")
    parser.add_argument("--configs", nargs="*", choices=CASES, default=list(CASES))
    parser.add_argument("--models", nargs="*", default=shipped_models(), help="names or folders")
    parser.add_argument("--tiny", action="store_true", help="small inputs, and no compiling")
    options = parser.parse_args()
    if options.tiny:
        options.compile, options.workers, options.seconds = "", 0, 0.01
    if options.device != "cpu":
        print(torch.cuda.get_device_name(), "with PyTorch", torch.__version__)

    spawn, names = get_context("spawn"), options.configs
    with tempfile.TemporaryDirectory() as scenes, spawn.Manager() as manager:
        write_scenes(scenes, 2 if options.tiny else 24)
        shared = scenes, options, manager.Barrier(max(len(names), 1)), manager.Lock()
        with ProcessPoolExecutor(max(len(names), 1), spawn) as pool:
            jobs = {name: pool.submit(measure, name, *shared) for name in names}
        print_table(
            ["Training", "Batch", "Plain, crops a second", "Ours", "Compiled", "Speed"],
            ((name, job.result()[0]) for name, job in jobs.items()),
        )
        print_table(
            ["Inference", "From CPU", "Plain, ms an image", "Plain, batched", "Ours", "Speed"],
            ((name, job.result()[1]) for name, job in jobs.items()),
        )
        print_table(
            [
                "Model",
                "CPU's boxes found",
                "ms an image",
                "`detect` on folders",
            ],
            ((model, shipped_row(model, scenes, options)) for model in options.models),
        )


if __name__ == "__main__":
    main()
