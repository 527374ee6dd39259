# Only what PyPI cannot give: Detectron2 and the PyTorch that it was built against.
# `make env` installs the rest from pyproject.toml. With an NVIDIA GPU it reads
# .ci/environment-cuda.yml instead.
name: fen-lasnet-d2
channels:
  - conda-forge
dependencies:
  - python 3.12.*
  - detectron2 0.6.* cpu*
  - pytorch 2.10.* cpu*
  - torchvision 0.25.*
  - pip
