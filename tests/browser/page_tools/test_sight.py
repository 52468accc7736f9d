"""The outline has what a person can see or scroll to, and nothing else."""

from urllib.parse import quote, unquote

import pytest
from support.http import Response
from support.outline import content, ref
from support.sites import stock_table

WINDOW = "width: 200px; height: 40px; overflow"
COVER = "position: absolute; inset: 0; background"
LOCK = "position: fixed; inset: 0; background: grey"
CELL = "grid-area: 1 / 1; background: silver; padding: 20px"


def styled(style, inside="{}"):
    return f'<div style="{style}">{inside}</div>'


def veiled(part, paint, inside="{}"):
    rule = "#v::" + part + " {{ content: ''; " + f"{COVER}: {paint}" + " }}"
    return f'<style>{rule}</style><div id="v" style="position: relative">{inside}</div>'


def picture(shape='width="9" height="9"'):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><rect {shape}/></svg>'
    return "data:image/svg+xml," + quote(svg)


def under(cover):
    return styled("position: relative", "<p>{}</p>" + cover)


SOLID, CORNER = picture(), picture('x="8" y="8" width="1" height="1"')
FILL = "position: absolute; inset: 0; width: 100%; height: 100%"
STRETCHED = "0 0 / 100% 100%"
FADES = "mask: linear-gradient(black 20px, transparent calc(100% - 40px)); padding"
SVG = f'<svg style="{FILL}" viewBox="0 0 9 9" preserveAspectRatio="none">'

