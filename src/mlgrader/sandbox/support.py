"""Whether this system can confine student code."""

from mlgrader.errors import UserError
from mlgrader.sandbox.process import can_fork


def require_sandbox() -> None:
    if reason := why_no_sandbox():
        raise UserError(
            f"Student code cannot be confined here: {reason}. Grade on Linux (WSL 2 or a container will do), "
            "or give --trust to run the notebooks with all of your own rights."
        )


def why_no_sandbox() -> str | None:
    if not can_fork():
        return "the sandbox needs Linux"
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
