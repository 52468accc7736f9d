"""What each action does to the page, and what it reports."""

import pytest
from support.http import Gate, Response
from support.outline import ref

from builder.toolchain import WEB


def fields(outline, values):
    return [{"ref": ref(outline, control), "value": value} for control, value in values.items()]


def test_a_click_fires_a_persons_events_and_returns_only_what_changed(tools):
    outline = tools.show(
        "<p>Unchanged</p><p id='old'>Empty</p><button aria-pressed='false'><b>Add</b></button>",
        """const button = document.querySelector("button");
        for (const name of ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"])
            button.addEventListener(name, () => log.push(name));
        button.onclick = () => { old.textContent = "One item"; button.ariaPressed = "true" };""",
    )
    button = ref(outline, "button Add")
    assert tools("click", ref=button).splitlines()[1:] == [
        "Untrusted page content:",
        "- Empty",
        "+ One item",
        f"+ [{button} button Add (pressed)]",
    ]
    assert tools.log == ["pointerdown", "mousedown", "focus", "pointerup", "mouseup", "click"]
    assert tools("click", ref=button) == "Done. Nothing on the page changed."


@pytest.mark.parametrize(
    "ask",
    [
        "fetch('/slow').then(response => response.text())",
        """new Promise(resolve => { const request = new XMLHttpRequest();
            request.onload = () => resolve(request.response);
            request.open("GET", "/slow"); request.send() })""",
    ],
    ids=["fetch", "XMLHttpRequest"],
)
def test_an_action_waits_for_a_slow_request_and_leaves_nothing_wrapped(tools, site, ask):
    gate = Gate()
    site.overrides["/slow"] = lambda _: gate.hold() or Response(200, b"Arrived")
    site.overrides["/open"] = lambda _: gate.open() or Response(204)
    outline = tools.show(
        "<button>Load</button><p id='out'></p>",
        f"""const plainFetch = fetch;
        document.querySelector("button").onclick = async () => {{
            setTimeout(() => plainFetch("/open"), 700);
            out.textContent = await {ask};
        }}""",
    )
    assert "+ Arrived" in tools("click", ref=ref(outline, "button Load"))
    sources = tools.page.evaluate("[fetch, XMLHttpRequest.prototype.send].map(String)")
    assert all("[native code]" in source for source in sources)


def test_a_page_that_never_rests_is_reported_as_such(tools):
    outline = tools.show(
        "<button>Go</button><p id='out'></p>",
        "window.ticker = setInterval(() => out.dataset.tick = Date.now(), 30)",
    )
    result = tools("click", ref=ref(outline, "button Go"))
    tools.page.evaluate("clearInterval(ticker)")
    assert "still changing" in result


def test_a_new_order_is_reported_and_a_large_change_is_bounded(tools):
    outline = tools.show(
        "<button id='a'>Sort</button><button id='b'>More</button><ul id='list'></ul>",
        """const add = (from) => list.append(...Array.from({length: 2000}, (_, n) =>
            Object.assign(document.createElement("li"), {textContent: `Row ${from + n}`})));
        add(0);
        a.onclick = () => list.append(...[...list.children].reverse());
        b.onclick = () => { list.replaceChildren(); add(5000) };""",
    )
    assert tools("click", ref=ref(outline, "button Sort")).splitlines()[2] == "~ Row 1999"
    result = tools("click", ref=ref(outline, "button More"))
    assert "There is more: page.read with start=" in result
    assert "- and 1990 more lines\n+ Row 5000" in result
    assert len(result) < 7500


def test_one_call_fills_a_vue_form(tools):
    tools.page.add_script_tag(path=WEB / "node_modules/vue/dist/vue.global.prod.js")
    outline = tools.show(
        """<div id="app"><input aria-label="Name" v-model="form.name">
        <input aria-label="Lazy" v-model.lazy="form.lazy">
        <input aria-label="Count" type="number" v-model="form.count">
        <input aria-label="Gift" type="checkbox" v-model="form.gift">
        <select aria-label="Size" v-model="form.size"><option>S<option :value="2">M</select>
        <select aria-label="Tags" multiple v-model="form.tags"><option>a<option>b<option>c</select>
        </div>""",
        """window.form = Vue.reactive({gift: true, tags: ["b"]});
        Vue.createApp({data: () => ({form})}).mount("#app")""",
    )
    values = {"textbox Name": "Ada", "textbox Lazy": "é字", "spinbutton Count": 3}
    tools("fill", fields=fields(outline, values | {"checkbox Gift": False, "combobox Size": "m"}))
    tools("select", ref=ref(outline, "listbox Tags"), options=["a", "c"])
    filled = {
        "name": "Ada",
        "lazy": "é字",
        "count": 3,
        "gift": False,
        "size": 2,
        "tags": ["a", "c"],
    }
    assert tools.page.evaluate("JSON.parse(JSON.stringify(form))") == filled


