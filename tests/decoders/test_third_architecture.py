"""The toy of docs/architecture.md, as a package outside ours."""

import json
import os
import re

from helpers import ROOT, python

PAGE = (ROOT / "docs/architecture.md").read_text()


def test_a_model_a_decoder_and_a_config_are_enough(tmp_path):
    (tmp_path / "blobs.py").write_text(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    (tmp_path / "blobs.yaml").write_text(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1])
    (tmp_path / "blobs-1.dist-info").mkdir()
    (tmp_path / "blobs-1.dist-info/METADATA").write_text("Name: blobs\nVersion: 1\n")
    declared = "[fen_lasnet_d2.decoders]\nBlobs = blobs:BlobDecoder\n"
    (tmp_path / "blobs-1.dist-info/entry_points.txt").write_text(declared)
    script = """if True:
        import blobs
        from fen_lasnet_d2 import TextTrainer, get_config
        from fen_lasnet_d2.cli.main import main
        from fen_lasnet_d2.data.catalog import load_records

        trainer = TextTrainer(get_config("blobs.yaml"))
        trainer.resume_or_load(resume=False)
        trainer.train()
        main(["export", "output/model_final.pth", "--config-file", "blobs.yaml", "--output", "m"])
        print(trainer.storage.latest()["text/hmean"][0])
        print(load_records("synthetic_val")[0]["file_name"])
    """
    options = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{tmp_path}"}}
    run = python("-c", script, **options)
    assert run.returncode == 0, run.stderr
    trained_hmean, scene = run.stdout.splitlines()[-2:]
    assert json.loads((tmp_path / "m/model.json").read_text())["architecture"] == "Blobs"

    run = python("-m", "fen_lasnet_d2", "detect", os.path.dirname(scene), "--model", "m", **options)
    (tmp_path / "found.jsonl").write_text(run.stdout)
    call = "evaluate", os.path.dirname(scene), "found.jsonl", "--json"
    hmean = 100 * json.loads(python("-m", "fen_lasnet_d2", *call, **options).stdout)["hmean"]
    assert hmean > 30 and abs(hmean - float(trained_hmean)) < 2
