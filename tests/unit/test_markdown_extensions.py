"""Tables, formulas and footnotes say what was written."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pywidget.views.markdown.renderer import render_markdown


def find(nodes, tag):
    for node in nodes:
        if not isinstance(node, str):
            yield from [node] if node[0] == tag else find(node[2], tag)


def written(nodes):
    """The text, with the TeX of each formula in angle quotes."""
    return "".join(
        node
        if isinstance(node, str)
        else f"\u2039{node[1]['data-tex']}\u203a"
        if node[0] == "math"
        else written(node[2])
        for node in nodes
    )


def formulas(text):
    return [math[1]["data-tex"] for math in find(render_markdown(text), "math")]


def cells(text):
    rows = find(render_markdown(text), "tr")
    return [[re.sub("[\u2039\u203a]", "", written(cell[2])) for cell in row[2]] for row in rows]


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("| Risk | $P(A|B)$ | 0.25 |", ["Risk", "$P(A|B)$", "0.25"]),
        (r"| Risk | $P(A\|B)$ | 0.25 |", ["Risk", "$P(A|B)$", "0.25"]),
        (r"| $|x|$ | \(a|b\) | $\|x\|_2$ |", ["$|x|$", r"\(a|b\)", r"$\|x\|_2$"]),
        ("| `a || b` | [c|d](/e) | f |", ["a || b", "c|d", "f"]),
        ("|$5|$P(A|B)$|6$|", ["$5", "$P(A|B)$", "6$"]),
        ("| `a | b` | c |", ["`a", "b`", "c"]),
        ("| a | b | c | d | e | |", ["a", "b", "c | d | e"]),
        ("a | b", ["a", "b", ""]),
    ],
)
def test_a_row_keeps_every_cell(row, expected):
    assert cells(f"| 1 | 2 | 3 |\n|-|-|-|\n{row}")[1] == expected


def test_a_bar_in_a_headings_formula_does_not_undo_the_table():
    assert cells("| $|x|$ | y |\n|-|-|\n| 1 | 2 |") == [["$|x|$", "y"], ["1", "2"]]


@given(st.lists(st.sampled_from(["|", "|", " ", "7", "$", "`", "\\", "$7|7$"]), max_size=20))
def test_no_row_loses_text(pieces):
    text = f"| a | b |\n|-|-|\n|{''.join(pieces)}"
    assert written(render_markdown(text)).count("7") == text.count("7")


@pytest.mark.parametrize(
    ("before", "formula", "after"),
    [
        ("", r"$$\text{Total} = \$5$$", ""),
        ("", r"$$\text{if $x$}$$", ""),
        ("", "$$n = a\n- b$$", ""),
        ("", "$$n\n- b$$", " so"),
        ("So\nwe get ", "$$n = a\n+ b\n> c$$", "."),
        ("So ", "$$\na = b\n- c\n$$", " holds"),
        ("So ", "$$a\nb$$", " where x = 1"),
        ("1. ", "$$a =\nb$$", ""),
        ("", "\\[a^2\n- b\\]", ""),
        ("Thus ", "\\(a^2\n- b\\)", ""),
        ("", "\\begin{align}\na &= b \\\\\n- c &= d\n\\end{align}", ""),
        ("the ", "$n$", "th"),
        ("H", "$_2$", "O"),
        ("5", r"$\times$", "3"),
        ("so ", "$ x = 1 $", " here"),
    ],
)
def test_a_formula_is_found_whole_and_keeps_its_surroundings(before, formula, after):
    text = before + formula + after
    assert formulas(text) == [formula]
    shown = written(render_markdown(text))
    assert shown.endswith(f"\u203a{after}")
    assert shown.startswith(before.removeprefix("1. ").replace("\n", ""))


@pytest.mark.parametrize(
    "line", ["Price: $$", "$$ is moderate", "Use `$$x =`", "$a$b or 5 $ to 6 $"]
)
def test_other_dollar_signs_swallow_no_list(line):
    nodes = render_markdown(f"{line}\n- a = 1\n- b")
    assert [node[0] for node in nodes] == ["p", "ul"]
    assert not list(find(nodes, "math"))


def shape(node):
    if isinstance(node, str):
        return node.replace("\xa0", " ")
    tag, attributes, children = node
    inner = [each for each in map(shape, children) if each]
    if tag == "mspace":
        return "·"
    if tag in ("math", "mrow", "mi", "mn", "mo", "mtext") and not (tag == "mrow" and attributes):
        return "".join(inner)
    return f"{attributes['class'] if tag == 'mrow' else tag[1:]}({';'.join(inner)})"


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\text{50\% of {all} \$5 &lt; $x^2$}", "50% of all $5 &lt; sup(x;2)"),
        (r"x = 1 \tag{1}", "x=1·(1)"),
        (r"\tag*{A} x", "x·A"),
        (r"\sqrt23 x^23 \frac123", "sqrt(2)3sup(x;2)3frac(1;2)3"),
        (r"\sqrt[3]{x} {a \over b}", "root(x;3)frac(a;b)"),
        (r"\mathbf{Ax} \mathbb{RE1} \mathcal{L} \boldsymbol\beta", "𝐀𝐱ℝ𝔼𝟙ℒ𝜷"),
        (r"X \sim N, a \not\in B", "X∼N,a∉B"),
        (r"2\sin x \cos(y)", "2·sin·x·cos(y)"),
        (r"\sum_i^n \int_0^1 \lim_x", "underover(∑;i;n)subsup(∫;0;1)under(lim;x)"),
        (r"\underbrace{a}_n \overline{b}", "under(brace-below(a);n)overlined(b)"),
        (r"f''_i", "subsup(f;i;′′)"),
        (r"a \\[2pt] b \\", "table(tr(td(a));tr(td(b)))"),
        (r"\begin{cases} 1 & x \\ 2 \end{cases}", "{table(tr(td(1);td(x));tr(td(2)))"),
        (r"\begin{align} a &= b \tag{2} \end{align}", "table(tr(td(a);td(=b);td(·;(2))))"),
    ],
)
def test_a_formula_is_built_as_its_tex_means(tex, expected):
    assert [shape(math) for math in find(render_markdown(f"$${tex}$$"), "math")] == [expected]


def test_a_minus_is_a_sign_only_where_nothing_is_to_its_left():
    signs = (mo for mo in find(render_markdown("$-a - b = -c$"), "mo") if mo[2] != ("=",))
    assert [sign[1]["form"] for sign in signs] == ["prefix", "infix", "prefix"]


PIECES = r"""{ } ^ _ ' & \\ x 1 - [ ] ( . \ \frac \sqrt \left \right \middle \text{ \tag \not \big
\begin{array}{c|} \end{array} \begin{align} \end{align} \hline \over \bf \limits \sum \hspace{.em}
\overset \mathbb \displaystyle \operatorname \color \substack \xrightarrow"""


@given(st.lists(st.sampled_from(PIECES.split()), max_size=8), st.sampled_from([1, 1, 150]))
def test_any_tex_is_a_formula_or_stays_as_written(pieces, times):
    source = f"$$\nx {' '.join(pieces * times)} x\n$$"
    assert source in written(render_markdown(source))


def notes(text):
    blocks = find(render_markdown(text), "div")
    return [written(block[2]) for block in blocks if block[1].get("class") == "footnote"]


def test_footnotes_show_with_their_marks():
    text = "Monday[^1][^b] [^a-z]\n[^1]: Timetable\n[^b]: One\ntwo\n\n    *Three*\n\n[^9]: Unused"
    assert [written([mark]) for mark in find(render_markdown(text), "sup")] == ["[1]", "[b]"]
    assert notes(text) == ["[1]Timetable", "[b]OnetwoThree", "[9]Unused"]


def test_a_note_without_a_caret_does_not_vanish_and_a_link_can_hold_a_mark():
    nodes = render_markdown("Monday[1] [a[^2]][b]\n\n[1]: Timetable\n\n[b]: times.html")
    assert written(nodes) == "Monday[1] a[2][1]: Timetable"
    assert [link[1]["href"] for link in find(nodes, "#link")] == ["times.html"]
