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
