"""Zips, and the names under which an LMS takes feedback back."""

import io
import time
import zipfile
from collections.abc import Collection, Mapping

from mlgrader.intake.lms import Claim
from mlgrader.people.names import safe_name


def zip_bytes(files: Mapping[str, bytes], programs: Collection[str] = ()) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system, entry.external_attr = 3, (0o100755 if name in programs else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def lms_name(claims: list[Claim], week: str) -> str | None:
    """Name a feedback file for Canvas or Moodle. Both split it at underscores, and Canvas takes the first numbers."""
    for claim in reversed(claims):
        name = safe_name(claim.name).replace("_", " ") if claim.name and not claim.name.isdigit() else "student"
        if claim.by == "canvas" and claim.upload:
            return f"{'' if claim.is_anonymous else name + '_'}{claim.account}_{claim.upload}_{week}-feedback.html"
        if claim.by == "moodle":
            return f"{name}_{claim.account}_assignsubmission_file_{week}-feedback.html"
    return None
