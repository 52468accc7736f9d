"""A result says "Done" only if the page holds what was asked for."""

import re

import pytest
from support.outline import ref

from .test_acting import fields

ALL = """<label><input type="checkbox" onchange="ads.checked = this.checked">All</label>
<label><input type="checkbox" id="ads">Advertisers</label>"""


def test_a_later_step_that_undoes_an_earlier_one_is_reported(tools):
    outline = tools.show(ALL)
    given = fields(outline, {"checkbox Advertisers": False, "checkbox All": True})
    result = tools.refusal("fill", fields=given)
    assert result.startswith("Not as approved")
    assert f"\n! {given[0]['ref']} is checked\n" in result


@pytest.mark.parametrize(
    ("field", "value", "held"),
    [
        ('type="range" step="10"', 25, "30"),
        ('oninput="value = value.toUpperCase()"', "ada", "ADA"),
        ('onblur="value = parseInt(value)"', "12.50", "12"),
        ("onblur=\"setTimeout(() => value = 'Late', 200)\"", "Early", "Late"),
        ("oninput=\"value = '12.50'\"", "1250", "12.50"),
        ("oninput=\"value = '-5'\"", "5", "-5"),
        ("oninput=\"value = '(5)'\"", "5", "(5)"),
        ("oninput=\"value = 'AdaKing'\"", "Ada King", "AdaKing"),
    ],
)
def test_a_value_that_the_page_changes_is_reported(tools, field, value, held):
    number = ref(tools.show(f"<button>Before</button><input {field}>"), "button Before") + 1
    result = tools.refusal("fill", fields=[{"ref": number, "value": value}])
    assert f'\n! {number} is "{held}"' in result


@pytest.mark.parametrize(
    ("control", "markup", "value"),
    [
        ("checkbox", '<input type="checkbox" onclick="return false">', True),
        ("combobox", '<select onchange="selectedIndex = 0"><option>a<option>b</select>', "b"),
        ("slider", '<b role="slider" aria-label="" aria-valuenow="1">-</b>', 2),
    ],
)
def test_a_control_that_does_not_take_its_value_is_reported(tools, control, markup, value):
    number = ref(tools.show(f"<button>Before</button>{markup}"), "button Before") + 1
    assert control in tools("read")
    assert "Not as approved" in tools.refusal("fill", fields=[{"ref": number, "value": value}])


def test_a_secret_that_the_page_puts_in_a_field_is_not_read_back(tools):
    outline = tools.show("""<input aria-label="Note" onblur="value = '4242 4242 4242 4242'">""")
    assert "4242" not in tools.refusal("fill", fields=fields(outline, {"textbox Note": "x"}))


def test_a_field_that_needs_enter_keeps_its_text_for_it(tools):
    outline = tools.show("""<input aria-label="Tag" onblur="value = ''"
        onkeydown="event.key === 'Enter' && log.push(value)">""")
    assert "unless Enter" in tools("fill", fields=fields(outline, {"textbox Tag": "red"}))
    tools("press", ref=ref(outline, "textbox Tag"), key="Enter")
    assert tools.log == ["red"]


def test_suggestions_stay_open_and_those_of_a_search_are_never_taken(tools):
    outline = tools.show("""<search><input role="combobox" aria-label="Find"
        oninput="hits.hidden = false" onblur="hits.hidden = true"></search>
        <p id="hits" hidden><b role="option" onclick="log.push(1)">Pump</b>""")
    result = tools("fill", fields=fields(outline, {"combobox Find": "Pump"}))
    assert "none is chosen yet" in result
    assert (bool(ref(result, "option Pump")), tools.log) == (True, [])


def test_a_field_that_an_earlier_one_draws_anew_is_found_again(tools):
    outline = tools.show("""<select aria-label="Country" onchange="region.outerHTML =
        '<select aria-label=Region><option>Kansai<option>Kanto</select>'"><option>Peru<option>Japan
        </select><p><select id="region" aria-label="Region"><option>Lima</select>""")
    given = fields(outline, {"combobox Country": "Japan", "combobox Region": "Kanto"})
    assert 'Region="Kanto"' in tools("fill", fields=given)


def test_a_checkbox_that_has_passed_to_another_row_is_not_ticked(tools):
    outline = tools.show(
        f"<ul>{'<li><input type=checkbox> <span></span>' * 3}</ul>",
        """const open = ["Milk", "Eggs", "Rice"], rows = [...document.querySelectorAll("li")];
        const draw = () => rows.forEach((row, at) => {
            [row.hidden, row.lastChild.textContent] = [!open[at], open[at]];
            row.firstChild.checked = false;
            row.firstChild.onchange = () => { log.push(...open.splice(at, 1)); draw() };
        });
        draw()""",
    )
    first = int(outline.split("[")[1].split()[0])
    result = tools("fill", fields=[{"ref": first + at, "value": True} for at in (0, 1)])
    assert tools.log == ["Milk", "Eggs"]
    assert "Could not be read back" in result


