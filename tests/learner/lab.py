"""JupyterLab in Chromium, as a student works it."""

import contextlib
import json
import os
import re
import subprocess

from browsing import launched_chromium
from playwright.sync_api import expect
from support import BIN, QUICK_START

expect.set_options(timeout=180_000)
_SERVER = """
c.ServerApp.ip = "127.0.0.1"
c.ServerApp.allow_root = True
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
"""
_SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false"},
    "notebook-extension/tracker": {"windowingMode": "none"},
}


@contextlib.contextmanager
def studying(*arguments, cwd, home):
    """Run `mlgrader study` for a user whose Jupyter files are in `home`, and open the address that it prints."""
    (home / "jupyter_server_config.py").write_text(_SERVER)
    for plugin, values in _SETTINGS.items():
        path = home / "lab" / "user-settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    places = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"), str(home))
    command = [BIN / "mlgrader", "study", *arguments, "--no-browser"]
    environment = os.environ | QUICK_START | places | {"PATH": os.defpath}
    with subprocess.Popen(command, cwd=cwd, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[0] for line in server.stderr if (found := re.search(r"http://127\S+token=\w+", line)))
            with launched_chromium() as browser:
                page = browser.new_page(viewport={"width": 1000, "height": 860}, reduced_motion="reduce")
                page.set_default_timeout(180_000)
                page.goto(address)
                yield Lab(page)
        finally:
            server.terminate()
            server.communicate()


class Lab:
    def __init__(self, page):
        self.page = page

    def cell(self, text):
        return self.page.locator(".jp-Notebook:visible .jp-Cell", has_text=text).first

    def menu(self, title, entry):
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(title, exact=True).click()
        self.page.locator(".lm-Menu-itemLabel").get_by_text(entry, exact=True).click()

    def run(self, text, typed=None):
        """Run the cell that holds the text, after replacing its code if `typed` is given. Gives its output."""
        cell = self.cell(text)
        cell.locator(".cm-content").click()
        if typed:
            self.page.keyboard.press("ControlOrMeta+a")
            self.page.keyboard.insert_text(typed)
        self.page.keyboard.press("ControlOrMeta+Enter")
        return cell.locator(".jp-OutputArea")
