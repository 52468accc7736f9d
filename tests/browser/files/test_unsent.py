"""What is attached and not sent yet stays with its draft, and no longer than that."""

import json
from hashlib import sha256

from playwright.sync_api import expect
from support.files import SALES, file
from support.hosting import SCRIPT
from support.http import json_response
from support.model import Call
from support.widget import Widget, image_file, tag

# Longer than one of the pieces in which it is stored.
LONG = bytes(range(256)) * 20_000
ROWS = """async () => {
  const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
  const database = await done(indexedDB.open("pywidget"));
  const keys = await done(database.transaction("records").objectStore("records").getAllKeys());
  database.close();
  return keys.filter(key => key[1] === "drafts");
}"""


def until_stored(page, attachments, tabs):
    """Waits until storage has the bytes of that many attachments, for that many tabs."""
    found = None
    for _ in range(2000):
        rows = page.evaluate(ROWS)
        found = [len({row[4] for row in rows if row[3] == kind}) for kind in ("bytes", "claim")]
        if found == [attachments, tabs]:
            break
    assert found == [attachments, tabs]


def until_attached(chat, *names):
    expect(chat.part("composer").locator("summary .filename")).to_have_text(list(names))


def test_they_outlast_a_reload_a_link_back_and_a_crash(visit, chat_at, site, model, page):
    chat = visit()
    chat.attach(file("sales.csv", SALES), file("long.bin", LONG), image_file())
    until_attached(chat, "sales.csv", "long.bin")
    chat.reload()
    until_attached(chat, "sales.csv", "long.bin")
    expect(chat.button("Remove the image")).to_have_count(1)
    until_stored(page, 3, tabs=1)

    page.evaluate("window.isFirst = true")
    chat_at(site.page(SCRIPT + tag(model_url=model.url)))
    chat.button("Remove sales.csv").click()
    until_stored(page, 2, tabs=1)
    chat.attach(file("notes.md", "# Notes"))
    until_attached(chat, "long.bin", "notes.md")
    page.evaluate("history.back()")
    page.wait_for_function("window.isFirst")
    until_attached(chat, "long.bin", "notes.md")

    # The question waits for its files, which this page is still reading.
    page.reload()
    fingerprint = Call("fingerprint", {"file": "long.bin"})
    assert chat.calls_give(fingerprint) == [f"long.bin {sha256(LONG).hexdigest()}"]
    question = json.dumps(model.requests[0].json["messages"][-1])
    assert ("notes.md" in question, "image/png" in question) == (True, True)
    until_stored(page, 0, tabs=0)

    chat.attach(file("sales.csv", SALES))
    until_attached(chat, "sales.csv")
    own = [each for each in page.workers if site.url in each.url]
    [agent] = [each for each in own if each.evaluate("name") == "pywidget-agent"]
    with page.expect_worker():
        agent.evaluate("setTimeout(() => { throw new Error('Out of memory.'); })")
    expect(chat.root.get_by_text("Out of memory.").first).to_be_attached()
    assert chat.run("len(open('sales.csv').read())")[0].endswith(str(len(SALES)))


def test_a_duplicated_tab_keeps_them_until_it_is_long_gone(visit, model, page):
    chat = visit()
    chat.attach(file("sales.csv", SALES))
    until_attached(chat, "sales.csv")
    with page.expect_popup() as opened:
        page.evaluate("void open(location.href)")
    until_attached(twin := Widget(opened.value), "sales.csv")
    until_stored(page, 1, tabs=2)
    model.will("Seen.")
    chat.ask("Look")
    until_stored(page, 1, tabs=1)
    twin.reload()
    until_attached(twin, "sales.csv")

    page.add_init_script("{const now = Date.now; Date.now = () => now() + 8 * 864e5}")
    chat.reload()
    until_stored(page, 0, tabs=0)
    twin.reload()
    hint = twin.part("composer").get_by_role("alert")
    expect(hint).to_have_text("sales.csv is no longer in this browser's storage. Attach it again.")
    expect(twin.part("composer").locator("[part=file]")).to_have_count(0)


def test_another_user_or_an_erasure_deletes_those_of_every_tab(chat_at, site, page, context):
    api = site.endpoint("/ai")
    url = site.page(SCRIPT + tag(endpoint="/ai"))

    def attach_as(user, page):
        listing = json_response({"conversations": []})
        listing.headers["X-Agent-User"] = user
        api.disturb("GET /conversations", listing)
        chat = chat_at(url, page)
        chat.attach(file(f"{user}.txt", "Private"))
        until_attached(chat, f"{user}.txt")
        return chat

    def attach_in_a_closed_tab(user):
        attach_as(user, tab := context.new_page())
        tab.close()

    attach_in_a_closed_tab("alice")
    attach_as("alice", page)
    until_stored(page, 2, tabs=2)
    attach_in_a_closed_tab("bob")
    until_stored(page, 1, tabs=1)
    chat = attach_as("bob", page)
    until_stored(page, 2, tabs=2)
    chat.evaluate("element => element.controller.eraseLocalData()")
    assert page.evaluate(ROWS) == []
    until_attached(chat)


def test_without_room_the_visitor_is_told_and_can_still_send_them(visit, site, page):
    quota = {"origin": site.url, "quotaSize": 3_000_000}
    page.context.new_cdp_session(page).send("Storage.overrideQuotaForOrigin", quota)
    chat = visit()
    noise = b"".join(sha256(b"%d" % n).digest() for n in range(200_000))
    chat.attach(file("noise.bin", noise), file("sales.csv", SALES))
    until_attached(chat, "noise.bin", "sales.csv")
    notice = chat.part("composer").get_by_role("status")
    expect(notice).to_have_text(
        "This browser's storage is full or blocked. Send noise.bin before you leave this page."
    )
    until_stored(page, 1, tabs=1)
    fingerprint = Call("fingerprint", {"file": "noise.bin"})
    assert chat.calls_give(fingerprint) == [f"noise.bin {sha256(noise).hexdigest()}"]
    expect(notice).to_have_count(0)


def test_blocked_storage_is_named_too(visit, page):
    page.add_init_script("IDBFactory.prototype.open = () => { throw new DOMException('No.') }")
    chat = visit()
    chat.attach(image_file())
    expect(chat.part("composer").get_by_role("status")).to_contain_text("Send dot.png before")
    expect(chat.button("Remove the image")).to_have_count(1)
