"""What a course's `nbgrader_config.py` calls, so that nbgrader's own commands use mlgrader."""

import os
from urllib.parse import quote, unquote

from traitlets.config import Config

_COMMANDS = "mlgrader.integrations.nbgrader.commands"


def use_mlgrader(c: Config) -> None:
    for command in ("GenerateAssignment", "Autograde", "GenerateFeedback"):
        c[command].exporter_class = f"{_COMMANDS}.{command}"
    c.ExchangeFactory.setdefault("release_feedback", "mlgrader.integrations.nbgrader.exchange.ReleaseFeedback")
    c.ExchangeFactory.setdefault("collect", "mlgrader.integrations.nbgrader.exchange.Collect")
    # nbgrader pastes the gradebook's path into a URL, where a ? would end it.
    path = os.path.abspath(os.path.join(c.CourseDirectory.get("root", ""), "gradebook.db"))
    if ("?" in path or unquote(path) != path) and "db_url" not in c.NbGrader:
        c.CourseDirectory.setdefault("db_url", f"sqlite:///{quote(path)}")
