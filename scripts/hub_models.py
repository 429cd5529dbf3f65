"""Models in the hub's layout with random weights, and the features that `transformers` gives."""

import json
import math
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

Array = NDArray[np.float32]

TINY = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
KINDS = ["roberta", "xlm-roberta", "mpnet", "modernbert"]
LETTERS = string.ascii_lowercase + string.digits
WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *LETTERS, *(f"##{it}" for it in LETTERS)]
IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


def write_json(path: Path, contents: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(contents))


def _save(folder: Path, kind: str, **settings: Any) -> None:
    """Every bias, norm and scale is shaken, so that leaving one out shows."""
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, **settings)
    model = transformers.AutoModel.from_config(config)
    for weights in model.parameters():
        spread = 0.2 if weights.dim() < 2 else 0.8 / weights[0].numel() ** 0.5
        weights.data += spread * torch.randn_like(weights)
    model.save_pretrained(folder)


def picture_model(folder: Path, kind: str, **settings: Any) -> Path:
    """`kind` is dinov2 or vit."""
    _save(folder, kind, **settings)
    colours = IMAGENET if kind == "dinov2" else {"image_mean": [0.4] * 3, "image_std": [0.3] * 3}
    write_json(folder / "preprocessor_config.json", colours)
    return folder


def _save_tokenizer(folder: Path, words: list[str]) -> None:
    tokenizer = Tokenizer(models.WordPiece({it: at for at, it in enumerate(words)}))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.save(str(folder / "tokenizer.json"))


def siglip_model(folder: Path, pixels: int, places: int) -> Path:
    """Its tokens are single characters."""
    tower = {**TINY, "intermediate_size": 70}
    texts = {**tower, "vocab_size": len(WORDS), "max_position_embeddings": places}
    pictures = {**tower, "image_size": pixels, "patch_size": 8}
    _save(folder, "siglip", text_config=texts, vision_config=pictures)
    _save_tokenizer(folder, WORDS)
    write_json(folder / "preprocessor_config.json", {"image_mean": 0.5, "image_std": 0.5})
    return folder


def text_model(
    folder: Path, longest: int, pooling: str = "mean", kind: str = "bert", **settings: Any
) -> Path:
    """Its tokens are single characters, and its features have a length of 1."""
    # MPNet takes the second for padding, whatever its configuration says.
    words = WORDS if kind == "bert" else [WORDS[1], WORDS[0], *WORDS[2:]]
    padding = words.index("[PAD]")
    _save(folder, kind, **{"vocab_size": len(words), "pad_token_id": padding, **settings})
    _save_tokenizer(folder, words)
    modules = {"": "Transformer", "1_Pooling": "Pooling", "2_Normalize": "Normalize"}
    write_json(
        folder / "modules.json",
        [
            {"name": it, "path": at, "type": f"sentence_transformers.models.{it}"}
            for at, it in modules.items()
        ],
    )
    switches = {"cls_token": pooling == "cls", "mean_tokens": pooling == "mean"}
    write_json(
        folder / "1_Pooling/config.json", {f"pooling_mode_{it}": on for it, on in switches.items()}
    )
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": longest})
    return folder


def later_model(folder: Path, kind: str, longest: int) -> Path:
    """A small text model of one of the `KINDS`."""
    settings = {**TINY, "intermediate_size": 100, "max_position_embeddings": longest + 2}
    if kind == "modernbert":
        ids = {f"{it}_token_id": 2 for it in ("bos", "eos", "cls", "sep")}
        settings |= {"num_hidden_layers": 4, "local_attention": 12, **ids}
    return text_model(folder, longest, "mean", kind, **settings)


def _file(model: str | Path, name: str) -> Path:
    return Path(transformers.utils.cached_file(str(model), name))


def picture_features(model: str | Path, pictures: Sequence[Path]) -> Array:
    """The features of pictures that have their final size."""
    colours = json.loads(_file(model, "preprocessor_config.json").read_text())
    pixels = torch.tensor(np.array([Image.open(it) for it in pictures])) / 255
    pixels = (pixels - torch.tensor(colours["image_mean"])) / torch.tensor(colours["image_std"])
    network = transformers.AutoModel.from_pretrained(model).eval()
    options = {"interpolate_pos_encoding": True} if network.config.model_type == "vit" else {}
    with torch.no_grad():
        if network.config.model_type == "siglip":
            tower = network.vision_model(pixels.permute(0, 3, 1, 2), interpolate_pos_encoding=True)
            return np.asarray(tower.pooler_output)
        return np.asarray(network(pixels.permute(0, 3, 1, 2), **options).last_hidden_state[:, 0])


def _pieces(tokens: list[int], longest: int) -> list[list[int]]:
    """As few of one length as fit, each between the text's first and last token."""
    first, *body, last = tokens
    if not body:
        return [tokens]
    length = math.ceil(len(body) / math.ceil(len(body) / (longest - 2)))
    return [[first, *body[at : at + length], last] for at in range(0, len(body), length)]


def text_features(
    model: str | Path, texts: Sequence[str], longest: int, pooling: str = "mean", unit: bool = True
) -> Array:
    tokenizer = Tokenizer.from_file(str(_file(model, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    network, rows = transformers.AutoModel.from_pretrained(model).eval(), []
    with torch.no_grad():
        for text in texts:
            pieces = _pieces(tokenizer.encode(text).ids, longest)
            states = [network(torch.tensor([it])).last_hidden_state[0] for it in pieces]
            row = torch.stack([it[0] if pooling == "cls" else it.mean(0) for it in states]).mean(0)
            rows.append(row / row.norm() if unit else row)
    return np.asarray(torch.stack(rows))


def siglip_text_features(model: str | Path, texts: Sequence[str]) -> Array:
    """Of texts that fit in one piece."""
    tokenizer = Tokenizer.from_file(str(_file(model, "tokenizer.json")))
    tokenizer.no_padding()
    tower = transformers.AutoModel.from_pretrained(model).eval().text_model
    places, all_ids = tower.config.max_position_embeddings, (tokenizer.encode(it) for it in texts)
    filled = [it.ids + it.ids[-1:] * (places - len(it.ids)) for it in all_ids]
    with torch.no_grad():
        return np.asarray(tower(torch.tensor(filled)).pooler_output)


def agreement(ours: Array, theirs: Array) -> tuple[float, float]:
    """The largest error as a share of its row's largest value, and the least cosine."""
    gap = np.abs(ours - theirs).max(1) / np.abs(theirs).max(1)
    one, other = (it / np.linalg.norm(it.astype(float), axis=1)[:, None] for it in (ours, theirs))
    return float(gap.max()), float((one * other).sum(1).min())
