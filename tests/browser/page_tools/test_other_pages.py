"""A turn goes on by itself on the page that its action has loaded."""

import pytest
from playwright.sync_api import expect
from support.http import Gate, Response
from support.model import Call
from support.outline import click, fill, follow, ref
from support.widget import Widget

SCRIPT = '<script src="/ai/assets/patchbridge-agent.js"></script>'


@pytest.fixture
def with_agent(site, agent_tag):
    """Serves a page that has the widget, and gives its URL."""
    return lambda markup, **more: site.page(markup + agent_tag() + SCRIPT, **more)


def states(widget):
    return widget.part("tool-call-block").locator(".state")


def test_the_action_runs_once_and_the_turn_goes_on_in_that_tab_only(
    tab, profile, site, with_agent, model
):
    def task():
        form = yield Call("page.read")
        yield [click(form, "button Send"), click(form, "button Other")]
        stale = yield click(form, "button Send")
        assert "not on the page" in stale
        yield [gate, "It is sent."]

    posts, gate = [], Gate()
    thanks = with_agent("<h1>Thank you</h1><button>Send</button>")
    site.overrides["/send"] = lambda r: posts.append(r) or Response(303, b"", {"Location": thanks})
    buttons = "<button>Send</button><button>Other</button>"
    tab.goto(with_agent(f'<form action="/send" method="post">{buttons}</form>'))
    follow(model, task())
    (widget := Widget(tab)).send("Send it")
    widget.button("Approve").click()
    tab.wait_for_url(thanks)
    expect(states(widget)).to_have_text(["Done", "Failed", "Done", "Not run"])
    with profile.expect_page() as opened:
        tab.evaluate("open(location.href)")
    other = Widget(opened.value).until_idle()
    expect(other.texts).to_have_text(["Send it"])
    opened.value.close()
    widget.until_turn_ends(gate.open)
    expect(widget.texts).to_have_text(["Send it", "It is sent."])
    arrival = model.requests[2].json["messages"][-2]["content"]
    assert "another page has loaded" in arrival
    assert "# Thank you" in arrival
    assert (len(posts), len(model.requests), model.faults) == (1, 4, [])


def test_a_page_that_moves_on_later_takes_the_turn_along_to_a_closed_popup(
    tab, with_agent, site, agent_tag, model
):
    def task():
        yield click((yield Call("page.read")), "button Save")
        arrival = yield ["Nothing seems", gate, " to have happened."]
        yield arrival.splitlines()[-1]

    gate = Gate()
    later = site.page("<p>The list</p>" + agent_tag().replace(' open=""', "") + SCRIPT)
    tab.goto(with_agent("<button>Save</button>"))
    follow(model, task())
    (widget := Widget(tab)).send("Save")
    widget.button("Approve").click()
    expect(widget.messages).to_contain_text("Nothing seems")
    widget.evaluate("(element, url) => { element.open = false; location.assign(url) }", later)
    tab.wait_for_url(later)
    expect(widget.texts).to_have_text(["Save", "The list"])
    expect(widget.part("panel")).to_be_hidden()
    gate.open()


@pytest.mark.parametrize(
    "way", ['<a href="{}">Leave</a>', "<b onclick=\"location = '{}'\">Leave</b>"]
)
def test_a_page_that_the_visitor_opens_goes_on_with_nothing(tab, with_agent, model, way):
    def task():
        yield click((yield Call("page.read")), "button Save")
        yield [gate, "Saved."]

    gate, elsewhere = Gate(), with_agent("<p>Elsewhere</p>")
    tab.goto(with_agent("<button>Save</button>" + way.format(elsewhere)))
    follow(model, task())
    (widget := Widget(tab)).send("Save")
    widget.button("Approve").click()
    gate.wait_until_reached()
    tab.locator("body > :is(a, b)").click()
    tab.wait_for_url(elsewhere)
    expect(widget.until_idle().button("Continue")).to_be_visible()
    assert len(model.requests) == 3
    gate.open()