HIDDEN = [
    styled("position: fixed; top: 0; right: 0; transform: translateX(100%)"),
    styled("position: fixed; top: 100%"),
    styled("translate: -200vw"),
    styled("margin-left: -9999px"),
    styled("text-indent: -9999px"),
    styled("transform: scale(0)"),
    styled("scale: 0.02"),
    styled("transform: scaleY(0)"),
    styled("rotate: y 90deg"),
    styled("font-size: 1px"),
    styled("filter: blur(6px)"),
    styled("filter: opacity(0)"),
    styled("opacity: 0.01"),
    styled("color: transparent"),
    styled("-webkit-text-fill-color: transparent; text-shadow: 0 0 8px black"),
    styled("color: #fefefe"),
    styled("color: oklch(0 0 0); background: black"),
    styled("clip-path: inset(0 100% 0 0)"),
    styled("clip-path: circle(0)"),
    styled("clip-path: polygon(0 0, 0 0, 0 0)"),
    styled(f"{WINDOW}: hidden", styled("margin-left: 200px; width: 200px")),
    styled(f"{WINDOW}: clip", styled("padding-top: 50px")),
    styled(f"{WINDOW}: auto", styled("margin-left: -500px; width: 200px")),
    styled(f"{WINDOW}: hidden; transform: scale(1)", styled("position: fixed; top: 90px")),
    styled("position: relative", "<p>{}</p>" + styled(f"{COVER}: grey", "")),
    styled("position: absolute; backface-visibility: hidden; transform: rotateY(180deg)"),
    "<style>body {{ overflow-x: hidden }}</style>" + styled("position: absolute; left: 100%"),
    '<a href="/" style="color: white">{}</a>',
    '<a href="/" style="font-size: 0">{}</a>',
    '<a href="/" style="font-size: 1px">{}</a>',
    '<button style="color: transparent; background: none; border: 0">{}</button>',
    '<svg><text y="20" fill="none">{}</text></svg>',
    '<a href="/" style="color: white"><b>{}</b></a>',
    '<a href="/"><span style="opacity: 0">{}</span></a>',
    styled("max-height: 0; overflow: hidden; border: 3px solid"),
    styled(
        "position: relative", "<p>{}</p>" + styled(f"{COVER}: none; backdrop-filter: blur(9px)", "")
    ),
    veiled("after", "grey"),
    veiled("before", "grey; z-index: 1", "<b style='position: relative'>{}</b>"),
    styled("display: grid", styled(CELL) + styled(CELL, "")),
    styled("display: grid", styled(f"{CELL}; z-index: 2", "") + styled(f"{CELL}; scale: 0.9")),
    "<style>html {{ color-scheme: light dark }}</style>" + styled("color: white"),
    under(f'<img src="{SOLID}" style="{FILL}; object-fit: cover">'),
    under(
        styled(FILL, f'<picture><img src="{SOLID}" style="{FILL}; object-fit: cover"></picture>')
    ),
    under(styled(f"{COVER}: url({SOLID})", "")),
    under(f'{SVG}<rect width="9" height="9"/></svg>'),
    styled("height: 0") + f'<img src="{SOLID}" width="200">',
    veiled("after", f"url({SOLID}) center / cover"),
    styled("mask: linear-gradient(transparent, transparent)"),
    styled(f"{FADES}: 90px 0 0"),
    styled("mask: linear-gradient(to left, black, transparent 50%)"),
    styled("mask: radial-gradient(circle at 100% 0, black 20px, transparent 40px)"),
    styled("mask: linear-gradient(black, black) 0 0 / 0 100% no-repeat"),
    styled("mask: linear-gradient(black, black) exclude, linear-gradient(black, black)"),
    styled(f"mask: url({CORNER}) {STRETCHED}"),
    styled("mask: linear-gradient(transparent, transparent)", '<a href="/">{}</a><input value=1>'),
]
SEEN = [
    under(f'<img src="{CORNER}" style="{FILL}">'),
    under(f'<img src="{SOLID}" style="{FILL}; object-fit: contain">'),
    under(f'<img src="{SOLID}" style="{FILL}; z-index: -1">'),
    under(f'<canvas style="{FILL}"></canvas>'),
    under(styled(f"{COVER}: url({SOLID}) right no-repeat", "")),
    under(styled(f"{COVER}: url({CORNER}) {STRETCHED}", "")),
    under(f'{SVG}<circle cx="8" cy="8" r="1"/></svg>'),
    f'<img src="{SOLID}" width="200">' + styled("margin-top: -90px; color: red"),
    styled(f"{FADES}: 0 0 90px"),
    styled("mask: radial-gradient(white, black)"),
    styled(f"mask: url({SOLID})"),
    styled(f"{WINDOW}: auto; mask: linear-gradient(black, transparent)", "<p>a<p>b<p>c<p>{}"),
    styled("margin: 3000px; width: 200px"),
    styled(f"{WINDOW}: auto", styled("margin: 900px; width: 200px")),
    styled(f"{WINDOW}: auto; direction: rtl", styled("margin-right: 900px; width: 200px")),
    styled(f"{WINDOW}: auto; display: flex; flex-direction: column-reverse", "<p>a<p>b<p>c<p>{}"),
    styled(f"{WINDOW}: hidden", styled("margin-top: 90px") + '<div role="scrollbar"></div>'),
    styled(f"{WINDOW}: hidden", styled("position: absolute; top: 300px")),
    styled("height: 0; overflow: hidden", styled("position: fixed; top: 300px")),
    styled("height: 0"),
    styled("display: contents; overflow: hidden"),
    styled("margin-top: 3000px; content-visibility: auto"),
    styled("margin-top: 9000px; content-visibility: auto", "<p>a<p>b<p>c<p>{}"),
    styled("position: fixed; inset: 0; z-index: -1; background: #111", "")
    + styled("margin-top: 3000px; color: white"),
    styled("color: transparent; background: linear-gradient(red, blue) text"),
    styled("color: transparent; -webkit-text-stroke: 1px black"),
    styled("color: white; background: linear-gradient(red, blue)"),
    styled("position: relative; color: white", styled(f"{COVER}: navy; z-index: -1", "") + "{}"),
    styled("position: relative", styled(f"{COVER}: grey", "") + styled("position: relative")),
    styled("position: relative", "<p>{}</p>" + styled(f"{COVER}: #0002", "")),
    styled("opacity: 0.4; filter: blur(0.5px); scale: 0.7"),
    styled("width: 20px; overflow: hidden; text-overflow: ellipsis"),
    "<style>body {{ overflow: hidden }}</style>" + styled("margin-top: 3000px"),
    '<svg><text y="20">{}</text></svg>',
    veiled("after", "grey; top: auto; height: 2px"),
    veiled("after", "grey; transform: scaleX(0)"),
    veiled("after", "grey; z-index: -1"),
    veiled("after", "linear-gradient(transparent, white)"),
    veiled("before", "grey", "<b style='position: relative'>{}</b>"),
    styled("display: grid", styled(CELL, "") + styled(CELL)),
    styled(LOCK, "") + styled("position: relative; margin-top: 3000px"),
    styled("position: relative; z-index: 1", styled(f"{LOCK}; z-index: 9", ""))
    + styled("position: relative; z-index: 2"),
    styled("height: 3000px", "")
    + styled(
        "position: fixed; inset: 0; overflow: hidden",
        styled("height: 3000px; translate: 0 0", styled("padding-top: 2900px")),
    ),
    styled("height: 3000px", "")
    + styled("position: fixed; top: 0; height: 3000px", styled("padding-top: 2900px")),
]


