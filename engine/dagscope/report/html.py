"""A report as one HTML file that runs nothing and fetches nothing."""

from collections.abc import Callable, Iterable
from html import escape

from dagscope.drawing.svg import FONT_FAMILIES, NOT_XML
from dagscope.report.document import (
    Banner,
    Block,
    Bullets,
    Code,
    Figure,
    Formula,
    Heading,
    Paragraph,
    Report,
    Table,
)

TONES = {"": "#eef2f7", "good": "#dcf5ec", "warning": "#fdf1d6", "bad": "#fde3dc"}
_LONGEST_TYPESET = 100  # MathML does not wrap, so a longer formula would run off a printed page.
_LINE, _LONGEST_WORD = 98, 30  # In letters of a table.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_STYLE = f"""
html {{ color-scheme: light; background: #fff; color: #1e293b }}
body {{ font: 15px/1.5 {FONT_FAMILIES}; max-width: 50em; margin: 2.5em auto; padding: 0 1em;
  overflow-wrap: break-word; font-variant-ligatures: none }}
h1 {{ font-size: 1.9em; line-height: 1.2; margin-bottom: .2em }}
h2 {{ font-size: 1.35em; margin-top: 2em; border-bottom: 1px solid #d5dbe5 }}
h3 {{ font-size: 1em; margin: 1.5em 0 .3em }}
h2, h3 {{ break-after: avoid }}
p, ul {{ margin: .5em 0 }}
p, li, td {{ white-space: pre-wrap }}
a {{ color: #0072b2 }}
nav a {{ margin-right: .8em; white-space: nowrap }}
.muted, figcaption {{ color: #5f6b80; font-weight: normal }}
.banner {{ padding: .7em 1em; margin: .7em 0; border-radius: 8px; print-color-adjust: exact }}
table {{ border-collapse: collapse; table-layout: fixed; width: 100%; margin: .7em 0;
  font-size: .93em }}
th, td {{ text-align: left; vertical-align: top; padding: .3em 1em .3em 0;
  border-bottom: 1px solid #e2e8f0 }}
figure {{ margin: 1.3em 0; text-align: center }}
figure, tr, .banner {{ break-inside: avoid }}
figcaption {{ font-size: .93em }}
svg {{ max-width: 100%; height: auto }}
math {{ margin: .8em 0; font-size: 1.15em; overflow-x: auto; padding: .2em }}
pre {{ background: #f6f8fb; padding: 1em; border-radius: 8px; font-size: .85em;
  white-space: pre-wrap; user-select: all }}
@media print {{ body {{ font-size: 10pt; margin: 0; max-width: none }} nav {{ display: none }}
  svg {{ max-height: 20cm }} }}
"""


def to_html(report: Report) -> str:
    links = (
        f'<a href="#part-{number}">{text(chapter.title)}</a>'
        for number, chapter in enumerate(report.chapters, 1)
    )
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{text(report.title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n"
        f"{body(report, markup, '<nav>' + ' '.join(links) + '</nav>')}\n</body>\n</html>\n"
    )


def body(report: Report, write: Callable[[Block], str], contents: str = "") -> str:
    lines = [f"<h1>{text(report.title)}</h1>", write(Paragraph(report.byline, True)), contents]
    for number, chapter in enumerate(report.chapters, 1):
        lines += [f'<h2 id="part-{number}">{text(chapter.title)}</h2>', *map(write, chapter.blocks)]
    return "\n".join(lines)


def text(words: str) -> str:
    return escape(NOT_XML.sub("�", words))


def markup(block: Block) -> str:
    match block:
        case Heading(title, badge):
            aside = f' <span class="muted">· {text(badge)}</span>' * bool(badge)
            return f"<h3>{text(title)}{aside}</h3>"
        case Paragraph(words, muted):
            return f'<p class="muted">{text(words)}</p>' if muted else f"<p>{text(words)}</p>"
        case Banner(sentence, reason, tone):
            words = f"<b>{text(sentence)}</b>" + f"<br>{text(reason)}" * bool(reason)
            return f'<p class="banner" style="background: {TONES[tone]}">{words}</p>'
        case Bullets(items):
            return f"<ul>{_each('li', items)}</ul>"
        case Formula(words, mathml):
            return mathml if len(words) <= _LONGEST_TYPESET else markup(Paragraph(words))
        case Table(rows=rows):
            lines = "\n".join(f"<tr>{_each('td', row)}</tr>" for row in rows)
            return f"<table><thead><tr>{_head(block)}</tr></thead>\n{lines}</table>"
        case Figure(svg, caption):
            return f"<figure>{svg}<figcaption>{text(caption)}</figcaption></figure>"
        case Code(words):
            return f"<pre>{text(words)}</pre>"


def _each(tag: str, items: Iterable[str]) -> str:
    return "".join(f"<{tag}>{text(item)}</{tag}>" for item in items)


def _head(table: Table) -> str:
    """Each column gets room for its longest word, and shares the rest by its longest cell."""
    least, wishes = [], []
    for title, *cells in zip(table.header, *table.rows, strict=True):
        word = min(max(map(len, " ".join([title, *cells]).split()), default=0), _LONGEST_WORD)
        longest = max(word, *map(len, cells))
        least.append(word + 3)
        wishes.append(1 + max(0, min(longest, 4.5 * longest**0.5, 60) - word))
    spare = max(0, _LINE - sum(least)) / sum(wishes)
    needs = [room + spare * wish for room, wish in zip(least, wishes, strict=True)]
    return "".join(
        f'<th width="{need / sum(needs):.0%}">{text(title)}</th>'
        for title, need in zip(table.header, needs, strict=True)
    )
