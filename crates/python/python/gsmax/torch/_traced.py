"""A network that is defined in Rust, built again from the trace of its tape."""

from collections.abc import Mapping, Sequence

from torch import Tensor, nn

from ._steps import Attention, Step, TokenPool, module_of


class Traced(nn.Module):
    """Runs the steps of a trace. Maps have their channels first, and tokens a row in each item."""

    def __init__(self, trace: Sequence[Step], tensors: Mapping[str, Tensor]) -> None:
        super().__init__()
        self.steps = nn.ModuleList(module_of(step, tensors) for step in trace[1:])
        self.inputs: list[list[int]] = [step["inputs"] for step in trace[1:]]
        self.last_uses = {it: step for step, own in enumerate(self.inputs, 1) for it in own}

    def forward(self, x: Tensor, is_token: Tensor | None = None) -> Tensor:
        """Where texts are padded, `is_token` is false."""
        results = {0: x}
        for number, (step, inputs) in enumerate(zip(self.steps, self.inputs, strict=True), 1):
            mask = [is_token] if isinstance(step, Attention | TokenPool) else []
            results[number] = step(*[results[it] for it in inputs], *mask)
            results = {
                it: result
                for it, result in results.items()
                if self.last_uses.get(it, number + 1) > number
            }
        return results[len(self.steps)]