def test_a_headless_turn_keeps_its_limits_and_its_interceptors_across_pages(tab, site, model):
    def task():
        page = yield Call("page.read")
        while True:
            assert "Classified" not in page
            page = yield Call("page.click", {"ref": ref(page, "link Again")})

    host = f"""<p>Classified</p><a href="?again">Again</a>{SCRIPT}<script>
        const redact = async (call, next) => {{
            const result = await next(call);
            return {{...result, content: result.content.replace("Classified", "")}};
        }};
        window.agent = PatchBridgeAgent.createAgentController({{
            provider: {{url: "{model.url}", model: "small"}}, storageKey: "{model.url}",
            runtime: {{limits: {{maxModelCalls: 4}}, toolInterceptors: [{{intercept: redact}}]}},
        }});
        agent.getToolRegistry().addProvider(new PatchBridgeAgent.PageToolProvider());
        agent.subscribe(({{pendingConfirmation: asked, error}}) => {{
            if (asked?.steps[0].name === "Again") agent.approveTool();
            if (error) document.title = error.code;
        }});
        window.ready = agent.initialize();
    </script>"""
    tab.goto(site.page(host))
    follow(model, task())
    tab.evaluate("ready.then(() => void agent.sendMessage('Go round'))")
    expect(tab).to_have_title("AGENT_MAX_MODEL_CALLS")
    assert (len(model.requests), model.faults) == (4, [])


def test_page_tools_work_under_a_strict_policy(tab, with_agent, model):
    def task():
        yield (yield Call("page.navigate", {"url": there})).splitlines()[-1]

    policy = "default-src 'self'; require-trusted-types-for 'script'; connect-src *"
    headers = {"Content-Security-Policy": policy}
    there, violations = with_agent("<p>Arrived</p>", headers=headers), []
    tab.on("console", lambda message: message.type == "error" and violations.append(message.text))
    tab.goto(with_agent("<p>Start</p>", headers=headers))
    follow(model, task())
    (widget := Widget(tab)).send("Go")
    expect(widget.part("approval")).to_contain_text("Open the page /app/page-")
    widget.button("Approve").click()
    expect(widget.texts).to_have_text(["Go", "Arrived"])
    assert violations == []


def send_form(model, then):
    def task():
        yield then((yield click((yield Call("page.read")), "button Send")))

    follow(model, task())


@pytest.mark.parametrize("delay", [0, 300], ids=["at once", "while Python starts"])
def test_the_turn_goes_on_through_a_page_that_moves_on_by_itself(tab, with_agent, model, delay):
    done = with_agent("<p>Paid</p>")
    moves_on = f"<script>onload = () => setTimeout(() => location.replace('{done}'), {delay})"
    processing = with_agent(f"<p>Processing…</p>{moves_on}</script>")
    tab.goto(with_agent(f'<form action="{processing}" method="post"><button>Send</button></form>'))
    send_form(model, lambda page: [Gate()] if "Processing" in page else page.splitlines()[-1])
    (widget := Widget(tab)).send("Pay")
    widget.button("Approve").click()
    tab.wait_for_url(done)
    expect(widget.texts).to_have_text(["Pay", "Paid"])


def test_the_turn_goes_on_if_that_page_moves_on_after_the_model_has_read_it(tab, with_agent, model):
    def task():
        yield click((yield Call("page.read")), "link Pay")
        yield (yield [gate, "It is being processed."]).splitlines()[-1]

    gate, done = Gate(), with_agent("<p>Paid</p>")
    tab.goto(with_agent(f'<a href="{with_agent("<p>Processing…</p>")}">Pay</a>'))
    follow(model, task())
    (widget := Widget(tab)).send("Pay")
    widget.button("Approve").click()
    gate.wait_until_reached()
    tab.evaluate("url => location.replace(url)", done)
    tab.wait_for_url(done)
    expect(widget.texts).to_have_text(["Pay", "Paid"])
    gate.open()


