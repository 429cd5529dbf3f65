"""A mixture of experts whose router may choose no expert: GSMax's ground state.

Half of the tokens need a change and half are noise that should pass as it is. A plain softmax would
have to give each of those to some expert.
"""

import torch
from torch import Tensor, nn

from gsmax.torch import ground, gsmax

WIDTH, EXPERTS = 8, 4


class Mixture(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.router = nn.Linear(WIDTH, EXPERTS)
        self.experts = nn.ModuleList(nn.Linear(WIDTH, WIDTH) for _ in range(EXPERTS))
        self.log_temperature = nn.Parameter(torch.zeros(()))

    def forward(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The new tokens, and each one's chance of needing no expert."""
        logits, temperature = self.router(tokens), self.log_temperature.exp()
        changes = torch.stack([expert(tokens) for expert in self.experts], -1)
        change = (changes * gsmax(logits, EXPERTS, temperature).unsqueeze(-2)).sum(-1)
        return tokens + change, ground(logits, EXPERTS, temperature).squeeze(-1)


def train() -> tuple[float, float]:
    """The mean chance of no expert for the noise, and for the other tokens."""
    torch.manual_seed(0)
    mixture = Mixture()
    optimiser = torch.optim.Adam(mixture.parameters(), 0.02)
    for _ in range(300):
        tokens, is_noise = torch.randn(256, WIDTH), torch.arange(256) % 2 == 0
        tokens[:, 0] += torch.where(is_noise, -3, 3)
        wanted = torch.where(is_noise[:, None], tokens, tokens.flip(-1))
        found, no_expert = mixture(tokens)
        # An expert costs time, so each use of one has a small price.
        loss = (found - wanted).square().mean() + 0.05 * (1 - no_expert).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
    return no_expert[is_noise].mean().item(), no_expert[~is_noise].mean().item()


if __name__ == "__main__":
    print("No expert for {:.0%} of the noise and {:.0%} of the other tokens".format(*train()))