@pytest.mark.parametrize("markup", HIDDEN)
def test_text_that_nobody_can_see_is_not_read(tools, markup):
    assert content(tools.show("<p>Seen</p>" + markup.format("Words"))) == ["Seen"]


@pytest.mark.parametrize("markup", SEEN)
def test_text_that_can_be_seen_or_scrolled_to_is_read(tools, markup):
    assert "Words" in content(tools.show(markup.format("Words")))
    tools.page.evaluate(
        "for (const each of document.querySelectorAll('*')) each.scrollBy(999, 999)"
    )
    assert "Words" in content(tools("read"))


@pytest.mark.parametrize("markup", [HIDDEN[0], HIDDEN[5], HIDDEN[10], HIDDEN[20]])
def test_controls_that_nobody_can_see_are_not_read(tools, markup):
    controls = """<button>A</button><a href="/">B</a><input value="C"><img alt="D" width="20">
        <label><input type="checkbox">E</label><select><option>F</select><iframe></iframe>"""
    assert content(tools.show(markup.format(controls))) == []


@pytest.mark.parametrize(
    "lock",
    [
        styled(LOCK, "Locked"),
        styled(f"{LOCK}; background: linear-gradient(silver, grey)", "Locked"),
        styled(f"{LOCK}; background: url({SOLID}) center / cover; color: white", "Locked"),
        "<p></p>" * 40 + styled("", styled(f"{LOCK}; z-index: 5", "Locked")),
        styled(LOCK, "") + styled("position: fixed; top: 0", "Locked"),
        f'<div><template shadowrootmode="open">{styled(LOCK, "Locked")}</template></div>',
        "<style>::backdrop { background: grey }</style><dialog>Locked</dialog>",
    ],
)
def test_the_page_under_a_lock_screen_is_not_read(tools, lock):
    page = "<p>Balance <a href=/>Pay</a> <input value=1>" + styled("margin-top: 3000px", "More")
    outline = tools.show(page + lock, "document.querySelector('dialog')?.showModal()")
    assert [line for line in content(outline) if line != "[dialog]"] == ["Locked"]


def test_covered_words_do_not_name_a_link_whose_edge_shows(tools):
    cards = f"""<a href=/ style="{CELL}; translate: 0 9px">Lower</a>
        <a href=/ style="{CELL}; scale: 1">Top</a>"""
    assert content(tools.show(styled("display: grid", cards))) == ["[link]", "[link Top]"]


@pytest.mark.parametrize("ink", ["black", "transparent"])
@pytest.mark.parametrize("words", ["He did it", "<b>He did it</b>"])
def test_a_spoiler_does_not_name_its_link(tools, ink, words):
    outline = tools.show(f'<a href="/" style="background: black; color: {ink}">{words}</a>')
    assert content(outline) == ["[link]"]


