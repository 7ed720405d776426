"""A TCP proxy on loopback whose connections a test can close or stall."""

import socket
import threading
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Proxy(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, target_address):
        super().__init__(("127.0.0.1", 0), _ForwardingHandler)
        self.target_port = urlsplit(target_address).port
        self.address = f"http://127.0.0.1:{self.server_address[1]}"
        self.sockets, self.is_accepting = [], True
        self.forwarding = threading.Event()
        self.forwarding.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close_connections(self):
        self.is_accepting = False
        while self.sockets:
            with suppress(OSError):
                self.sockets.pop().shutdown(socket.SHUT_RDWR)

    def stall_connections(self):
        self.forwarding.clear()

    def resume_forwarding(self):
        self.is_accepting = True
        self.forwarding.set()

    def server_close(self):
        self.shutdown()
        self.close_connections()
        self.forwarding.set()
        super().server_close()


class _ForwardingHandler(BaseRequestHandler):
    def handle(self):
        if not self.server.is_accepting:
            return
        with socket.create_connection(("127.0.0.1", self.server.target_port)) as target:
            self.server.sockets += [self.request, target]
            threading.Thread(target=self.forward, args=[target, self.request], daemon=True).start()
            self.forward(self.request, target)

    def forward(self, source, destination):
        with suppress(OSError):
            while data := source.recv(65536):
                self.server.forwarding.wait()
                destination.sendall(data)
        with suppress(OSError):
            destination.shutdown(socket.SHUT_RDWR)
