"""Two real processes on gloo, over loopback. They are slow to start, so a pair does many jobs."""

import json
import os
import signal
import socket
import subprocess
import sys
import textwrap
import time
import zipfile
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import pytest
import torch
from helpers import ROOT, python, sign

from fen_lasnet_d2 import InputError, TextTrainer, get_config, register_text_dataset
from fen_lasnet_d2.cli import detect
from fen_lasnet_d2.training.launch import launch
from fen_lasnet_d2.training.torch_backend import load_model
from fen_lasnet_d2.zoo.folder import locate

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"}
CPU = ["MODEL.DEVICE", "cpu"]


def free_ports(count):
    with ExitStack() as stack:
        servers = [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)
        ]
        return [server.getsockname()[1] for server in servers]


def as_rank(rank):
    """The variables that torchrun sets, but for the port."""
    shared = {"TORCHELASTIC_RUN_ID": "test", "MASTER_ADDR": "127.0.0.1", **LOOPBACK}
    sizes = {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    return shared | sizes | {"RANK": str(rank), "LOCAL_RANK": str(rank)}


@contextmanager
def started(folder, *arguments, variables=LOOPBACK):
    """A Python process, whose output goes to a file so that no pipe fills."""
    with (folder / "processes.log").open("a") as log:
        call = [sys.executable, *map(str, arguments)]
        job = subprocess.Popen(call, cwd=folder, env=os.environ | variables, stdout=log, stderr=log)
    try:
        yield job
    finally:
        job.kill()
        job.wait()


def log_of(folder):
    return (folder / "processes.log").read_text()


def save_signs(folder, count):
    """Pictures that all differ, with labels that lack some words so that no score is round."""
    folder.mkdir(parents=True)
    image, quads = sign()
    for number in range(count):
        image.crop((0, 0, 640, 400 - 8 * number)).save(folder / f"{number}.png")
        lines = (",".join(map(str, quad.ravel())) + ",word\n" for quad in quads[number + 1 :])
        (folder / f"{number}.txt").write_text("".join(lines))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


# fen-lasnet detect

CALLS = {
    "pictures": "../photos --output pictures/a.jsonl --draw pictures/d --crops pictures/c",
    "coco": "../photos --format coco --output coco/a.json",
    "folder": "../photos --format icdar2015 --output folder",
    "one_image": "../single --output one_image/a.jsonl",
    "failure": "../photos/0.png ../bad.jpg ../empty ../gone.png --output failure/a.jsonl",
    "resume": "../photos --output resume/a.jsonl --resume",
    "refused": "../photos --output refused/a.jsonl",
    "zip": "../photos --format icdar2013 --output a.zip",
    "blocked": "../photos --output refused/a.jsonl/b.jsonl",
}
EACH_CALL = """
    import contextlib, functools, io, json, os, pathlib, sys
    from fen_lasnet_d2.cli import detect
    from fen_lasnet_d2.cli.main import main

    detect.TextDetector, outcomes = functools.cache(detect.TextDetector), {}
    for name, (call, port) in json.loads(sys.argv[1]).items():
        os.environ["MASTER_PORT"] = str(port)
        with contextlib.redirect_stderr(io.StringIO()) as messages:
            try:
                status = main(["detect", "--long-side", "320", *call.split()])
            except SystemExit as error:
                status = error.code
        outcomes[name] = status, messages.getvalue()
    outcomes["imported torch"] = "torch" in sys.modules
    pathlib.Path(f"{os.environ.get('RANK', 'alone')}.json").write_text(json.dumps(outcomes))
"""


@pytest.fixture(scope="module")
def detected(tmp_path_factory):
    """Every call, by one process in `alone` and by two in `shared`."""
    root = tmp_path_factory.mktemp("detect")
    save_signs(root / "photos", 5)
    save_signs(root / "single", 1)
    (root / "bad.jpg").write_text("hello")
    (root / "empty").mkdir()
    alone, shared = root / "alone", root / "shared"
    earlier = '{"image": "../photos/1.png", "width": 9, "height": 9, "detections": []}\n{"ima'
    for folder in (alone / "resume", alone / "refused", shared / "resume", shared / "refused"):
        folder.mkdir(parents=True)
        (folder / "a.jsonl").write_text(earlier)
    jobs = dict(zip(CALLS, zip(CALLS.values(), free_ports(len(CALLS)), strict=True), strict=True))
    script = "-c", textwrap.dedent(EACH_CALL), json.dumps(jobs)
    with (
        started(alone, *script, variables={"WORLD_SIZE": "2"}) as single,
        started(shared, *script, variables=as_rank(0)) as first,
        started(shared, *script, variables=as_rank(1)) as second,
    ):
        statuses = [job.wait(300) for job in (single, first, second)]
    assert statuses == [0] * 3, log_of(alone) + log_of(shared)
    outcomes = alone / "alone.json", shared / "0.json", shared / "1.json"
    single, first, second = (json.loads(path.read_text()) for path in outcomes)
    return SimpleNamespace(alone=alone, shared=shared, single=single, first=first, second=second)


@pytest.mark.parametrize(
    ("name", "status"),
    [("pictures", 0), ("coco", 0), ("folder", 0), ("one_image", 0), ("resume", 0), ("failure", 1)],
)
def test_two_processes_write_what_one_does(detected, name, status):
    assert contents(detected.shared / name) == contents(detected.alone / name) != {}
    assert detected.first[name] == detected.single[name] and detected.first[name][0] == status
    # Were this one to fail first, torchrun would end the leader before it had written all.
    assert detected.second[name] == [0, ""]


def test_a_shared_zip_is_in_input_order(detected):
    with zipfile.ZipFile(detected.shared / "a.zip") as archive:
        assert archive.namelist() == [f"res_{number}.txt" for number in range(5)]


def test_a_refused_output_stops_every_rank(detected):
    assert detected.first["refused"] == detected.second["refused"] == detected.single["refused"]
    assert detected.first["refused"][0] == 2
    assert contents(detected.shared / "refused") == contents(detected.alone / "refused")


def test_a_rank_whose_leader_has_failed_says_so_in_one_line(detected):
    assert detected.first["blocked"] == detected.single["blocked"]
    lost = "error: lost contact with another process of this job\n"
    assert detected.second["blocked"] == [1, lost]


def test_only_torchrun_brings_in_pytorch(detected):
    assert (detected.single["imported torch"], detected.first["imported torch"]) == (False, True)


def test_torchrun_prints_what_one_process_prints(tmp_path, command):
    save_signs(tmp_path / "photos", 3)
    (tmp_path / "photos/1.jpg").write_text("hello")
    call = "detect", tmp_path / "photos", "--long-side", 320
    meeting = "--master-addr", "127.0.0.1", "--master-port", *free_ports(1)
    torchrun = "-m", "torch.distributed.run", "--nproc-per-node", 2, *meeting
    run = python(*torchrun, "-m", "fen_lasnet_d2", *call, env=os.environ | LOOPBACK)
    status, output, messages = command(*call)
    assert (run.returncode, run.stdout) == (status, output), run.stderr
    assert (status, len(output.splitlines()), run.stderr.count(messages)) == (1, 4, 1)


@pytest.mark.parametrize(("asked", "used"), [("cuda", "cuda:3"), ("cuda:0", "cuda:0")])
def test_each_rank_takes_its_own_gpu_and_share_of_the_cores(monkeypatch, command, asked, used):
    def refuse(model, device, threads, **settings):
        raise InputError(f"{device} with {threads} threads")

    def gather(gathered, own):
        gathered[0] = own

    variables = {"WORLD_SIZE": "8", "LOCAL_WORLD_SIZE": "4", "LOCAL_RANK": "3"}
    for name, value in (as_rank(7) | variables).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("torch.distributed.init_process_group", lambda backend: None)
    monkeypatch.setattr("torch.distributed.destroy_process_group", lambda: None)
    monkeypatch.setattr("torch.distributed.all_gather_object", gather)
    monkeypatch.setattr("cv2.getNumberOfCPUs", lambda: 24)
    monkeypatch.setattr(detect, "TextDetector", refuse)
    assert f"{used} with 6 threads" in command("detect", "a.jpg", "--device", asked)[2]


# Training and evaluation

ON_TWO_RANKS = """
    import json, pathlib, torch
    from detectron2.utils import comm
    from fen_lasnet_d2.training.launch import launch

    def work():
        from fen_lasnet_d2 import TextTrainer, get_config, register_text_dataset
        from fen_lasnet_d2.training.torch_backend import load_model
        from fen_lasnet_d2.zoo.folder import locate

        def trainer_of(name, steps, output):
            cfg = get_config(f"quick/{name}.yaml")
            cfg.DATASETS.TRAIN, cfg.DATASETS.TEST = ["three"], []
            cfg.MODEL.DEVICE, cfg.OUTPUT_DIR = "cpu", output
            cfg.SOLVER.MAX_ITER, cfg.SOLVER.IMS_PER_BATCH, cfg.SOLVER.WARMUP_ITERS = steps, 4, 1
            return TextTrainer(cfg)

        for name in ("one", "three"):
            register_text_dataset(name, name)
        cfg = get_config("words.yaml", ["DATASETS.TEST", ["one", "three"]])
        scores = TextTrainer.test(cfg, load_model(cfg, locate("words")))
        pathlib.Path(f"scores-{comm.get_rank()}.json").write_text(json.dumps(scores))

        for name in ("lasnet", "fen"):
            trainer = trainer_of(name, 3, name)
            before = [weight.detach().clone() for weight in trainer.model.parameters()]
            trainer.train()
            after = [weight.detach() for weight in trainer.model.parameters()]
            torch.save([before, after], f"{name}-{comm.get_rank()}.pt")

        trainer = trainer_of("lasnet", 10**6, "endless")
        step = trainer.run_step
        trainer.run_step = lambda: (step(), pathlib.Path("running").touch())
        trainer.train()

    if __name__ == "__main__":
        launch(work, 2)
"""


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranks")
    for name, count in (("one", 1), ("three", 3)):
        save_signs(folder / name, count)
        register_text_dataset(f"distributed_{name}", folder / name)
    return folder


@pytest.fixture(scope="module")
def ranks(sets):
    """The exit status of a job that scores, trains both models, and trains on until SIGTERM."""
    (sets / "job.py").write_text(textwrap.dedent(ON_TWO_RANKS))
    with started(sets, "job.py") as job:
        deadline = time.monotonic() + 300
        while not (sets / "running").exists():
            assert job.poll() is None and time.monotonic() < deadline, log_of(sets)
            time.sleep(0.05)
        job.send_signal(signal.SIGTERM)
        return job.wait(120)


def score_alone(name, weights):
    cfg = get_config("words.yaml", ["DATASETS.TEST", [f"distributed_{name}"]])
    return TextTrainer.test(cfg, load_model(cfg, weights))["text"]


@pytest.mark.parametrize("name", ["lasnet", "fen"])
def test_the_ranks_weights_stay_equal(sets, ranks, name):
    (before, first), (_, second) = (torch.load(sets / f"{name}-{rank}.pt") for rank in (0, 1))
    torch.testing.assert_close(first, second, atol=0, rtol=0)
    assert not all(map(torch.equal, before, first))


@pytest.mark.parametrize("name", ["one", "three"])
def test_two_ranks_score_as_one_even_when_a_rank_gets_no_image(sets, ranks, name):
    scores = json.loads((sets / "scores-0.json").read_text())[name]["text"]
    assert scores == score_alone(name, locate("words")) and 0 < scores["hmean"] < 100


def test_sigterm_to_the_launcher_saves_before_leaving(sets, ranks):
    assert ranks == 143, log_of(sets)
    last = (sets / "endless/last_checkpoint").read_text()
    assert torch.load(sets / "endless" / last)["model"]


def test_a_workers_mistake_reaches_the_caller_as_it_is(monkeypatch):
    monkeypatch.setenv(*next(iter(LOOPBACK.items())))
    with pytest.raises(InputError, match=r"^wrods: neither a shipped model"):
        launch(locate, 2, args=("wrods",))


def test_two_machines_train_and_score_as_one(sets, tmp_path):
    options = [
        *(*CPU, "DATASETS.SOURCE.PATH", sets / "three", "DATASETS.TRAIN_SHARES", "()"),
        *("DATASETS.TRAIN", "('source_all',)", "DATASETS.TEST", "('source_all',)"),
        *("SOLVER.MAX_ITER", 2, "SOLVER.IMS_PER_BATCH", 2, "INPUT.TEXT_CROP.SIZE", 128),
        *("MODEL.FROZEN_STATISTICS", False, "SOLVER.BASE_LR", 1e-4),
    ]
    url = f"tcp://127.0.0.1:{free_ports(1)[0]}"
    call = ROOT / "train_net.py", "--config-file", "words.yaml", "--num-machines", 2, "--dist-url"
    with (
        started(tmp_path, *call, url, "--machine-rank", 0, *options, "OUTPUT_DIR", "a") as first,
        started(tmp_path, *call, url, "--machine-rank", 1, *options, "OUTPUT_DIR", "b") as second,
    ):
        assert [job.wait(300) for job in (first, second)] == [0, 0], log_of(tmp_path)
    assert "World size: 2" in (tmp_path / "a/log.txt").read_text()
    assert not list((tmp_path / "b").glob("*.pth"))
    last = json.loads((tmp_path / "a/metrics.json").read_text().splitlines()[-1])
    alone = score_alone("three", tmp_path / "a/model_final.pth")
    assert {name: last[f"text/{name}"] for name in alone} == alone and alone["hmean"] > 0
