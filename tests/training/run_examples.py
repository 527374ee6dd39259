"""Runs the code blocks of docs/plugin.md here, and writes what came of each to outcomes.json.

Detectron2's compiled module is kept out until the one example that needs it.
"""

import importlib
import importlib.util
import json
import pkgutil
import re
import sys
import traceback
import types
from pathlib import Path

COMPILED = "detectron2._C"
NEEDS_COMPILED = "Rotated boxes"


def examples(page):
    """Each heading's code."""
    sections = re.findall(r"^##+ ([^\n]+)\n(.*?)(?=^##|\Z)", page, re.M | re.S)
    return {
        title: "\n".join(re.findall(r"^```python\n(.*?)^```", text, re.M | re.S))
        for title, text in sections
    }


def keep_out_compiled():
    """The 2021 release imports the module, and asks it only these."""
    empty = sys.modules[COMPILED] = types.ModuleType(COMPILED)
    empty.get_compiler_version = empty.get_cuda_version = lambda: "none"
    empty.has_cuda = lambda: False
    return empty


def let_in_compiled(empty):
    del sys.modules[COMPILED]
    if importlib.util.find_spec(COMPILED):
        vars(empty).update(vars(importlib.import_module(COMPILED)))
    return COMPILED in sys.modules


def outcome(code, names):
    for stale in ("trainer", "instances", "figures"):
        names.pop(stale, None)
    try:
        exec(code, names)
    except Exception:
        return {"error": traceback.format_exc()}
    if "instances" in names:
        return {"boxes": names["instances"].pred_boxes.tensor.tolist()}
    if "trainer" not in names:
        return {"figures": names.get("figures")}
    trainer = names["trainer"]
    return {
        "parts": sorted({type(module).__name__ for module in trainer.model.modules()}),
        "figures": {name: each.latest() for name, each in trainer.storage.histories().items()},
    }


def main(page):
    empty = keep_out_compiled()
    import torch

    import fen_lasnet_d2
    from fen_lasnet_d2.config.files import find_config
    from fen_lasnet_d2.zoo.folder import locate

    for module in pkgutil.walk_packages(fen_lasnet_d2.__path__, "fen_lasnet_d2."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
    torch.manual_seed(0)
    blocks, names = examples(Path(page).read_text()), {}
    last = blocks.pop(NEEDS_COMPILED)
    outcomes = {title: outcome(code, names) for title, code in blocks.items()}
    outcomes[NEEDS_COMPILED] = outcome(last, names) if let_in_compiled(empty) else None
    places = fen_lasnet_d2.__file__, find_config("words.yaml"), find_config("lazy/fen.py")
    report = {"examples": outcomes, "places": [*places, str(locate("words"))]}
    Path("outcomes.json").write_text(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1])
