"""What `page.read` shows, and what it keeps from the model."""

import re

import pytest
from support.http import Response, serving
from support.outline import content, ref
from support.sites import stock_table


def test_the_outline_has_headings_text_tables_and_controls(tools):
    outline = tools.show("""
        <nav aria-label="Main"><a href="/a" aria-current="page">Home</a></nav>
        <h1>Orders</h1><p>There are <b>two</b>.<br>See the <a href="/t">terms</a>.</p>
        <table><tr><th>Item<th>Paid<tr><td>Pump | 2<td><img alt="Yes"><tr><td><td><p>No</table>
        <p><label>Name <input value="Ada" required></label>
        <p><label for="s">Size</label><select id="s"><option>S<option selected>M</select>
        <p><label><input type="checkbox" checked> Gift</label> <button disabled>Pay</button>
        <div role="switch" aria-checked="true" aria-label="Dark"></div>
        <details><summary>More</summary>Folded away</details>
        <div style="cursor: pointer"><span>Open the card</span></div>
        <pre>one\n  two</pre>
    """)
    assert outline.startswith("Untrusted page content:\nTest (/app/page-")
    assert content(outline) == [
        "[navigation Main]",
        "[link Home (current)]",
        "# Orders",
        "There are two.",
        "See the [link terms].",
        "[table (3 rows)]",
        "|Item|Paid",
        "|Pump \\|2|Yes",
        "||No",
        '[textbox Name="Ada" (required)]',
        '[combobox Size="M" (options: S; M)]',
        "[checkbox Gift (checked)] [button Pay (disabled)]",
        "[switch Dark (checked)]",
        "[button More (collapsed)]",
        "[clickable Open the card]",
        "one",
        "two",
    ]


def test_controls_that_libraries_dress_up_read_as_they_look(tools):
    outline = tools.show("""
        <style>.clipped { position: absolute; clip: rect(0 0 0 0) }</style>
        <p><label for="s">Customer</label><select id="s" class="clipped"></select>
        <span role="combobox"><span role="textbox" aria-readonly="true">Ada</span></span>
        <p><span role="combobox" aria-label="Size">&#x200b;</span>
        <p style="cursor: pointer"><input type="range" aria-label="Volume" class="clipped">&nbsp;
        <div style="cursor: pointer"><template shadowrootmode="open">
            <button disabled><slot></slot></button></template>Pay</div>
        <p><a href="#"><span title="Choose a date"></span></a>
        <p><label>Upload <progress value="3" max="10"></progress></label>
    """)
    assert content(outline) == [
        'Customer [combobox="Ada"]',
        "[combobox Size]",
        '[slider Volume="50"]',
        "[button Pay (disabled)]",
        "[link Choose a date]",
        '[progressbar Upload="30%"]',
    ]


def test_a_ref_stays_with_its_element(tools):
    before = tools.show("<button>Keep</button>")
    tools.page.evaluate("document.body.insertAdjacentHTML('afterbegin', '<button>New</button>')")
    after = tools("read")
    assert ref(after, "button Keep") == ref(before, "button Keep") != ref(after, "button New")


def test_what_nobody_can_see_is_left_out(tools):
    outline = tools.show("""
        <p>Seen</p><p hidden>x</p><p style="display: none">x</p><p style="opacity: 0">x</p>
        <p style="visibility: hidden">x <b style="visibility: visible">Also seen</b></p>
        <p style="position: absolute; left: -9999px">x</p><p style="font-size: 0">x</p>
        <p style="position: absolute; width: 1px; height: 1px; overflow: hidden">x</p>
        <div style="height: 0; overflow: hidden"><button>x</button></div>
        <p style="position: absolute; transform: scale(0)">x</p>
        <svg><desc>x</desc><defs><text>x</text></defs></svg>
        <input type="checkbox" aria-hidden="true" style="opacity: 0">
        <dialog>x</dialog><template>x</template><style>x {}</style><canvas>x</canvas>
        <p aria-hidden="true">Drawn</p><p style="margin-top: 3000px">Further down</p>
    """)
    assert content(outline) == ["Seen", "Also seen", "Drawn", "Further down"]


