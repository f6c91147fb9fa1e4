"""A real Chrome or Chromium at a phone's size, driven through its own driver on this machine."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import time
import urllib.request

import pytest

FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


class Browser:
    def __init__(self, address):
        self.address = address

    def call(self, path, method=None, **body):
        data = None if method else json.dumps(body).encode()
        request = urllib.request.Request(self.address + path, data, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)["value"]

    def open(self, path):
        self.call("/url", url=path.as_uri())
        self.wait_for_script()

    def reload(self):
        self.call("/refresh")
        self.wait_for_script()

    def wait_for_script(self):
        """Wait until the page has restored its answers, unless scripts are switched off."""
        deadline = time.monotonic() + 20
        while not self.find("body[data-started], footer[hidden]"):
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def find(self, selector):
        found = self.call("/elements", using="css selector", value=selector)
        return [f"/element/{next(iter(each.values()))}" for each in found]

    def click(self, selector):
        self.call(self.find(selector)[0] + "/click")

    def type(self, selector, text):
        """Enter, which is \ue007, goes on to the next field."""
        self.click(selector)
        keys = [{"type": way, "value": key} for key in text for way in ("keyDown", "keyUp")]
        self.call("/actions", actions=[{"type": "key", "id": "keys", "actions": keys}])

    def text(self, selector):
        return self.call(self.find(selector)[0] + "/text", "GET")

    def run(self, script):
        return self.call("/execute/sync", script=script, args=[])

    def devtools(self, command, **values):
        return self.call("/goog/cdp/execute", cmd=command, params=values)


@contextlib.contextmanager
def phone(downloads):
    # Ubuntu 24.04 allows a sandbox to Chrome, but not to the Chromium of GitHub's runners.
    binary = shutil.which("google-chrome") or shutil.which("chromium")
    if not (binary and shutil.which("chromedriver")):
        pytest.skip("Chrome or Chromium, or its driver, is not installed")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options = {
        "binary": binary,
        "args": FLAGS + ["--no-sandbox"] * is_root,
        "mobileEmulation": {"deviceMetrics": {"width": 375, "height": 667, "touch": False}},
        "prefs": {"download.default_directory": str(downloads)},
    }
    with subprocess.Popen(
        ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            port = next(
                filter(None, (re.search(r"successfully on port (\d+)", k) for k in driver.stdout))
            )
            browser = Browser(f"http://127.0.0.1:{port[1]}/session")
            wanted = {"alwaysMatch": {"goog:chromeOptions": options}}
            browser.address += "/" + browser.call("", capabilities=wanted)["sessionId"]
            try:
                yield browser
            finally:
                browser.call("", "DELETE")
        finally:
            driver.terminate()
