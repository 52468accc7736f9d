"""Who is looking: one browser, a gateway with logins, and users who come and go."""

import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route, Router
from support.gateway import serving_asgi
from support.http import TIMEOUT_SECONDS, Gate
from support.model import Call
from support.stored import RESTORE, SCOPE, STORED, read_json
from support.widget import Widget, tag

from pywidget.gateway import Provider, create_app

PAGE = """<!doctype html><html lang="en"><title>Shop</title><link rel="icon" href="data:,">
<script>addEventListener("pageshow", event => window.restored = event.persisted)</script>
<script src="/help/ai/assets/patchbridge-agent.js"></script>
<iframe height="40"></iframe><div style="height: 500px">{}</div>"""
HISTORIES = pytest.mark.parametrize("history", [{}, {"history": "local"}], ids=["server", "local"])
HEADLESS = """async options => {
  window.events = [];
  window.controller = PatchBridgeAgent.createAgentController(
    {endpoint: "/help/ai", callTrace: {mode: "memory"}, onEvent: e => events.push(e), ...options});
  window.shown = () => JSON.stringify(
    [controller.getState(), controller.getCallTraceSource().snapshot()]);
  await controller.initialize();
}"""


class Shop:
    """A site with the gateway at /help/ai. `user` is whoever its cookie would name."""

    def __init__(self, page, **options):
        self.page, self.user, self.down, self.asked = page, "alice", False, []
        self._options, self._markup = options, ""
        self.restart()

    def restart(self, **options):
        logins = {} if self._options.get("public") else {"user": lambda request: self.user}
        self._gateway = create_app(**logins | self._options | options)

    async def __call__(self, scope, receive, send):
        app = Router(
            [
                Mount("/help/ai", self._gateway),
                Route("/", HTMLResponse(PAGE.format(self._markup))),
                Route("/{other}", HTMLResponse("<title>Elsewhere</title>")),
            ]
        )
        if scope.get("path", "").startswith("/help/ai/") and "/assets/" not in scope["path"]:
            self.asked.append(scope["path"].removeprefix("/help/ai"))
            app = Response(status_code=502) if self.down else app
        await app(scope, receive, send)

    def open(self, markup):
        self._markup = markup
        self.page.goto(self.url)

    def visit(self, **attributes):
        self.open(tag(**attributes))
        return Widget(self.page).until_idle()

    def leave(self):
        self.page.goto(f"{self.url}/elsewhere")

    def go_back(self):
        self.page.go_back(wait_until="commit")
        self.page.wait_for_function("window.restored !== undefined")
        assert self.page.evaluate("restored"), "the page was loaded again, not restored"

    def refocus(self):
        """Under Playwright every tab has the focus, but a window loses it to its own frame."""
        self.page.evaluate("frames[0].focus(), window.focus()")

    def show_tab(self):
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange', {bubbles: true}))")


@pytest.fixture
def open_shop(page, model, plain_build, tmp_path):
    with ExitStack() as stack:

        def open_shop(**options):
            usual = {"provider": Provider(model.url, "small"), "assets": plain_build / "assets"}
            shop = Shop(page, folder=tmp_path, **usual | options)
            shop.url = stack.enter_context(serving_asgi(shop, lifespan="off"))
            return shop

        yield open_shop


@pytest.fixture
def shop(open_shop):
    return open_shop()


def leave_things_open(shop, model, **attributes):
    """A conversation, an approval and a draft."""
    model.will("Line\n\n" * 40, Call("ship"), "Shipped.")
    widget = shop.visit(**attributes)
    widget.add_tool("ship")
    widget.ask("My secret")
    widget.send("Ship it")
    expect(widget.button("Approve")).to_be_visible()
    widget.input.fill("A secret draft")
    return widget


def assert_nothing_shows(widget):
    for name in ("message", "approval", "conversation-items", "input"):
        assert not any(each.is_visible() for each in widget.part(name).all()), name
    assert "secret" not in widget.evaluate("it => JSON.stringify(it.controller.getState())")


@HISTORIES
def test_back_shows_nothing_until_the_user_is_known_and_then_nothing_of_the_last(
    shop, model, history
):
    widget = leave_things_open(shop, model, **history)
    shop.leave()
    shop.user, shop.down = "bob", True
    shop.go_back()
    assert_nothing_shows(widget)
    shop.down = False
    expect(widget.part("composer")).to_contain_text("Someone else has logged in")
    widget.until_idle()
    expect(widget.root).not_to_contain_text("secret")
    expect(widget.input).to_have_value("")
    assert "secret" not in shop.page.evaluate("JSON.stringify(sessionStorage)")
    assert widget.calls == []

    shop.user = "alice"
    shop.refocus()
    expect(widget.texts.first).to_have_text("My secret")


