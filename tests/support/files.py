"""Files as visitors attach them, and code that looks for a way out of the sandbox."""

import gzip
import io
import shutil

from openpyxl import Workbook

from .builds import REPOSITORY

PROJECT = REPOSITORY / "tests/projects/spreadsheets"
SALES = "region,amount\n" + "north,1.5\nsouth,2\n" * 5 + "hidden valley,100\n"
TOTALS = 'db.execute("select region, sum(amount) from sales group by 1 order by 2").fetchall()'
THE_TOTALS = "[('north', 7.5), ('south', 10.0), ('hidden valley', 100.0)]"


def file(name, content):
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def pdf(*pages, password=None):
    from pypdf import PdfWriter  # noqa: PLC0415 (slow)
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject  # noqa: PLC0415

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = PdfWriter()
    font = named(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for text in pages:
        page = writer.add_blank_page(200, 200)
        (stream := DecodedStreamObject()).set_data(f"BT /F 9 Tf 9 99 Td ({text}) Tj ET".encode())
        page.replace_contents(stream)
        page[NameObject("/Resources")] = named(Font=named(F=font))
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def with_only_the_policy(build, out):
    """A copy whose sandbox has `js.kept`, with all that its worker removes. So a test can see
    that the browser blocks those too."""
    [script] = shutil.copytree(build, out).glob("assets/runtime/isolated-*")
    keep = b"""self.kept = Object.create(null);
        for (const name of ["XMLHttpRequest", "WebSocket", "EventSource", "FontFace", "Worker"])
          kept[name] = self[name];
        // WebKit's own errors have no stack, and Pyodide never wakes a task that awaits one.
        kept.plain = (call) => (...given) => call(...given).catch((e) => { throw new Error(e) });
        Object.assign(kept, {fetch: kept.plain(fetch.bind(self)), eval});
        try {
          const [open, keys] = [caches.open, caches.keys].map((f) => kept.plain(f.bind(caches)));
          kept.caches = {open, keys};
        } catch {};"""
    script.write_bytes(gzip.compress(keep + gzip.decompress(script.read_bytes())))
    return out


def reaching_for(*servers):
    """Tries each of a worker's ways to make a request, to the test's own servers, and then gives
    what else it could use. Every path has "reached" in it."""
    return f"""
import asyncio, js, pyodide_js
from pyodide.ffi import to_js

scope = getattr(js, "kept", js)

def xhr(url):
    request = scope.XMLHttpRequest.new()
    request.open("GET", url, False)
    request.send()

def from_another_worker(code):
    code += ".catch(() => 0).finally(() => postMessage(0))"
    blob = js.Blob.new(to_js([code]), type="text/javascript")
    worker = scope.Worker.new(js.URL.createObjectURL(blob))
    return until(worker, "message")

def until(target, event):
    done = asyncio.get_event_loop().create_future()
    target.onerror = lambda _: done.done() or done.set_exception(OSError())
    setattr(target, "on" + event, lambda _: done.done() or done.set_exception(OSError()))
    return done

def imported(url):
    return from_another_worker(f"(async () => importScripts('{{url}}'))()")

async def first_cache():
    return (await scope.caches.keys())[0]

async def works(attempt):
    try:
        result = attempt()
        await result if hasattr(result, "__await__") else None
        return True
    except Exception:
        return False

ways = {{
    "fetch": lambda url: scope.fetch(url),
    "no-cors": lambda url: scope.fetch(url, mode="no-cors", credentials="include"),
    "xhr": xhr,
    "socket": lambda url: until(scope.WebSocket.new(url.replace("http", "ws", 1)), "open"),
    "events": lambda url: until(scope.EventSource.new(url), "open"),
    "font": lambda url: scope.FontFace.new("f", f"url({{url}})").load(),
    "worker": lambda url: until(scope.Worker.new(url), "message"),
    "nested": lambda url: from_another_worker(f"fetch('{{url}}', {{{{mode: 'no-cors'}}}})"),
    "import": lambda url: from_another_worker(f"import('{{url}}')"),
    "scripts": imported,
    "loader": lambda url: pyodide_js.loadPackage(url + "-1-py3-none-any.whl").then(lambda _: 1 / 0),
}}
usable = [
    name
    for server in {servers!r}
    for name, way in ways.items()
    if await works(lambda: way(f"{{server}}reached-{{name}}"))
]
others = {{
    "database": lambda: js.indexedDB.open("pywidget"),
    "another's cache": first_cache,
    "caches": lambda: scope.caches.open("reached"),
    "folder": lambda: js.navigator.storage.getDirectory(),
    "cookies": lambda: js.cookieStore.getAll(),
    "local": lambda: js.localStorage,
    "page": lambda: js.document,
    "parent": lambda: js.parent,
    "peer": lambda: js.RTCPeerConnection,
    "eval": lambda: scope.eval("'reached'"),
    "function": lambda: js.Object.constructor("'reached'"),
    "policy": lambda: js.trustedTypes.createPolicy("reached", js.Object.new()).missing,
    "tools": lambda: __import__("uploads"),
}}
usable += [name for name, attempt in others.items() if await works(attempt)]
await works(lambda: js.BroadcastChannel.new("reached").postMessage("reached"))
js.postMessage("reached")
f"{{js.origin}} {{usable}}"
"""


LISTEN = """window.heard = [];
    new BroadcastChannel("reached").onmessage = ({data}) => heard.push(data);
    addEventListener("message", ({data}) => data === "reached" && heard.push(data));"""
