"""The pretrained families beside `transformers` and timm. Only the real models need a network."""

import json
import shutil

import numpy as np
import pytest
import timm
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from safetensors.torch import load_file, save_file

import hub_models
from hub_models import TINY, agreement, write_json

TEXTS = [
    "how do i say thank you in italian",
    "",
    "Café crème, naïve 😀👍🏽!",
    "مرحبا بالعالم and שלום, 你好 Привет",
    'two\nlines, with a "quote"',
    "a long one " * 300,
]


def pictures(desk, side):
    (desk / "photos").mkdir()
    for item in range(8):
        noise = np.random.default_rng(item).integers(0, 256, (7, 7, 3), np.uint8)
        Image.fromarray(noise).resize((side, side)).save(desk / f"photos/{item}.png")
    return sorted((desk / "photos").iterdir())


def assert_agrees(desk, line, theirs):
    gap, _ = agreement(desk.embed(f"{line} --precision f32")[0], theirs)
    usual = desk.embed(line)[0]
    cosine = np.mean([agreement(a[None], b[None])[1] for a, b in zip(usual, theirs, strict=True)])
    _, in_16 = agreement(desk.embed(f"{line} --precision 16")[0], theirs)
    print(f"within {gap:.1e} in f32; cosines of {in_16:.6f} in 16 bits and {cosine:.6f} by default")
    assert (
        gap < 1e-4 and in_16 >= 0.9999 and cosine >= 0.999 and agreement(usual, theirs)[1] >= 0.99
    )


def from_the_hub(name):
    try:
        hf_hub_download(name, "model.safetensors")
    except OSError as error:
        pytest.skip(f"the hub does not serve {name}: {error}")
    return name


@pytest.mark.parametrize(
    ("kind", "side", "settings"),
    [
        ("dinov2", 98, {"patch_size": 14, "image_size": 98}),
        ("dinov2", 56, {"patch_size": 14, "image_size": 98, "qkv_bias": False}),
        ("dinov2", 224, {"patch_size": 14, "image_size": 98, "mlp_ratio": 3}),
        ("vit", 48, {"patch_size": 8, "image_size": 48, "intermediate_size": 70}),
        ("vit", 80, {"patch_size": 8, "image_size": 48, "intermediate_size": 70}),
    ],
)
def test_a_random_vision_transformer(desk, kind, side, settings):
    model = hub_models.picture_model(desk / "model", kind, **TINY, **settings)
    theirs = hub_models.picture_features(model, pictures(desk, side))
    assert_agrees(desk, f"photos --backbone model --pixels {side}", theirs)


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_a_random_text_model(desk, pooling):
    model = hub_models.text_model(desk / "model", 50, pooling, **TINY, intermediate_size=100)
    # More tokens than one pass holds.
    texts = TEXTS * 20
    desk.table("t.csv", ["text"], *([it] for it in texts))
    assert_agrees(
        desk, "t.csv --backbone model", hub_models.text_features(model, texts, 50, pooling)
    )


@pytest.mark.parametrize("kind", hub_models.KINDS)
def test_a_random_model_of_a_later_kind(desk, kind):
    # The pieces are longer than MPNet tells distances apart, and than ModernBERT's window.
    model = hub_models.later_model(desk / "model", kind, 200)
    desk.table("t.csv", ["text"], *([it] for it in TEXTS))
    assert_agrees(desk, "t.csv --backbone model", hub_models.text_features(model, TEXTS, 200))


@pytest.mark.parametrize("side", [48, 80])
def test_both_towers_of_a_random_siglip(desk, side):
    model = hub_models.siglip_model(desk / "model", 48, 40)
    theirs = hub_models.picture_features(model, pictures(desk, side))
    assert_agrees(desk, f"photos --backbone model --pixels {side}", theirs)
    desk.table("t.csv", ["text"], *([it] for it in TEXTS[:5]))
    assert_agrees(desk, "t.csv --backbone model", hub_models.siglip_text_features(model, TEXTS[:5]))


def test_in_8_bits_a_text_s_features_do_not_depend_on_the_others(desk, tiny_bert):
    texts = [f"{at} " + "word " * at for at in range(40)]
    found = []
    for some in (texts, texts[::-3]):
        desk.table("t.csv", ["text"], *([it] for it in some))
        line = f"t.csv --backbone {tiny_bert} --precision int8"
        found.append(desk.embed(line, GSMAX_CACHE_MB="0")[0])
    assert (found[0][::-3] == found[1]).all()
    assert agreement(found[0], hub_models.text_features(tiny_bert, texts, 60))[1] > 0.999