@pytest.mark.parametrize(
    "rules",
    [
        ".tools { opacity: 0 } li:hover .tools { opacity: 1 }",
        ".tools, .tools * { opacity: 0 } li:focus-within :is(.tools, button) { opacity: 1 }",
        ".tools { opacity: 0; &:is(li:hover *) { @media (width > 0) { opacity: 100% } } }",
        "li:not(:hover) .tools { opacity: 0 }",
        ".tools { opacity: 0; pointer-events: none } li:hover .tools { all: unset; opacity: 1 }",
    ],
)
def test_a_button_that_shows_when_its_row_is_hovered_is_offered(tools, rules):
    outline = tools.show(f"""<style>{rules}</style><li>Ada <span class="tools">x <input value="x">
        <button onclick="log.push(1)">Edit<i style="font-size: 0">x</i></button></span>
        <button style="opacity: 0">x</button>""")
    assert content(outline) == ["Ada [button Edit]"]
    tools("click", ref=ref(outline, "button Edit"))
    assert tools.log == [1]


def test_light_text_is_read_on_a_ground_that_no_style_gives(tools):
    script = """document.head.insertAdjacentHTML("beforeend",
            '<meta name=color-scheme content=dark>');
        frames[0].document.body.innerHTML = '<p style="color: white">Framed'"""
    outline = tools.show('<p style="color: white">Dark</p><iframe></iframe>', script)
    tools.page.evaluate("document.head.lastChild.remove()")
    assert content(outline) == ["Dark", "[frame]", "Framed"]


def test_text_is_read_as_far_as_it_shows(tools):
    [line] = content(tools.show(styled(f"{WINDOW}: hidden", "Start " + "word " * 50 + "end")))
    assert line.startswith("Start word")
    assert line.endswith("…")
    assert "end" not in line


@pytest.mark.parametrize(
    "box",
    [
        styled("mask: linear-gradient(black 20px, transparent 30px)"),
        styled("position: relative", "{}" + styled(f"{COVER}: url({SOLID}); top: 20px", "")),
    ],
)
@pytest.mark.parametrize("text", ["{}", '<a href="/">{}</a>'])
def test_of_a_text_that_is_partly_hidden_only_the_rest_is_read(tools, box, text):
    words = text.format("Start " + "word " * 50 + "end")
    [line] = content(tools.show(styled("width: 200px", box.format(words))))
    assert "Start word" in line
    assert line.rstrip("]").endswith("…")
    assert "end" not in line


def test_a_scratch_card_is_read_once_it_is_scratched(tools):
    card = under(f'<canvas id="foil" style="{FILL}"></canvas>').format("Prize")
    assert content(tools.show(card, "foil.getContext('2d').fillRect(0, 0, 300, 150)")) == []
    tools.page.evaluate("foil.getContext('2d').reset()")
    assert content(tools("read")) == ["Prize"]


def test_a_picture_of_another_origin_is_taken_to_be_opaque(tools, site):
    svg = unquote(SOLID.partition(",")[2]).encode()
    site.overrides["/foil.svg"] = lambda _: Response(200, svg, {"Content-Type": "image/svg+xml"})
    url = site.url.replace("127.0.0.1", "pictures.test") + "/foil.svg"
    card = under(f'<img id="foil" src="{url}" style="{FILL}; object-fit: cover">').format("Prize")
    assert content(tools.show(card, "await foil.decode()")) == []


def test_what_fades_in_further_down_is_announced_and_not_read(tools):
    outline = tools.show("<p>Seen</p>" + styled("margin-top: 2000px; opacity: 0", "Words") * 2)
    hint = "(More may appear from here on when the page is scrolled down.)"
    assert content(outline) == ["Seen", hint]


