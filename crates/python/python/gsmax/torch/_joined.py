"""Several backbones as one."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn

from ._texts import PADDING, Tokeniser


class Joined(nn.Module):
    """The features of each part at a length of 1, side by side."""

    def __init__(self, parts: Sequence[nn.Module], takes_texts: bool) -> None:
        super().__init__()
        self.parts, self.takes_texts = nn.ModuleList(parts), takes_texts

    def forward(self, items: Tensor) -> Tensor:
        each = [
            part(items[:, at] if self.takes_texts else items) for at, part in enumerate(self.parts)
        ]
        return torch.cat([nn.functional.normalize(rows, dim=1) for rows in each], 1)


class JoinedTokeniser:
    """Each backbone has tokens of its own, and one of the `parts` to make them."""

    def __init__(self, parts: Sequence[Tokeniser]) -> None:
        self.parts = parts

    def __call__(self, texts: Iterable[str]) -> Tensor:
        """Texts by parts by pieces by tokens, padded with -1."""
        texts = texts if isinstance(texts, str) else list(texts)
        each = [tokenise(texts) for tokenise in self.parts]
        pieces, tokens = (max(ids.shape[axis] for ids in each) for axis in (1, 2))
        room = ((0, tokens - ids.shape[2], 0, pieces - ids.shape[1]) for ids in each)
        padded = (nn.functional.pad(*pair, value=PADDING) for pair in zip(each, room, strict=True))
        return torch.stack(list(padded), 1)
