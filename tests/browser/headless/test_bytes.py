"""Bytes between Python and the page, the network and the browser's storage."""

import textwrap
from urllib.parse import urlsplit

import pytest
from support.hosting import plain_script
from support.http import Response

# The stores that use these primitives keep only what they need, so the tests reach them directly.
PRELUDE = """
import gc
from pywidget.hosts.browser.bridge import JavaScriptError
from pywidget.hosts.browser.remote import RemoteTransport
from pywidget.hosts.browser.shared import Shared
from pywidget.protocol.wire import Endpoint

def live(kind):
    return next(each for each in gc.get_objects() if type(each) is kind)

worker = live(Shared).worker
DATA = bytes(range(256)) * 12_000

def write(*put, remove=()):
    return worker.call("write", {"guard": None, "remove": remove, "put": put})
"""


@pytest.fixture
def python(fresh, site):
    """Runs code in the agent's worker. `first` is JavaScript that runs there beforehand."""
    path = plain_script(site)
    wrapper = f"""
        import {{startPyodide as start}} from "{path}?unwrapped";
        export const startPyodide = async (...given) => self.python = await start(...given);
    """
    response = Response(200, wrapper.encode(), {"Content-Type": "text/javascript"})
    site.overrides[path] = lambda request: None if urlsplit(request.path).query else response

    def run(code, first=""):
        fresh("await create().initialize()")
        script = f"code => {{ {first}; return python.runPythonAsync(code) }}"
        return fresh.page.workers[0].evaluate(script, PRELUDE + textwrap.dedent(code))

    return run


@pytest.mark.parametrize(
    "first", ["", "indexedDB.open = () => { throw new Error('Blocked.') }"], ids=["disk", "memory"]
)
def test_records_are_text_or_bytes_and_text_cannot_pass_for_bytes(python, first):
    code = """
        values = [DATA, '{"0": 0}', b"", "\\ud83d", DATA]
        await write(*((["t", at], value) for at, value in enumerate(values)))
        await worker.call("read", [["t"], ["t", 2]]) == [values, [b""]]
    """
    assert python(code, first)


def test_data_beside_bytes_arrives_as_it_was_sent(python):
    code = """
        seen, bridge = [], worker.bridge
        send, bridge._send = bridge._send, lambda packet: (seen.append(packet), send(packet))
        await write((["t", 0], DATA))
        text, marker, *buffers = seen[0]
        value = [{marker: 0}, {"": 0}, {"bytes": 0}, None, {"deep": [b"ab"]}]
        await write((["t", 1], value))
        [[back]] = await worker.call("read", [["t", 1]])
        len(text) < 200 and back == value
    """
    assert python(code)


def test_a_change_that_fails_leaves_nothing_and_a_full_disk_says_so(python, fresh, site):
    devtools = fresh.page.context.new_cdp_session(fresh.page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": site.url, "quotaSize": 1_000_000})
    code = """
        import os
        await write((["t", "old"], "kept"))
        names = []
        for last in [(["t", "large"], os.urandom(3_000_000)), ([None], "no such key")]:
            try:
                await write((["t", "new"], "text"), last, remove=[["t", "old"]])
            except JavaScriptError as error:
                names.append(error.name)
        repr([names, await worker.call("read", [["t"]])])
    """
    assert python(code) == repr([["QuotaExceededError", "DataError"], [["kept"]]])


@pytest.mark.parametrize("through_page", [True, False])
def test_bytes_go_to_a_server_and_come_back(python, site, api, through_page):
    stored = []

    def blob(request):
        if request.method == "PUT":
            stored.append(request)
        return Response(200, stored[0].body if request.method == "GET" else b"")

    site.overrides[f"{api.path}/records/a"] = blob
    direct = f"Endpoint({site.url + api.path!r}, RemoteTransport(worker))"
    code = f"""
        endpoint = {"live(Endpoint)" if through_page else direct}
        await endpoint.upload("/records/a", DATA)
        await endpoint.download("/records/a", len(DATA)) == DATA
    """
    assert python(code)
    assert stored[0].headers["content-type"] == "application/octet-stream"
    assert stored[0].body == bytes(range(256)) * 12_000
