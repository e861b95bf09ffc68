"""Whether this system can confine student code."""

import contextlib
import platform
from functools import cache

from mlgrader.course.files import scratch_folder
from mlgrader.errors import UserError
from mlgrader.sandbox.launcher import Launcher
from mlgrader.sandbox.process import can_fork
from mlgrader.sandbox.self_test import why_it_does_not_hold
from mlgrader.sandbox.wire.messages import Setup


def refuse_unconfined(reason: str | None) -> None:
    if reason:
        raise UserError(
            f"Student code cannot be confined here: {reason}. Grade on Linux (WSL 2 or a container will do), "
            "or give --trust to run the notebooks with all of your own rights."
        )


@cache
def why_no_sandbox() -> str | None:
    """Say why there is none. A Mac counts as having one only once its profile has been seen to hold."""
    if platform.system() == "Darwin":
        with scratch_folder() as folder:
            setup = Setup(
                str(folder), [], classic=True, memory_mb=1024, confined=True, readable=[], secret=[str(folder)]
            )
            with contextlib.closing(Launcher(setup)) as launcher:
                return why_it_does_not_hold(launcher)
    if not can_fork():
        return "the sandbox needs Linux or macOS"
    import py_landlock

    try:
        py_landlock.get_abi_version()
    except py_landlock.LandlockError:
        return "this kernel has no Landlock (it needs Linux 5.13 or later, with Landlock switched on)"
    try:
        import pyseccomp  # noqa: F401
    except (OSError, RuntimeError):
        return "the library libseccomp is not installed (it is libseccomp2 on Debian and Ubuntu)"
    return None