def test_editors_styled_checkboxes_shadow_roots_and_frames_can_be_operated(tools):
    outline = tools.show(
        """<div contenteditable aria-label="Body">Old</div>
        <label><input type="checkbox" style="position: absolute; opacity: 0"> Styled</label>
        <div id="host"><template shadowrootmode="open"><input aria-label="Deep"></template></div>
        <iframe style="margin-top: 900px"></iframe>""",
        "frames[0].document.body.innerHTML = '<input aria-label=Framed>'",
    )
    values = {"textbox Body": "New", "textbox Deep": "D", "textbox Framed": "F"}
    result = tools("fill", fields=fields(outline, values | {"checkbox Styled": True}))
    for change in ('Body="New"', "Styled (checked)", 'Deep="D"', 'Framed="F"'):
        assert change in result


@pytest.mark.parametrize(
    ("field", "value", "problem"),
    [
        ('<input type="password">', "guess", "private"),
        ("<input readonly>", "x", "read-only"),
        ('<input maxlength="3">', "four", "at most 3"),
        ('<input type="date" value="2030-01-31">', "31.1.2030", "2030-01-31"),
        ('<input type="number">', "many", "takes a number"),
        ('<input type="file">', "x", "takes no text"),
        ('<input type="checkbox">', "yes", "true or false"),
        ("<input>", True, "not a checkbox"),
        ("<select><option>Large<option>Larger</select>", "Larg", "Large\nLarger"),
        ("<select><option>Same<option>Same</select>", "Same", "Several"),
        ("<select><option>On<option disabled>Off</select>", "Off", "None of the 1"),
    ],
)
def test_one_field_that_cannot_be_set_leaves_the_whole_form_alone(tools, field, value, problem):
    outline = tools.show(f'<input aria-label="First">{field}')
    first = ref(outline, "textbox First")
    given = [{"ref": first, "value": "Set"}, {"ref": first + 1, "value": value}]
    assert problem in tools.refusal("fill", fields=given)
    assert tools("read") == outline


def test_a_fill_stops_when_an_earlier_field_takes_a_later_one_away(tools):
    outline = tools.show('<input aria-label="A" oninput="b.remove()"><input id=b aria-label="B">')
    refusal = tools.refusal("fill", fields=fields(outline, {"textbox A": "1", "textbox B": "2"}))
    assert refusal.startswith(f"Only these were set: {ref(outline, 'textbox A')}.")


def test_select_opens_a_custom_combobox_and_picks_from_it(tools):
    outline = tools.show(
        """<div role="option" onclick="log.push('unrelated')">Red</div>
        <div id="box" role="combobox" aria-label="Colour" aria-expanded="false">None</div>
        <div id="menu" hidden><div role="option">Red</div><div role="option">Blue</div></div>""",
        """box.onmousedown = () => { menu.hidden = false };
        menu.onclick = ({target}) => { box.innerText = target.innerText; menu.hidden = true }""",
    )
    assert 'Colour="Red"' in tools("select", ref=ref(outline, "combobox Colour"), options=["Red"])
    assert tools.log == []


def test_the_options_of_a_web_component_can_be_chosen(tools):
    outline = tools.show("""<div><template shadowrootmode="open">
        <input role="combobox" aria-label="Size" onclick="this.nextSibling.hidden = false"><div
        role="listbox" hidden><slot></slot></div></template>
        <div role="option" onclick="log.push('large');
        this.parentNode.shadowRoot.querySelector('input').value = 'Large'">Large</div></div>""")
    tools("select", ref=ref(outline, "combobox Size"), options=["Large"])
    assert tools.log == ["large"]


def test_a_long_option_can_be_chosen_by_the_text_that_the_outline_gave(tools):
    outline = tools.show(f"<select><option>None<option>{'Long ' * 40}</select>")
    shown = outline.split("None; ")[1].removesuffix(")]")
    tools("select", ref=ref(outline, "combobox"), options=[shown])
    assert tools.page.evaluate("document.querySelector('select').selectedIndex") == 1


@pytest.mark.parametrize(
    ("attribute", "note"), [("target=_blank", "another tab"), ("download", "is a download")]
)
def test_a_link_that_leaves_the_page_as_it_is_says_why(tools, attribute, note):
    outline = tools.show(f'<a href="/report" {attribute} onclick="return false">Report</a>')
    assert note in tools("click", ref=ref(outline, "link Report"))


def test_a_page_that_never_comes_is_not_to_be_asked_for_again(tools, site):
    site.overrides["/nothing"] = Response(204)
    # The page's clock leaps past the limit once it has been asked to leave.
    outline = tools.show(
        '<a href="/nothing">Export</a>',
        "onbeforeunload = () => { performance.now = () => Infinity }",
    )
    result = tools("click", ref=ref(outline, "link Export"))
    tools.page.evaluate("onbeforeunload = null; delete performance.now")
    assert "Do not repeat the action" in result


@pytest.mark.parametrize(
    "cover",
    [
        f"<div>{'a' * 85} 4242 4242 4242 4242</div>",
        '<div contenteditable aria-label="PIN">4242</div>',
    ],
)
def test_what_covers_a_target_is_named_without_its_secrets(tools, cover):
    style = "<style>div { position: fixed; inset: 0 }</style>"
    outline = tools.show(f"{style}<button>Under</button>{cover}")
    refusal = tools.refusal("click", ref=ref(outline, "button Under"))
    assert "is covered" in refusal
    assert "4242" not in refusal


