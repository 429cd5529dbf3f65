"""Image files as cameras and editors write them, and the pretrained networks that read them."""

import hashlib
import http.server
import os
import struct
import threading
import zlib

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import try_to_load_from_cache
from PIL import Image


def features(desk, backbone, pixels=32, **environment):
    line = f"discover photos --backbone {backbone} --pixels {pixels} --out run --overwrite"
    progress = desk.run(line, **environment).stderr
    return dict(
        zip((it["item"] for it in desk.rows()), np.load(desk / "run/features.npy"), strict=True)
    ), progress


def test_every_form_of_a_picture_is_read_as_a_viewer_shows_it(desk, tiny_resnet):
    (folder := desk / "photos").mkdir()
    pixels = np.full((96, 128, 3), 255, np.uint8)
    pixels[:48, :64], pixels[48:, 96:] = (200, 30, 30), (20, 20, 120)
    colour = Image.fromarray(pixels)
    grey, exif = colour.convert("L"), Image.Exif()
    exif[0x0112] = 6
    clear = np.dstack([np.where(pixels == 255, 0, pixels), np.where(pixels[..., 0] == 255, 0, 255)])
    forms = {
        "colour.png": (colour, {}),
        "colour.JPG": (colour, {"quality": 98, "subsampling": 0}),
        "colour-progressive.jpeg": (colour, {"quality": 98, "subsampling": 0, "progressive": True}),
        "colour.webp": (colour, {"lossless": True}),
        "colour.bmp": (colour, {}),
        "colour.gif": (colour, {}),
        "colour.tiff": (colour, {"compression": "tiff_lzw"}),
        "colour-png.jpg": (colour, {"format": "PNG"}),
        "colour-bare": (colour, {"format": "PNG"}),
        "colour-turned.jpg": (
            colour.rotate(90, expand=True),
            {"quality": 98, "subsampling": 0, "exif": exif},
        ),
        "colour-palette.png": (colour.quantize(), {}),
        "colour-alpha.png": (Image.fromarray(clear.astype(np.uint8)), {}),
        "colour-cmyk.jpg": (colour.convert("CMYK"), {"quality": 98}),
        "colour-cmyk.tif": (colour.convert("CMYK"), {}),
        "colour-large.png": (colour.resize((1280, 960), Image.NEAREST), {}),
        "grey.png": (grey.convert("RGB"), {}),
        "grey-8.png": (grey, {}),
        "grey-16.png": (Image.fromarray(np.array(grey).astype(np.uint16) * 257), {}),
        "grey-16.tif": (Image.fromarray(np.array(grey).astype(np.uint16) * 257), {}),
        "other.png": (colour.rotate(180), {}),
    }
    for name, (image, options) in forms.items():
        image.save(folder / name, **options)

    broken = {
        f"cut-{name}": (folder / name).read_bytes()
        for name in ("colour.JPG", "colour.png", "colour.bmp")
    }
    broken = {name: data[: len(data) * 3 // 4] for name, data in broken.items()}
    header = b"IHDR" + struct.pack(">2I5B", 10**6, 10**6, 8, 2, 0, 0, 0)
    huge = (folder / "colour.png").read_bytes()
    broken["huge.png"] = huge[:12] + header + struct.pack(">I", zlib.crc32(header)) + huge[33:]
    broken |= {"empty.jpg": b"", "phone.heic": b"\0\0\0\x18ftypheic"}
    for name, data in broken.items():
        (folder / name).write_bytes(data)

    found, progress = features(desk, tiny_resnet)
    assert set(found) == set(forms) and desk.json("run/metrics.json")["skipped"] == len(broken)
    assert all(f"skipped photos/{name}: " in progress for name in broken)
    unlike = np.linalg.norm(found["other.png"] - found["colour.png"])
    for name in forms.keys() - {"other.png"}:
        clean = found["grey.png" if name.startswith("grey") else "colour.png"]
        assert np.linalg.norm(found[name] - clean) < 0.05 * unlike, name


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
def test_our_features_are_timm_s(desk, name):
    desk.photos(each=2)
    for path in (desk / "photos").glob("*/*"):
        Image.open(path).resize((160, 160), Image.BICUBIC).save(path)
    home = os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    try:
        model = timm.create_model(f"{name}.a1_in1k", pretrained=True, num_classes=0).eval()
    except OSError as error:
        pytest.skip(f"the hub cannot be reached: {error}")
    for item, ours in features(desk, name, 160, HF_HOME=home)[0].items():
        pixels = torch.tensor(np.array(Image.open(desk / "photos" / item))) / 255
        pixels = (pixels - torch.tensor(model.default_cfg["mean"])) / torch.tensor(
            model.default_cfg["std"]
        )
        theirs = model(pixels.permute(2, 0, 1)[None])[0].detach().numpy()
        gap = np.abs(ours - theirs).max() / np.abs(theirs).max()
        print(f"{name}: {gap:.1e}")
        assert gap < 1e-3


def test_weights_are_downloaded_once_into_the_hub_s_own_cache(desk, tiny_resnet):
    weights, requests = tiny_resnet.read_bytes(), []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.path)
            self.send_response(302)
            self.send_header("X-Repo-Commit", "ab" * 20)
            self.send_header("X-Linked-Etag", f'"{hashlib.sha256(weights).hexdigest()}"')
            self.send_header("X-Linked-Size", str(len(weights)))
            self.send_header("Location", "/storage")
            self.send_header("Content-Length", "0")
            self.end_headers()

        def do_GET(self):
            if self.path != "/storage":
                return self.do_HEAD()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(weights)

    desk.photos(each=1)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(desk / "hf")}
        for _ in range(2):
            features(desk, "someone/resnet", **hub)
        server.shutdown()
    assert requests == ["/someone/resnet/resolve/main/model.safetensors"] * 2
    assert try_to_load_from_cache("someone/resnet", "model.safetensors", desk / "hf/hub")

    message = desk.run("discover photos --out other", 1, **hub).stderr
    assert all(
        it in message for it in ("timm/resnet18.a1_in1k", "--backbone FILE", "--backbone none")
    )
    assert (
        "not a plain ResNet"
        in desk.run("discover photos --out other --backbone run/recipe.toml", 1).stderr
    )
