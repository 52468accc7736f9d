"""A bar chart as SVG, which spares visitors the download of a plotting library."""

from html import escape

_STEP, _HEIGHT = 36, 160


def bar_chart(labels: list[str], values: list[int]) -> str:
    shapes = []
    for position, (label, value) in enumerate(zip(labels, values, strict=True)):
        middle, bar = (position + 1) * _STEP - 10, round(value / max(values) * (_HEIGHT - 24))
        top = _HEIGHT - bar
        shapes += [
            f'<rect x="{middle - 13}" y="{top}" width="26" height="{bar}" fill="#2563eb"/>',
            f'<text x="{middle}" y="{top - 5}">{value}</text>',
            f'<text x="{middle}" y="{_HEIGHT + 16}">{escape(label)}</text>',
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{len(values) * _STEP + 16}" '
        f'height="{_HEIGHT + 26}" font-family="sans-serif" font-size="12" text-anchor="middle">'
        f"{''.join(shapes)}</svg>"
    )