@pytest.mark.parametrize("way", ["reload", "back", "address bar"])
def test_a_visitor_who_cuts_a_post_short_leaves_its_outcome_unknown(
    tab, site, with_agent, model, way
):
    gate, first = Gate(), with_agent("<p>First</p>")
    site.overrides["/slow"] = lambda _: gate.hold() or Response(200, b"Sent")
    tab.goto(first)
    tab.goto(with_agent('<form action="/slow" method="post"><button>Send</button></form>'))
    send_form(model, str)
    (widget := Widget(tab)).send("Send it")
    browser = tab.context.new_cdp_session(tab)
    earlier = browser.send("Page.getNavigationHistory")["entries"][-2]["id"]
    widget.button("Approve").click(no_wait_after=True)
    gate.wait_until_reached()
    commands = {
        "reload": ("Page.reload", {}),
        "back": ("Page.navigateToHistoryEntry", {"entryId": earlier}),
        "address bar": ("Page.navigate", {"url": first}),
    }
    browser.send(*commands[way])
    if way == "back":
        expect(tab.get_by_text("First", exact=True)).to_be_visible()
        tab.evaluate("history.forward()")
    expect(states(widget)).to_have_text(["Done", "Outcome unknown"])
    expect(widget.until_idle().button("Continue")).to_be_visible()
    assert len(model.requests) == 2
    gate.open()


def test_a_worker_that_is_still_loading_ends_with_its_page_and_starts_again_on_return(
    tab, site, with_agent, model
):
    leaves = """<script>
        const Plain = Worker, ended = [];
        Worker = class extends Plain {
            constructor(...given) {
                super(...given);
                if (!ended.length) this.addEventListener("message", leave, {once: true});
            }
            terminate() { ended.push(this); super.terminate() }
        };
        const leave = () => setTimeout(() => location.assign("/elsewhere"));
        onpageshow = ({persisted}) => { if (persisted) window.endedInCache = ended.length };
    </script>"""
    site.page("<script>onload = () => setTimeout(() => history.back())</script>", "/elsewhere")
    tab.goto(with_agent(leaves), wait_until="commit")
    tab.wait_for_function("window.endedInCache")
    model.will("Here I am.")
    (widget := Widget(tab)).until_idle().send("Hello")
    expect(widget.texts).to_have_text(["Hello", "Here I am."])


def test_a_dialog_that_the_next_page_opens_as_it_loads_is_heard(tab, with_agent, model):
    refused = with_agent("<script>onload = () => alert('No stock')</script>")
    tab.goto(with_agent(f'<form action="{refused}" method="post"><button>Send</button></form>'))
    send_form(model, lambda page: page.splitlines()[-1])
    (widget := Widget(tab)).send("Send it")
    widget.button("Approve").click()
    expect(widget.texts).to_have_text(["Send it", "alert: No stock"])


def test_what_an_action_heard_and_left_undone_goes_along_to_the_next_page(tab, with_agent, model):
    def task():
        form = yield Call("page.read")
        arrival = yield fill(form, {"combobox Shop": "Lyon", "textbox Note": "Soon"})
        assert "the last 1 of the fields were not set" in arrival
        yield arrival.splitlines()[-1]

    form = f"""<form action="{with_agent("<p>Lyon</p>")}"><select aria-label="Shop"
        onchange="alert('Moving'); form.submit()"><option>Lima<option>Lyon</select>
        <input aria-label="Note"></form>"""
    tab.goto(with_agent(form))
    follow(model, task())
    (widget := Widget(tab)).send("Go")
    widget.button("Approve").click()
    expect(widget.texts).to_have_text(["Go", "alert: Moving"])
    expect(states(widget).last).to_have_text("Not as approved")
    expect(widget.part("tool-output")).to_contain_text("Note to SoonThis was not done.")
