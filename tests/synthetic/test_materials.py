import sys
import unicodedata

import numpy as np
import pytest

from fen_lasnet_d2.synthetic import authors, fonts, tokens
from fen_lasnet_d2.synthetic.authors import Author
from fen_lasnet_d2.synthetic.glyphs import BUILT_IN, has, open_font
from fen_lasnet_d2.synthetic.pens import Pen
from fen_lasnet_d2.synthetic.scripts import LATIN, SCRIPTS

OTHER_SCRIPTS = [script for script in SCRIPTS if script.spell is not LATIN.spell]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def no_word_lists(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    monkeypatch.setattr(authors, "_word_list", authors._word_list.__wrapped__)


@pytest.mark.parametrize("script", OTHER_SCRIPTS, ids=lambda script: script.name)
def test_with_no_materials_each_script_is_spelt_in_its_own_letters(script, rng, no_word_lists):
    names = {"Han": "CJK", "Kana": ("HIRAGANA", "KATAKANA")}.get(script.name, script.name.upper())
    author = Author(rng, script, None)
    letters = "".join(author.word() for _ in range(50))
    assert all(unicodedata.name(letter).startswith(names) for letter in letters)
    assert not has(BUILT_IN, script.sample)


def test_running_text_comes_from_the_body_of_the_language_s_file(tmp_path, rng, no_word_lists):
    page = "<head><title>English</title></head><body><p>Salt &amp; <b>tar.</b></p></body>"
    (tmp_path / "eng.html").write_text(page)
    author = Author(rng, LATIN, tmp_path)
    assert {author.word() for _ in range(40)} == {"Salt", "&", "tar"}
    assert "tar." in {author.prose() for _ in range(10)}


def test_a_folder_adds_its_readable_fonts_and_is_surveyed_once(tmp_path, monkeypatch):
    for name in ("Harbour.ttf", "HarbourDingbats.ttf"):
        (tmp_path / name).write_bytes(open_font(BUILT_IN, 12).font_bytes)
    (tmp_path / "broken.otf").write_bytes(b"not a font")
    found = fonts.catalogue((tmp_path,))
    assert {f.path for f in found} - {f.path for f in fonts.catalogue()} == {
        str(tmp_path / "Harbour.ttf")
    }
    monkeypatch.setattr(fonts, "_examine", None)
    assert fonts.catalogue.__wrapped__((tmp_path,)) == found


def test_a_large_family_does_not_crowd_out_a_small_one(tmp_path, rng, monkeypatch):
    large = [fonts.Font(f"large{n}", "large", "text", ["Latin"]) for n in range(300)]
    small = fonts.Font("small", "small", "text", ["Latin"])
    monkeypatch.setattr(fonts, "catalogue", lambda _: [*large, small])
    chosen = [fonts.pick_font(rng, (tmp_path,), LATIN, "hand") for _ in range(300)]
    assert chosen.count(small) > 70
    assert {fonts.pick_script(rng, (tmp_path,)) for _ in range(30)} == {LATIN}


def test_letters_that_a_font_lacks_are_replaced_or_left_out(rng):
    pen = Pen(rng, fonts.catalogue()[0], LATIN, 20)
    assert [word.text for word in pen.line("Hu\u1ebf \u6c34 4\u6c342").words] == ["Hue", "42"]


def test_amounts_have_signs_at_either_end_and_bare_points(rng):
    texts = [tokens.amounts(rng)() for _ in range(1000)]
    assert {text[0] for text in texts} >= set("-\N{MINUS SIGN}+.($")
    assert {text[-1] for text in texts} >= set("-%)")


def test_the_command_takes_materials_and_refuses_a_missing_folder(tmp_path, command):
    options = "synth", "--kind", "crops", "--count", 2, "--texts", tmp_path, "--fonts"
    assert command(*options, tmp_path / "absent", "--output", tmp_path / "set")[0] == 1
    assert not (tmp_path / "set").exists()
    assert command(*options, tmp_path, "--output", tmp_path / "set")[0] == 0
    assert len(list((tmp_path / "set").glob("*.jpg"))) == 2
