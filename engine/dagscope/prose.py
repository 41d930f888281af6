"""Small pieces of the sentences in which results say themselves."""

from collections.abc import Iterable
from math import floor, isfinite, log10


def listed(names: Iterable[str], none: str = "nothing", most: int = 8) -> str:
    """Return "A, B and C". Sets are sorted; past `most` names, the rest are counted."""
    words = sorted(names) if isinstance(names, set | frozenset) else list(names)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    if len(words) < 2:
        return words[0] if words else none
    return f"{', '.join(words[:-1])} and {words[-1]}"


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return "1 row" or "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def capitalised(text: str) -> str:
    """Raise the first letter. Unlike `str.capitalize`, it leaves the names that follow alone."""
    return text[:1].upper() + text[1:]


def figure(value: float, width: float = 0, digits: int = 3) -> str:
    """Write so many digits, or as many as show a difference of a tenth of `width`."""
    if not isfinite(value):
        return "∞" if value > 0 else "−∞" if value < 0 else "–"
    size = abs(value) or 1
    precise = 1e-9 * size < width < 1e3 * size
    places = digits - 1 - floor(log10(width * 3 if precise else size))
    if places > 7 or size >= 1e12:
        return f"{value:.{digits}g}".replace("-", "−")
    return f"{round(value, places):z,.{max(places, 0)}f}".replace("-", "−") if value else "0"


def as_typed(value: float, digits: int = 3, most: int = 8) -> str:
    """Write a number of at most `most` digits with just those, and any other as a `figure`."""
    short = float(f"{value:.{most}g}")
    if isfinite(value) and abs(short - value) <= 1e-14 * abs(value):
        return f"{short:z,.15g}".replace("-", "−")
    return figure(value, digits=digits)


def percent(share: float) -> str:
    """Only what is impossible reads 0%, and only what is certain 100%."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1 - 1e-12:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.0995 or 0.99 < share <= 0.999 else f"{share:.0%}"


def p_value_text(p_value: float, least: float = 0.0001) -> str:
    return f"p < {least:g}" if p_value < least else f"p = {p_value:.2g}"
