"""The elements as a visitor uses them, and a page to put them on."""

from base64 import b64decode
from html import escape
from uuid import uuid4

from playwright.sync_api import expect

PNG = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ"
    "AAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
BUNDLES = "".join(
    f'<script src="/ai/assets/patchbridge-agent{name}.js"></script>'
    for name in ("", "-tool-inspector", "-call-trace", "-webmcp-adapter")
)


def tag(**attributes):
    written = (f'{name.replace("_", "-")}="{escape(value)}"' for name, value in attributes.items())
    return f"<patchbridge-agent {' '.join(written)}></patchbridge-agent>"


def show(page, markup):
    """Replaces what is on the page. Its workers stay, so Python need not start again."""
    page.evaluate("markup => document.body.setHTMLUnsafe(markup)", markup)


def watch_errors(page):
    page.errors = []
    page.on("pageerror", lambda error: page.errors.append(error.message))
    return page


def take_errors(page):
    # Events reach Python in order, so after one round trip every earlier error is here.
    page.evaluate("0")
    errors, page.errors = page.errors, []
    return errors


class Element:
    def __init__(self, page, selector):
        self.page = page
        self.root = page.locator(selector)

    def part(self, name):
        return self.root.locator(f'[part~="{name}"]')

    def button(self, name):
        return self.root.get_by_role("button", name=name, exact=True)

    def evaluate(self, function, argument=None):
        return self.root.evaluate(function, argument)

    def set(self, attribute, value):
        self.evaluate("(element, pair) => element.setAttribute(...pair)", [attribute, value])


class Widget(Element):
    def __init__(self, page, selector="patchbridge-agent"):
        super().__init__(page, selector)
        self.input = self.part("input")
        self.texts = self.part("text-block")
        self.messages = self.part("messages")
        self.conversations = self.part("conversation-items").get_by_role("listitem")

    def until_idle(self):
        expect(self.part("panel")).to_be_visible()
        expect(self.part("status")).to_be_hidden()
        expect(self.part("send-button")).not_to_have_text("Stop")
        return self

    def send(self, text):
        self.input.fill(text)
        self.input.press("Enter")

    def ask(self, text):
        """Sends, and waits until the turn has ended and been saved."""
        self.until_turn_ends(lambda: self.send(text))

    def until_turn_ends(self, action):
        listen = """element => ({ended: new Promise(resolve =>
            element.addEventListener("patchbridge-agent-turn-end", resolve, {once: true}))})"""
        turn = self.root.evaluate_handle(listen)
        action()
        turn.evaluate("turn => turn.ended.then(() => {})")

    def reload(self):
        self.page.reload()
        self.until_idle()

    def choose(self, title, option):
        """One of the things that can be done to a conversation in the list."""
        self.button(f"More for {title}").click()
        self.button(option).click()

    def attach(self, *files):
        with self.page.expect_file_chooser() as chooser:
            self.part("attachment-button").click()
        chooser.value.set_files(files)

    def add_tool(self, name, execute="() => 'done'", **annotations):
        """A tool of the page. The arguments of its calls collect in the element's `calls`."""
        self.evaluate(
            f"""(element, [name, annotations]) => void element.registerTool({{
                name, annotations, description: `The tool ${{name}}.`,
                inputSchema: {{type: "object"}},
                execute(args) {{
                    (element.calls ??= []).push(args);
                    return ({execute})(args);
                }},
            }})""",
            [name, annotations],
        )

    @property
    def calls(self):
        return self.evaluate("element => element.calls ?? []")


class Viewer(Element):
    """The inspector or the call trace, fed by a source that the test controls."""

    def bind(self, property_name, snapshot, refusal=None):
        self.evaluate(
            """(element, [name, snapshot, refusal]) => {
                const stub = element.stub = {snapshot, listeners: new Set(), calls: []};
                element[name] = {
                    snapshot: () => stub.snapshot,
                    subscribe(listener) {
                        stub.listeners.add(listener);
                        listener(stub.snapshot);
                        return () => stub.listeners.delete(listener);
                    },
                    clear: () => stub.calls.push("clear"),
                    async refresh() {
                        stub.calls.push("refresh");
                        if (refusal) throw {code: "TOOL_FAILED", message: refusal};
                    },
                };
            }""",
            [property_name, snapshot, refusal],
        )

    def publish(self, snapshot):
        self.evaluate(
            """({stub}, snapshot) => {
                stub.snapshot = snapshot;
                for (const listener of stub.listeners) listener(snapshot);
            }""",
            snapshot,
        )

    @property
    def calls(self):
        return self.evaluate("element => element.stub.calls")


def message(role, *blocks):
    """A stored message. A string stands for a text block."""
    blocks = [{"type": "text", "text": each} if isinstance(each, str) else each for each in blocks]
    return {"id": uuid4().hex, "role": role, "blocks": blocks}


def image_file(name="dot.png"):
    return {"name": name, "mimeType": "image/png", "buffer": b64decode(PNG)}
