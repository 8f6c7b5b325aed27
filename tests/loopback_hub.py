"""As much of the Hub's HTTP API as one push and one download need, on a loopback port."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "hf_loopback"
REPO = "scholar/tiny"
COMMIT = "c0ffee" + "0" * 34


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def reply(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        headers |= {"Content_Length": len(body), "X_Repo_Commit": COMMIT}
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def body(self):
        return self.rfile.read(int(self.headers["Content-Length"]))

    def do_PUT(self):
        self.server.blobs[self.path.rpartition("/")[2]] = self.body()
        self.reply({})

    def do_DELETE(self):
        self.body()
        self.server.private = None
        self.reply({})

    def do_POST(self):
        hub, body = self.server, self.body()
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.reply({"error": "Invalid credentials"}, 401)
        if self.path == "/api/repos/create":
            asked = json.loads(body)
            exists = hub.private is not None
            if not exists:
                hub.private = asked.get("private") or asked.get("visibility") == "private"
            return self.reply({"url": f"{hub.url}/{REPO}"}, 409 if exists else 200)
        if hub.refuses and hub.refuses in self.path:
            return self.reply({"error": "Storage limit reached"}, 403)
        if "/preupload/" in self.path:
            modes = {True: "lfs", False: "regular"}
            files = [
                {**file, "uploadMode": modes["safetensors" in file["path"]], "shouldIgnore": False}
                for file in json.loads(body)["files"]
            ]
            return self.reply({"files": files})
        if self.path.endswith("/objects/batch"):
            objects = [
                {**blob, "actions": {"upload": {"href": f"{hub.url}/blobs/{blob['oid']}"}}}
                for blob in json.loads(body)["objects"]
            ]
            return self.reply({"objects": objects})
        if "/commit/" in self.path:
            hub.commits += 1
            for file in (json.loads(line)["value"] for line in body.splitlines()[1:]):
                is_blob = "oid" in file
                content = hub.blobs[file["oid"]] if is_blob else base64.b64decode(file["content"])
                hub.files[file["path"]] = content
            return self.reply(
                {"commitUrl": f"{hub.url}/{REPO}/commit/{COMMIT}", "commitOid": COMMIT}
            )
        return self.reply({}, 200 if self.path == "/api/validate-yaml" else 404)

    def do_GET(self):
        hub, path = self.server, self.path.partition("?")[0]
        wanted = re.fullmatch(f"/{REPO}/resolve/[^/]+/(.+)", path)
        if wanted and wanted[1] in hub.files:
            content = hub.files[wanted[1]]
            return self.reply(content, ETag=f'"{hashlib.sha256(content).hexdigest()}"')
        if re.fullmatch(f"/api/models/{REPO}/tree/[^/]+", path):
            tree = [
                {"type": "file", "path": n, "size": len(c), "oid": n} for n, c in hub.files.items()
            ]
            return self.reply(tree)
        if re.fullmatch(f"/api/models/{REPO}(/revision/.+)?", path):
            siblings = [{"rfilename": name} for name in hub.files]
            return self.reply(
                {"id": REPO, "sha": COMMIT, "private": hub.private, "siblings": siblings}
            )
        return self.reply({}, 404, X_Error_Code="EntryNotFound")

    do_HEAD = do_GET


@contextmanager
def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        hub.url = f"http://127.0.0.1:{hub.server_port}"
        hub.files, hub.blobs, hub.commits, hub.private = (
            {},
            {},
            0,
            None,
        )
        # `private` is None while there is no repository.
        hub.refuses = None  # a part of the paths that it refuses
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        yield hub
        hub.shutdown()