@HISTORIES
def test_a_user_who_logs_out_is_hidden_until_they_are_back(shop, model, history):
    widget = leave_things_open(shop, model, **history)
    shop.user = None
    shop.show_tab()
    expect(widget.part("auth-required")).to_be_visible()
    assert_nothing_shows(widget)
    widget.button("New chat").click()
    widget.evaluate("it => it.controller.initialize()")
    assert_nothing_shows(widget)
    expect(widget.part("auth-required")).to_be_visible()

    shop.leave()
    shop.user = "alice"
    shop.go_back()
    expect(widget.texts.first).to_have_text("My secret")
    expect(widget.input).to_have_value("A secret draft")
    expect(widget.button("Approve")).to_have_count(0)
    assert widget.calls == []


@HISTORIES
def test_a_page_that_was_opened_by_nobody_notices_a_login(shop, model, history):
    model.will("Noted.")
    widget = shop.visit(**history)
    widget.ask("My secret")
    shop.user = None
    widget.reload()
    expect(widget.part("auth-required")).to_be_visible()
    shop.user = "alice"
    shop.show_tab()
    expect(widget.texts.first).to_be_visible()
    expect(widget.conversations).to_have_count(1)


def test_the_same_user_loses_nothing_even_if_the_gateway_is_down_for_a_while(shop, model):
    widget = leave_things_open(shop, model)
    widget.messages.evaluate("it => it.scrollTo(0, 120)")
    shop.leave()
    shop.go_back()
    expect(widget.button("Approve")).to_be_visible()

    widget.input.focus()
    shop.down = True
    shop.show_tab()
    expect(widget.root.get_by_text("Checking who is logged in")).to_be_visible()
    assert_nothing_shows(widget)
    shop.page.keyboard.type(", and more")
    shop.down = False
    expect(widget.input).to_be_visible()
    expect(widget.input).to_be_focused()
    expect(widget.input).to_have_value("A secret draft, and more")
    assert widget.messages.evaluate("it => it.scrollTop") == 120
    widget.until_turn_ends(widget.button("Approve").click)
    expect(widget.texts.last).to_have_text("Shipped.")

    model.will(["So far", gate := Gate(), ", so good."])
    widget.send("Go on")
    expect(widget.part("streaming-message")).to_contain_text("So far")
    shop.leave()
    shop.go_back()
    widget.until_turn_ends(gate.open)
    expect(widget.texts.last).to_have_text("So far, so good.")


def test_a_restored_page_does_not_mix_its_draft_with_that_of_a_later_page(shop):
    widget = shop.visit()
    widget.input.fill("Alice's")
    shop.user = "bob"
    shop.page.goto(f"{shop.url}/?later")
    widget.until_idle().input.fill("Bob's")
    shop.user = "alice"
    shop.go_back()
    expect(widget.input).to_be_visible()
    widget.reload()
    expect(widget.input).to_have_value("Alice's")


def test_a_headless_controller_shows_and_does_nothing_for_a_user_in_doubt(shop, model):
    page = shop.page
    shop.open("")
    page.evaluate(HEADLESS, {"history": "local"})
    model.will("Noted.", "Again.")
    page.evaluate("controller.sendMessage('My secret')")
    page.evaluate("window.id = controller.getState().conversation.conversationId")
    assert page.evaluate("shown()").count("My secret") >= 3

    shop.down = True
    shop.refocus()
    page.wait_for_function("!shown().includes('secret')")
    page.evaluate("void (window.sent = controller.sendMessage('Held'))")
    shop.down = False
    page.evaluate("sent")
    assert "Again." in page.evaluate("shown()")

    shop.user = "bob"
    shop.show_tab()
    refusal = page.evaluate("controller.exportConversation(id).catch(error => error.code)")
    page.evaluate("controller.loadConversation(id).then(() => controller.sendMessage('Mine'))")
    assert refusal == page.evaluate("controller.getState().error.code") == "USER_CHANGED"
    assert "secret" not in page.evaluate("shown()")
    assert len(model.requests) == 2


def test_local_history_is_each_users_own_and_outlasts_the_gateways_database(shop, model, tmp_path):
    model.will("One.", "Two.")
    widget = shop.visit(history="local")
    widget.input.fill("Unsent")
    for shop.user in ("bob", "alice"):
        widget.reload()
        expect(widget.conversations).to_have_count(0)
        expect(widget.input).to_have_value("")
        widget.ask(f"From {shop.user}")
    for shop.user, shop.down in ((None, False), ("bob", True)):
        widget.reload()
        expect(widget.part("error" if shop.down else "auth-required")).to_be_visible()
        expect(widget.root).not_to_contain_text("From")
    shop.down = False
    widget.button("Try again").click()
    expect(widget.texts).to_have_text(["From bob", "One."])
    widget.evaluate("it => (it.controller.dispose(), it.controller.eraseLocalData())")
    widget.reload()
    expect(widget.conversations).to_have_count(0)

    shop.user = "alice"
    shop.restart(database=f"sqlite:///{tmp_path}/new.db")
    widget.reload()
    expect(widget.texts).to_have_text(["From alice", "Two."])


