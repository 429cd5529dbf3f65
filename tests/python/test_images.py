"""Image files as cameras, editors and instruments write them."""

import struct
import zlib

import numpy as np
import pytest
import tifffile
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
    assert all(f"skipped {name}: " in progress for name in broken)
    unlike = np.linalg.norm(found["other.png"] - found["colour.png"])
    for name in forms.keys() - {"other.png"}:
        clean = found["grey.png" if name.startswith("grey") else "colour.png"]
        assert np.linalg.norm(found[name] - clean) < 0.05 * unlike, name


def saved(desk, folder, pictures, save=lambda path, it: Image.fromarray(it).save(path), end="png"):
    (desk / folder).mkdir()
    for item, picture in enumerate(pictures):
        save(desk / folder / f"{item}.{end}", picture)
    return folder


def greys():
    """Pictures from dark to bright, of which the last has the whole range."""
    ramp = np.add.outer(np.arange(32), np.arange(32) % 5 * 8) / 63
    return [np.round(ramp * top).astype(np.uint8) for top in (40, 90, 160, 255)]


@pytest.mark.parametrize(
    ("end", "deepen", "options"),
    [
        ("png", lambda it: it.astype("u2") * 16, {}),
        ("pgm", lambda it: it.astype("u2") * 16, {}),
        ("tif", lambda it: it.astype("u2") * 4, {"byteorder": ">"}),
        ("tif", lambda it: it.astype("u2") * 16, {"bigtiff": True, "tile": (16, 16)}),
        ("tif", lambda it: it.astype("u2") * 8 + 28_672, {}),
        ("tif", lambda it: it.astype("i2") * 16 - 1024, {"compression": "zlib"}),
        ("tif", lambda it: it.astype("u4") << 12, {}),
        ("tif", lambda it: it.astype("f4") / 255, {}),
        ("tif", lambda it: it.astype("f8") * 4, {}),
        ("tif", lambda it: np.dstack([it.astype("f4")] * 3), {"photometric": "rgb"}),
        ("tif", lambda it: np.stack([it.astype("u2") * 16] * 3), {"photometric": "rgb"}),
        ("tif", lambda it: np.dstack([it.astype("u2") * 16] * 4), {"photometric": "rgb"}),
        ("tif", lambda it: it, {"bigtiff": True}),
    ],
)
def test_deep_pictures_give_the_features_of_their_8_bit_copies(
    desk, tiny_resnet, end, deepen, options
):
    def save(path, picture):
        if end == "tif":
            tifffile.imwrite(path, deepen(picture), **options)
        else:
            Image.fromarray(deepen(picture)).save(path)

    flags = f"--backbone {tiny_resnet} --pixels 32"
    expected, _ = desk.embed(f"{saved(desk, 'plain', greys())} {flags}")
    found, _ = desk.embed(f"{saved(desk, 'deep', greys(), save, end)} {flags}")
    assert np.abs(found - expected).max() < 0.05 * np.abs(expected[0] - expected[1]).max()


def test_predict_keeps_the_set_s_scale_and_a_hot_pixel_does_not_set_it(desk, tiny_resnet):
    random = np.random.default_rng(0)
    pictures = [random.integers(0, (1000, 4000)[it % 2], (32, 32), np.uint16) for it in range(40)]
    pictures[0][3, 3], pictures[4][:4, :4] = 50_000, 65535
    saved(desk, "photos", pictures)
    progress = desk.run(
        f"discover photos --backbone {tiny_resnet} --pixels 32 --subclasses 2 --out run"
    ).stderr
    assert progress.count("0 is taken for black and 4096 for white") == 1
    desk.run("predict run photos/2.png --out new.csv")
    (alone,), by_name = desk.rows("new.csv"), {it["item"]: it["subclass"] for it in desk.rows()}
    assert alone["subclass"] == by_name["2.png"] != by_name["1.png"]
    saved(desk, "bright", [pictures[1] * 16])
    assert "far outside" in desk.run("predict run bright --out new.csv").stderr


def test_sparse_spots_set_the_scale_and_missing_values_do_not(desk, tiny_resnet):
    picture = np.full((256, 256), 100, np.float32)
    picture[:9, :9], picture[50::40, 50::40] = -9999, 3000
    saved(desk, "photos", [picture], tifffile.imwrite, "tif")
    _, progress = desk.embed(f"photos --backbone {tiny_resnet} --pixels 32")
    assert "0 is taken for black and 4096 for white" in progress


def test_palettes_pages_and_bands(desk, tiny_resnet):
    (folder := desk / "photos").mkdir()
    random = np.random.default_rng(0)
    palette, indices = (
        random.integers(0, 256, (256, 3), np.uint8),
        random.integers(0, 16, (32, 32), np.uint8),
    )
    colours, table = palette[indices], palette.T.astype("u2") * 257
    bands = np.dstack([colours, indices, indices])
    Image.fromarray(colours).save(folder / "clean.png")
    Image.fromarray(colours).save(folder / "plain.ppm")
    tifffile.imwrite(folder / "palette.tif", indices, colormap=table)
    tifffile.imwrite(
        folder / "palette-big.tif", indices, colormap=table, bigtiff=True, byteorder=">"
    )
    tifffile.imwrite(folder / "pages.tif", np.stack([colours, 255 - colours]), photometric="rgb")
    for name, order, values in (
        ("a", "contig", bands),
        ("b", "separate", bands.transpose(2, 0, 1)),
    ):
        tifffile.imwrite(
            folder / f"bands-{name}.tif", values, photometric="minisblack", planarconfig=order
        )
    for name, values in (("planes", colours.transpose(2, 0, 1)), ("pixels", colours)):
        options = {"photometric": "rgb", "tile": (32, 48) if name == "pixels" else (48, 16)}
        tifffile.imwrite(folder / f"tiled-{name}.tif", values, **options)
    for name in ("x.tga", "x.jp2"):
        Image.fromarray(colours).save(folder / name)

    found, progress = features(desk, tiny_resnet)
    assert len(found) == 9 and all((it == found["clean.png"]).all() for it in found.values())
    for words in ("the first of several pages", "2 of the images", "TGA", "JPEG 2000"):
        assert progress.count(words) == 1, progress


def test_embed_keeps_the_row_of_a_picture_that_it_cannot_read(desk, tiny_resnet):
    flags = f"{saved(desk, 'photos', greys())} --backbone {tiny_resnet} --pixels 32"
    whole, _ = desk.embed(flags)
    (desk / "photos/1.png").write_text("no picture")
    found, progress = desk.embed(flags)
    assert "1 skipped" in progress and np.isnan(found[1]).all()
    assert (found[[0, 2, 3]] == whole[[0, 2, 3]]).all()
    desk.table("t.csv", ["path", "label"], ["photos/0.png", "a"], ["", "a"], ["photos/2.png", "b"])
    listed, _ = desk.embed(f"t.csv --backbone {tiny_resnet} --pixels 32")
    assert np.array_equal(listed, found[:3], equal_nan=True)
