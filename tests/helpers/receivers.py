"""A mail server and a webhook on loopback, which keep what they receive and can be made to fail."""

import json
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler
from socketserver import StreamRequestHandler, ThreadingTCPServer
from threading import Thread


class _Receiver(ThreadingTCPServer):
    def __init__(self, handler, url):
        super().__init__(("127.0.0.1", 0), handler)
        self.url, self.bodies, self.is_down = url.format(self.server_address[1]), [], False
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Smtp(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            reply = b"221 bye" if line.upper().startswith(b"QUIT") else b"250 ok"
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                content = b"".join(each.removeprefix(b".") for each in iter(self.rfile.readline, b".\r\n"))
                if self.server.is_down:
                    reply = b"451 try later"
                else:
                    mail = message_from_bytes(content, policy=policy.default)
                    self.server.bodies.append(mail.get_body().get_content())
            self.wfile.write(reply + b"\r\n")


class _Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.server.is_down:
            self.server.bodies.append(sent.get("message") or sent["text"])
        self.send_response(503 if self.server.is_down else 200)
        self.end_headers()

    def log_message(self, *_):
        pass


def mail_server():
    return _Receiver(_Smtp, "mailto://127.0.0.1:{}?from=desk@firm.test&to=team@firm.test")


def webhook(scheme="json"):
    return _Receiver(_Hook, f"{scheme}://127.0.0.1:{{}}/s3cretToken")
