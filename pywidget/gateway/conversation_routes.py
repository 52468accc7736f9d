"""The routes of stored conversations: revision A's, and our extension for records and blobs."""

from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from starlette.responses import Response

from ..errors import Code
from ..protocol.json_codec import dumps
from ..protocol.wire.endpoint import MORE_HEADER, RECORD_HEADER
from .blobs import CHUNK_BYTES, Blobs, Upload
from .bodies import CreateBody, parse, parse_change, parse_save
from .conversations import Conversations
from .database import Database
from .large_work import LARGE_BYTES, large_work
from .refusal import RefusedError, invalid, json_response
from .routes import Routes, Visit
from .transfer import (
    PacedResponse,
    PacedStream,
    receive_chunks,
    require_type,
    stated_size,
)

T = TypeVar("T")


_MAX_CREATE_BYTES = 100_000
_MAX_IMPORT_ATTEMPTS = 5
_PAGE_CONVERSATIONS = 1_000
_BINARY = "application/octet-stream"


def conversation_routes(store: Conversations, database: Database) -> Routes:
    run, announcement = database.run, {RECORD_HEADER: "1"}

    async def run_sized(size: int, work: Callable[..., T], *arguments: Any) -> T:
        return await run(work, *arguments, threads=large_work if size > LARGE_BYTES else None)

    async def load(visit: Visit, work: Callable[..., T], *more: Any) -> T:
        """Runs work that reads the whole conversation, once there is memory for it."""
        size = await run(store.size, *_conversation_of(visit))
        # Twice, because PostgreSQL sends it as hexadecimal digits.
        visit.hold.resize(visit.hold.size + 2 * size)
        return await run_sized(visit.hold.size // 2, work, *_conversation_of(visit), *more)

    async def listing(visit: Visit) -> Response:
        most = visit.limits.max_listed_conversations
        newest = await run(store.newest, visit.user.id, most + 1)
        response = _large_json(visit, dumps({"conversations": newest[:most]}).encode())
        response.headers.update(announcement | ({MORE_HEADER: "1"} if newest[most:] else {}))
        return response

    async def page(visit: Visit) -> Response:
        if not (after := visit.request.query_params.get("after", "")).isprintable():
            raise invalid("`after` must be the `next` of an earlier page.")
        found = await run(store.page, visit.user.id, after, _PAGE_CONVERSATIONS + 1)
        listed = found[:_PAGE_CONVERSATIONS]
        last = listed[-1].conversation_id if len(found) > len(listed) else None
        return _large_json(visit, dumps({"conversations": listed, "next": last}).encode())

    async def create(visit: Visit) -> Response:
        body = await visit.body(partial(parse, CreateBody), _MAX_CREATE_BYTES)
        created = await run(store.create, visit.user.id, body.title)
        return json_response({"conversation": created}, headers=announcement)

    async def get_context(visit: Visit) -> Response:
        conversation, context = await load(visit, store.get)
        start = f'{{"conversation":{dumps(conversation)},"context":'.encode()
        return _large_json(visit, start, context, b"}")

    async def save_context(visit: Visit) -> Response:
        body = await visit.body(parse_save)
        saved = await run_sized(len(body.context), store.save, *_conversation_of(visit), body)
        return json_response({"conversation": saved})

    async def delete(visit: Visit) -> Response:
        await run(store.delete, *_conversation_of(visit))
        return Response(status_code=204)

    async def get_record(visit: Visit) -> Response:
        conversation, record = await load(visit, store.get_record)
        parts = [f'{{"conversation":{dumps(conversation)},"tip":'.encode(), record.tip]
        parts += [b',"entries":[', b",".join(record.entries), b'],"context":']
        return _large_json(visit, *parts, record.context or b"null", b"}")

    async def save_change(visit: Visit) -> Response:
        change = await visit.body(parse_change)
        held = visit.hold.size
        if saved := await run_sized(held, store.apply, *_conversation_of(visit), change):
            return json_response({"conversation": saved})
        for _ in range(_MAX_IMPORT_ATTEMPTS):
            if saved := await load(visit, store.import_and_apply, change):
                return json_response({"conversation": saved})
            visit.hold.resize(held)
        message = "Another page keeps saving this conversation. Try again in a moment."
        raise RefusedError(503, Code.SERVER_FAILED, message)

    return {
        "/conversations": {"GET": listing, "POST": create},
        "/conversations/{id:path}": {"GET": get_context, "PUT": save_context, "DELETE": delete},
        "/records": {"GET": page},
        "/records/{id:path}": {"GET": get_record, "POST": save_change},
    }


def blob_routes(store: Blobs, database: Database) -> Routes:
    run = database.run

    async def put(visit: Visit) -> Response:
        require_type(visit.request, _BINARY)
        if upload := await run(store.begin, *_blob_of(visit), stated_size(visit.request)):
            try:
                await run(store.finish, upload, await store_chunks(visit, upload))
            finally:
                # If the database is away, the upload expires instead.
                with suppress(RefusedError):
                    await run(store.discard_if_unfinished, upload)
        return Response(status_code=204)

    async def store_chunks(visit: Visit, upload: Upload) -> int:
        """Gives the blob's size."""
        waiting, stored = bytearray(), 0

        async def store_one() -> None:
            nonlocal stored
            chunk = bytes(waiting[:CHUNK_BYTES])
            del waiting[:CHUNK_BYTES]
            await run(store.append, upload, stored, chunk)
            stored += len(chunk)

        async def take(arrived: bytes) -> None:
            if stored + len(waiting) + len(arrived) > upload.reserved_bytes:
                raise upload.refusal
            visit.hold.resize(len(waiting) + len(arrived))
            waiting.extend(arrived)
            while len(waiting) >= CHUNK_BYTES:
                await store_one()

        await receive_chunks(visit.request, take, visit.hold, visit.limits)
        if waiting:
            await store_one()
        return stored

    async def get(visit: Visit) -> Response:
        blob_id, size = await run(store.find, *_blob_of(visit))
        visit.hold.resize(min(size, CHUNK_BYTES))

        async def chunks() -> AsyncGenerator[bytes, None]:
            sent = 0
            while sent < size:
                yield (chunk := await run(store.chunk, blob_id, sent))
                sent += len(chunk)

        # A tool can return HTML or SVG, which must never be shown as a page of this origin.
        headers = {"Content-Type": _BINARY, "Content-Disposition": "attachment"}
        return PacedStream(chunks(), size, headers, visit.limits, visit.hold)

    return {"/records/{id}/blobs/{blob:path}": {"GET": get, "PUT": put}}


async def no_conversations(visit: Visit) -> Response:
    message = 'This server keeps no conversations. Give the element history="local".'
    raise RefusedError(404, Code.CONVERSATION_FAILED, message)


def _large_json(visit: Visit, *parts: bytes) -> Response:
    visit.hold.resize(sum(map(len, parts)))
    return PacedResponse(parts, visit.limits, visit.hold)


def _conversation_of(visit: Visit) -> tuple[str, str]:
    return visit.user.id, visit.request.path_params["id"]


def _blob_of(visit: Visit) -> tuple[str, str, str]:
    return *_conversation_of(visit), visit.request.path_params["blob"]
