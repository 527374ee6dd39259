"""English-like words and numbers that need no word list."""

from numpy.random import Generator

from .chance import pick

_SHORT = "a an and are as at be by for I if in is it no not of on or our the to up was we with you"
_COMMON = """
    account address amount avenue bakery bank books bridge bus cafe central city closed coffee
    company daily date delivery east entrance exit express floor free fresh garden gate hall hotel
    hours information item kitchen level library market menu museum name new north number offer
    office only open order page park parking payment pharmacy phone platform please price private
    quality quantity receipt report road room sale school service shop signature south special
    square station stop store street subject tax taxi thank tickets today total village welcome west
"""
_STARTS = "b bl br c ch cl d f fl g gr h j k l m n p pr qu r s sh st t th tr v w x y z"
_VOWELS = "a a e e e i i o o u y ai ea ee io oo ou"
_ENDS = "b ck d ff g l ll m n nd ng nt p r rt s ss st t ty x"
_SHORT_WORDS, _COMMON_WORDS = _SHORT.split(), _COMMON.split()
_SYLLABLE = _STARTS.split(), _VOWELS.split(), _ENDS.split() + [""] * 30
_NUMBERS = (
    "#", "##", "##", "###", "####", "#####", "##.##", "$#.##", "$##", "##%", "#,###", "##:##",
    "##/##/####", "###-####", "(###)", "A##", "#B", "No.##", "####-##-##", "#.#",
)  # fmt: skip
_ENDINGS = ",,,...:;!?"

CASES = (str.lower, str.capitalize, str.upper)


def word(rng: Generator) -> str:
    """A lower-case word or a number."""
    chance = rng.random()
    if chance < 0.1:
        return number(rng)
    if chance > 0.96:
        return _address(rng)
    if chance < 0.18:
        text = pick(rng, _SHORT_WORDS)
    elif chance < 0.65:
        text = pick(rng, _COMMON_WORDS)
    else:
        syllables = pick(rng, (1, 1, 2, 2, 2, 3, 3, 4))
        text = "".join(pick(rng, part) for _ in range(syllables) for part in _SYLLABLE)
    return text + pick(rng, _ENDINGS) if rng.random() < 0.03 else text


def _address(rng: Generator) -> str:
    """A long run without a space: a link, an e-mail address or a compound."""
    parts = [pick(rng, _COMMON_WORDS) for _ in range(rng.integers(3, 9))]
    joint = pick(rng, ("", "", "", ".", "_", "/"))
    return pick(rng, ("{}", "{}", "www.{}.com", "{}@mail.org")).format(joint.join(parts))


def number(rng: Generator) -> str:
    return "".join(pick(rng, "0123456789") if c == "#" else c for c in pick(rng, _NUMBERS))
