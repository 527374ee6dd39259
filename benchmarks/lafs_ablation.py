"""LASNet's Tables 1 to 3 for our model: each way of merging, at IoU 0.5 to 0.8.

python benchmarks/lafs_ablation.py [--config-file words.yaml] [KEY VALUE ...]
"""

import argparse
import hashlib
from dataclasses import replace

from fen_lasnet_d2 import TextEvaluator, TextTrainer, get_config
from fen_lasnet_d2.training.checkpoints import TextCheckpointer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config-file", default="words.yaml")
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    cfg = get_config(options.config_file, options.overrides)
    model = TextTrainer.build_model(cfg).eval()
    TextCheckpointer(model).load(cfg.MODEL.WEIGHTS)

    default = model.head.decoder.decoding
    rows = {
        "Best single location": {"method": "single"},
        "Score-weighted mean, as EAST": {"method": "mean"},
        **{f"LAFS, K = {k}": {"top_k": k, "softness": 0} for k in (1, 2, 4, 6)},
        "LAFS, the model's default": {},
        "LAFS, top and bottom from their own half": {"constraint": "top_bottom"},
        "LAFS, left and right from their own half": {"constraint": "left_right"},
        "LAFS, true confidence": {},
    }
    evaluators = {row: TextEvaluator(cfg.DATASETS.TEST[0]) for row in rows}

    # Only the merging differs between rows, so the network runs once for each view.
    network, seen = model.run_one, {}

    def run_once(pixels):
        key = hashlib.md5(pixels).digest()
        if key not in seen:
            seen[key] = network(pixels)
        return seen[key]

    model.run_one = run_once
    for inputs in TextTrainer.build_test_loader(cfg, cfg.DATASETS.TEST[0]):
        seen.clear()
        for row, changes in rows.items():
            decoding = replace(default, merging=replace(default.merging, **changes))
            model.head.decoder = replace(model.head.decoder, decoding=decoding)
            model.true_confidence = "true confidence" in row
            evaluators[row].process(inputs, model(inputs))

    print("| Merging | IoU 0.5 | IoU 0.6 | IoU 0.7 | IoU 0.8 |\n|---|---|---|---|---|")
    for row, evaluator in evaluators.items():
        figures = evaluator.evaluate()["text"]
        cells = (f"{figures[f'hmean{at}']:.1f}" for at in ("", "@0.6", "@0.7", "@0.8"))
        print(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
