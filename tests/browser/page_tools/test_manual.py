"""The manual's example of an outline."""

import re

from support.manual import example


def lines(outline):
    """Without the page's title and the refs' numbers, which earlier tests have moved on."""
    warning, _, *rest = re.sub(r"\[\d+ ", "[", outline).splitlines()
    return [warning, *rest]


def test_a_form_reads_as_the_manual_shows(tools):
    form = """
        <h1>Book a workshop</h1>
        <p><label>Full name <input value="Ada" required></label>
        <p><label>Country <select><option>France<option>Japan<option>Peru</select></label>
        <p><button disabled>Book</button>
    """
    outline = tools.show(form, "document.querySelector('select').selectedIndex = -1")
    assert lines(outline) == lines(example("page-tools", "Untrusted page content:"))
