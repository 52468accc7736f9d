"""The elements are tested against `StrictEndpoint`. Here the same controller and clients meet it
and the real gateway, in the situations of those tests that involve the server, and end alike."""

import asyncio
from dataclasses import dataclass
from itertools import count

import pytest
from support.agent import PHOTO, Agent, soon
from support.endpoint import LoseResponse, StrictEndpoint, failure
from support.gateway_endpoint import gateway_endpoints
from support.http import TIMEOUT_SECONDS, Drop, Gate, Response, serving
from support.model import Call, Finish, Think
from support.rows import MemoryRows
from support.site import Site
from support.widget import message

from pywidget.controller import Preparation
from pywidget.conversation.stores.split import SplitStore
from pywidget.hosts.cpython.transport import HttpTransport
from pywidget.memory import MemorySettings, is_summary
from pywidget.protocol.stream import ModelRequest
from pywidget.protocol.wire import Endpoint, HttpConversations, HttpModel, HttpTools
from pywidget.protocol.wire.records import HttpRecords

CREATE, SAVE = "POST /conversations", "PUT /conversations/{id}"
_numbers = count()


@dataclass
class ServerTools:
    client: HttpTools
    definitions: tuple
    revision: int = 0

    async def invoke(self, name, arguments, context):
        return await self.client.call(name, arguments, context)


@pytest.fixture(scope="module")
def site():
    with serving(site := Site(None)) as site.url:
        yield site


@pytest.fixture(scope="module")
def new_gateway(tmp_path_factory):
    with gateway_endpoints(tmp_path_factory) as new_gateway:
        yield new_gateway


@pytest.fixture(params=["stand-in", "gateway"])
def api(request, site, new_gateway):
    kind = StrictEndpoint if request.param == "stand-in" else new_gateway
    endpoint = site.endpoint(f"/contract-{next(_numbers)}", kind)
    yield endpoint
    assert endpoint.violations == []


@pytest.fixture
async def visit(site, api):
    """A page, assembled as the browser's. Those that share `rows` are in one browser."""
    transport, agents = HttpTransport(https=False), []

    async def visit(rows=None, **parts):
        endpoint, rows = Endpoint(site.url + api.path, transport), rows or MemoryRows()
        records = HttpRecords(endpoint, SplitStore(HttpConversations(endpoint), rows, "server"))

        async def prepare():
            return Preparation(ServerTools(client := HttpTools(endpoint), await client.list()))

        model = HttpModel(endpoint)
        agents.append(Agent(model=model, records=records, rows=rows, prepare=prepare, **parts))
        await soon(agents[-1].initialize())
        return agents[-1]

    yield visit
    api.stop_disturbing()
    for agent in agents:
        await soon(agent.dispose())
    await transport.aclose()


def stored(api):
    contexts = (entry["context"] for entry in api.conversations.values())
    blocks = ([b for m in context["messages"] for b in m["blocks"]] for context in contexts)
    return [[block.get("text", block["type"]) for block in each] for each in blocks]


async def test_a_turn_with_an_image_reasoning_and_a_tool_is_stored_and_reopens(api, visit):
    api.add_tool("count", lambda: "42", readOnlyHint=True)
    api.model.will([Think("Hm"), Call("count")], "It is 42.")
    agent = await (await visit()).ask("How many?", [PHOTO])
    assert (agent.code, agent.results) == (None, [("success", "42")])
    assert stored(api) == [["How many?", "image", "Hm", "tool-call", "tool-result", "It is 42."]]
    assert (await visit()).state.messages == agent.state.messages


async def test_the_newest_conversation_opens_and_can_be_renamed_found_and_deleted(api, visit):
    for title in ("Valves", "Pumps"):
        api.add_conversation(title, [message("user", f"About {title}")])
    agent = await visit()
    pumps, valves = agent.listed
    assert agent.texts == ["About Pumps"]
    assert await agent.search_conversations("about valves") == (valves,)
    await agent.rename_conversation(valves, "Taps")
    await agent.delete_conversation(pumps)
    assert [each.title for each in (await visit()).state.conversations] == ["Taps"]


async def test_a_write_waits_for_approval_and_runs_once(api, visit):
    shipped = []
    api.add_tool("ship", lambda: shipped.append(1) or "Done", requireConfirmation=True)
    api.model.will(Call("ship"), "Shipped.")
    agent = await visit()
    turn = agent.send_message("Ship it")
    asking = await agent.asked_to_approve()
    assert shipped == []
    agent.approve_tool(asking)
    await soon(turn)
    assert (shipped, agent.results) == ([1], [("success", "Done")])


async def test_stop_hangs_up_and_the_partial_answer_reopens_and_goes_on(api, visit):
    api.model.will(["So far", gate := Gate()], ["More", Finish()])
    agent = await visit()
    turn = agent.send_message("Tell me")
    await agent.until(lambda state: state.streaming_assistant)
    agent.abort()
    await soon(turn)
    assert await asyncio.to_thread(api.model.requests[0].hung_up.wait, TIMEOUT_SECONDS)
    gate.open()
    agent = await visit()
    assert (agent.texts, agent.state.run_outcome.type) == (["Tell me", "So far"], "cancelled")
    await soon(agent.continue_answer("Go on"))
    assert (agent.texts[-1], agent.state.run_outcome.type) == ("More", "max-tokens")


async def test_a_broken_answer_is_tried_again_and_stays_as_a_version(api, visit):
    api.model.will(["So far", gate := Gate(), Drop], "Whole")
    agent = await visit(rows := MemoryRows())
    turn = agent.send_message("Tell me")
    await agent.until(lambda state: state.streaming_assistant)
    gate.open()
    await soon(turn)
    assert agent.state.error.retryable
    await soon(agent.retry())
    assert stored(api) == [["Tell me", "Whole"]]
    assert (await (await visit(rows)).select(0)).texts == ["Tell me", "So far"]


