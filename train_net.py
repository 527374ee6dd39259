#!/usr/bin/env python
"""Train or evaluate a text detector, with the arguments of Detectron2's own tools/train_net.py."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from detectron2.engine import default_argument_parser, default_setup
from detectron2.utils import comm
from detectron2.utils.logger import setup_logger

from fen_lasnet_d2.config import get_config
from fen_lasnet_d2.config.classes import with_classes
from fen_lasnet_d2.config.files import find_config
from fen_lasnet_d2.config.stored_settings import own_folder
from fen_lasnet_d2.errors import InputError
from fen_lasnet_d2.training.checkpoints import TextCheckpointer, set_aside_earlier_run
from fen_lasnet_d2.training.launch import launch
from fen_lasnet_d2.training.trainer import TextTrainer


def work(args: Namespace) -> None:
    cfg = get_config(args.config_file, args.opts)
    run_folder = cfg.OUTPUT_DIR
    if args.eval_only:  # The run's own config.yaml and log stay as they are.
        cfg.OUTPUT_DIR = str(Path(run_folder, "evaluation"))
        own = own_folder(args.config_file)
        if own and "MODEL.WEIGHTS" not in args.opts:
            cfg.MODEL.WEIGHTS = str(own)  # Its config names the weights that it started from.
    else:
        cfg = with_classes(cfg)  # The saved config.yaml must name them, for `export`.
    cfg.freeze()
    default_setup(cfg, args)
    setup_logger(cfg.OUTPUT_DIR, comm.get_rank(), name="fen_lasnet_d2")

    if not args.eval_only:
        trainer = TextTrainer(cfg)
        trainer.resume_or_load(resume=args.resume)
        trainer.train()
        return
    model = TextTrainer.build_model(cfg)
    checkpointer = TextCheckpointer(model, run_folder)
    if not (cfg.MODEL.WEIGHTS or (args.resume and checkpointer.has_checkpoint())):
        raise InputError("--eval-only needs MODEL.WEIGHTS, or --resume and a run in OUTPUT_DIR")
    checkpointer.resume_or_load(cfg.MODEL.WEIGHTS, resume=args.resume)
    results = TextTrainer.test(cfg, model)
    if comm.is_main_process():
        Path(cfg.OUTPUT_DIR, "results.json").write_text(json.dumps(results, indent=2))


def main() -> None:
    args = default_argument_parser().parse_args()
    try:
        args.config_file = find_config(args.config_file)
        cfg = get_config(args.config_file, args.opts)
        if not (args.resume or args.eval_only or args.machine_rank):
            set_aside_earlier_run(cfg)
        cuda = cfg.MODEL.DEVICE.startswith("cuda")
        launch(
            work, args.num_gpus, args.num_machines, args.machine_rank, args.dist_url, (args,), cuda
        )
    except InputError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