def test_joined_backbones_give_their_features_side_by_side(desk, tiny_dinov2, tiny_bert):
    pictures(desk, 56)
    shutil.copytree(tiny_dinov2, desk / "c++")
    hub_models.siglip_model(desk / "siglip+", 48, 40)
    each = [desk.embed(f"photos --backbone {it} --pixels 56")[0] for it in ("c++", "siglip+")]
    joined, _ = desk.embed("photos --backbone c+++siglip+ --pixels 56")
    units = [it / np.linalg.norm(it, axis=1, keepdims=True) for it in each]
    np.testing.assert_allclose(joined, np.hstack(units), atol=1e-6)
    for flags, cause in [("siglip+ --pixels 42", "42 and of 40"), (tiny_bert, "another texts")]:
        assert cause in desk.run(f"embed photos --backbone c+++{flags} --out y.npy", 1).stderr


def timm_features(model, files, mean, std):
    pixels = torch.tensor(np.array([Image.open(it) for it in files])) / 255
    pixels = (pixels - torch.tensor(mean)) / torch.tensor(std)
    return model.eval()(pixels.permute(0, 3, 1, 2)).detach().numpy()


@pytest.mark.parametrize("architecture", ["resnet18", "resnet26"])
def test_a_random_resnet_with_colours_of_its_own(desk, architecture):
    torch.manual_seed(0)
    model, colours = (
        timm.create_model(architecture, num_classes=0),
        {"mean": [0.5] * 3, "std": [0.4] * 3},
    )
    for values in model.state_dict().values():
        if values.dim() == 1:
            values += torch.rand_like(values) / 2
    write_json(
        desk / "model/config.json", {"architecture": architecture, "pretrained_cfg": colours}
    )
    save_file(model.state_dict(), desk / "model/model.safetensors")
    theirs = timm_features(model, pictures(desk, 64), **colours)
    assert_agrees(desk, "photos --backbone model --pixels 64", theirs)


@pytest.mark.parametrize(
    "name", ["facebook/dinov2-small", "facebook/dinov2-base", "google/vit-base-patch16-224"]
)
def test_a_real_vision_transformer(desk, name):
    theirs = hub_models.picture_features(from_the_hub(name), pictures(desk, 224))
    assert_agrees(desk, f"photos --backbone {name}", theirs)


@pytest.mark.parametrize(
    ("name", "longest", "unit"),
    [
        ("sentence-transformers/all-MiniLM-L6-v2", 256, True),
        ("sentence-transformers/all-MiniLM-L12-v2", 128, True),
        ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 128, False),
        ("intfloat/e5-small-v2", 512, True),
    ],
)
def test_a_real_text_model(desk, name, longest, unit):
    # E5 needs a prefix, so gsmax adds it where a text has none.
    texts = [*TEXTS[:5], "passage: its own"] if "e5" in name else TEXTS
    given = [f"query: {it}" for it in texts[:5]] + texts[5:] if "e5" in name else texts
    theirs = hub_models.text_features(from_the_hub(name), given, longest, unit=unit)
    desk.table("t.csv", ["text"], *([it] for it in texts))
    assert_agrees(desk, f"t.csv --backbone {name}", theirs)


@pytest.mark.parametrize("name", ["resnet18", "resnet50"])
def test_a_real_resnet(desk, name):
    from_the_hub(f"timm/{name}.a1_in1k")
    model = timm.create_model(f"{name}.a1_in1k", pretrained=True, num_classes=0)
    theirs = timm_features(
        model, pictures(desk, 160), model.default_cfg["mean"], model.default_cfg["std"]
    )
    assert_agrees(desk, f"photos --backbone {name}", theirs)


