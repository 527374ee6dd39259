"""Text that is not words: amounts, dates, codes and links."""

import string
from collections.abc import Callable

from numpy.random import Generator

from . import vocabulary
from .chance import log_uniform, pick, pick_weighted

Maker = Callable[[], str]

_MINUS, _DASH = "\N{MINUS SIGN}", "\N{EN DASH}"
_SIGNS = {
    "-{}": 8, _MINUS + "{}": 4, _DASH + "{}": 1.5, "{}-": 3, "+{}": 2, "({})": 2, "{}%": 1.5,
    "-{}%": 1, "+{}%": 0.5, "${}": 2, "-${}": 1, "$-{}": 0.5, "(${})": 0.5, "€{}": 0.7, "£{}": 0.7,
    "¥{}": 0.5, "{} €": 0.7, "$ {}": 0.7, "- {}": 0.5, "±{}": 0.3, "{}*": 0.4, "-{}°": 0.4,
    "<{}": 0.3, "{},-": 0.3, "@{}": 0.3, "{}": 6,
}  # fmt: skip
_PATTERNS = (
    "##/##/####", "####-##-##", "##.##.##", "##:##", "##:##:##", "###-###-####", "(###) ###-####",
    "AA-####", "A#A #A#", "#####", "########", "#### #### ####", "AA######", "###.###.#.##",
    "#.#.#", "#/#", "AAA/###/##", "#############", "##-##", "[##]", "+## ### ######",
)  # fmt: skip
_ALPHABETS = (
    string.digits,
    "0123456789abcdef",
    "0123456789ABCDEF",
    string.digits + string.ascii_uppercase,
    string.digits + string.ascii_letters,
    string.digits + string.ascii_letters + "+/_-=",
)


def amounts(rng: Generator) -> Maker:
    """Amounts in one format, as in one column of a table."""
    sign, signed = pick_weighted(rng, _SIGNS), pick(rng, (0.4, 0.7, 1))
    decimals, largest = pick(rng, (0, 0, 1, 2, 2, 2, 3)), pick(rng, (1, 9, 99, 999, 999, 1e4, 1e6))
    grouping, bare_point, comma = pick(rng, ("", ",")), rng.random() < 0.6, rng.random() < 0.15

    largest = largest if decimals else max(largest, 9)

    def amount() -> str:
        text = f"{log_uniform(rng, 0.06, 1) * largest:{grouping}.{decimals}f}"
        if comma:
            text = text.translate(str.maketrans(".,", ",."))
        elif bare_point and text.startswith("0."):
            text = text[1:]
        return sign.format(text) if rng.random() < signed else text

    return amount


def references(rng: Generator) -> Maker:
    """Dates, times, telephone numbers or part numbers in one format."""
    pattern = pick(rng, _PATTERNS)
    return lambda: _spelt(rng, pattern)


def characters(rng: Generator) -> Maker:
    """Lone characters of one sort."""
    sorts = (string.digits,) * 5 + (string.ascii_uppercase,) * 3
    options = pick(rng, (*sorts, string.ascii_lowercase, "11112", "01", "YN", "MF", "ABCDE", "1-"))
    return lambda: pick(rng, options)


def long_code(rng: Generator, longest: int = 80) -> str:
    """A hash, key, link or path with no space in it."""
    length = max(1, round(rng.uniform(0.3, 1) * min(longest, 80)))
    if rng.random() < 0.55:
        alphabet, group = pick(rng, _ALPHABETS), pick(rng, (99, 99, 99, 5, 9))
        return "".join(pick(rng, alphabet) if n % group else "-" for n in range(1, length + 1))
    text = pick(rng, ("https://", "http://www.", "www.", "/", "C:\\", "", ""))
    joints = pick(rng, ("//.-_", "/.?=&", "_", ".@", ("",)))
    while len(text) < length:
        text += vocabulary.word(rng) + pick(rng, joints)
    return text[:length]


def figure(rng: Generator) -> str:
    """Any one amount, reference or number."""
    return pick(
        rng, (amounts(rng), amounts(rng), references(rng), lambda: vocabulary.number(rng))
    )()


def reading(rng: Generator) -> str:
    """What a meter or a clock shows."""
    pattern = pick(rng, ("##:##", "#.##", "##.#", "-#.#", "-##", "###", "####.#", "######", "##"))
    return _spelt(rng, pattern)


def _spelt(rng: Generator, pattern: str) -> str:
    kinds = {"#": string.digits, "A": string.ascii_uppercase}
    return "".join(pick(rng, kinds.get(c, c)) for c in pattern)