async def test_an_edit_and_a_regeneration_keep_every_version(api, visit):
    api.model.will("One", "Two", "Three")
    agent = await (await visit(rows := MemoryRows())).ask("First")
    await soon(agent.regenerate())
    await soon(agent.edit_message(agent.state.messages[0].id, "Second"))
    assert stored(api) == [["Second", "Three"]]
    agent = await (await visit(rows)).select(0)
    assert (agent.texts, [count for *_, count in agent.versions]) == (["First", "Two"], [2, 2])
    assert stored(api) == [["First", "Two"]]


async def test_two_devices_that_write_lose_nothing(api, visit):
    api.add_conversation("Pumps", [message("user", "Pumps?"), message("assistant", "Yes")])
    api.model.will("One", "Two")
    first, second = await visit(), await visit()
    await first.ask("Here")
    await second.ask("There")
    assert (second.code, second.texts[2:]) == (None, ["There", "Two"])
    versions = [(await second.select(index)).texts[2:] for index in range(2)]
    assert sorted(versions) == [["Here", "One"], ["There", "Two"]]


async def test_a_page_that_stops_late_does_not_undo_what_the_next_has_finished(api, visit):
    api.model.will(["So far", gate := Gate()], "So far, and the end")
    first = await visit(rows := MemoryRows())
    turn = first.send_message("Tell me")
    await first.until(lambda state: state.streaming_assistant and state.conversation)
    second, ended = await visit(rows), asyncio.Event()
    assert second.take_up(first.underway(ModelRequest("reply", (), None, ())), ended.set)
    await soon(ended.wait())
    first.abort()
    await soon(turn)
    gate.open()
    assert stored(api) == [["Tell me", "So far, and the end"]]
    assert (await visit(rows)).versions == []


@pytest.mark.parametrize("route", [CREATE, SAVE])
@pytest.mark.parametrize(
    "refusal",
    [
        failure(500, "SERVER_FAILED"),
        Response(500, b"<h1>Internal Server Error</h1>"),
        failure(429, "QUOTA_EXCEEDED"),
        failure(400, "INVALID_ARGUMENT"),
        Drop,
    ],
)
async def test_what_was_refused_is_saved_on_trying_again(api, visit, route, refusal):
    agent = await visit()
    api.disturb(route, *[refusal] * 20)
    api.model.will("Here")
    assert (await agent.ask()).state.unsaved
    api.stop_disturbing()
    await soon(agent.retry())
    assert (agent.code, stored(api)) == (None, [["Hi", "Here"]])


@pytest.mark.parametrize("route", [CREATE, SAVE])
async def test_a_save_whose_response_is_lost_is_not_doubled(api, visit, route):
    agent = await visit()
    api.disturb(route, LoseResponse)
    api.model.will("Here")
    await agent.ask()
    await soon(agent.retry())
    assert (agent.code, agent.versions, stored(api)) == (None, [], [["Hi", "Here"]])


@pytest.mark.parametrize("route", [CREATE, SAVE])
async def test_a_later_page_saves_what_an_earlier_one_could_not(api, visit, route):
    api.add_conversation("Earlier", [message("user", "Earlier")])
    agent = await visit(rows := MemoryRows())
    agent.start_new_conversation()
    api.disturb(route, *[failure(500, "SERVER_FAILED")] * 100)
    api.model.will("Here")
    await agent.ask()
    await soon(agent.dispose())
    api.stop_disturbing()
    await visit(rows)
    await asyncio.to_thread(api.wait_until, lambda: ["Hi", "Here"] in stored(api))
    assert len(stored(api)) == 2


async def test_a_conversation_that_was_deleted_elsewhere_can_be_kept_as_a_new_one(api, visit):
    api.model.will("One", "Two")
    agent = await (await visit()).ask("First")
    await (await visit()).delete_conversation(agent.listed[0])
    assert (await agent.ask("Second")).code == "CONVERSATION_NOT_FOUND"
    await soon(agent.save_as_new_conversation())
    assert (agent.code, stored(api)) == (None, [["First", "One", "Second", "Two"]])


async def test_an_expired_login_hides_all_and_the_question_waits_for_the_return(api, visit):
    api.add_conversation("Salaries", [message("user", "Secret")])
    agent = await visit()
    api.logged_in = False
    await agent.ask("One more thing")
    assert (agent.code, agent.texts, agent.listed) == ("AUTH_REQUIRED", [], [])
    api.logged_in = True
    api.model.will("Here it is")
    await soon(agent.retry())
    assert stored(api) == [["Secret", "One more thing", "Here it is"]]


async def test_a_request_that_is_too_large_is_answered_once_the_images_are_removed(api, visit):
    api.model.will(Response(413), Response(413))
    agent = await (await visit()).ask("Look", [PHOTO])
    assert agent.code == "REQUEST_TOO_LARGE"
    api.model.replies[:] = ["Nothing to see"]
    await soon(agent.drop_images())
    await soon(agent.retry())
    [texts] = stored(api)
    assert (agent.code, "image" in texts, texts[-1]) == (None, False, "Nothing to see")


async def test_a_summary_is_stored_and_every_message_stays_readable(api, visit):
    roles = ["user", "assistant"] * 10
    api.add_conversation("Long", [message(role, f"{n} " * 400) for n, role in enumerate(roles)])
    api.model.summary = "The notes"
    api.model.will("Here")
    memory = MemorySettings(max_context_messages=4, summary_trigger_tokens=2000)
    await (await visit(memory=memory)).ask()
    messages = (await visit()).state.messages
    assert (len(messages), sum(map(is_summary, messages))) == (23, 1)
