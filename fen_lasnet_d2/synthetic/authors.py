"""Real words: wordfreq's lists where it is installed, and running text from udhr."""

import html
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import chain
from pathlib import Path

from numpy.random import Generator

from . import tokens
from .chance import log_uniform, pick
from .scripts import Script

_COMMONEST = 12_000
_STOPS = ",,,,....:;!?"
_WIDE_STOPS = "\uff0c\uff0c\u3002\u3002\u3001\uff1a\uff01"
_WRAPPINGS = (
    "({})", "“{}”", '"{}"', "\u2018{}\u2019", "«{}»", "[{}]", "“{}", "{}.”", '{},"', "({}", "{}).",
    "{}\u2019s", "{}...", "{}*", "{}-", "'{}'", "#{}",
)  # fmt: skip
# Thai runs are long, and are cut where no vowel or tone is parted from its consonant.
_PIECE = re.compile(".{0,23}[^\u0e40-\u0e44][\u0e30-\u0e3a\u0e47-\u0e4e]*")
_LONE = ("-", "\u2013", "—", "&", "=", "+", "/", "a", "I", "A", "x")


class Author:
    """Supplies text in one language. With no list and no texts, it makes words up."""

    def __init__(self, rng: Generator, script: Script, texts: Path | None) -> None:
        self.rng, self.script = rng, script
        code, name = pick(rng, script.languages.split()).split(":")
        self._listed = _word_list(code)
        self._running = _running_text(texts / f"{name}.html", script) if texts else []
        self._place = int(rng.integers(1 << 20))
        self._quotes = bool(self._running) and (not self._listed or rng.random() < 0.3)
        self._punctuation = pick(rng, (0.08, 0.15, 0.15, 0.4))
        # Short words are the hardest to part, so some authors use very many.
        self._terseness = pick(rng, (0, 0, 0.15, 0.3, 0.6)) * script.alphabetic

    def word(self, commonest: int = 30) -> str:
        """A word with no punctuation, at most as common as the one of this rank."""
        if self._listed:
            return self._listed[int(log_uniform(self.rng, commonest, len(self._listed))) - 1]
        if self._running:
            return pick(self.rng, self._running).strip(_STOPS + _WIDE_STOPS) or self.word()
        return self.script.spell(self.rng)

    def term(self) -> str:
        """A word or a figure, as on a sign or in a table."""
        return tokens.figure(self.rng) if self.rng.random() < 0.1 else self.word()

    def character(self) -> str:
        """A letter or a digit. A dash with no text near it would be no more than a bar."""
        found = self.word()[0] if self.script.square else tokens.characters(self.rng)()
        return found if found.isalnum() else self.character()

    def prose(self) -> str:
        """The next word of running text, with its punctuation."""
        rng, chance = self.rng, self.rng.random()
        if rng.random() < self._terseness:
            return self._short_word()
        if chance < 0.04:
            return tokens.figure(rng)
        if self._quotes:
            self._place += 1
            return self._running[self._place % len(self._running)]
        if chance < 0.065 and self.script.alphabetic:
            return pick(rng, _LONE)
        text = self.word(commonest=1)
        if chance < 0.08 and self.script.alphabetic:
            text += pick(rng, "---/") + self.word()
        if rng.random() < 0.14:
            text = text.capitalize()
        if rng.random() > self._punctuation:
            return text
        if not self.script.spaced:
            return text + pick(rng, _WIDE_STOPS)
        return (
            text + pick(rng, _STOPS) if rng.random() < 0.7 else pick(rng, _WRAPPINGS).format(text)
        )

    def _short_word(self) -> str:
        rng = self.rng
        shortest = min((self.word(commonest=1) for _ in range(3)), key=len)
        figure, lone = str(int(log_uniform(rng, 1, 40))), pick(rng, _LONE)
        return pick(rng, (shortest, shortest, shortest, figure, lone, self.character()))


@cache
def _word_list(language: str) -> list[str]:
    """The commonest first."""
    try:
        import wordfreq
    except ImportError:
        return []
    path = wordfreq.available_languages("small").get(language)
    words: Iterable[str] = chain.from_iterable(wordfreq.read_cBpack(path)) if path else iter(())
    # The lists also hold emoji, and numbers with their digits zeroed.
    return [word for word, _ in zip(words, range(_COMMONEST), strict=False) if word[0].isalpha()]


@cache
def _running_text(path: Path, script: Script) -> list[str]:
    """Its words in order. Long runs without a space are cut, so that lines can break."""
    if not path.is_file():
        return []
    body = path.read_text("utf-8").partition("<body>")[2]
    words = unicodedata.normalize("NFC", html.unescape(re.sub("<[^>]*>", " ", body))).split()
    if not script.spaced:
        return [piece for word in words for piece in re.findall(r".\w?\W*", word)]
    return [piece for word in words for piece in _PIECE.findall(word)]
