"""Share decided against time, as an SVG with one panel for each set of cases."""

import math
from html import escape

Point = tuple[str, float, float]  # engine, microseconds a question, percent decided
WIDTH, HEIGHT, MARGIN, COLUMNS = 360, 200, 50, 2
DECADES = ["1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms"]


def panel(title: str, points: list[Point]) -> str:
    def x(microseconds: float) -> float:
        return WIDTH * (math.log10(microseconds) + 0.5) / len(DECADES)

    def y(percent: float) -> float:
        return HEIGHT * (1 - percent / 100)

    parts = [f'<text x="{WIDTH / 2}" y="-28" font-weight="bold">{escape(title)}</text>']
    for tick in (0, 25, 50, 75, 100):
        parts.append(f'<path d="M0 {y(tick)}H{WIDTH}" stroke="#ddd"/>')
        parts.append(f'<text x="-20" y="{y(tick) + 4}">{tick}%</text>')
    for decade, name in enumerate(DECADES):
        parts.append(f'<text x="{x(10**decade):.0f}" y="{HEIGHT + 18}">{name}</text>')
    for place, (engine, microseconds, percent) in enumerate(sorted(points, key=lambda point: point[1])):
        colour = "#c2410c" if engine == "stridewise" else "#334155"
        at_x, at_y = x(microseconds), y(percent)
        parts.append(f'<circle cx="{at_x:.0f}" cy="{at_y:.0f}" r="4" fill="{colour}"/>')
        parts.append(
            f'<text x="{at_x:.0f}" y="{at_y + (17 if place % 2 else -8):.0f}" fill="{colour}">{engine}</text>'
        )
    return "\n".join(parts)


def chart(panels: dict[str, list[Point]]) -> str:
    across, down = WIDTH + MARGIN, HEIGHT + 2 * MARGIN
    width, height = COLUMNS * across + MARGIN // 2, math.ceil(len(panels) / COLUMNS) * down
    groups = []
    for place, item in enumerate(panels.items()):
        row, column = divmod(place, COLUMNS)
        corner = f"{MARGIN + column * across} {MARGIN + row * down}"
        groups.append(f'<g transform="translate({corner})">\n{panel(*item)}\n</g>')
    style = 'font-family="sans-serif" font-size="12" text-anchor="middle"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" {style}>'
    caption = f'<text x="{width / 2}" y="{height - 8}">share decided, against CPU time a question</text>'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *groups, caption, "</svg>\n"])
