"""Downloads from a stand-in for the hub on this machine."""

import hashlib
import http.server
import json
import os
import re
import shutil
import threading
import time

import numpy as np
import pytest
import transformers
from huggingface_hub import scan_cache_dir, try_to_load_from_cache
from sentence_transformers import SentenceTransformer

from hub_models import write_json

COMMIT, LATER = "ab" * 20, "cd" * 20
TOKEN = "hf_secret"
EMBED = "embed t.csv --backbone someone/model --out x.npy"


class Hub(http.server.BaseHTTPRequestHandler):
    """Small files go through a 307, and the weights to the `storage`, as on the real hub."""

    def do_HEAD(self):
        server = self.server
        server.requests.append((self.path, self.headers["Authorization"], time.monotonic()))
        if server.troubles:
            return self.answer(*server.troubles.pop(0))
        route, revision, name = re.fullmatch(r"(.*?)/(main|\w{40})/(.*)", self.path).groups()
        if revision == "main":
            revision, server.main = server.main, server.next_main
        folder, commit = (
            {LATER: server.later}.get(revision, server.folder),
            {"X-Repo-Commit": revision},
        )
        if not (folder / name).is_file():
            return self.answer(404, commit | {"X-Error-Code": "EntryNotFound"})
        data = (folder / name).read_bytes()
        if route == "/stored":
            self.answer(200, {"ETag": f'W/"{hashlib.sha1(data).hexdigest()}"'}, data)
        elif name.endswith(".safetensors"):
            tag = {
                "X-Linked-Etag": f'"{hashlib.sha256(data).hexdigest()}"',
                "X-Linked-Size": len(data),
            }
            self.answer(
                302, commit | tag | {"Location": f"{server.storage.url}/stored/{revision}/{name}"}
            )
        else:
            self.answer(307, commit | {"Location": f"/stored/{revision}/{name}"}, b"moved")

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
        server.main, server.next_main, server.later = COMMIT, COMMIT, desk / "later"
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
    assert "the token was refused" in refusal and TOKEN not in refusal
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


@pytest.mark.parametrize("wait", [{"Retry-After": 2}, {"RateLimit": '"resolvers";r=0;t=2'}])
def test_a_busy_hub_is_asked_again_when_it_says(desk, hub, wait):
    hub.troubles, hub.storage.troubles = [(429, wait)], [(503, {})]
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


def test_all_files_come_from_one_commit_though_main_moves(desk, hub, tiny_bert):
    shutil.copytree(tiny_bert, hub.later)
    (hub.later / "modules.json").write_text("[]")
    hub.next_main = LATER
    expected, _ = desk.embed(f"t.csv --backbone {tiny_bert}")
    cache = desk / "cache/huggingface/hub"
    for _ in range(2):
        assert (desk.embed("t.csv --backbone someone/model")[0] == expected).all()
        found = scan_cache_dir(cache)
        (model,) = found.repos
        assert not found.warnings and [it.commit_hash for it in model.revisions] == [COMMIT]
        assert list(model.refs) == ["main"]
        # A file that the cache lacks comes from its commit too.
        (cache / f"models--someone--model/snapshots/{COMMIT}/modules.json").unlink()


@pytest.mark.parametrize("setting", ["HF_HUB_OFFLINE", "no server"])
def test_a_cache_that_python_filled_works_without_the_hub(desk, hub, tiny_bert, setting):
    """`snapshot_download` links each file to a blob, and marks none as absent."""
    model = desk / "cache/huggingface/hub/models--someone--model"
    shutil.copytree(tiny_bert, model / "blobs")
    shutil.copytree(model / "blobs", model / "snapshots" / COMMIT, copy_function=os.symlink)
    (model / "refs").mkdir()
    (model / "refs/main").write_text(COMMIT)
    if setting == "no server":
        hub.shutdown()
        hub.server_close()
    found, said = desk.embed("t.csv --backbone someone/model", **{setting: "1"})
    assert (found == desk.embed(f"t.csv --backbone {tiny_bert}")[0]).all() and "warning" not in said


def test_weights_in_shards(desk, hub, tiny_bert):
    hub.folder = hub.storage.folder = shutil.copytree(tiny_bert, desk / "model")
    (desk / "model/model.safetensors").unlink()
    network = transformers.AutoModel.from_pretrained(tiny_bert)
    network.save_pretrained(desk / "model", max_shard_size="150KB")
    assert len(list(hub.folder.glob("*.safetensors"))) > 2
    expected, _ = desk.embed(f"t.csv --backbone {tiny_bert}")
    for name in ("model", "someone/model"):
        assert (desk.embed(f"t.csv --backbone {name}")[0] == expected).all()


@pytest.mark.parametrize(
    ("file", "settings"),
    [
        ("tokenizer_config.json", {"do_lower_case": False}),
        ("tokenizer_config.json", {"strip_accents": False}),
        ("tokenizer_config.json", {"tokenize_chinese_chars": False}),
        ("config_sentence_transformers.json", {"truncate_dim": 24}),
        (
            "config_sentence_transformers.json",
            {"default_prompt_name": "q", "prompts": {"q": "ask "}},
        ),
    ],
)
def test_a_model_s_settings_count_as_in_sentence_transformers(desk, tiny_bert, file, settings):
    model, texts = shutil.copytree(tiny_bert, desk / "model"), ["Big caf\u00e9 a\u4e2db", "a b"]
    pooling = json.loads((model / "1_Pooling/config.json").read_text())
    write_json(model / "1_Pooling/config.json", pooling | {"word_embedding_dimension": 64})
    write_json(model / file, settings)
    desk.table("t.csv", ["text"], *([it] for it in texts))
    found, _ = desk.embed("t.csv --backbone model --precision f32")
    np.testing.assert_allclose(found, SentenceTransformer(str(model)).encode(texts), atol=1e-4)
    usual, _ = desk.embed(f"t.csv --backbone {tiny_bert} --precision f32")
    assert usual.shape != found.shape or np.abs(usual - found).max() > 1e-3
