"""Debian's Firefox, over WebDriver BiDi. Playwright drives only its own build of it."""

import contextlib
import itertools
import json
import subprocess
import tempfile
from pathlib import Path

from websockets.sync.client import connect

OFFLINE = {
    "network.dns.disabled": True,
    "browser.startup.page": 0,
    "app.normandy.enabled": False,
    "media.autoplay.default": 0,
}


class Firefox:
    """As much of a page of Playwright's as the tests need."""

    def __init__(self, socket):
        self._socket, self._numbers, self.keyboard = socket, itertools.count(), self
        self._send("session.new", capabilities={})
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def goto(self, address):
        self._send("browsingContext.navigate", context=self._context, url=address, wait="complete")

    def evaluate(self, script):
        worded = (
            f"Promise.resolve((0, eval)({json.dumps(script)})).then(x => JSON.stringify(x ?? null))"
        )
        target = {"context": self._context}
        answer = self._send("script.evaluate", expression=worded, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def press(self, key):
        value = {"Space": " ", "ArrowLeft": "\ue012", "End": "\ue010"}[key]
        actions = [{"type": kind, "value": value} for kind in ("keyDown", "keyUp")]
        keys = [{"type": "key", "id": "keyboard", "actions": actions}]
        self._send("input.performActions", context=self._context, actions=keys)

    def _send(self, method, **params):
        self._socket.send(
            json.dumps({"id": next(self._numbers), "method": method, "params": params})
        )
        answer = json.loads(self._socket.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]


@contextlib.contextmanager
def started(program):
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(x)});\n" for k, x in OFFLINE.items())
        Path(profile, "user.js").write_text("".join(lines))
        words = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(
            words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                address = next(x.split()[-1] for x in process.stderr if "BiDi listening" in x)
                with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()
