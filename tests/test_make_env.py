"""Which build `make env` takes. The solver is a mock, so nothing is fetched or installed."""

import asyncio
import os
import runpy
import shutil
import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import AsyncMock, MagicMock

import pytest
from helpers import ROOT


class SolverError(Exception):
    pass


@pytest.fixture
def create(monkeypatch, tmp_path):
    """Builds for a machine with this driver, and gives the stamp and the Detectron2 installed."""

    def run(driver, forced=None, builds=("cpu", "cuda"), card="9.0"):
        monkeypatch.setattr(shutil, "which", lambda name: name)
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: SimpleNamespace(stdout=card))

        def detect(overrides):
            version = os.environ["CONDA_OVERRIDE_CUDA"] or driver
            cuda = SimpleNamespace(name=SimpleNamespace(normalized="__cuda"), version=version)
            return [SimpleNamespace(into_generic=lambda: cuda)] if version else []

        async def solve(channels, specs, virtual_packages):
            (spec,) = (each for each in specs if each.startswith("detectron2"))
            build = "cuda" if "cuda" in spec else "cpu"
            if build not in builds or (build == "cuda" and not virtual_packages):
                raise SolverError("no candidates")
            return build

        rattler = MagicMock(solve=solve, install=AsyncMock())
        rattler.VirtualPackage.detect = detect
        monkeypatch.setenv("CONDA_OVERRIDE_CUDA", "")
        monkeypatch.setitem(sys.modules, "rattler", rattler)
        monkeypatch.setitem(sys.modules, "rattler.exceptions", MagicMock(SolverError=SolverError))
        asyncio.run(runpy.run_path(str(ROOT / ".ci/create_env.py"))["create"](tmp_path, forced))
        return (tmp_path / ".created").read_text(), rattler.install.call_args.args[0]

    return run


@pytest.mark.parametrize(
    ("driver", "forced", "build", "warned"),
    [
        (None, None, "cpu", False),
        ("12.2", None, "cuda", False),
        ("13.0", None, "cuda", False),
        ("11.8", None, "cpu", True),
        ("12.9", "cpu", "cpu", False),
        (None, "cuda", "cuda", False),
    ],
)
def test_the_build_follows_the_driver_unless_forced(create, capsys, driver, forced, build, warned):
    assert create(driver, forced) == (build, build)
    assert ("warning" in capsys.readouterr().err) == warned


def test_an_old_card_gets_the_cpu_build(create, capsys):
    assert create("12.9", card="6.1\n") == ("cpu", "cpu")
    assert "compute capability 6.1" in capsys.readouterr().err


def test_a_missing_cuda_build_is_a_warning_or_when_forced_an_error(create, capsys):
    assert create("12.9", builds=["cpu"]) == ("cpu", "cpu")
    assert "taking the CPU build" in capsys.readouterr().err
    with pytest.raises(SolverError):
        create("12.9", "cuda", builds=["cpu"])


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(
    ("built", "arguments", "asked"),
    [
        (None, [], [[".conda"]]),
        (None, ["DEVICE=cuda"], [[".conda", "cuda"]]),
        ("cuda", [], []),
        ("cuda", ["DEVICE=cuda"], []),
        ("cuda", ["DEVICE=cpu"], [[".conda", "cpu"]]),
    ],
)
def test_make_keeps_a_build_until_the_other_is_asked_for(tmp_path, built, arguments, asked):
    files = ["environment.yml", ".ci/environment-cuda.yml", "pyproject.toml", "setup.py"]
    for name in [*files, *([".conda/.created", ".conda/.installed"] if built else [])]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(built or "")
    call = ["make", "--dry-run", "--file", ROOT / "Makefile", "env", *arguments]
    # An outer `make test` would hand down its own variables.
    plain = {"PATH": os.environ["PATH"]}
    plan = subprocess.check_output(call, cwd=tmp_path, env=plain, text=True).splitlines()
    assert [
        line.split("create_env.py")[1].split() for line in plan if "create_env" in line
    ] == asked
