"""As another project uses us, with Detectron2's own classes."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import numpy as np
import pytest
import torch
from detectron2.engine import DefaultPredictor
from detectron2.structures import Boxes, Instances, RotatedBoxes
from helpers import ROOT, blank_image, hmean, python, sign

from fen_lasnet_d2 import TextDetector, TextEvaluator, get_config, register_text_dataset
from fen_lasnet_d2.geometry.boxes import boxes_to_quads

PAGE = ROOT / "docs/plugin.md"
TOOLS = "Visualizer, COCO metrics and FLOPs"
# Each example that trains: the modules of its model, and whether it starts from shipped weights.
TRAININGS = {
    "DefaultTrainer": ({"LASNet"}, True),
    "TextTrainer": ({"LASNet"}, True),
    "Another backbone": ({"LASNet", "BasicBlock"}, False),
    "LASNet's head as a proposal generator": ({"LASNetHead", "StandardROIHeads"}, False),
    "FEN's parts in a stock model": (
        {"GeneralizedRCNN", "RPN", "TextAnchorGenerator", "FERPNHead", "AdaptivePSROIHeads"},
        False,
    ),
    "TextEvaluator in an EvalHook": ({"StandardRPNHead", "StandardROIHeads"}, False),
    "Masks": ({"MaskRCNNConvUpsampleHead"}, False),
    "Rotated boxes": ({"RRPN", "RROIHeads"}, False),
    "LazyConfig": ({"LASNet"}, True),
    "FEN, with no download": ({"FEN"}, False),
}


def test_default_predictor_gives_what_text_detector_gives():
    pixels = np.asarray(sign(fill="red")[0])
    found = DefaultPredictor(get_config("words.yaml"))(pixels[..., ::-1])["instances"].to("cpu")
    wanted = TextDetector(precision="float32")(pixels)
    assert isinstance(found.pred_boxes, RotatedBoxes) and len(found) == len(sign()[1])
    np.testing.assert_allclose(found.pred_boxes.tensor, wanted.rotated_boxes, atol=0.5)
    np.testing.assert_allclose(found.scores, wanted.scores, atol=0.01)


def test_detectron2s_own_test_size_is_followed():
    sizes = "INPUT.MIN_SIZE_TEST", 20, "INPUT.MAX_SIZE_TEST", 999
    assert (
        len(DefaultPredictor(get_config("words.yaml", sizes))(np.asarray(sign()[0]))["instances"])
        == 0
    )


@pytest.mark.parametrize("kind", ["upright", "rotated", "masks"])
def test_the_evaluator_scores_any_models_output(tmp_path, kind):
    blank_image(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text("10,10,90,10,90,30,10,30,a\n10,40,90,40,90,50,10,50,b")
    register_text_dataset(f"plugin_{kind}", tmp_path)
    found = Instances((60, 100), scores=torch.tensor([0.9, 0.1]))
    found.pred_boxes = Boxes(torch.tensor([[30, 10, 90, 30]] * 2))
    if kind == "rotated":
        found.pred_boxes = RotatedBoxes(torch.tensor([[60, 20, 20, 60, 90]] * 2))
    if kind == "masks":
        found.pred_boxes, found.pred_masks = (
            Boxes(torch.zeros(2, 4)),
            torch.zeros(2, 60, 100).bool(),
        )
        found.pred_masks[:, 10:30, 30:90] = True
    evaluator = TextEvaluator(f"plugin_{kind}", protocol="iou", threshold=0.5)
    evaluator.process([{"file_name": str(tmp_path / "a.jpg")}], [{"instances": found}])
    figures = evaluator.evaluate()["text"]
    assert [figures[key] for key in ("precision", "recall", "recall@0.7", "recall@0.8")] == [
        100,
        50,
        50,
        0,
    ]


def test_importing_changes_no_default_and_reads_no_dataset(tmp_path):
    script = """
        import os
        os.environ["XDG_CACHE_HOME"] = os.environ["DETECTRON2_DATASETS"] = os.getcwd()
        from detectron2.config import get_cfg
        from detectron2.modeling import META_ARCH_REGISTRY
        before = get_cfg().dump()
        from fen_lasnet_d2 import add_fen_lasnet_config
        cfg = get_cfg()
        add_fen_lasnet_config(cfg)
        assert get_cfg().dump() == before and "LASNet" in META_ARCH_REGISTRY and not os.listdir()
        assert set(before.splitlines()) <= set(cfg.dump().splitlines())
    """
    run = python("-c", textwrap.dedent(script), cwd=tmp_path)
    assert run.returncode == 0, run.stderr


def pip(command, *arguments):
    offline = "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"
    run = python("-m", "pip", command, "--disable-pip-version-check", *offline, *arguments)
    assert run.returncode == 0, run.stderr


def using(target):
    """An environment in which `target` comes before the checkout."""
    path = os.pathsep.join(filter(None, [str(target), os.environ.get("PYTHONPATH")]))
    return os.environ | {"PYTHONPATH": path}


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy to build from, since a build leaves litter."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("fen_lasnet_d2", "configs"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "setup.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory, source):
    wheels, target = tmp_path_factory.mktemp("wheels"), tmp_path_factory.mktemp("from_wheel")
    pip("wheel", "--wheel-dir", wheels, source)
    pip("install", "--no-compile", "--target", target, *wheels.glob("*.whl"))
    return target


@pytest.fixture(scope="module")
def page(tmp_path_factory, from_wheel):
    """What came of the manual's examples: in another folder, from the wheel, and without `_C`."""
    project = tmp_path_factory.mktemp("project")
    image, quads = sign()
    image.save(project / "photo.jpg")
    (project / "my_photos").mkdir()
    image.save(project / "my_photos/a.jpg")
    lines = [",".join(map(str, quad.ravel())) + ",word\n" for quad in quads]
    (project / "my_photos/a.txt").write_text("".join(lines) + "5,5,45,5,45,25,5,25,###")
    (convert,) = (line for line in PAGE.read_text().splitlines() if "fen-lasnet convert" in line)
    script = Path(__file__).with_name("run_examples.py")
    for call in ([from_wheel / "bin/fen-lasnet", *convert.split()[1:]], [script, PAGE]):
        run = python(*call, cwd=project, env=using(from_wheel))
        assert run.returncode == 0, run.stderr
    return json.loads((project / "outcomes.json").read_text())


