"""The parts of GitHub that the action uses: comments, pull requests, release assets, and git over HTTP."""

import base64
import gzip
import json
import os
import re
import socket
import subprocess
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "test-token-0123456789abcdef"
BASIC = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
REPOSITORY = "acme/app"
API = f"/api/repos/{REPOSITORY}"
JOB_USER = {"login": "github-actions[bot]", "type": "Bot"}
FORBIDDEN = {"message": "Resource not accessible by integration"}


@dataclass
class Reply:
    status: int
    body: object = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Fault:
    """Answers the next request of this method; with `applied`, after it has taken effect."""

    method: str
    reply: Reply | None  # None drops the connection
    applied: bool = False


class MockGitHub:
    def __init__(self, git_root):
        self.git_root = git_root
        self.user = JOB_USER
        self.read_only = False
        self.comments = []
        self.pulls = []
        self.assets = {}
        self.faults = []
        self.requests = []
        self.before_push = lambda: None
        self.servers = []

    def serve(self, listener=None):
        """Answers on a listening socket, by default a new one on loopback, and returns its URL."""
        server = ThreadingHTTPServer(None, Handler, bind_and_activate=False)
        server.socket.close()
        server.socket = listener or socket.create_server(("127.0.0.1", 0))
        server.github = self
        self.servers.append(server)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        return f"http://127.0.0.1:{server.socket.getsockname()[1]}"

    def close(self):
        for server in self.servers:
            server.shutdown()
            server.server_close()

    def add_comment(self, body, user=None, number=7):
        comment = {"id": 5_000_000_001 + len(self.comments), "number": number, "body": body}
        self.comments.append({**comment, "user": user or self.user})
        return self.comments[-1]

    def count(self, method):
        return sum(seen == method and path.startswith("/api/") for seen, path in self.requests)

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        self.requests.append((method, url.path))
        if "/releases/download/" in url.path:
            return Reply(200, self.assets[url.path]) if url.path in self.assets else Reply(404)
        if not url.path.startswith("/api/"):
            return self.git(method, url, headers, body)
        fault = next((fault for fault in self.faults if fault.method == method), None)
        if fault is None:
            return self.api(method, url, headers, body)
        self.faults.remove(fault)
        if fault.applied:
            self.api(method, url, headers, body)
        return fault.reply

    def api(self, method, url, headers, body):
        if headers.get_all("Authorization") != [f"Bearer {TOKEN}"] or not headers["User-Agent"]:
            return Reply(401, {"message": "Bad credentials"})
        if url.path == "/api/user":
            return Reply(200, self.user) if self.user["type"] == "User" else Reply(403, FORBIDDEN)
        if url.path == f"{API}/pulls":
            label = dict(parse_qsl(url.query)).get("head")
            return page([p for p in self.pulls if label in (None, p["head"]["label"])], url, headers)
        issue = re.fullmatch(rf"{API}/issues/(\d+)/comments", url.path)
        if issue and method == "GET":
            return page([c for c in self.comments if c["number"] == int(issue[1])], url, headers)
        if self.read_only:
            return Reply(403, FORBIDDEN)
        text = json.loads(body)["body"]
        if len(text) > 65536:
            return Reply(422, {"message": "Body is too long (maximum is 65536 characters)"})
        if issue and method == "POST":
            return Reply(201, self.add_comment(text, number=int(issue[1])))
        for comment in self.comments:
            if method == "PATCH" and url.path == f"{API}/issues/comments/{comment['id']}":
                comment["body"] = text
                return Reply(200, comment)
        return Reply(404, {"message": "Not Found"})

    def git(self, method, url, headers, body):
        """A private repository, which wants exactly one Authorization header."""
        if headers.get_all("Authorization") != [f"basic {BASIC}"]:
            return Reply(401)
        if url.query == "service=git-receive-pack":
            if self.read_only:
                return Reply(403)
            self.before_push()
        cgi = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": self.git_root,
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "REMOTE_USER": "job",
            "REQUEST_METHOD": method,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
        }
        body = gzip.decompress(body) if headers["Content-Encoding"] == "gzip" else body
        output = subprocess.run(["git", "http-backend"], input=body, env=cgi, capture_output=True).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(fields.pop("Status", "200")[:3]), content, fields)


def page(items, url, headers):
    query = dict(parse_qsl(url.query))
    size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    links = {"prev": number - 1} if number > 1 else {}
    if number * size < len(items):
        links |= {"next": number + 1, "last": -(-len(items) // size)}
    link = ", ".join(
        f'<http://{headers["Host"]}{url.path}?{urlencode({**query, "page": to})}>; rel="{rel}"'
        for rel, to in links.items()
    )
    return Reply(200, items[(number - 1) * size : number * size], {"Link": link} if link else {})


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.github.answer(self.command, self.path, self.headers, body)
        if reply is None:
            return
        content = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass
