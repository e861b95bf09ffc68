"""macOS's walls around a student's process: a Seatbelt profile that refuses all that it does not list."""

import ctypes
import json
from pathlib import Path

from mlgrader.sandbox.child import paths
from mlgrader.sandbox.wire.messages import Setup

_LIBRARY = "/usr/lib/libSystem.B.dylib"
_SYSTEM = [
    *("/bin", "/usr/bin", "/usr/lib", "/usr/libexec", "/usr/share", "/System/Library", "/Library/Fonts"),
    *("/System/Volumes/Preboot/Cryptexes", "/private/var/db/dyld", "/private/var/db/timezone", "/private/var/select"),
    *(f"{prefix}/{name}" for prefix in ("/opt/homebrew", "/usr/local") for name in ("Cellar", "lib", "opt")),
    *("/dev/urandom", "/dev/random", "/dev/zero", "/private/etc/localtime"),
]
_ALWAYS = """\
(version 1)
(deny default)
(allow process-fork process-exec file-map-executable file-read-metadata ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.") (sysctl-name-prefix "kern.os"))
(allow sysctl-read (sysctl-name "kern.hostname" "kern.version" "kern.argmax" "kern.usrstack64" "kern.maxfilesperproc"))
(allow file-read-data (literal "/"))
(allow file-read* file-write-data (literal "/dev/null"))"""


def enter(setup: Setup, folder: str) -> None:
    rules, error = profile(setup, folder).encode(), ctypes.c_char_p()
    if ctypes.CDLL(_LIBRARY).sandbox_init(rules, ctypes.c_uint64(0), ctypes.byref(error)):
        raise OSError(f"Seatbelt refused the profile: {error.value!r}")


def profile(setup: Setup, folder: str) -> str:
    """Write the rules. The last one that fits a path decides, so those for deeper folders come later."""
    rules = [(path, "allow file-read-data file-read-xattr") for path in paths.readable(setup, _SYSTEM)]
    rules += [(path, "deny file-read-data") for path in paths.secret(setup)]
    rules += [(Path(folder), "allow file-read-data file-read-xattr file-write*")]
    ordered = sorted(rules, key=lambda rule: len(rule[0].parts))
    lines = (f"({rule} (subpath {json.dumps(str(path), ensure_ascii=False)}))" for path, rule in ordered)
    return "\n".join([_ALWAYS, *lines])
