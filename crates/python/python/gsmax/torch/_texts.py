"""From texts to tokens, and from those to a text's features."""

import functools
import json
from collections.abc import Iterable, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from .. import _native

PADDING = -1

_opened = functools.lru_cache(maxsize=2)(_native.Tokeniser)


class Tokeniser:
    """Turns texts into a model's input, as `gsmax predict` reads them.

    `json` is the `tokenizer.json` of the run's backbone, for programs that have no gsmax.
    """

    def __init__(self, settings: Mapping[str, Any], rules: object, tokenizer: bytes) -> None:
        self.json = tokenizer.decode()
        self._settings = json.dumps(settings)
        self._rules = json.dumps(rules)

    def __call__(self, texts: Iterable[str]) -> Tensor:
        """Texts by pieces by tokens, padded with -1. Only a long text has several pieces."""
        if isinstance(texts, str):
            raise TypeError("expected a list of texts, not one text")
        found = _opened(self._settings, self.json, self._rules).pieces(list(texts))
        pieces = max(map(len, found), default=1)
        tokens = max((len(piece) for text in found for piece in text), default=1)
        ids = torch.full((len(found), pieces, tokens), PADDING)
        for row, text in zip(ids, found, strict=True):
            for place, piece in zip(row, text, strict=False):
                place[: len(piece)] = torch.tensor(piece)
        return ids


class TextFeatures(nn.Module):
    """Runs the network on each piece, and joins the pieces of a text."""

    def __init__(self, network: nn.Module, settings: Mapping[str, Any]) -> None:
        super().__init__()
        self.network = network
        self.normalises, self.kept = settings["normalises"], max(1, settings["kept_features"])

    def forward(self, ids: Tensor) -> Tensor:
        pieces = ids.reshape(-1, ids.shape[2])
        rows: Tensor = self.network(pieces.clamp(min=0), pieces != PADDING)
        exists = (ids[:, :, :1] != PADDING).to(rows.dtype)
        sums = (rows.reshape(ids.shape[0], ids.shape[1], rows.shape[1]) * exists).sum(1)
        whole = nn.functional.normalize(sums, dim=1) if self.normalises else sums / exists.sum(1)
        return whole[:, : self.kept]
