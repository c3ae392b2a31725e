"""A stock Firefox, driven through its Marionette port. Playwright drives only its own build."""

import json
import os
import socket

from tests.support.needs import program
from tests.support.processes import Process, free_port, until

_PATIENCE_MS = 30_000


class Firefox:
    END = "\ue010"  # the key

    def __init__(self, folder):
        port, self._downloads = free_port(), folder / "downloads"
        self._downloads.mkdir()
        preferences = {
            "marionette.port": port,
            "browser.download.folderList": 2,
            "browser.download.dir": str(self._downloads),
            "browser.download.alwaysOpenPanel": False,
            "network.dns.disabled": True,  # so that it calls no service of its own
        }
        lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});" for k, v in preferences.items())
        (folder / "user.js").write_text("\n".join(lines))
        command = [program("firefox-esr"), "--headless", "--marionette", "--profile", folder]
        self._process = Process(command, folder, os.environ | {"HOME": str(folder)})
        try:
            self._socket = until(lambda: _connected(port), pause=0.2)
            self._stream = self._socket.makefile("rwb")
            self._receive()
            self.send("NewSession", timeouts={"implicit": _PATIENCE_MS})
        except BaseException:
            self._process.kill()
            raise

    def close(self):
        self._stream.close()
        self._socket.close()
        self._process.kill()

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, (command, parameters, error["message"])
        return result

    def open(self, url):
        self.send("Navigate", url=url)

    def back(self):
        self.send("Back")

    def find(self, xpath):
        """Waits for the element."""
        (element,) = self.send("FindElement", using="xpath", value=xpath)["value"].values()
        return element

    def click(self, label):
        self.click_at(f"//button[.='{label}']")

    def click_at(self, xpath):
        self.send("ElementClick", id=self.find(xpath))

    def type(self, xpath, text):
        self.send("ElementSendKeys", id=self.find(xpath), text=text)

    def downloaded(self, name):
        path = self._downloads / name
        return until(lambda: path.exists() and path.read_bytes())

    def _receive(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))


def _connected(port):
    try:
        return socket.create_connection(("127.0.0.1", port), 90)
    except ConnectionRefusedError:
        return None
