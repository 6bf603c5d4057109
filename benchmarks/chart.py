"""./dev python benchmarks/chart.py draws docs/performance.svg from the tables in docs/performance.md."""

import re
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
# A section, the column of its table that has the ratio, and a title.
PANELS = (("db-benchmark", 3, "db-benchmark"), ("TPC-H", 3, "TPC-H, in memory"), ("TPC-H", 6, "TPC-H, from Parquet"))
UNIT, ROW, PANEL, LABEL = 32, 18, 300, 84  # pixels


def ratios(page: str, section: str, column: int) -> list[tuple[str, float]]:
    text = page.partition(f"\n## {section}\n")[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in text.splitlines() if re.match(r"\| .*q\d", line)]
    return [(row[0], float(row[column].removesuffix("x"))) for row in rows]


def panel(title: str, bars: list[tuple[str, float]]) -> str:
    parts = [f'<text x="{LABEL}" y="16" font-weight="bold">{title}</text>']
    for number, (name, ratio) in enumerate(bars):
        y = 28 + number * ROW
        parts += [
            f'<text x="{LABEL - 6}" y="{y + 11}" text-anchor="end">{name}</text>',
            f'<rect x="{LABEL}" y="{y}" width="{ratio * UNIT:.0f}" height="{ROW - 4}" fill="#4a86c5"/>',
            f'<text x="{LABEL + 4 + ratio * UNIT:.0f}" y="{y + 11}">{ratio}x</text>',
        ]
    return "\n".join([*parts, f'<path d="M{LABEL + UNIT} 24v{len(bars) * ROW + 4}" stroke="#222"/>'])


if __name__ == "__main__":
    page = (DOCS / "performance.md").read_text()
    panels = [
        f'<g transform="translate({number * PANEL})">\n{panel(title, ratios(page, section, column))}\n</g>'
        for number, (section, column, title) in enumerate(PANELS)
    ]
    (DOCS / "performance.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{3 * PANEL}" height="310" font-family="sans-serif"'
        f' font-size="12">\n<rect width="100%" height="100%" fill="#fff"/>\n{"\n".join(panels)}\n</svg>\n'
    )
