"""Time limits and Ctrl-C, for loops that call resumable kernels in short slices."""

import math
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from evenroute.kernels.jit import working_time


class Deadline:
    """When to stop. Without `seconds` it ends only by interruption, and the time plays no part."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = math.inf if seconds is None else seconds
        self._start = working_time()
        self._interrupt = threading.Event()

    @property
    def elapsed(self) -> float:
        """Seconds since the start, compilation left out."""
        return working_time() - self._start

    @property
    def remaining(self) -> float:
        """Seconds left: inf without a limit, 0 once interrupted."""
        return 0.0 if self.interrupted else max(0.0, self.seconds - self.elapsed)

    @property
    def passed(self) -> bool:
        """Whether work should stop now."""
        return self.remaining == 0.0

    @property
    def interrupted(self) -> bool:
        """Whether this deadline, or any that shares its root, was interrupted."""
        return self._interrupt.is_set()

    def interrupt(self) -> None:
        """End this deadline and all that share its root, in every thread."""
        self._interrupt.set()

    def within(self, seconds: float) -> "Deadline":
        """A deadline for one step: `seconds` from now, or this one if that comes first."""
        step = Deadline(min(seconds, self.remaining))
        step._interrupt = self._interrupt
        return step

    @contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        """Let Ctrl-C interrupt the deadline instead of raising. A second Ctrl-C raises.

        A program that handles SIGINT itself, or calls from another thread, is left alone.
        """
        usual = signal.default_int_handler
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or signal.getsignal(signal.SIGINT) is not usual:
            yield
            return

        def on_signal(*_: object) -> None:
            signal.signal(signal.SIGINT, usual)
            self.interrupt()

        signal.signal(signal.SIGINT, on_signal)
        try:
            yield
        finally:
            signal.signal(signal.SIGINT, usual)
