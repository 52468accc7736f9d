"""Each kind of fault at each step of a turn, wherever conversations are kept.

A page has one widget for each step, so that one fault, and one start of Python, serves them all.
"""

import json
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from support.endpoint import failure
from support.http import Drop, Gate
from support.model import Call
from support.widget import BUNDLES, Widget, show, tag

QUESTION, ANSWER = "Ship order 7", "Shipped."
STORED = {
    "streaming": "On it.",
    "approval": '"outcome":"not-run"',
    "writing": '"outcome":"started"',
    "result": "On its way",
    "saving": "On its way",
    "accepted": None,
}
"""Each step, and the newest thing that a reader of the store finds at it."""

AT_REST = "['idle', 'done', 'error', 'waiting-confirmation'].includes(state.status)"
UNTIL_STORED = """async ([options, text]) => {
  const reader = PatchBridgeAgent.createAgentController(options);
  do await reader.initialize();
  while (!JSON.stringify(reader.getState()).includes(text));
  reader.dispose();
}"""
PRESS = """async ({controller, shadowRoot: root}, names) => {
  const frame = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  await frame();
  const buttons = [...root.querySelectorAll("button")].filter(each => each.checkVisibility());
  const [button] = names.flatMap(name => buttons.filter(each => each.textContent === name));
  button?.click();
  // Intents take effect in order, so after this one the state has the click's effect.
  await frame().then(() => controller.searchConversations(""));
  return Boolean(button);
}"""
HOLD_THE_DATABASE = """() => new Promise(resolve => {
  indexedDB.open("pywidget").onsuccess = ({target}) => {
    const store = target.result.transaction("records", "readwrite").objectStore("records");
    const spin = () => { resolve(); if (!window.released) store.count(0).onsuccess = spin; };
    store.count(0).onsuccess = spin;
  };
})"""
FILL_THE_STORAGE = """async () => {
  const database = await new Promise(resolve => Object.assign(indexedDB.open("ballast"), {
    onupgradeneeded: ({target}) => target.result.createObjectStore("all", {autoIncrement: true}),
    onsuccess: ({target}) => resolve(target.result),
  }));
  const add = size => new Promise(resolve => {
    const transaction = database.transaction("all", "readwrite");
    transaction.objectStore("all").add(crypto.getRandomValues(new Uint8Array(size)));
    transaction.oncomplete = transaction.onabort = ({type}) => resolve(type === "complete");
  });
  for (let size = 2 ** 15; size >= 1; size /= 8) while (await add(size));
  database.close();
  for (const storage of [localStorage, sessionStorage]) {
    for (let size = 2 ** 22; size >= 1; size /= 2) {
      try { storage.ballast = (storage.ballast ?? "") + "x".repeat(size); } catch {}
    }
  }
}"""


