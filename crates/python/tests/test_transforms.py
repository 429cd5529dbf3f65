"""The operator and the head under PyTorch's transforms, tracers and exporters."""

import io

import onnxruntime
import pytest
import torch
from torch import func, nn
from torch.autograd import forward_ad
from torch.optim.swa_utils import update_bn
from torch.utils.flop_counter import FlopCounterMode

from acceptance.stages.operator import MEMBERS, formula
from gsmax import torch as family
from gsmax.torch import DECOMPOSITIONS, DiscoveryHead, GSMax, gsmax


def noise(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


def forward_mode(function):
    def tangent(x):
        with forward_ad.dual_level():
            return forward_ad.unpack_dual(function(forward_ad.make_dual(x, x.cos()))).tangent

    return tangent


def energy(function):
    return lambda x: function(x).square().sum()


TRANSFORMS = {
    "grad": lambda f: func.grad(energy(f)),
    "jacrev": func.jacrev,
    "jacfwd": func.jacfwd,
    "hessian": lambda f: func.hessian(energy(f)),
    "jacrev of grad": lambda f: func.jacrev(func.grad(energy(f))),
    "vmap": lambda f: lambda x: func.vmap(f, 2, 1)(torch.stack([x, 2 * x, -x], 2)),
    "vmap of grad": lambda f: lambda x: func.vmap(func.grad(energy(f)))(torch.stack([x, -x])),
    "forward mode": forward_mode,
    "batched gradients": lambda f: (
        lambda x: torch.autograd.functional.jacobian(f, x, vectorize=True)
    ),
}


@pytest.mark.filterwarnings("error:There is a performance drop")
@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
@pytest.mark.parametrize(("groups", "sizes", "dim"), [(2, [2, 2, 2], 1), ([1, 5], [1, 5], -2)])
@pytest.mark.parametrize("member", MEMBERS)
def test_a_transform_gives_what_it_does_for_the_formula(transform, groups, sizes, dim, member):
    x = noise(2, 6, 3)
    expected = transform(lambda x: formula(x, sizes, 0.5, 1, member))(x.double())
    found = transform(lambda x: getattr(family, member)(x, groups, 0.5, dim))(x)
    assert_near(found, expected)


def assert_near(found, expected):
    """Derivatives cancel, so their errors are relative to the largest."""
    room = 1e-6 * expected.abs().max().clamp(min=1).item()
    torch.testing.assert_close(found.double(), expected, rtol=1e-5, atol=room)


@pytest.mark.parametrize("name", [it for it in TRANSFORMS if "vmap" not in it])
@pytest.mark.parametrize("member", MEMBERS)
def test_a_transform_reaches_the_temperature(name, member):
    x, temperature, transform = noise(2, 6), torch.tensor(0.7), TRANSFORMS[name]
    expected = transform(lambda t: formula(x.double(), [1, 5], t, 1, member))(temperature.double())
    assert_near(transform(lambda t: getattr(family, member)(x, [1, 5], t))(temperature), expected)


def test_vmap_gives_each_item_its_own_temperature():
    x, temperatures = noise(3, 4, 6), torch.tensor([0.5, 1.0, 2.0])
    expected = torch.stack([gsmax(x[i], 3, temperatures[i].item()) for i in range(3)])
    torch.testing.assert_close(func.vmap(lambda x, t: gsmax(x, 3, t))(x, temperatures), expected)


@pytest.fixture
def model():
    torch.manual_seed(0)
    layers = nn.Conv2d(3, 6, 3), GSMax([2, 4], 0.5), nn.Flatten(), GSMax(3)
    model = nn.Sequential(*layers, DiscoveryHead(24, 2, [2, 3]))
    model(noise(8, 3, 4, 4))
    return model.eval()


def test_fx_and_export_keep_the_operator_until_it_is_decomposed(model):
    x = noise(5, 3, 4, 4)
    traced, program = torch.fx.symbolic_trace(model), torch.export.export(model, (x,))
    torch.export.save(program, file := io.BytesIO())
    decomposed = program.run_decompositions(DECOMPOSITIONS)
    for graph, calls in (
        (traced, 2),
        (torch.export.load(file).module(), 2),
        (decomposed.module(), 0),
    ):
        assert sum("gsmax" in str(node.target) for node in graph.graph.nodes) == calls
        torch.testing.assert_close(graph(x), model(x))


def as_onnx(network, x):
    """By the exporter that is this PyTorch's default."""
    if torch.__version__ < "2.9":
        torch.onnx.export(
            network, (x,), file := io.BytesIO(), input_names=["x"], dynamic_axes={"x": [0]}
        )
        return file.getvalue()
    shapes = ({0: torch.export.Dim.DYNAMIC},)
    return torch.onnx.export(network, (x,), dynamic_shapes=shapes).model_proto.SerializeToString()


def test_onnx_runtime_agrees_at_any_batch_size_and_for_large_logits(model):
    for network, scale in ((model, 1), (GSMax([1, 2]), 500), (GSMax(2, dim=-1), 500)):
        session = onnxruntime.InferenceSession(as_onnx(network.eval(), noise(2, 3, 4, 4)))
        x = scale * noise(7, 3, 4, 4)
        (found,) = session.run(None, {session.get_inputs()[0].name: x.numpy()})
        torch.testing.assert_close(torch.from_numpy(found), network(x), rtol=1e-5, atol=1e-6)


def test_what_is_more_than_its_memory_goes_through_the_dispatcher():
    x = noise(4, 6)
    negated = torch.complex(x, x).conj().imag
    assert negated.is_neg() and gsmax(negated, 2).equal(gsmax(-x, 2))
    assert gsmax(x.to("meta"), 2).is_meta
    with FlopCounterMode(
        display=False, custom_mapping={torch.ops.gsmax.forward: lambda *_, **__: 7}
    ) as counter:
        gsmax(x, 2)
    assert counter.get_total_flops() == 7


@pytest.mark.parametrize("assign", [False, True])
def test_a_head_that_was_made_on_the_meta_device_loads_a_state(model, assign):
    with torch.device("meta"):
        head = DiscoveryHead(24, 2, [2, 3]).eval()
    if not assign:
        head.to_empty(device="cpu")
    head.load_state_dict(model[-1].state_dict(), assign=assign)
    x = noise(9, 24)
    assert head.log_odds(head(x)).equal(model[-1].log_odds(model[-1](x)))


def test_a_state_of_version_1_loads():
    state = {
        "0.linear.weight": noise(4, 3),
        "0.running_mean": noise(4),
        "0.running_var": noise(4).exp(),
    }
    model, x = nn.Sequential(DiscoveryHead(3, 2, 2)).eval(), noise(5, 3)
    model.load_state_dict(state)
    weight, mean, variance = state.values()
    torch.testing.assert_close(model(x), nn.functional.batch_norm(x @ weight.T, mean, variance))


def test_update_bn_finds_the_head(model):
    batches = [noise(16, 3, 4, 4), noise(17, 3, 4, 4)]
    update_bn(batches, model)
    means = [model[-1].linear(model[:-1](batch)).mean(0) for batch in batches]
    torch.testing.assert_close(model[-1].norm.running_mean, sum(means) / 2)
