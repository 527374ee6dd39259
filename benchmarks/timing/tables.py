"""Markdown tables."""

from collections.abc import Iterable, Sequence


def table(caption: str, heading: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    first, *rest = (f"| {' | '.join(map(str, row))} |" for row in (heading, *rows))
    return "\n".join([caption, "", first, "|---" * len(heading) + "|", *rest])
