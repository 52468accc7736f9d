"""The visitor's focus, selection and reading position stay where they are."""

import pytest
from playwright.sync_api import expect
from support.endpoint import failure
from support.http import Gate
from support.widget import Widget, message, show

LINES = "".join(f"Line {number}\n\n" for number in range(60))
NEXT_FRAMES = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
SELECTED = "getSelection().toString()"
BACK_IN_THIS_TAB = "dispatchEvent(new Event('focus'))"


@pytest.fixture
def phone(stage):
    size = stage.viewport_size
    stage.set_viewport_size({"width": 375, "height": 660})
    yield stage
    stage.set_viewport_size(size)


def scroll_top(widget):
    widget.page.evaluate(NEXT_FRAMES)
    return widget.messages.evaluate("list => list.scrollTop")


def test_tab_goes_round_in_a_popup_that_fills_the_screen(phone, markup):
    footer = "><a slot='footer' href='#privacy'>Privacy</a></"
    show(phone, markup(mode="popup", open="").replace("></", footer) + "<button>Buy now</button>")
    widget = Widget(phone).until_idle()
    first, last = widget.button("Conversations"), phone.get_by_role("link", name="Privacy")
    expect(widget.part("panel")).to_have_attribute("aria-modal", "true")
    expect(widget.button("Enlarge")).to_be_hidden()
    for key, stop in ("Tab", first), ("Shift+Tab", last), ("Tab", first), ("Shift+Tab", last):
        phone.keyboard.press(key)
        expect(stop).to_be_focused()
    phone.keyboard.press("Escape")
    expect(widget.part("launcher")).to_be_focused()
    phone.keyboard.press("Tab")
    expect(phone.get_by_role("button", name="Buy now")).to_be_focused()


def test_tab_leaves_a_popup_beside_which_the_page_shows(stage, markup):
    show(stage, markup(mode="popup", open="") + "<button>Buy now</button>")
    Widget(stage).until_idle().part("send-button").press("Tab")
    expect(stage.get_by_role("button", name="Buy now")).to_be_focused()


def test_try_again_leaves_the_focus_in_the_composer(widget, api):
    api.model.will(failure(502, "MODEL_FAILED"), failure(502, "MODEL_FAILED"), "Here")
    widget.ask("Hi")
    for _ in range(2):
        widget.until_turn_ends(lambda: widget.button("Try again").press("Enter"))
        expect(widget.input).to_be_focused()


def test_the_key_field_takes_the_focus_each_time_that_it_is_needed(mount, model):
    model.key = "right"
    model.will("Hello")
    widget = mount(model_url=model.url)
    widget.ask("Hi")
    for key in ("wrong", "right"):
        expect(widget.root.get_by_label("API key for")).to_be_focused()
        widget.page.keyboard.type(key)
        widget.until_turn_ends(lambda: widget.page.keyboard.press("Enter"))
    expect(widget.texts.last).to_have_text("Hello")
    expect(widget.input).to_be_focused()


@pytest.mark.parametrize("field", ["#own", "[part=input]"])
def test_the_key_field_does_not_interrupt_typing(stage, markup, model, field):
    model.key = "right"
    show(stage, markup(model_url=model.url) + "<input id='own'>")
    widget = Widget(stage).until_idle()
    stage.locator(field).fill("Half a thou")
    widget.evaluate("it => it.controller.sendMessage('Hi')")
    expect(widget.button("Use key")).to_be_visible()
    expect(stage.locator(field)).to_be_focused()


def test_the_reading_position_outlasts_closing_and_the_list(mount, api):
    api.model.will([LINES, gate := Gate(), LINES + "End"], [LINES, later := Gate(), LINES + "Last"])
    widget = mount(mode="popup", open="")
    widget.send("Write")
    expect(widget.messages.get_by_text("Line 59")).to_be_in_viewport()
    widget.messages.evaluate("list => { list.scrollTop = 300 }")
    assert scroll_top(widget) == 300
    widget.button("Close").click()
    widget.until_turn_ends(gate.open)
    widget.part("launcher").click()
    assert scroll_top(widget) == 300
    for _ in range(2):
        widget.button("Conversations").click()
    assert scroll_top(widget) == 300

    widget.send("More")
    expect(widget.part("streaming-message")).to_contain_text("Line 59")
    widget.button("Close").click()
    widget.until_turn_ends(later.open)
    widget.part("launcher").click()
    expect(widget.messages.get_by_text("Last")).to_be_in_viewport()


