"""GSMax as a probability, and a temperature that learns."""

import runpy
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from torch import nn

from acceptance.stages.operator import formula
from gsmax.torch import GSMax, ground, gsmax, log_gsmax, log_odds

FAMILY = pytest.mark.parametrize("member", [gsmax, log_gsmax, ground, log_odds])
INF = torch.inf


def noise(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_likelihood_stays_finite_where_the_chance_is_tiny(dtype):
    x = torch.tensor([-12, 0, 1], dtype=dtype, requires_grad=True)
    y = log_gsmax(x, 3, 0.25)
    expected = torch.tensor([-52.03598, -4.03598, -0.03598], dtype=dtype)
    torch.testing.assert_close(y, expected, rtol=0, atol=1e-5)
    torch.testing.assert_close(ground(x, 3, 0.25).log(), expected[1:2], rtol=0, atol=1e-5)
    slope = torch.tensor([4, -0.0706737, -3.8586526], dtype=dtype)
    torch.testing.assert_close(torch.autograd.grad(y[0], x)[0], slope, rtol=1e-5, atol=0)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 4e-3)])
def test_the_ground_state_does_not_cancel(dtype, tolerance):
    assert ground(torch.tensor([20, 20], dtype=dtype), 2).item() == pytest.approx(
        1.0306e-9, tolerance, 0
    )
    x = (4 * noise(1000, 10)).to(dtype)
    assert (ground(x, 5) > 0).all()
    total = gsmax(x, 5).float().view(-1, 2, 5).sum(-1) + ground(x, 5)
    torch.testing.assert_close(total, torch.ones(1000, 2), rtol=2 * tolerance, atol=0)


@FAMILY
@pytest.mark.parametrize("groups", [3, [1, 5]])
def test_gradcheck_of_the_logits_and_the_temperature(member, groups):
    inputs = [it.double().requires_grad_() for it in (noise(2, 6), torch.tensor([0.7]))]
    assert torch.autograd.gradcheck(
        lambda x, t: member(x, groups, t), inputs, check_forward_ad=True
    )
    assert torch.autograd.gradgradcheck(lambda x, t: member(x, groups, t), inputs)


@FAMILY
def test_the_formula_has_the_edge_cases_of_the_kernels(member):
    x = torch.tensor(
        [[-INF, -INF], [-INF, 1], [1000, 1000], [-1000, -1000], [INF, 0], [torch.nan, 0]]
    )

    def outcome(x):
        y = member(x.requires_grad_(), 2, 0.5)
        return y.float(), torch.autograd.grad(y, x, torch.ones_like(y))[0][:4].float()

    torch.testing.assert_close(outcome(x.clone()), outcome(x.double()), equal_nan=True)


@FAMILY
def test_masked_logits_leave_the_temperature_its_gradient(member):
    x, temperature = noise(4, 3), torch.tensor(0.7, requires_grad=True)
    masked = member(nn.functional.pad(x, (0, 1), value=-INF), 4, temperature)[:, :3]
    found, expected = (
        torch.autograd.grad(it.square().sum(), temperature)
        for it in (masked, member(x, 3, temperature))
    )
    torch.testing.assert_close(found, expected)


def test_a_layer_learns_its_temperature():
    x, layer = noise(64, 6), GSMax(3, nn.Parameter(torch.ones(())))
    optimiser, target = torch.optim.Adam(layer.parameters(), 0.02), gsmax(x, 3, 0.4)
    for _ in range(200):
        optimiser.zero_grad()
        (layer(x) - target).square().sum().backward()
        optimiser.step()
    assert layer.state_dict()["temperature"].item() == pytest.approx(0.4, abs=1e-3)
    assert GSMax(3, torch.tensor(2.0)).state_dict()["temperature"] == 2
    with pytest.raises(TypeError, match="Parameter"):
        GSMax(3, torch.ones((), requires_grad=True))


@FAMILY
@pytest.mark.parametrize("rows", [4, 4000], ids=["the formula", "the kernel"])
def test_a_temperature_changes_without_a_new_compilation(member, rows):
    torch.compiler.reset()
    graphs = []

    def counting(graph, inputs):
        graphs.append(graph)
        return torch._dynamo.lookup_backend("aot_eager")(graph, inputs)

    compiled = torch.compile(lambda x, t: member(x, 5, t), fullgraph=True, backend=counting)
    for value in (1.0, 0.5, 0.3):
        inputs = noise(rows, 10).requires_grad_(), torch.tensor(value, requires_grad=True)
        exact = formula(inputs[0].double(), [5, 5], inputs[1], 1, member.__name__)
        found, expected = (
            (y.float(), torch.autograd.grad(y.square().mean(), inputs))
            for y in (compiled(*inputs), exact)
        )
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-5)
    assert len(graphs) == 1
    if rows > 4 or hasattr(torch.compiler, "is_exporting"):
        assert ("gsmax.forward" in graphs[0].code) == (rows > 4)


@pytest.mark.skipif(torch.__version__ < "2.7", reason="this PyTorch compiles each float anew")
def test_an_annealed_number_is_compiled_only_twice():
    torch.compiler.reset()
    x, compiled = noise(4000, 10), torch.compile(lambda x, t: gsmax(x, 5, t), fullgraph=True)
    for step, value in enumerate((1.0, 0.9, 0.8, 0.7)):
        with torch.compiler.set_stance("fail_on_recompile" if step > 1 else "default"):
            torch.testing.assert_close(compiled(x, value), gsmax(x, 5, value))


@pytest.mark.parametrize(
    "change",
    ["del torch._C._dispatch_tls_local_include_set", "torch._C._dispatch_keys = lambda x, new: 0"],
)
def test_the_package_works_if_private_calls_change(change):
    program = f"""
import torch, torch._dynamo
as_they_were = dict(vars(torch._C))
{change}
from gsmax.torch import _eager, gsmax
vars(torch._C).update(as_they_were)  # This PyTorch itself needs them.
x = torch.zeros(2, requires_grad=True)
gsmax(x, 2).sum().backward()
assert not _eager.is_plain(x) and torch.allclose(x.grad, torch.tensor(1 / 9))
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_this_pytorch_has_the_short_way():
    from gsmax.torch import _eager

    assert _eager.is_plain(torch.ones(1))


def test_the_router_sends_noise_to_no_expert():
    example = runpy.run_path(Path(__file__).resolve().parents[3] / "examples/router.py")
    for_noise, for_others = example["train"]()
    assert for_noise > 0.9 and for_others < 0.1