def test_blurred_words_do_not_name_a_button(tools):
    outline = tools.show("""
        <p><button><span style="filter: blur(6px)">91000</span></button>
        <p><button style="color: transparent; text-shadow: 0 0 8px black">91000</button>""")
    assert content(outline) == ["[button]", "[button]"]


def test_a_clear_link_over_a_picture_is_named_by_its_text_for_screen_readers(tools):
    words = '<span style="position: absolute; clip: rect(0 0 0 0)">View</span>'
    outline = tools.show(f'<a href="/" style="display: block; height: 90px">{words}</a>')
    assert content(outline) == ["[link View]"]


def test_raised_digits_stay_apart_from_the_number_before_them(tools):
    assert content(tools.show("<p>$12<sup>99</sup> a m<sup>2</sup>")) == ["$12^99 a m2"]
    assert content(tools.show("<a href=/>Mug $12<sup>99</sup></a>")) == ["[link Mug $12^99]"]


def test_hidden_words_name_a_control_only_where_none_show(tools):
    outline = tools.show("""
        <p><button>Save<span style="font-size: 0">x</span></button>
        <p><button style="font-size: 0">x<b style="font-size: 14px">Send</b></button>
        <p><a href="/">Home <span style="color: transparent">x</span></a>
        <p><label>City <i style="position: absolute; left: -999px">x</i><input></label>
        <p><button aria-labelledby="n">Pay</button><span id="n" hidden>x</span>
        <p><button>+<span style="position: absolute; clip: rect(0 0 0 0)">Add</span></button>
        <p><select><option>S<option style="display: none">x</select>
        <p><input aria-label="Note" value="x" style="color: transparent">
    """)
    assert content(outline) == [
        "[button Save]",
        "[button Send]",
        "[link Home]",
        "[textbox City]",
        "[button Pay]",
        "[button + Add]",
        '[combobox="S" (options: S)]',
        "[textbox Note (value not shown)]",
    ]


@pytest.mark.parametrize("hiding", ["opacity: 0", "position: absolute; left: -999px", "scale: 0"])
def test_a_hidden_input_behind_a_visible_label_can_be_read_and_set(tools, hiding):
    outline = tools.show(f"""
        <p><label><input type="checkbox" style="{hiding}">Gift</label>
        <p><input id="r" type="radio" style="{hiding}"><label for="r">Post</label>
        <p><label>Size <select style="{hiding}"><option>S<option>M</select></label>""")
    values = {"checkbox Gift": True, "radio Post": True, "combobox Size": "M"}
    tools("fill", fields=[{"ref": ref(outline, c), "value": v} for c, v in values.items()])
    assert content(tools("read")) == [
        "[checkbox Gift (checked)]",
        "[radio Post (checked)]",
        '[combobox Size="M" (options: S; M)]',
    ]


@pytest.mark.parametrize(
    "layer",
    [
        "<dialog>Sure?</dialog>",
        styled("position: fixed; inset: 0; background: #0008", "<p>Sure?</p>"),
        styled("position: fixed; inset: 0", "") + styled("position: fixed; top: 0", "Sure?"),
        '<div role="alertdialog" style="position: fixed; bottom: 0">Sure?</div>',
        '<div><template shadowrootmode="open"><div role="dialog" style="position: fixed; top: 0">'
        "<slot></slot></div></template>Sure?</div>",
    ],
)
def test_what_is_on_top_comes_first(tools, layer):
    outline = tools.show(stock_table(300) + layer, "document.querySelector('dialog')?.showModal()")
    lines = [line for line in content(outline) if "dialog]" not in line]
    assert lines[:3] == ["Sure?", "(The rest of the page, under that:)", "# Stock"]
    assert tools("read", find="Sure?").count("Sure?") == 1


def test_a_first_read_is_about_one_screen_and_the_rest_is_one_call_away(tools):
    first = tools.show(stock_table(300))
    assert 20 <= first.count("Reorder") <= 35
    assert tools("read", start=1).count("Reorder") > 90
    assert "P-00299" in tools("read", find="P-00299")
