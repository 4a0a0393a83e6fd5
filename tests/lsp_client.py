"""A minimal editor: drives a real server process over the protocol."""

import json
import queue
import subprocess
import sys
import threading


class Editor:
    def __init__(self, root, capabilities=None):
        self.process = subprocess.Popen(
            [sys.executable, "-m", "hooklint", "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=root
        )
        self.root = root
        self.inbox = queue.Queue()
        self.diagnostics = {}
        self.messages = []
        self.counter = 0
        threading.Thread(target=self._listen, daemon=True).start()
        self.request("initialize", processId=None, rootUri=root.as_uri(), capabilities=capabilities or {})
        self.notify("initialized")

    def _listen(self):
        length = 0
        for line in self.process.stdout:
            if line.lower().startswith(b"content-length"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                self.inbox.put(json.loads(self.process.stdout.read(length)))

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self):
        message = self.inbox.get(timeout=30)
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        elif message.get("method") == "window/showMessage":
            self.messages.append(message["params"]["message"])
        return message

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        self.counter += 1
        self._send(id=self.counter, method=method, params=params)
        while (message := self.receive()).get("id") != self.counter:
            pass
        assert "error" not in message, message
        return message["result"]

    def uri(self, name):
        return (self.root / name).as_uri()

    def open(self, name, text=None):
        text = (self.root / name).read_text("utf-8") if text is None else text
        self.notify(
            "textDocument/didOpen", textDocument={"uri": self.uri(name), "languageId": "", "version": 0, "text": text}
        )

    def change(self, name, text):
        self.counter += 1
        document = {"uri": self.uri(name), "version": self.counter}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def tell(self, event, name):
        self.notify(f"textDocument/{event}", textDocument={"uri": self.uri(name)})

    def at(self, method, name, line, character):
        position = {"line": line, "character": character}
        return self.request(f"textDocument/{method}", textDocument={"uri": self.uri(name)}, position=position)

    def actions(self, name, line, only=None):
        place = {"line": line, "character": 0}
        context = {"diagnostics": []} | ({"only": only} if only else {})
        return self.request(
            "textDocument/codeAction",
            textDocument={"uri": self.uri(name)},
            range={"start": place, "end": place},
            context=context,
        )

    def rules(self, name):
        """The rules reported for a file once everything sent so far has been handled."""
        self.at("hover", "nothing.txt", 0, 0)
        return [each["code"] for each in self.diagnostics.get(self.uri(name), [])]

    def wait_for(self, name, rules):
        while self.rules(name) != rules:
            self.receive()

    def close(self):
        self._send(id="last", method="shutdown")
        self._send(method="exit")
        self.process.stdin.close()
        return self.process.wait(10)
