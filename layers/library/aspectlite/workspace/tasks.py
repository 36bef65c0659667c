"""Long work, which runs beside the caller, tells how far it is, and can be cancelled."""

from collections.abc import Callable
from threading import Thread


class _CancelledError(Exception):
    pass


class Task:
    def __init__(self, work: Callable[["Task"], None]) -> None:
        self.stage = ""
        self.done = 0
        self.total: int | None = None
        self.notes: list[str] = []
        self.error: Exception | None = None
        self.is_cancelled = False
        # Every file is replaced in one step, so the process may end in the middle of any work.
        self._thread = Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    @property
    def is_running(self) -> bool:
        return self._thread.is_alive()

    def begin(self, stage: str) -> None:
        self.stage = stage
        self.advance(0, None)

    def advance(self, done: int, total: int | None) -> None:
        if self.is_cancelled:
            raise _CancelledError
        self.done, self.total = done, total

    def _run(self, work: Callable[["Task"], None]) -> None:
        try:
            work(self)
        except _CancelledError:
            return
        except Exception as error:
            self.error = error
        self.is_cancelled = False  # it came too late
