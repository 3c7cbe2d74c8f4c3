"""An SVG bar chart of ratios, on a log scale that starts from the fastest peer."""

from html import escape
from math import log

from report import times

WIDTH, LEFT, RIGHT, TOP, PITCH = 760, 320, 700, 68, 24
INK, FAINT, GRID, MET, MISSED = "#1f2933", "#687684", "#e4e8ec", "#2a7fb8", "#e08a3c"
TICKS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)


def text(x, y, words, fill=INK, anchor="start", size=12, weight=400):
    style = f'fill="{fill}" text-anchor="{anchor}" font-size="{size}" font-weight="{weight}"'
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def box(x, y, width, height, fill, radius=0):
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.1f}" y="{y}" {size} rx="{radius}" fill="{fill}"/>'


def draw(verdicts, caption):
    values = [1, 2, *(value for v in verdicts for value in (v.ratio, v.target))]
    low, high, bottom = min(values), max(values), TOP + PITCH * len(verdicts)

    size = 12 if all(v.work for v in verdicts) else 8.5  # a corner's name is long

    def place(ratio):
        return LEFT + (RIGHT - LEFT) * log(ratio / low) / log(high / low)

    parts = [
        box(0, 0, WIDTH, bottom + 36, "#fff", 8),
        text(20, 30, "Times as fast as the fastest peer", size=16, weight=600),
        text(20, 49, caption, FAINT),
        box(RIGHT - 100, 38, 2, 14, INK),
        text(RIGHT - 93, 49, "target", FAINT),
        box(RIGHT - 36, 39, 12, 12, MISSED, 2),
        text(RIGHT - 19, 49, "missed", FAINT),
    ]
    for tick in (tick for tick in TICKS if low <= tick <= high):
        parts.append(box(place(tick) - 0.5, TOP, 1, bottom - TOP, FAINT if tick == 1 else GRID))
        parts.append(text(place(tick), bottom + 18, times(tick), FAINT, "middle", 11))
    for i, v in enumerate(verdicts):
        y, (start, end) = TOP + PITCH * i, sorted((place(1), place(v.ratio)))
        mark = place(v.target)
        label = mark if end < mark < end + 52 else end  # clear of the target's mark
        parts += [
            text(LEFT - 12, y + 16, v.work or v.id, anchor="end", size=size),
            box(start, y + 5, end - start, 14, MET if v.status == "met" else MISSED, 2),
            box(mark - 1, y + 3, 2, 18, INK),
            text(label + 7, y + 16, times(v.ratio), weight=600),
        ]
    frame = f'viewBox="0 0 {WIDTH} {bottom + 36}" width="{WIDTH}" role="img"'
    font = 'font-family="Helvetica, Arial, sans-serif"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" {frame} {font}>', *parts, "</svg>\n"]
    )