def test_keys_do_what_they_would_for_a_person(tools):
    outline = tools.show(
        """<dialog><form onsubmit="log.push(event.submitter.name); return false">
        <input aria-label="Query" onkeydown="log.push(event.key)"><input type="checkbox">
        <button name="search">Go</button></form></dialog>""",
        "document.querySelector('dialog').showModal()",
    )
    query = ref(outline, "textbox Query")
    tools("press", ref=query, key="Enter")
    assert "(checked)" in tools("press", ref=ref(outline, "checkbox"), key="Space")
    assert "- [dialog]" in tools("press", ref=query, key="Escape")
    assert tools.log == ["Enter", "search", "Escape"]


def test_scrolling_loads_more_of_a_page_or_of_an_area(tools):
    outline = tools.show(
        """<div id="feed" style="height: 100px; overflow: auto"><p style="height: 900px">Top</div>
        <p style="height: 3000px">Tall</p><button>Last</button>""",
        "feed.onscroll = () => feed.append('Older news')",
    )
    assert "+ Older news" in tools("scroll", ref=ref(outline, "area"), direction="bottom")
    assert "100% of the way down" in tools("scroll", direction="bottom")
    assert "0% of the way down" in tools("scroll", direction="top")
    tools("scroll", ref=ref(outline, "button Last"))
    assert tools.page.evaluate("scrollY") > 2000
    assert "does not scroll" in tools.refusal(
        "scroll", ref=ref(outline, "button Last"), direction="up"
    )


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("target.remove()", "not on the page"),
        ("target.replaceWith(target.cloneNode(true))", "not on the page"),
        ("target.parentNode.dataset.agentPrivate = ''", "not on the page"),
        ("target.hidden = true", "is hidden"),
        ("target.closest('table').style.opacity = 0", "is hidden"),
        ("target.disabled = true", "is disabled"),
        ("target.ariaDisabled = 'true'", "is disabled"),
        ("banner.hidden = false", "covered by something else, which has to be closed first."),
        ("document.querySelector('dialog').showModal()", "[dialog] Sure?"),
        ("target.textContent = 'Delete all'", "button Delete all]"),
        ("who.textContent = 'Bo'", "has changed. It now reads:"),
    ],
)
def test_a_stale_hidden_disabled_or_covered_target_is_an_error(tools, change, problem):
    outline = tools.show("""
        <table><tr><td id="who">Ada<td><button id="target" onclick="log.push(1)">Delete</button>
        </table><div id="banner" hidden style="position: fixed; inset: 0">Cookies</div>
        <dialog>Sure?</dialog>""")
    tools.page.evaluate(change)
    assert problem in tools.refusal("click", ref=ref(outline, "button Delete"))
    assert tools.log == []


def test_a_ref_that_the_model_was_never_shown_is_not_guessed_at(tools):
    outline = tools.show(f"<button>First</button><p>{'word ' * 3000}<button>Unseen</button>")
    first = ref(outline, "button First")
    tools("click", ref=first)
    assert "Read the page again" in tools.refusal("click", ref=first + 1)


def test_a_sticky_header_and_the_chat_do_not_count_as_covers(tools, beside):
    beside(
        """<div style="position: fixed; inset: 0 0 auto; height: 90px">Header</div>
        <button style="margin: 900px 0" onclick="log.push('under')">Under</button>
        <button style="position: fixed; right: 90px; bottom: 90px" onclick="log.push('behind')">
        Behind</button>""",
        "scrollTo(0, 9999)",
    )
    outline = tools("read")
    tools("click", ref=ref(outline, "button Under"))
    tools("click", ref=ref(outline, "button Behind"))
    assert tools.log == ["under", "behind"]


@pytest.mark.parametrize(
    "url",
    ["https://other.test/", "//other.test", "/\\other.test", "javascript:log.push(1)", "http://["],
)
def test_only_pages_of_this_site_can_be_opened(tools, url):
    outline = tools.show('<a href="https://other.test/a?key=s3cret">Away</a>')
    assert "Only pages of this site" in tools.refusal("navigate", url=url)
    refusal = tools.refusal("click", ref=ref(outline, "link Away"))
    assert refusal.endswith("Untrusted page content:\nhttps://other.test/a")
    assert tools.log == []


def test_a_route_of_a_single_page_app_comes_back_as_an_outline(tools):
    path = tools.page.evaluate("location.pathname")
    outline = tools.show("""<p>Menu</p><a href="/next" onclick="history.pushState(null, '', href);
        this.outerHTML = '<h1>Next page</h1>'; return false">Next</a>""")
    result = tools("click", ref=ref(outline, "link Next"))
    tools.page.evaluate("path => history.replaceState(null, '', path)", path)
    assert result.endswith("Test (/next)\nMenu\n# Next page")
