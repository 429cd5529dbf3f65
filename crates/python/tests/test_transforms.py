"""The operator and the head under PyTorch's transforms, tracers and exporters."""

import io

import onnxruntime
import pytest
import torch
from torch import func, nn
from torch.autograd import forward_ad
from torch.optim.swa_utils import update_bn
from torch.utils.flop_counter import FlopCounterMode

from acceptance.stages.operator import formula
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
def test_a_transform_gives_what_it_does_for_the_formula(transform, groups, sizes, dim):
    x = noise(2, 6, 3)
    expected = transform(lambda x: formula(x, sizes, 0.5, 1))(x.double())
    found = transform(lambda x: gsmax(x, groups, 0.5, dim))(x)
    torch.testing.assert_close(found.double(), expected, rtol=1e-5, atol=1e-6)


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


def test_onnx_runtime_agrees_at_any_batch_size_and_for_large_logits(model):
    for network, scale in ((model, 1), (GSMax([1, 2]), 500), (GSMax(2, dim=-1), 500)):
        shapes = ({0: torch.export.Dim.DYNAMIC},)
        exported = torch.onnx.export(
            network.eval(), (noise(2, 3, 4, 4),), dynamic_shapes=shapes, dynamo=True
        )
        session = onnxruntime.InferenceSession(exported.model_proto.SerializeToString())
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