def test_a_chinese_table_on_a_phone_scrolls_sideways(phone, mount, api):
    row = "|" + "华东地区仓库|" * 14 + "\n"
    api.model.will(row + "|-" * 14 + "|\n" + row)
    widget = mount(mode="popup", open="")
    widget.ask("库存")
    table = widget.root.get_by_role("table")
    assert table.bounding_box()["height"] < 80
    assert table.evaluate("({parentNode: box}) => (box.scrollLeft = 100, box.scrollLeft)") == 100


def test_a_login_in_another_tab_is_noticed(mount, api):
    api.add_conversation("Salaries", [message("user", "Secret")])
    api.logged_in = False
    widget = mount()
    notice = widget.part("auth-required")
    expect(notice).to_be_visible()
    changes = notice.evaluate_handle("""notice => {
        const changes = [];
        new MutationObserver(seen => changes.push(...seen)).observe(notice, {attributes: true});
        return changes;
    }""")
    with widget.page.expect_response(lambda response: response.status == 401):
        widget.page.evaluate(BACK_IN_THIS_TAB)
    widget.until_idle()
    assert changes.evaluate("changes => changes.length") == 0
    api.logged_in = True
    widget.page.evaluate(BACK_IN_THIS_TAB)
    expect(notice).to_be_hidden()
    expect(widget.conversations).to_have_count(1)
    expect(widget.texts).to_have_text(["Secret"])


@pytest.mark.parametrize(
    ("start", "rest"),
    [
        ("Some chosen words, and", " more"),
        ("Some **bold and chosen words, and", "** more"),
        ("- one\n- some chosen words, and", " more\n\n- loose"),
        ("```python\nx = 1\nsay('chosen words', and", "_more)\ny = 2\n```"),
    ],
    ids=["paragraph", "markup that closes", "list", "code"],
)
def test_a_selection_in_the_block_being_written_holds(widget, api, start, rest):
    api.model.will([start, gate := Gate(), rest, later := Gate(), "\n\nEnd"])
    widget.send("Go")
    answer = widget.part("assistant-message")
    expect(answer).to_contain_text(", and")
    assert widget.page.evaluate("getSelection().empty(), find('chosen words')")
    gate.open()
    expect(answer).to_contain_text("more")
    assert widget.page.evaluate(SELECTED) == "chosen words"
    widget.until_turn_ends(later.open)
    assert widget.page.evaluate(SELECTED) == "chosen words"


def test_the_view_stands_still_under_the_mouse_and_under_its_selection(widget, api):
    gates = [Gate() for _ in range(3)]
    more = [" and on" * 90 + f" Mark{number}" for number in range(3)]
    steps = [step for pair in zip(gates, more, strict=True) for step in pair]
    api.model.will([LINES + "Chosen words here", *steps])
    widget.send("Go")
    paragraph, mouse = widget.messages.get_by_text("Chosen words"), widget.page.mouse
    expect(paragraph).to_be_in_viewport()
    top, box = scroll_top(widget), paragraph.bounding_box()
    mouse.move(box["x"] + 52, box["y"] + 10)
    mouse.down()
    gates[0].open()
    expect(paragraph).to_contain_text("Mark0")
    assert scroll_top(widget) == top
    mouse.move(box["x"] + 120, box["y"] + 10, steps=3)
    mouse.up()
    chosen = widget.page.evaluate(SELECTED)
    assert "ords" in chosen
    assert "Chos" not in chosen
    gates[1].open()
    expect(paragraph).to_contain_text("Mark1")
    assert (scroll_top(widget), widget.page.evaluate(SELECTED)) == (top, chosen)

    widget.messages.evaluate("list => list.scrollTo(0, list.scrollHeight)")
    top = scroll_top(widget)
    widget.until_turn_ends(gates[2].open)
    assert scroll_top(widget) > top
    expect(widget.button("Regenerate")).to_be_in_viewport()
