"""The rest is in pyproject.toml. This puts the top-level configs inside the package."""

from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["fen_lasnet_d2*"]), "fen_lasnet_d2.configs"],
    package_dir={"fen_lasnet_d2.configs": "configs"},
    package_data={
        "fen_lasnet_d2": ["py.typed"],
        "fen_lasnet_d2.configs": ["**/*.yaml", "lazy/*.py"],
        "fen_lasnet_d2.zoo": ["*/*"],
    },
    include_package_data=False,
)
