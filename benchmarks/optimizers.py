"""Our Muon and weight averaging beside timm's and PyTorch's, on one core.

python benchmarks/optimizers.py
"""

import time
from types import SimpleNamespace

import timm.optim
import torch
from torch.optim import swa_utils

from fen_lasnet_d2 import TextTrainer, get_config
from fen_lasnet_d2.training.averaging import AveragedWeights


def main() -> None:
    torch.set_num_threads(1)
    cfg = get_config("recipes/text.yaml", ["MODEL.DEVICE", "cpu"])
    model = TextTrainer.build_model(cfg)
    muon = TextTrainer.build_optimizer(cfg, model)
    hidden, rest = (group["params"] for group in muon.param_groups)
    groups = [{"params": hidden}, {"params": rest, "use_fallback": True}]
    average = AveragedWeights(model, 0.998)
    average.trainer = SimpleNamespace(iter=0, max_iter=10)
    average.before_train()
    update = swa_utils.get_ema_multi_avg_fn(0.998)
    stock = swa_utils.AveragedModel(model, multi_avg_fn=update, use_buffers=True)
    steps = {
        "Muon, ours": muon.step,
        "Muon, timm's": timm.optim.Muon(groups, lr=1e-4, momentum=0.9, nesterov=True).step,
        "Averaging, ours": average.after_step,
        "Averaging, PyTorch's": lambda: stock.update_parameters(model),
    }
    for name, step in steps.items():
        times = []
        for _ in range(10):
            for weight in (*hidden, *rest):
                weight.grad = torch.randn_like(weight)
            started = time.perf_counter()
            step()
            times.append(time.perf_counter() - started)
        print(f"{name}: {1000 * min(times):.1f} ms")


if __name__ == "__main__":
    main()
