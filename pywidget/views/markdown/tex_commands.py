"""What TeX's commands stand for."""

import re
import unicodedata
from contextlib import suppress
from html import unescape

from latex2mathml import commands
from latex2mathml.symbols_parser import SYMBOLS as CODE_POINTS


def _pairs(text: str) -> dict[str, str]:
    words = text.split()
    return {f"\\{name}": value for name, value in zip(words[::2], words[1::2], strict=True)}


SYMBOLS = {name: chr(int(code, 16)) for name, code in CODE_POINTS.items() if name[0] == "\\"}
# An accent is no symbol: on its own it would land on what comes before it.
SYMBOLS = {name: text for name, text in SYMBOLS.items() if unicodedata.category(text)[0] != "M"}
# Where the library's table has no entry, or another character than LaTeX draws.
SYMBOLS |= _pairs(
    r"{ { } } | ‖ % % $ $ # # & & _ _ cdot ⋅ bullet ∙ hbar ℏ iff ⟺ implies ⟹ impliedby ⟸ perp ⊥ "
    r"R ℝ N ℕ Z ℤ Q ℚ C ℂ Reals ℝ reals ℝ natnums ℕ Complex ℂ euro € textdegree ° infin ∞ "
    r"sim ∼ ast ∗ setminus ∖ models ⊨ square □ Box □ blacksquare ■ centerdot ⋅ lang ⟨ rang ⟩ "
    r"dag † ddag ‡ P ¶ AA Å copyright © intop ∫ shortparallel ∥ empty ∅ rarr → larr ← Alpha Α "
    r"Beta Β Epsilon Ε Zeta Ζ Eta Η Iota Ι Kappa Κ Mu Μ Nu Ν Omicron Ο Rho Ρ Tau Τ Chi Χ"
)
SYMBOLS |= {"-": "−", "*": "∗"}

ORDINARY = "∞∂∇∅∀∃∄¬⊤|‖/\\.%$#&_@°′″‴…△□∠√♠♣♡♢†‡'\""
"""These have no space around them, although Unicode has them as operators or punctuation."""
OPENING, CLOSING = "([{⟨⌈⌊⟦", ")]}⟩⌉⌋⟧!?"
DELIMITERS = "()[]{}⟨⟩⌈⌉⌊⌋⟦⟧|‖/\\↑↓↕⇑⇓⇕⟮⟯"
SUMS, INTEGRALS = "∑∏∐⋀⋁⋂⋃⨀⨁⨂⨄⨆", "∫∬∭⨌∮∯∰"

FUNCTIONS = {name: name[1:] for name in (*commands.FUNCTIONS, r"\arg")}
FUNCTIONS_WITH_LIMITS = {
    name: name[1:] for name in (*commands.LIMIT, r"\det", r"\gcd", r"\Pr", r"\plim")
}
FUNCTIONS_WITH_LIMITS |= {
    rf"\{a}{b}": f"{a}\u2009{b}"
    for a, b in (
        ("lim", "inf"),
        ("lim", "sup"),
        ("arg", "min"),
        ("arg", "max"),
        ("inj", "lim"),
        ("proj", "lim"),
    )
}

SPACES_EM = _pairs(
    ", .167 thinspace .167 : .222 > .222 medspace .222 ; .278 thickspace .278 enspace .5 quad 1 "
    "qquad 2 space .25 nobreakspace .25 ! 0 negthinspace 0 negmedspace 0 negthickspace 0"
)
SPACES_EM |= {"~": ".25", "\\ ": ".25", "\\\n": ".25"}
UNITS_EM = {"em": 1, "ex": 0.43, "mu": 1 / 18, "pt": 0.1, "mm": 0.28, "cm": 2.8, "in": 7.2}
SIZES_EM = {"big": "1.2", "Big": "1.8", "bigg": "2.4", "Bigg": "3"}