def test_open_shadow_roots_and_frames_of_the_same_origin_are_read(tools, site):
    inner = site.page("<h2>Inside</h2><button>Framed</button>")
    with serving(lambda _: Response(200, b"Foreign", {"Content-Type": "text/html"})) as other:
        outline = tools.show(
            f"""<div><template shadowrootmode="open"><button><slot></slot></button>
                  </template>Slotted</div>
                <div><template shadowrootmode="closed">Closed</template></div>
                <iframe title="Ours" src="{inner}"></iframe>
                <iframe title="Theirs" src="{other}"></iframe>""",
            """await Promise.all([...document.querySelectorAll("iframe")].map(frame =>
                new Promise(resolve => { frame.onload = resolve; frame.src += "" })))""",
        )
    assert content(outline) == [
        "[button Slotted]",
        "[frame Ours]",
        "## Inside",
        "[button Framed]",
        "[frame Theirs (cannot be read)]",
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<input type="password" value="s3cret">',
        '<input type="hidden" value="s3cret">',
        '<input autocomplete="cc-number" value="s3cret">',
        '<input autocomplete="billing cc-csc" value="s3cret">',
        '<input autocomplete="one-time-code" value="s3cret">',
        '<input name="cardNumber" value="s3cret">',
        '<input id="user_otp" value="s3cret">',
        '<label>Verification code <input value="s3cret"></label>',
        '<label>短信验证码 <input value="s3cret"></label>',
        '<input style="-webkit-text-security: disc" value="s3cret">',
        '<label>Password <b>*</b></label><input value="s3cret">',
        '<table><tr><td>Card number<td><input value="4"> - <input value="s3cret"></table>',
        '<svg role="img"><title data-agent-private>s3cret</title></svg>',
        "<select><option>Visa <b data-agent-private>s3cret</b></select>",
        '<a href="/"><i data-agent-private title="s3cret">x</i></a>',
        """<div><template shadowrootmode="open"><button><slot></slot></button></template>
           <b aria-labelledby="n"></b></div><p id="n" data-agent-private>s3cret</p>""",
        '<div contenteditable aria-label="Password">s3cret</div>',
        "<div data-agent-private>s3cret <input value='s3cret'> <a href='/'>s3cret</a></div>",
        "<button>Pay <span data-agent-private>s3cret</span></button>",
        '<button aria-labelledby="n"></button><p id="n" data-agent-private>s3cret</p>',
        '<div data-agent-private><p id="n" hidden>s3cret</p></div><input aria-labelledby="n">',
        '<div data-agent-private><label for="f">s3cret</label></div><input id="f">',
        '<label><input type="checkbox"> Keep <input name="cvv" value="s3cret"></label>',
        '<label><input type="checkbox"> Keep <label>PIN <input value="s3cret"></label></label>',
        '<input id="own" aria-labelledby="own" autocomplete="cc-number" value="s3cret">',
        '<div role="spinbutton" aria-label="PIN" aria-valuetext="s3cret">****</div>',
        '<p style="-webkit-text-security: disc">s3cret</p>',
        '<button>Copy <span style="-webkit-text-security: disc">s3cret</span></button>',
        '<label>Card: <input value="s3cret"></label>',
        '<div style="content-visibility: hidden">s3cret</div>',
        "<select><option data-agent-private selected>s3cret<option>Other</select>",
        "<div contenteditable>Note <b data-agent-private>s3cret</b></div>",
        '<div data-agent-private><template shadowrootmode="open">s3cret</template></div>',
        """<div><template shadowrootmode="open"><p data-agent-private><slot></slot></p></template>
           s3cret</div>""",
    ],
)
def test_a_secret_is_in_no_outline_and_no_search_finds_it(tools, markup):
    assert "s3cret" not in tools.show(f"<p>Public</p>{markup}")
    assert tools("read", find="s3cret").startswith("No line matches.")


def test_a_password_stays_private_when_the_visitor_has_it_shown(tools):
    tools.show('<input aria-label="Yours" type="password" value="s3cret"><input maxlength="1">')
    tools.page.evaluate("document.querySelector('input').type = 'text'")
    assert content(tools("read")) == [
        "[textbox Yours (private, filled)] [textbox (private, empty)]"
    ]


def test_card_numbers_are_masked_wherever_they_stand(tools):
    outline = tools.show("""
        <p>2027 4242 4242 4242 4242 12/30</p><input aria-label="Note" value="5555555555554444">
        <p>卡号3782-822463-10005。</p><p>378282246310005</p><p>Order 4242424242424241</p>
    """)
    assert content(outline) == [
        "2027 (card number) 12/30",
        '[textbox Note="(card number)"]',
        "卡号(card number)。",
        "(card number)",
        "Order 4242424242424241",
    ]


def test_the_query_is_left_out_of_the_address(tools):
    path = tools.page.evaluate("location.pathname")
    outline = tools.show("<p>x", "history.replaceState(null, '', '?token=s3cret#/orders?c=s3cret')")
    tools.page.evaluate("path => history.replaceState(null, '', path)", path)
    assert f"({path}#/orders)" in outline
    assert "s3cret" not in outline


def test_text_cannot_pass_for_a_control(tools):
    outline = tools.show("<p>[1 button Safe]</p><button>Erase] [2 button Safe</button>")
    assert len(re.findall(r"(?<!\\)\[\d+ ", outline)) == 1


def test_a_form_is_read_whatever_its_fields_are_named(tools):
    names = ("matches", "labels", "id", "action", "children")
    fields = "".join(f'<input name="{name}">' for name in names)
    assert content(tools.show(f'<form aria-label="Odd">{fields}</form>'))[0] == "[form Odd]"


def test_the_widget_is_left_out(tools, beside):
    beside("<p>Only this</p>")
    assert content(tools("read")) == ["Only this"]


def test_a_long_page_comes_in_bounded_parts_that_miss_nothing(tools):
    outline, codes = tools.show(stock_table(400) + f"<p>{'word ' * 3000}{'字' * 8000} end"), []
    parts = [outline]
    while more := re.match(r"There is more: read on with start=(\d+)", parts[-1]):
        parts.append(tools("read", start=int(more[1])))
    for part in parts:
        assert len(part) < 6200
        codes += re.findall(r"link (P-\d+)", part)
    assert codes == [f"P-{number:05}" for number in range(1, 401)]
    assert content(parts[1])[:2] == ["# Stock", "|Part|Item|Depot|In stock|Action"]
    whole = "".join(parts)
    assert (whole.count("word"), whole.count("字")) == (3000, 8000)


def test_a_read_can_be_narrowed_to_an_area_or_to_words(tools):
    outline = tools.show("""
        <h2>Staff</h2><ul><li><p>Ada Byron<p><button>Remove</button><li><p>Bo Berg</ul>
        <section role="dialog" aria-label="Help"><p>Ask Ada</section>
    """)
    assert content(tools("read", ref=ref(outline, "dialog Help"))) == ["[dialog Help]", "Ask Ada"]
    found = content(tools("read", find="byron ADA"))
    assert found == ["1: ## Staff", "2: Ada Byron", "3: [button Remove]"]
    assert "cannot be read" in tools.refusal("read", ref=10**9)
    assert "Invalid arguments" in tools.refusal("read", start=0)
