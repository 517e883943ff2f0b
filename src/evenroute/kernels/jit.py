"""The decorators of compiled code, and an account of the time that compiling takes."""

import contextlib
import hashlib
import logging
import re
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

F = TypeVar("F", bound=Callable[..., Any])

_SOURCE_ROOT = Path(__file__).parents[2]
_SHARED = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

#: Wrap a literal or a narrower integer in this, or the function it goes to compiles a second time.
int64 = cast(Callable[[Any], int], np.int64)


def kernel(function: F) -> F:
    """Compile a function that Python calls. It is cached on disk and releases the GIL.

    No compiled code allocates: the caller passes every array in. That spares reference counts at
    run time and much of the compile time.
    """
    # Numba checks only the function's own file for changes; the digest covers what it imports.
    function.__qualname__ += "_" + _digest(function.__module__)
    compiled = numba.njit(nogil=True, **_SHARED)(function)
    with contextlib.suppress(RuntimeError):  # No folder is writable: compile in each process.
        compiled.enable_caching()
    return cast(F, compiled)


def helper(function: F) -> F:
    """Compile a function that only compiled code calls, inlined into its callers."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_SHARED)(function))


def routine(function: F) -> F:
    """Like `helper`, but not forced inline: for a large or rare step, which compiles sooner so."""
    return cast(F, numba.njit(no_cpython_wrapper=True, **_SHARED)(function))


@cache
def _digest(module: str) -> str:
    """A hash of the source of `module` and of all that it imports from this package."""
    path = _SOURCE_ROOT.joinpath(*module.split(".")).with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    imports = re.findall(rb"^from (evenroute\.(?!core)[\w.]+) import", source, re.MULTILINE)
    below = "".join(_digest(name.decode()) for name in imports)
    return hashlib.sha256(source + below.encode()).hexdigest()[:10]


class _CompilerWatch(event.Listener):  # type: ignore[misc]
    """Adds up the time in which Numba compiles or loads its cache, and announces compiling."""

    def __init__(self) -> None:
        self.depth = 0
        self.since = 0.0
        self.seconds = 0.0
        self.announced = False

    def on_start(self, happening: Any) -> None:
        if happening.kind == "numba:compiler_lock":
            self.depth += 1
            if self.depth == 1:
                self.since = time.perf_counter()
        elif not self.announced and happening.data["dispatcher"].__module__.startswith("evenroute"):
            self.announced = True
            logging.getLogger("evenroute").warning(
                "evenroute is compiling for this machine. This happens once, takes up to half a "
                "minute, and does not count against the time limit."
            )

    def on_end(self, happening: Any) -> None:
        if happening.kind == "numba:compiler_lock":
            if self.depth == 1:
                self.seconds += time.perf_counter() - self.since
            self.depth -= 1


_WATCH = _CompilerWatch()
event.register("numba:compiler_lock", _WATCH)
event.register("numba:compile", _WATCH)


def working_time() -> float:
    """Seconds on a clock that stands still while Numba compiles or loads."""
    return (_WATCH.since if _WATCH.depth else time.perf_counter()) - _WATCH.seconds
