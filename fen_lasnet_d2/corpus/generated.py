"""The sets `signs`, `pages` and `crops`: the generator's scenes."""

from collections.abc import Iterator
from functools import cache, partial
from importlib.util import find_spec
from itertools import count
from pathlib import Path

from ..errors import InputError
from ..formats.annotations import LabelledImage
from ..formats.splits import split_part
from ..synthetic.materials import Materials
from ..synthetic.scenes import generate
from .building import Job, read_level
from .material import missing
from .samples import Sample

_SIZE = (768, 768)


def jobs(kind: str, root: Path, seed: int) -> Iterator[Job]:
    """Without end."""
    materials = Materials(fonts=(root / "fonts",), texts=root / "udhr/declaration")
    # The generator would do without any of these, and quietly make a poorer set.
    for what, folder in (("fonts", root / "fonts"), ("texts", root / "udhr/declaration")):
        if not folder.is_dir():
            raise missing(what, folder)
    if not find_spec("wordfreq"):
        raise InputError("this needs word lists: run `pip install wordfreq`")
    backgrounds = root / "corpus/backgrounds" if kind == "signs" else None
    if backgrounds and not backgrounds.is_dir():
        raise InputError("build the set `backgrounds` first", backgrounds)
    return (partial(_generate, (seed, number), kind, backgrounds, materials) for number in count())


def _generate(
    seed: tuple[int, int], kind: str, backgrounds: Path | None, materials: Materials
) -> Sample:
    photos = _photos(backgrounds) if backgrounds else []
    scene = generate(seed, kind, _SIZE, photos, materials=materials)
    return Sample(scene.pixels, scene.words, scene.lines)


@cache
def _photos(folder: Path) -> list[LabelledImage]:
    return split_part(read_level(folder, "words"), "train")