class Shop:
    """An endpoint that stalls at one step of the turn, behind a line that can fail."""

    def __init__(self, site, step, history):
        self.step = step
        self.api = site.endpoint()
        site.endpoints[self.api.path] = self
        self.gate, self.last_words = Gate(), Gate()
        self.shipped = 0
        self.connections_lost = 0
        self.offline = self.full = False

        def ship():
            self.shipped += 1
            return "On its way"

        self.api.add_tool("ship", ship)
        self.api.model.will(*[self._reply] * 9)
        self.local = {"history": "local"} if history == "browser" else {}
        self.markup = tag(id=step, endpoint=self.api.path, storage_key=step, **self.local)

    def _reply(self, body):
        """Like a careful model, it repeats a call only if it is told that it never ran."""
        blocks = [block for each in body["request"]["messages"] for block in each["blocks"]]
        results = [json.dumps(block) for block in blocks if block["type"] == "tool-result"]
        if all("never ran" in result for result in results):
            return [*self._at("accepted"), "On it.", *self._at("streaming"), Call("ship")]
        return [*self._at("result"), *[self.last_words] * (self.step == "saving"), ANSWER]

    def _at(self, step):
        return [self.gate] * (step == self.step)

    def __call__(self, request, path):
        lost_before = self.connections_lost

        def unless_lost(value):
            if self.offline or self.connections_lost > lost_before:
                raise Drop
            return value

        saves = self.api.route_of(request.method, path)[0] == "PUT /conversations/{id}"
        if saves and self.step == "saving" and ANSWER.encode() in request.body:
            self.gate.hold()
        if saves and self.full:
            return failure(507, "CONVERSATION_FAILED", "The disk is full.")
        response = self.api(unless_lost(request), path)
        held = {"accepted": "/conversations", "writing": "/tools/call"}.get(self.step)
        if (request.method, path) == ("POST", held):
            self.gate.hold()
        if not isinstance(response.body, bytes):
            response = replace(response, body=map(unless_lost, response.body))
        return unless_lost(response)

    def until(self, condition):
        wait = f"it => {{ const state = it.controller.getState(); return {condition}; }}"
        self.widget.page.wait_for_function(wait, arg=self.widget.root.element_handle())

    def press(self, *names):
        """The first that is on offer. A save that succeeds by itself takes its button away."""
        pressed = self.widget.evaluate(PRESS, names)
        self.until(AT_REST)
        return pressed

    def begin(self):
        self.widget.send(QUESTION)
        if self.step in ("writing", "result", "saving"):
            self.widget.button("Approve").click()
        if self.step == "approval":
            expect(self.widget.button("Approve")).to_be_visible()
        else:
            (self.last_words if self.step == "saving" else self.gate).wait_until_reached()

    def until_stored(self):
        """Saving does not hold up the turn, so a step is reached only once it has caught up."""
        options = {"endpoint": self.api.path, "storageKey": self.step, **self.local}
        self.widget.page.evaluate(UNTIL_STORED, [options, STORED[self.step]])

    def finish(self):
        """Takes whichever way on the widget offers, until it offers none."""
        while True:
            if "TOOL_OUTCOME_UNKNOWN" in what_the_visitor_sees(self):
                self.widget.input.fill("I have checked. Go on.")
            typed = self.widget.input.input_value()
            if not self.press(*(["Send"] if typed else ["Approve", "Try again", "Continue"])):
                return


def cut_the_network(page, shops):
    for shop in shops:
        shop.offline = True


def kill_the_worker(page, shops):
    [worker] = page.workers
    # The error is shown at once, and again when the next worker has taken over.
    count = "it => { it.errors = 0; it.controller.subscribe(({error}) => error && it.errors++); }"
    for shop in shops:
        shop.widget.evaluate(count)
    with page.expect_worker():
        worker.evaluate("setTimeout(() => { throw new Error('Out of memory.'); })")
    for shop in shops:
        shop.connections_lost += 1


def reload(page, shops):
    page.reload()
    for shop in shops:
        shop.connections_lost += 1


def fill_the_storage(page, shops):
    page.evaluate(FILL_THE_STORAGE)
    for shop in shops:
        shop.full = True


def what_the_visitor_sees(shop):
    """The error's code, the state of the call's card, and where the question is."""
    return shop.widget.evaluate(
        """({controller, shadowRoot: root}) => [
          root.querySelector("[part~=error]").textContent.match(/\\[(\\w+)]/)?.[1],
          root.querySelector("[part~=tool-result-block]")?.textContent
            .match(/never ran|Outcome unknown|On its way/)[0],
          root.querySelector("[part~=input]").value && "draft",
          !controller.getState().error && [...root.querySelectorAll("button")]
            .some(button => button.textContent === "Continue") && "Continue",
        ].filter(Boolean).join(", ")"""
    )


NEVER, UNKNOWN, DONE = "never ran", "Outcome unknown", "On its way"
OFFLINE, UNANSWERED = "NETWORK_ERROR", f"TOOL_OUTCOME_UNKNOWN, {UNKNOWN}"