def test_a_wheel_holds_every_config_and_shipped_model(from_wheel):
    configs = {f"configs/{name}": data for name, data in files_in(ROOT / "configs").items()}
    configs = {name: data for name, data in configs.items() if not name.endswith(".safetensors")}
    assert files_in(from_wheel / "fen_lasnet_d2") == files_in(ROOT / "fen_lasnet_d2") | configs


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_git_url_installs_what_the_wheel_does(tmp_path, source, from_wheel):
    git = "git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in ("init", "add --all", "commit --no-gpg-sign --no-verify --message all"):
        subprocess.run([*git, *step.split()], check=True, capture_output=True)
    target = tmp_path / "target"
    pip("install", "--no-compile", "--target", target, f"fen-lasnet-d2 @ git+{source.as_uri()}")
    assert files_in(target / "fen_lasnet_d2") == files_in(from_wheel / "fen_lasnet_d2")
    image, quads = sign()
    image.save(tmp_path / "a.png")
    run = python(target / "bin/fen-lasnet", "detect", "a.png", cwd=tmp_path, env=using(target))
    assert hmean(quads, [each["quad"] for each in json.loads(run.stdout)["detections"]]) > 0.9


def test_names_lead_into_the_installed_package(page, from_wheel):
    assert all(Path(place).is_relative_to(from_wheel) for place in page["places"]), page["places"]


def test_every_example_is_checked_and_none_of_ours_needs_compiled_detectron2(page):
    assert page["examples"].keys() == {"Setting up", "DefaultPredictor", TOOLS, *TRAININGS}
    assert PAGE.read_text().count("```python") == len(page["examples"])
    errors = [each["error"] for each in page["examples"].values() if each and "error" in each]
    assert not errors, "\n".join(errors)


def test_the_predictor_example_finds_the_words(page):
    boxes = np.array(page["examples"]["DefaultPredictor"]["boxes"])
    assert hmean(sign()[1], boxes_to_quads(boxes)) > 0.9


def test_flops_are_counted_and_coco_scores_the_words(page):
    figures = page["examples"][TOOLS]["figures"]
    assert 3 < figures["gflops"] < 10 and figures["AP50"] > 90


@pytest.mark.parametrize("title", TRAININGS)
def test_each_training_example_trains_its_model_and_scores_it(page, title):
    outcome, (parts, is_trained) = page["examples"][title], TRAININGS[title]
    if outcome is None:
        pytest.skip("this Detectron2 has no compiled module")
    assert "error" not in outcome, outcome["error"]
    assert parts <= set(outcome["parts"])
    assert 0 < outcome["figures"]["total_loss"] < np.inf
    assert (50 if is_trained else 0) <= outcome["figures"]["text/hmean"] <= 100
