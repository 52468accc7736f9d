"""Transactions on PostgreSQL that end in time, even if the connection has gone silent."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sqlalchemy import Connection, Engine, func, select
from sqlalchemy.exc import DBAPIError


@contextmanager
def timed_transaction(engine: Engine, seconds: int) -> Iterator[Connection]:
    try:
        connection = _begin(engine, seconds, wait_seconds=seconds / 4)
    except DBAPIError as error:
        if not error.connection_invalidated:
            raise
        # The connection died in the pool. The pool has now dropped its others, so try a new one.
        connection = _begin(engine, seconds, wait_seconds=seconds)
    with connection, _cut_off_after(connection, seconds):
        try:
            yield connection
            connection.commit()
        finally:
            connection.rollback()


def _begin(engine: Engine, seconds: int, wait_seconds: float) -> Connection:
    """The server has limits of its own, or a connection that we gave up would keep its locks.
    They are set in each transaction, because a pooler such as PgBouncer shares sessions."""
    names = ("statement_timeout", "idle_in_transaction_session_timeout")
    limits = select(*(func.set_config(name, f"{seconds}s", True) for name in names))
    connection = engine.connect()
    try:
        with _cut_off_after(connection, wait_seconds):
            connection.execute(limits)
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def _cut_off_after(connection: Connection, seconds: float) -> Iterator[None]:
    """The driver has no time limit on a reply, and TCP's own do not see past a proxy."""
    driver: Any = connection.connection.driver_connection
    # A copy, since the driver may close its own, and the number could then be another socket's.
    with socket.fromfd(driver.fileno(), socket.AF_INET, socket.SOCK_STREAM) as copy:

        def cut_off() -> None:
            with suppress(OSError):
                copy.shutdown(socket.SHUT_RDWR)

        (timer := threading.Timer(seconds, cut_off)).start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()
