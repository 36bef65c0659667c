"""Reads a request's body within a limit, and stops work that its caller no longer waits for."""

import asyncio
import sys
from collections.abc import AsyncIterator, Callable
from typing import TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request

from aspectlite.errors import InputError
from aspectlite.service.answers import MAX_PAYLOAD_BYTES

Value = TypeVar("Value")


async def chunks_of(request: Request, limit: int, advice: str) -> AsyncIterator[bytes]:
    declared, size = int(request.headers.get("Content-Length", 0)), 0
    try:
        async for chunk in request.stream():
            if max(declared, size := size + len(chunk)) > limit:
                raise InputError("request_too_large", f"That is over the limit of {limit:,} bytes. {advice}")
            yield chunk
    except ClientDisconnect:
        raise InputError("invalid_http", "The body was cut short. Send it again.") from None


async def body_of(request: Request) -> bytes:
    return b"".join([chunk async for chunk in chunks_of(request, MAX_PAYLOAD_BYTES, "Send less at a time.")])


class _HangUp(float):
    """A deadline that no clock reaches, until the caller hangs up. Scoring looks at it before each window."""

    has_come = False

    def __le__(self, now: float) -> bool:
        return self.has_come


async def while_wanted(request: Request, work: Callable[[float], Value]) -> Value:
    """Runs `work` in a thread, with a deadline. The request's body must have been read."""
    deadline = _HangUp(sys.float_info.max)

    async def watch() -> None:
        await request.receive()  # all that can still come is the disconnection
        deadline.has_come = True

    watching = asyncio.create_task(watch())
    try:
        return await run_in_threadpool(work, deadline)
    finally:
        watching.cancel()
