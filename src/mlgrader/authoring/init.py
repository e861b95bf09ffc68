"""`mlgrader init`: a copy of the bundled course."""

from pathlib import Path

from mlgrader.course.files import copy_files, files_in, write_file
from mlgrader.course.package import bundled_course
from mlgrader.course.settings import CONFIG_FILE, Course, Language
from mlgrader.errors import UserError

_GITIGNORE = """\
# Students' work and their results
/submitted/
/autograded/
/feedback/
/inbox/
/my-work/
*.feedback.html
/gradebook.db*
/.mlgrader/

__pycache__/
.ipynb_checkpoints/
.venv/
"""


def copy_course(folder: Path, language: Language) -> Course:
    """Copy the bundled course into a folder, and open it. It is not yet built."""
    taken = [
        name for name in ("source", "graders", "release", "data", "locale", CONFIG_FILE) if (folder / name).exists()
    ]
    if taken or folder.is_file():
        raise UserError(f"{folder} already holds {', '.join(taken) or 'a file'}. Name a new or empty folder.")
    bundle = bundled_course()
    for name in ("source", "graders", "data", "locale"):
        copy_files(files_in(bundle / name, ["__pycache__", ".*"]), folder / name)
    with (folder / ".gitignore").open("a", encoding="utf-8") as file:
        file.write(f"\n{_GITIGNORE}" if file.tell() else _GITIGNORE)
    config = (bundle / CONFIG_FILE).read_text(encoding="utf-8")
    write_file(folder / CONFIG_FILE, config.replace('language = "en"', f'language = "{language}"').encode())
    return Course.open(folder)