ACCENTS = _pairs(
    "hat ˆ check ˇ tilde ˜ acute ´ grave ` dot ˙ ddot ¨ dddot ⋯ breve ˘ bar ¯ mathring ˚ vec →"
)
WIDE_ACCENTS = _pairs(
    "widehat \u0302 widetilde \u0303 widecheck \u030c overrightarrow → overleftarrow ← "
    "overleftrightarrow ↔ overparen ⏜ underrightarrow → "
    "underleftarrow ← underleftrightarrow ↔ underparen ⏝"
)
ARROWS = {name: unescape(arrow) for name, arrow in commands.EXTENSIBLE_ARROWS.items()}
DECORATIONS = _pairs(
    "boxed boxed overline overlined underline underlined cancel cancelled bcancel cancelled "
    "xcancel cancelled sout cancelled overbrace brace-above overbracket brace-above "
    "underbrace brace-below underbracket brace-below"
)
"""Browsers draw these badly or not at all, so each is a class of the style sheet."""

FONTS = _pairs(
    "mathrm UPRIGHT mathbf BOLD bold BOLD mathit ITALIC mathnormal ITALIC boldsymbol BOLD_ITALIC "
    "bm BOLD_ITALIC pmb BOLD_ITALIC mathbb DOUBLE-STRUCK Bbb DOUBLE-STRUCK mathcal SCRIPT "
    "mathscr SCRIPT mathfrak FRAKTUR mathsf SANS-SERIF mathtt MONOSPACE "
    "mathsfit SANS-SERIF_ITALIC"
)
FONT_SWITCHES = _pairs(
    "rm UPRIGHT bf BOLD it ITALIC cal SCRIPT frak FRAKTUR sf SANS-SERIF tt MONOSPACE"
)
TEXTS = _pairs(
    "text plain textrm plain textnormal plain textup plain textmd plain textsf plain mbox plain "
    "hbox plain textbf bold textit italic emph italic texttt monospace fbox boxed "
    "llap plain rlap plain clap plain underbar underlined"
)
STYLES: dict[str, dict[str, str]] = {name: {} for name in commands.MSTYLE_SIZES}
STYLES |= {name: attributes for name, (_, attributes) in commands.STYLES.items()}
TRANSPARENT = re.findall(
    r"\S+",
    r"\mathord \mathopen \mathclose \mathpunct \mathinner \mathclap \mathllap \mathrlap \smash "
    r"\vcenter \shoveleft \shoveright",
)
"""They only fine-tune where their argument goes."""
IGNORED = (r"\nonumber", r"\notag", r"\strut", r"\mathstrut", r"\allowbreak", r"\nobreak")
# With a link, a style or a colour, a formula could load or hide things.
IGNORED_WITH_ARGUMENT = (r"\color", r"\textcolor", r"\href", r"\style", r"\class", r"\label")

MATRICES = {
    "matrix": "..", "smallmatrix": "..", "array": "..", "subarray": "..", "pmatrix": "()",
    "bmatrix": "[]", "Bmatrix": "{}", "vmatrix": "||", "Vmatrix": "‖‖",
    "cases": "{.", "dcases": "{.", "rcases": ".}",
}  # fmt: skip
"""With their delimiters."""
EQUATIONS = {
    "align": "rl", "aligned": "rl", "alignat": "rl", "alignedat": "rl", "split": "rl",
    "eqnarray": "rcl", "gather": "c", "gathered": "c", "multline": "c", "equation": "c",
}  # fmt: skip
"""With the alignments of their columns, which repeat."""


def in_font(character: str, font: str) -> str:
    """Browsers ignore `mathvariant`, and want Unicode's mathematical alphabets instead."""
    name = re.sub("LATIN |GREEK |LETTER |LUNATE ", "", unicodedata.name(character, ""))
    if font == "BOLD_ITALIC" and re.match("DIGIT|NABLA|CAPITAL ..", name):
        font = "BOLD"
    # The letters that Unicode had before those alphabets have other names.
    older = font.replace("FRAKTUR", "BLACK-LETTER")
    for prefix in f"MATHEMATICAL {font.replace('_', ' ')}", older:
        with suppress(KeyError):
            return unicodedata.lookup(f"{prefix} {name}")
    return character
