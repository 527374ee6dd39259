# Only what PyPI cannot give: Detectron2 and the PyTorch that it was built against.
# This is the newest Python that conda-forge builds it for.
# `make env` installs the rest from pyproject.toml. With an NVIDIA GPU it reads
# .ci/environment-cuda.yml instead.
name: fen-lasnet-d2
channels:
  - conda-forge
dependencies:
  - python 3.13.*
  - detectron2 0.6.* cpu*
  - pytorch 2.9.* cpu*
  - torchvision 0.24.*
  - pip
