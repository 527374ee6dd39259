# environment.yml for an NVIDIA GPU. conda-forge builds Detectron2 for CUDA 12.9 on these versions.
name: fen-lasnet-d2
channels:
  - conda-forge
dependencies:
  - python 3.11.*
  - detectron2 0.6.* cuda129*
  - pytorch 2.12.* cuda*
  - torchvision 0.27.* cuda*
  - pip
