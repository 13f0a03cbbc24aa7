"""Numbers and names as they are shown."""

import html
import math
import re
from collections.abc import Sequence

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_SPELLINGS = {
    word.lower().replace("é", "e"): word
    for word in (
        "KL", "PSNR", "BIC", "Bayes", "Dice", "Gaussian", "Hellinger", "Kendall", "Mahalanobis",
        "Pearson", "Rényi", "Spearman",
    )
}  # fmt: skip
# Control characters, and the others that XML, and so SVG, may not hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def in_words(name: str) -> str:
    """A number's name, with the capitals that its key leaves out."""
    spelt = re.sub("[a-z]+", lambda word: _SPELLINGS.get(word[0], word[0]), name)
    return re.sub(r"\b[ab]\b", lambda letter: letter[0].upper(), spelt).replace(
        "plug in", "plug-in"
    )


def indexed(symbol: str, index: int) -> str:
    """P₁ for ("P", 0): people count bins from 1."""
    return symbol + str(index + 1).translate(_SUBSCRIPTS)


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def number(value: float, digits: int = 3) -> str:
    """At least `digits` significant digits, with a true minus sign and a readable exponent."""
    sign, size = "−" if value < 0 else "", abs(value)
    if size == 0:
        return "0"
    if not 1e-4 <= size < 1e6:
        return sign + from_log(math.log(size), digits)
    return sign + f"{float(f'{size:.{max(digits, len(str(int(size))))}g}'):,.12g}"


def from_log(log_value: float, digits: int = 3) -> str:
    """exp(log_value), even where a float could not hold it."""
    if not math.isfinite(log_value):
        return "undefined" if math.isnan(log_value) else "∞" if log_value > 0 else "0"
    if math.log(1e-4) < log_value < math.log(1e6) - 1e-9:
        return number(math.exp(log_value), digits)
    exponent = math.floor(log_value / math.log(10))
    mantissa = round(10 ** (log_value / math.log(10) - exponent), digits - 1)
    if mantissa >= 10:
        mantissa, exponent = 1, exponent + 1
    return ("" if mantissa == 1 else f"{mantissa:.12g}×") + power_of_ten(exponent)


def fixed(value: float, decimals: int = 2) -> str:
    return f"{value:z.{decimals}f}".replace("-", "−")


def percent(share: float) -> str:
    """To a tenth of a percent, never rounding a doubt up to a certainty."""
    if 0 < share < 0.0005:
        return "< 0.1%"
    return "> 99.9%" if 0.9995 <= share < 1 else f"{share:.1%}"


def shortened(text: str, most: int) -> str:
    """One printable line. The middle is left out, since names often differ only at one end."""
    line = _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", " ".join(text.split()))
    n_last = (most - 1) // 2
    return (
        line if len(line) <= most else line[: most - 1 - n_last] + "…" + line[len(line) - n_last :]
    )


def short_names(names: Sequence[str], most: int) -> list[str]:
    """Names of at most `most` characters. Each keeps the word that tells it from the others.

    Those that would still be alike end in their place in the list, such as #2.
    """
    lines = [shortened(name, len(name) + 1) for name in names]
    if len({line for line in lines if len(line) <= most}) == len(lines):
        return lines

    def short(line: str) -> str:
        if len(line) <= most:
            return line
        differs = max((_n_shared(line, o) for o in lines if o != line), default=0)
        differs = min(differs, len(line) - 1)
        start, end = line.rfind(" ", 0, differs) + 1, (line + " ").find(" ", differs)
        head = line[: most - 1].rstrip()
        if differs < len(head) and (end < most or start == 0):
            return head + "…"
        rest = line[start if differs - start < most - 2 else differs :]
        return "…" + (rest if len(rest) < most else rest[: most - 2].rstrip() + "…")

    shorts = list(map(short, lines))
    numbered = [f"{text[: most - 1 - len(str(n))]}#{n}" for n, text in enumerate(shorts, start=1)]
    mixed = [
        text if shorts.count(text) == 1 else with_number
        for text, with_number in zip(shorts, numbered, strict=True)
    ]
    return mixed if len(set(mixed)) == len(mixed) else numbered


def _n_shared(first: str, second: str) -> int:
    """The length of the beginning that two texts have in common."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def plain_names(names: Sequence[str], most: int = 24) -> list[str]:
    """`short_names` for a figure."""
    return [plain(name, most) for name in short_names(names, most)]


def share_names(names: Sequence[str], n_bins: int, most: int = 14) -> list[str]:
    """Each bin's probability for a figure: P(bus), or P₂ where the bins have no names."""
    named = [f"P({name})" for name in plain_names(names, most)]
    return named or [indexed("P", index) for index in range(n_bins)]


def plain(text: str, most: int = 24) -> str:
    """A user's text for a figure, where Plotly would otherwise read tags, links and %{fields}."""
    return html.escape(shortened(text, most), quote=False).replace("%{", "%&#123;")