@pytest.mark.parametrize(
    ("family", "file", "change", "named"),
    [
        ("dinov2", "config.json", {"model_type": "swin"}, "swin"),
        ("dinov2", "config.json", {"hidden_act": "quick_gelu"}, "quick_gelu"),
        ("dinov2", "config.json", {"use_swiglu_ffn": True}, "use_swiglu_ffn"),
        ("dinov2", "config.json", {"num_attention_heads": 0}, "0 heads"),
        ("dinov2", "config.json", {"patch_size": [14, 7]}, "patch_size"),
        ("dinov2", "config.json", {"num_hidden_layers": 10**9}, "1000000000 blocks"),
        ("dinov2", "config.json", {"hidden_size": 128}, "is [64, 3, 14, 14], not [128"),
        ("dinov2", "preprocessor_config.json", {"rescale_factor": 1}, "rescale_factor"),
        ("bert", "config.json", {"position_embedding_type": "alibi"}, "alibi"),
        ("bert", "config.json", {"hidden_act": "relu"}, "relu"),
        ("bert", "1_Pooling/config.json", {"pooling_mode_max_tokens": True}, "max_tokens"),
        ("bert", "modules.json", [{"path": "2", "type": "models.Dense"}], "Dense"),
        ("bert", "modules.json", [{"path": "../..", "type": "Pooling"}], "not among its own"),
        ("bert", "modules.json", [{"path": "9", "type": "Pooling"}], "no 9/config.json"),
        ("bert", "config.json", {"vocab_size": 70}, "no weights"),
        ("bert", "tokenizer.json", {"model": 3}, "tokenizer.json"),
        ("resnet", "config.json", {"architecture": "resnetblur50"}, "resnetblur50"),
        ("resnet", "config.json", {"architecture": "resnetaa50"}, "resnetaa50"),
        ("resnet", "config.json", {"model_args": {"act_layer": "silu"}}, "silu"),
    ],
)
def test_what_is_not_implemented_is_refused_by_name(desk, request, family, file, change, named):
    model = request.getfixturevalue(f"tiny_{family}")
    shutil.copytree(model.parent if model.is_file() else model, desk / "model")
    path = desk / "model" / file
    is_merged = path.exists() and isinstance(change, dict)
    write_json(path, json.loads(path.read_text()) | change if is_merged else change)
    pictures(desk, 16)
    desk.table("t.csv", ["text"], ["a"])
    message = desk.run(
        f"embed {'t.csv' if family == 'bert' else 'photos'} --backbone model --out x.npy", 1
    ).stderr
    assert named in message and str(desk / "model") in message and "x.npy --labels" in message


def test_weights_of_16_bits_under_a_head_s_prefix(desk, tiny_bert):
    shutil.copytree(tiny_bert, desk / "model")
    weights = load_file(tiny_bert / "model.safetensors")
    older = {
        f"bert.{it}".replace("Norm.weight", "Norm.gamma"): own.half() for it, own in weights.items()
    }
    save_file(older, desk / "model/model.safetensors")
    desk.table("t.csv", ["text"], *([it] for it in TEXTS))
    _, cosine = agreement(
        desk.embed("t.csv --backbone model")[0], hub_models.text_features(tiny_bert, TEXTS, 60)
    )
    assert cosine > 0.9999


def test_a_size_is_rounded_to_whole_patches_and_a_small_one_is_warned_of(
    desk, tiny_dinov2, tiny_bert
):
    pictures(desk, 16)
    assert "pixels" not in desk.embed(f"photos --backbone {tiny_dinov2}")[1]
    _, progress = desk.embed(f"photos --backbone {tiny_dinov2} --pixels 100")
    assert (
        "resized to 98 pixels" in progress
        and "weaker features at 98 pixels than at 224" in progress
    )
    assert "takes texts" in desk.run(f"embed photos --backbone {tiny_bert} --out x.npy", 1).stderr


def test_a_run_holds_its_transformer_and_embed_spares_other_files(desk, tiny_dinov2):
    desk.photos(each=14)
    shutil.copytree(tiny_dinov2, desk / "model")
    desk.run("discover photos --backbone model --pixels 42 --subclasses 2 --out run")
    found, _ = desk.embed("photos --backbone model --pixels 42", GSMAX_CACHE_MB="0")
    assert (found == np.load(desk / "run/features.npy")).all()
    np.save(desk / "mine.npy", found)
    for other in ("mine.npy", "run/features.npy"):
        assert "--overwrite" in desk.run(f"embed photos --backbone model --out {other}", 1).stderr

    shutil.rmtree(desk / "model")
    desk.run("predict run photos --out new.csv", GSMAX_CACHE_MB="0")
    assert desk.placed("new.csv") == desk.rows()
