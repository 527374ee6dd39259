"""The precision-recall curve, as inline SVG."""

from collections.abc import Sequence

from ..scoring.tally import Tally

_LEFT, _TOP, _SIDE = 50, 10, 300


def draw_curve(thresholds: Sequence[float], tallies: Sequence[Tally]) -> str:
    def place(recall: float, precision: float) -> tuple[float, float]:
        return round(_LEFT + _SIDE * recall, 1), round(_TOP + _SIDE * (1 - precision), 1)

    parts = []
    for tick in (0, 0.2, 0.4, 0.6, 0.8, 1):
        x, y = place(tick, tick)
        parts += [
            f'<path d="M{x} {_TOP}v{_SIDE}M{_LEFT} {y}h{_SIDE}" stroke="#ddd"/>',
            f'<text x="{x}" y="{_TOP + _SIDE + 16}" text-anchor="middle">{tick:g}</text>',
            f'<text x="{_LEFT - 6}" y="{y + 4}" text-anchor="end">{tick:g}</text>',
        ]
    shown = [pair for pair in zip(thresholds, tallies, strict=True) if pair[1].detections]
    points = [place(tally.recall, tally.precision) for _, tally in shown]
    line = " ".join(f"{x},{y}" for x, y in points)
    parts.append(f'<polyline points="{line}" fill="none" stroke="#1769aa" stroke-width="2"/>')
    for (x, y), (threshold, tally) in zip(points, shown, strict=True):
        tip = f"threshold {threshold:.3f}: H-mean {tally.hmean:.3f}"
        parts.append(
            f'<circle cx="{x}" cy="{y}" r="3" fill="#1769aa"><title>{tip}</title></circle>'
        )
    return (
        '<svg viewBox="0 0 365 350" width="365" font-size="12" role="img" '
        f'aria-label="Precision against recall">{"".join(parts)}'
        '<text x="200" y="345" text-anchor="middle">recall</text>'
        '<text transform="translate(12 160) rotate(-90)" text-anchor="middle">precision</text>'
        "</svg>"
    )