def to_be_seen(fault, history, names_user):
    """For each step, in the order of `STORED`."""
    # A first question can wait for a server only if that has said whose it is.
    waits = names_user and history == "server"
    if fault is kill_the_worker:
        rest = [f"WORKER_STOPPED, {each}" for each in (NEVER, UNKNOWN, DONE, DONE)]
        return ["WORKER_STOPPED", *rest, "WORKER_STOPPED" if waits else "WORKER_STOPPED, draft"]
    if fault is reload:
        cards = [f"{card}, Continue" for card in (NEVER, UNKNOWN, DONE, DONE)]
        # The browser has kept the answer that the server had not confirmed.
        last = DONE if history == "server" else cards[3]
        return ["Continue", *cards[:3], last, "Continue" if waits else "draft"]
    if fault is fill_the_storage:
        code = {"server": "CONVERSATION_FAILED", "browser": "STORAGE_FAILED"}[history]
        return [f"{code}, {card}" for card in (NEVER, NEVER, DONE, DONE, DONE, NEVER)]
    if history == "browser":
        return [OFFLINE, UNANSWERED, UNANSWERED, f"{OFFLINE}, {DONE}", DONE, OFFLINE]
    return [OFFLINE, f"{OFFLINE}, {NEVER}", UNANSWERED, *[f"{OFFLINE}, {DONE}"] * 2, OFFLINE]


@pytest.mark.parametrize("history", ["server", "browser"])
@pytest.mark.parametrize("fault", [cut_the_network, kill_the_worker, reload, fill_the_storage])
def test_nothing_is_lost_no_write_runs_twice_and_the_visitor_is_told(page, site, fault, history):
    shops = [Shop(site, step, history) for step in STORED]
    markup = "".join(shop.markup for shop in shops)
    devtools = page.context.new_cdp_session(page)
    quota = {"origin": site.url, "quotaSize": 2**20}
    if fault is fill_the_storage:
        devtools.send("Storage.overrideQuotaForOrigin", quota)
    page.goto(site.page(BUNDLES + markup))
    for shop in shops:
        shop.widget = Widget(page, f"#{shop.step}").until_idle()
    *others, saving, accepted = shops
    for shop in (*others, saving):
        shop.begin()
    for shop in (*others, saving):
        shop.until_stored()
    # The last two steps wait for the store, which in a browser holds up every widget.
    if history == "browser":
        page.evaluate(HOLD_THE_DATABASE)
    saving.last_words.open()
    saving.until("state.status === 'saving'")
    accepted.begin()

    fault(page, shops)
    page.evaluate("window.released = true")
    for shop in shops:
        shop.gate.open()
    for shop in shops:
        if fault is kill_the_worker:
            shop.until("it.errors > 1")
        shop.until(AT_REST)
        shop.press("Approve")
        shop.widget.until_idle()
    expected = to_be_seen(fault, history, hasattr(accepted.api, "gateway"))
    assert [what_the_visitor_sees(shop) for shop in shops] == expected

    devtools.send("Storage.overrideQuotaForOrigin", {"origin": site.url})
    page.evaluate("for (const storage of [localStorage, sessionStorage]) delete storage.ballast")
    for shop in shops:
        shop.offline = shop.full = False
        shop.finish()
    show(page, "")
    show(page, markup)
    for shop in shops:
        expect(shop.widget.texts.last).to_have_text(ANSWER)
        expect(shop.widget.part("user-message").filter(has_text=QUESTION)).to_have_count(1)
        expect(shop.widget.input).to_have_value("")
        expect(shop.widget.conversations).to_have_count(1)
        # A request that the network swallowed cannot be told from one that it delivered.
        swallowed = (fault, history, shop.step) == (cut_the_network, "browser", "approval")
        assert (shop.shipped, shop.api.violations) == (0 if swallowed else 1, [])