def test_conversations_that_name_no_owner_are_shown_to_nobody_until_one_claims_them(shop):
    folder, page = STORED / "indexeddb-1", shop.page
    shop.open("")
    page.evaluate(f"async given => {{ {RESTORE} }}", read_json(folder / "database.json"))

    def opened_by(user):
        shop.user = user
        page.evaluate(HEADLESS, {"history": "local", "storageKey": SCOPE})
        state = json.loads(page.evaluate("shown()"))[0]
        return {key: state[key] for key in ("conversation", "messages", "modelState")}

    whole = read_json(folder / "shown.json")
    nothing = {"conversation": None, "messages": [], "modelState": None}
    assert [opened_by(user) for user in (None, "bob", "alice")] == [nothing] * 3
    assert page.evaluate("controller.getState().unclaimedConversations") == 1
    page.evaluate("controller.claimConversations()")
    assert [opened_by(user) for user in ("alice", "bob")] == [whole, nothing]
    assert page.evaluate("controller.getState().unclaimedConversations") == 0


def test_a_public_gateway_is_asked_once_and_then_never_who_is_looking(open_shop, model):
    shop = open_shop(public=True, origins=["https://other.test"], instructions="Be kind.")
    model.will("Hello.")
    widget = shop.visit()
    widget.ask("Hi")
    assert shop.asked == ["/tools", "/tools", "/model/stream"]
    shop.down = True
    widget.reload()
    shop.leave()
    shop.go_back()
    shop.refocus()
    expect(widget.texts.last).to_be_visible()
    expect(widget.texts).to_have_text(["Hi", "Hello."])
    assert len(shop.asked) == 3


def test_a_site_that_gains_logins_stops_sharing_its_history(open_shop, model):
    shop = open_shop(public=True, origins=["https://other.test"], instructions="Be kind.")
    model.will("Earlier.", "Hello.", "Noted.")
    widget = shop.visit(history="local")
    widget.ask("Another")
    widget.button("New chat").click()
    widget.ask("Hi")
    shop.restart(public=False, user=lambda request: shop.user)
    widget.reload()
    widget.ask("My secret")
    expect(widget.conversations).to_have_count(1)
    widget.button("New chat").click()
    widget.button("They are mine").click()
    expect(widget.conversations).to_have_count(2)
    widget.reload()
    expect(widget.texts).to_have_text(["Hi", "Hello.", "My secret", "Noted."])
    shop.user = "bob"
    widget.reload()
    expect(widget.conversations).to_have_count(0)


def follow_a_link(shop):
    with shop.page.expect_navigation():
        shop.page.evaluate("location.assign('/?next')")


@HISTORIES
def test_the_next_page_shows_a_user_their_conversation_before_python_is_up(shop, model, history):
    model.will("Noted.")
    widget = shop.visit(**history)
    widget.ask("My secret")
    shop.leave()
    assert "secret" not in shop.page.evaluate("JSON.stringify(sessionStorage)")
    shop.page.add_init_script("Worker.prototype.postMessage = () => {}")
    shop.page.goto(shop.url)
    expect(widget.texts).to_have_text(["My secret", "Noted."])


@HISTORIES
@pytest.mark.parametrize("user", ["alice", "bob", None])
def test_an_answer_goes_on_only_for_its_user(shop, model, history, user):
    model.will(["So far", gate := Gate(), ", a secret"])
    widget = shop.visit(**history)
    widget.send("My secret")
    expect(widget.part("streaming-message")).to_have_text("So far")
    expect(widget.conversations).to_have_count(1)
    shop.user = user
    shop.page.add_init_script("""(function watch() {
        const root = document.querySelector("patchbridge-agent")?.shadowRoot;
        window.wasDrawn ||= /secret/.test(root?.textContent);
        requestAnimationFrame(watch);
    })()""")
    follow_a_link(shop)
    if user == "alice":
        gate.open()
        expect(widget.texts).to_have_text(["My secret", "So far, a secret"])
    else:
        assert model.requests[0].hung_up.wait(TIMEOUT_SECONDS / 2)
        widget.until_idle()
    assert shop.page.evaluate("wasDrawn") is (user == "alice")
    assert len(model.requests) == 1
