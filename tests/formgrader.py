"""nbgrader's real formgrader, in Chromium."""

import contextlib
import os
import re
import subprocess
import time

from browsing import launched_chromium
from support import BIN, QUICK_START

PATIENCE = 90_000


@contextlib.contextmanager
def serving(course, home, path):
    """Gives the server's address, and the query that logs in. It logs to a file, since a full pipe would stall it."""
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | QUICK_START | dict.fromkeys(places, str(home)) | {"PATH": path}
    command = [BIN / "jupyter-server", "--ip=127.0.0.1", "--allow-root", "--no-browser"]
    home.mkdir()
    log = home / "server.log"
    with log.open("w") as file, subprocess.Popen(command, cwd=course, env=environment, stderr=file) as server:
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not (found := re.search(r"(http://127\S+?)/\S*(\?token=\w+)\s", log.read_text())):
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield found.groups()
        finally:
            server.terminate()


@contextlib.contextmanager
def formgrader_page(course, home, path=os.defpath):
    """Gives a page that is logged in. Formgrader asks the web for MathJax: only our own server is let through."""
    with serving(course, home, path) as (address, login), launched_chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 900}, base_url=address)
        page.route(lambda url: not url.startswith(address), lambda route: route.abort())
        page.set_default_timeout(PATIENCE)
        assert page.request.get(f"/lab{login}").ok
        yield page


def saving(page):
    return page.expect_response(lambda response: response.request.method == "PUT" and response.ok)


def enter(page, field, text):
    with saving(page):
        page.locator(field).fill(text)
        page.locator(field).blur()
