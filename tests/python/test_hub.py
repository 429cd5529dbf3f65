"""Downloads from a stand-in for the hub on this machine."""

import hashlib
import http.server
import threading
import time

import pytest
from huggingface_hub import try_to_load_from_cache

TOKEN = "hf_secret"
EMBED = "embed t.csv --backbone someone/model --out x.npy"


class Hub(http.server.BaseHTTPRequestHandler):
    """Small files go through a 307, and the weights to the `storage`, as on the real hub."""

    def do_HEAD(self):
        server = self.server
        server.requests.append((self.path, self.headers["Authorization"], time.monotonic()))
        if server.troubles:
            return self.answer(*server.troubles.pop(0))
        route, _, name = self.path.partition("/main/")
        if not (server.folder / name).is_file():
            return self.answer(404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": "ab" * 20})
        data, commit = (server.folder / name).read_bytes(), {"X-Repo-Commit": "ab" * 20}
        if route == "/stored":
            self.answer(200, {"ETag": f'W/"{hashlib.sha1(data).hexdigest()}"'}, data)
        elif name.endswith(".safetensors"):
            tag = {
                "X-Linked-Etag": f'"{hashlib.sha256(data).hexdigest()}"',
                "X-Linked-Size": len(data),
            }
            self.answer(
                302, commit | tag | {"Location": f"{server.storage.url}/stored/main/{name}"}
            )
        else:
            self.answer(307, commit | {"Location": f"/stored/main/{name}"}, b"moved")

    do_GET = do_HEAD

    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers["Authorization"], 0))
        self.answer(403, {})

    def answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(desk, tiny_bert):
    servers = [http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) for _ in range(2)]
    for server in servers:
        server.folder, server.requests, server.troubles = tiny_bert, [], []
        server.url, server.storage = f"http://127.0.0.1:{server.server_port}", servers[1]
        threading.Thread(target=server.serve_forever, daemon=True).start()
    kept = {
        it: value
        for it, value in desk.environment.items()
        if "HF_" not in it and "PROXY" not in it.upper()
    }
    desk.environment = kept | {"HF_ENDPOINT": servers[0].url}
    desk.table("t.csv", ["text"], ["a b"])
    yield servers[0]
    for server in servers:
        server.shutdown()
        server.server_close()


def test_files_are_downloaded_once_into_the_hub_s_own_cache(desk, hub):
    desk.run(EMBED)
    asked = len(hub.requests)
    desk.run(EMBED)
    assert len(hub.requests) == asked
    for name in ("config.json", "1_Pooling/config.json", "model.safetensors"):
        path = try_to_load_from_cache("someone/model", name, desk / "cache/huggingface/hub")
        assert (desk / path).read_bytes() == (hub.folder / name).read_bytes()


def test_a_file_that_a_model_lacks_is_not_missed_offline(desk, hub, tiny_resnet):
    hub.folder = hub.storage.folder = tiny_resnet.parent
    desk.photos(each=1)
    for offline in "01":
        desk.run("embed photos --backbone someone/resnet --out x.npy", HF_HUB_OFFLINE=offline)


@pytest.mark.parametrize("stored", [False, True])
def test_the_token_reaches_the_hub_and_nothing_else(desk, hub, stored):
    (desk / "token").write_text(TOKEN + "\n")
    given = {"HF_TOKEN_PATH": str(desk / "token")} if stored else {"HF_TOKEN": TOKEN}
    hub.troubles = [(401, {})]
    refusal = desk.run(EMBED, 1, **given).stderr
    assert "HF_TOKEN" in refusal and TOKEN not in refusal
    # A mirror sends everything on to another host.
    hub.troubles = [
        (308, {"Location": f"{hub.storage.url}/someone/model/resolve/main/config.json"})
    ]
    assert (
        TOKEN not in desk.run("discover t.csv --backbone someone/model --out run", **given).stderr
    )
    assert {token for _, token, _ in hub.requests} == {f"Bearer {TOKEN}"}
    assert {token for _, token, _ in hub.storage.requests} == {None}
    written = [it for it in desk.path.rglob("*") if it.is_file() and it.name != "token"]
    assert not any(TOKEN.encode() in it.read_bytes() for it in written)


def test_a_busy_hub_is_asked_again_when_it_says(desk, hub):
    hub.troubles, hub.storage.troubles = [(429, {"Retry-After": 2})], [(503, {})]
    desk.run(EMBED)
    for server, seconds in ((hub, 2), (hub.storage, 1)):
        (first, _, asked), (second, _, again) = server.requests[:2]
        assert first == second and again - asked >= seconds


def test_the_proxy_is_the_one_for_the_scheme_unless_the_host_is_exempt(desk, hub):
    proxy = hub.storage
    desk.run(EMBED, 1, http_proxy=proxy.url)
    assert [it[0] for it in proxy.requests] == [
        hub.url.removeprefix("http://")
    ] and not hub.requests
    desk.run(EMBED, HTTPS_PROXY=proxy.url, HF_HOME=str(desk / "one"))
    desk.run(EMBED, HTTP_PROXY=proxy.url, NO_PROXY="127.0.0.1", HF_HOME=str(desk / "other"))


def test_offline_and_without_the_default_the_error_names_the_choices(desk, hub):
    desk.photos(each=1)
    message = desk.run("discover photos --out run", 1, HF_HUB_OFFLINE="1").stderr
    for words in (
        "facebook/dinov2-small",
        "--backbone resnet18",
        "--backbone FILE",
        "--backbone none",
    ):
        assert words in message
    assert not hub.requests and not (desk / "run").exists()
    assert (
        "not in safetensors format"
        in desk.run("embed photos --out x.npy --backbone t.csv", 1).stderr
    )