@pytest.mark.parametrize(
    ("script", "answer", "told"),
    [
        ("alert('Refused: no stock')", "", "showed a message.*\nalert: Refused: no stock"),
        ("confirm('Delete it?')", "", "^Done.*user agreed.*\nconfirm: Delete it"),
        ("confirm('Delete it?')", None, "^The page asked to confirm, and the user cancelled"),
        ("prompt('Which name?')", "Ada", "prompt: Which name.\nanswer: Ada"),
        ("prompt('Your password')", "sesame", r"answer: \(secret\)"),
        ("alert('Card 4242 4242 4242 4242')", "", r"alert: Card \("),
        ("fetch('/favicon.ico').then(() => alert('Later'))", "", "alert: Later"),
    ],
)
def test_the_model_hears_a_dialog_and_its_answer(tools, script, answer, told):
    outline = tools.show(f'<button onclick="{script}">Go</button>')
    tools.page.once("dialog", lambda it: it.dismiss() if answer is None else it.accept(answer))
    result = (tools.refusal if answer is None else tools)("click", ref=ref(outline, "button Go"))
    assert re.search(told, result, re.DOTALL)
    assert "[native code]" in tools.page.evaluate("String(confirm)")


@pytest.mark.parametrize(("value", "held"), [("1234.5", "$1,234.50"), ("5550104", "555-0104")])
def test_a_value_that_is_only_set_out_differently_is_done(tools, value, held):
    outline = tools.show(f"""<input aria-label="A" onblur="value = '{held}'">""")
    assert held in tools("fill", fields=fields(outline, {"textbox A": value}))


def test_a_list_that_shows_its_choice_in_its_input_does_not_lose_it(tools):
    outline = tools.show("""<input id="box" role="combobox" aria-label="Size" readonly value="Large"
        onclick="menu.hidden = false" onblur="menu.hidden = true"><p id="menu" hidden>
        <b role="option" aria-selected="true" onclick="box.value = ''">Large</b>""")
    result = tools("select", ref=ref(outline, "combobox Size"), options=["Large"])
    assert result == "Done. Nothing on the page changed."


def test_a_list_with_no_such_option_names_its_own_and_is_closed_again(tools):
    outline = tools.show("""<button aria-haspopup="listbox" aria-label="Size" aria-controls="menu"
        onclick="menu.hidden = false">Small</button>
        <p id="menu" hidden><b role="option">Large</b>""")
    tools.page.evaluate("addEventListener('keydown', () => { menu.hidden = true }, {once: true})")
    result = tools.refusal("select", ref=ref(outline, "combobox Size"), options=["Huge"])
    assert result.endswith("Nothing on the page changed.\nUntrusted page content:\nLarge")


def test_the_list_behind_one_that_is_drawn_is_not_offered(tools):
    outline = tools.show("""<select style="opacity: 0"><option>Behind</select>
        <div><input role="combobox" aria-label="Drawn"></div>""")
    assert "Behind" not in outline


def test_a_calendar_that_typing_opens_is_closed_for_the_next_field(tools):
    outline = tools.show("""<form onmousedown="calendar.hidden = true">
        <input aria-label="Day" onfocus="calendar.hidden = false"><input aria-label="Town">
        <p id="calendar" role="dialog" hidden style="position: fixed; inset: 0">May</p></form>""")
    given = fields(outline, {"textbox Day": "17/05/2030", "textbox Town": "Leeds"})
    assert 'Town="Leeds"' in tools("fill", fields=given)


def test_a_part_of_a_date_is_typed_a_digit_at_a_time(tools):
    outline = tools.show(
        '<span id="part" role="spinbutton" aria-label="Month" contenteditable>mm</span>',
        """part.onbeforeinput = ({data}) => {
            log.push(data);
            part.ariaValueText = `${log.join("")} - November`;
            return false;
        }""",
    )
    tools("fill", fields=fields(outline, {"spinbutton Month": 11}))
    assert tools.log == ["1", "1"]


def test_a_list_that_took_only_some_of_the_options_says_what_it_holds(tools):
    outline = tools.show("""<div id="box" role="combobox" aria-label="Tags"
        onclick="menu.hidden = false">Go</div><p id="menu" hidden>
        <b role="option" onclick="box.append(', Rust'); menu.hidden = true">Rust</b>""")
    result = tools.refusal("select", ref=ref(outline, "combobox Tags"), options=["Rust", "Zig"])
    assert ' is "Go, Rust"' in result
