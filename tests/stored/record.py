"""Has a conversation with today's product, and keeps each store as it is afterwards.

When a store's format gets a new version, run `pytest tests/stored/record.py` and commit the new
folder. A folder that exists is never written again: it stands for what users already have.
`shown.json` is what the controller held before anything was read back.
"""

import json
import sqlite3
from contextlib import closing

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Mount, Route
from support.agent import sse
from support.gateway import Client, serving_asgi
from support.model import Call, Think
from support.stored import PROVIDER, RATED, SCOPE, STORED

from pywidget.conversation.stores.record_rows import FORMAT
from pywidget.gateway import Provider, create_app, schema
from pywidget.trace.storage import FORMAT_VERSION

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="  # noqa: E501
PAGE = (
    '<!doctype html><meta charset="utf-8"><script src="/ai/assets/patchbridge-agent.js"></script>'
)
SIGNED = sse({"choices": [{"delta": {"reasoning_details": [{"signature": "c2lnbmVk"}]}}]}).encode()
CONVERSE = """async ([options, pixel, modelUrl]) => {
  const request = (url, init) => fetch(url.replace("https://models.test/v1", modelUrl), init);
  const controller = PatchBridgeAgent.createAgentController({
    ...options,
    transport: {request},
    callTrace: {mode: "persistent"},
    memory: {maxContextMessages: 2, summaryTriggerTokens: 1400, maxMemoryTokens: 100},
  });
  const tool = (name, readOnlyHint, execute) => controller.registerTool({
    name, description: name, inputSchema: {type: "object"}, annotations: {readOnlyHint}, execute,
  });
  tool("inspect", true, () => ({状态: "过热", log: "温度偏高。".repeat(110)}));
  tool("restart", false, () => { throw new Error("The pump's switch is locked."); });
  controller.subscribe(state => state.pendingConfirmation && controller.approveTool());
  await controller.sendMessage("泵 7 怎么了？🔧");
  await controller.sendMessage("日本語でも説明して。");
  const image = {source: {type: "base64", mediaType: "image/png", data: pixel}};
  await controller.sendMessage("이 사진은요? Café «ouvert»", [image]);
  const {conversation, messages, modelState, error, notices} = controller.getState();
  if (error || notices.length) throw new Error(JSON.stringify([error, notices]));
  const {traces} = controller.getCallTraceSource().snapshot();
  return [{conversation, messages, modelState}, traces];
}"""
DUMP = """async () => {
  const done = request => new Promise(resolve => request.onsuccess = () => resolve(request.result));
  const database = await done(indexedDB.open("pywidget"));
  const stores = {};
  for (const name of database.objectStoreNames) {
    const store = database.transaction(name).objectStore(name);
    const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(done));
    stores[name] = keys.map((key, at) => ({key, value: values[at]}));
  }
  return {version: database.version, stores};
}"""


def keep(name, files):
    if not (folder := STORED / name).exists():
        folder.mkdir()
        for file, content in files.items():
            text = json.dumps(content, ensure_ascii=False, indent=1) if ".json" in file else content
            (folder / file).write_text(f"{text}\n", encoding="utf-8")


@pytest.fixture
def converse(page, model, plain_build, tmp_path):
    model.will(
        [Think("先看看状态。"), SIGNED, Call("inspect", {"泵": 7}), Call("restart", {"id": 7})],
        "泵 7 **过热**，而且开关被锁住了。\n\n| 项目 | 值 |\n| - | - |\n| 温度 | $91^\\circ$ |",
        "ポンプが過熱しています。",
        "Pump 7 overheats（过热）, and its switch is locked.",
        [Think("빨간 점 하나."), SIGNED, "빨간 경고등입니다. 🚨"],
    )
    options = {"assets": plain_build / "assets", "folder": tmp_path, "user": lambda _: "用户-17"}
    database = f"sqlite:///{tmp_path}/gateway.db"
    gateway = create_app(provider=Provider(model.url, "small"), database=database, **options)
    site = Starlette(routes=[Mount("/ai", gateway), Route("/", lambda _: HTMLResponse(PAGE))])

    def converse(**options):
        page.goto(url)
        shown, traces = page.evaluate(CONVERSE, [options | {"storageKey": SCOPE}, PIXEL, model.url])
        assert any(message["id"].startswith("memory-") for message in shown["messages"])
        assert shown["modelState"]
        assert model.replies == []
        with Client(f"{url}/ai") as client:
            rated = {"conversationId": shown["conversation"]["conversationId"], **RATED}
            assert client.rate(shown["messages"][-1]["id"], **rated).status_code == 204
        return shown, traces

    with serving_asgi(site) as url:
        yield converse


def test_record_the_browsers_stores(converse, page):
    shown, traces = converse(provider=PROVIDER)
    database = page.evaluate(DUMP)
    keep(f"indexeddb-{FORMAT.removeprefix('v')}", {"database.json": database, "shown.json": shown})
    key = f"{SCOPE}:call-trace:{shown['conversation']['conversationId']}"
    page.wait_for_function("key => JSON.parse(localStorage[key]).traces.length === 3", arg=key)
    items = {key: page.evaluate("key => localStorage[key]", key)}
    keep(f"traces-{FORMAT_VERSION}", {"local-storage.json": items, "shown.json": traces})


def test_record_the_gateways_database(converse, tmp_path):
    shown, _ = converse(endpoint="/ai")
    with closing(sqlite3.connect(tmp_path / "gateway.db")) as database:
        dump = "\n".join(database.iterdump())
    keep(f"gateway-{schema.VERSION}", {"sqlite.sql": dump, "shown.json": shown})
