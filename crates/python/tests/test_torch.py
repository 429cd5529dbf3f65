"""The operator and the head."""

import multiprocessing
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
import torch.distributed as distributed
from torch import nn
from torch.nn.parallel import DistributedDataParallel

from acceptance.stages.operator import checks, formula
from gsmax.torch import DiscoveryHead, DiscoveryLoss, GSMax, gsmax

ROOT = Path(__file__).resolve().parents[3]
NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_opcheck_values_and_gradients_in_every_layout(device):
    assert [name for name, passed in checks(device) if not passed] == []


def test_dense_layouts_are_kept_and_not_copied():
    x = torch.randn(4, 6, 5, 5)
    for tensor in (x, x.contiguous(memory_format=torch.channels_last), x.transpose(0, 3)):
        with torch.profiler.profile() as profile:
            y = GSMax(3)(tensor)
        assert y.stride() == tensor.stride()
        assert "aten::copy_" not in {event.name for event in profile.events()}


def test_the_second_derivative():
    def curvature(function, x):
        (slope,) = torch.autograd.grad(function(x).square().sum(), x, create_graph=True)
        return torch.autograd.grad(slope.square().sum(), x)[0]

    x = torch.randn(3, 6, 2, generator=torch.Generator().manual_seed(0), requires_grad=True)
    for groups, sizes in ((2, [2, 2, 2]), ([1, 5], [1, 5])):
        expected = curvature(lambda x, sizes=sizes: formula(x.double(), sizes, 0.5, 1), x)
        torch.testing.assert_close(curvature(GSMax(groups, 0.5), x), expected, atol=1e-5, rtol=1e-4)


def test_compile_has_no_graph_break_and_autocast_keeps_its_dtype():
    model = nn.Sequential(
        nn.Conv2d(3, 6, 3), GSMax([2, 4]), nn.Flatten(), GSMax(2), DiscoveryHead(24, 2, 3)
    )
    compiled = torch.compile(model, fullgraph=True, backend="aot_eager")
    for batch in (4, 7):
        x = torch.randn(batch, 3, 4, 4, requires_grad=True)
        slopes = [torch.autograd.grad(it(x)[0, 0], x) for it in (compiled, model)]
        torch.testing.assert_close(*slopes)
    doubled = torch.compile(lambda x: gsmax(x * 2, 3, dim=1) + 1, fullgraph=True)
    torch.testing.assert_close(doubled(x.detach()), gsmax(x.detach() * 2, 3, dim=1) + 1)
    with torch.autocast("cpu"):
        assert (model[:2](x).dtype, model(x).dtype) == (torch.bfloat16, torch.float32)
        model(x)[0, 0].backward()
    assert x.grad.isfinite().all()


def test_any_threads_and_a_forked_child_give_the_same_bits():
    x, threads = torch.randn(2, 6, 9000), torch.get_num_threads()

    def results(count):
        torch.set_num_threads(count)
        return [gsmax(x, groups, dim=dim).numpy().tobytes() for groups, dim in ((6, 1), (5, 2))]

    try:
        expected = results(1)
        with ThreadPoolExecutor(3) as pool:
            assert all(it == expected for it in pool.map(results, [2, 3, 5] * 10))
        assert results(3) == expected
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(results(3) != expected), daemon=True
        )
        child.start()
        child.join(60)
        assert child.exitcode == 0
    finally:
        torch.set_num_threads(threads)


def test_no_rows_and_extremes():
    assert gsmax(torch.empty(0, 4), 2).shape == (0, 4)
    x = torch.tensor([[1000, 1000, -torch.inf, 0, torch.nan, 0]]).expand(20, 6)
    expected = torch.tensor([[0.5, 0.5, 0, 0.5, torch.nan, torch.nan]]).expand(20, 6)
    for y in (gsmax(x, 2), gsmax(x.T.contiguous(), 2, dim=0).T):
        torch.testing.assert_close(y, expected, equal_nan=True)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ((torch.ones(2, 10), 3), ValueError, "groups of 3 do not fit 10"),
        ((torch.ones(2, 10), 0), ValueError, "groups of 0"),
        ((torch.ones(2, 10), [5]), ValueError, "add up to 5, not 10"),
        ((torch.ones(2, 10), [11, -1]), ValueError, "[11, -1]"),
        ((torch.ones(2, 10), 2.5), TypeError, "2.5"),
        ((torch.ones(2, 10), 2, 0.0), ValueError, "temperature is 0.0"),
        ((torch.ones(2, 10), 2, torch.nan), ValueError, "temperature is nan"),
        ((torch.ones(2, 10), 2, 1.0, 2), IndexError, "got 2"),
        ((torch.ones(2, 10), 2, torch.ones(2)), ValueError, "shape (2,)"),
        ((torch.ones(2, 10), 2, torch.tensor(-2.0)), ValueError, "temperature is -2.0"),
        ((torch.ones(2, 10).long(), 2), TypeError, "int64"),
        ((torch.ones(2, 10).to_sparse(), 2), TypeError, "sparse"),
        (([1.0, 2.0], 2), TypeError, "list"),
    ],
)
def test_a_wrong_argument_is_named_with_its_numbers(arguments, kind, words):
    with pytest.raises(kind, match=re.escape(words)):
        gsmax(*arguments)


def test_the_head_is_batch_norm_and_then_log_odds():
    head, norm = DiscoveryHead(4, 2, [1, 3]), nn.BatchNorm1d(4, affine=False)
    x, labels = torch.randn(9, 4), torch.arange(9) % 2
    for training in (True, False):
        logits, expected = head.train(training)(x), norm.train(training)(head.linear(x))
        torch.testing.assert_close(logits, expected)
    odds = torch.stack([logits[:, 0], (logits[:, 1:] * 4).logsumexp(1) / 4], 1)
    torch.testing.assert_close(
        DiscoveryLoss(head)(logits, labels), nn.functional.cross_entropy(odds, labels)
    )
    assert head.subclass(logits, labels).equal(labels * (1 + logits[:, 1:].argmax(1)))


def test_missing_labels_and_tiny_batches_spoil_nothing():
    head, labels = DiscoveryHead(4, 2, 3), torch.tensor([0, 1, -100])
    for rows in (0, 1):
        head(torch.randn(rows, 4))
    assert head.norm.running_var.equal(torch.ones(6))
    logits, loss = head(torch.randn(3, 4)), DiscoveryLoss(head, balance=1)
    torch.testing.assert_close(loss(logits, labels), loss(logits[:2], labels[:2]))
    assert head.subclass(logits, labels)[2] == head.subclass(logits)[2]


def test_the_head_takes_tokens_as_it_takes_rows():
    head, x, labels = (
        DiscoveryHead(8, 3, [2, 1, 3]),
        torch.randn(4, 16, 8),
        torch.randint(3, (4, 16)),
    )
    logits, rows, loss = head(x), head(x.flatten(0, 1)), DiscoveryLoss(head, balance=1)
    assert logits.shape == (4, 16, 6) and logits.flatten(0, 1).equal(rows)
    assert head.log_odds(logits).flatten(0, 1).equal(head.log_odds(rows))
    assert head.subclass(logits, labels).flatten().equal(head.subclass(rows, labels.flatten()))
    assert loss(logits, labels) == loss(rows, labels.flatten())
    assert head.eval()(x[0, 0]).shape == (6,)
    for refuser in (loss, head.subclass):
        with pytest.raises(ValueError, match=re.escape("labels of shape (16,) do not fit")):
            refuser(logits, labels[0])


def test_the_head_refuses_a_state_with_other_groups_of_as_many_neurons():
    state = DiscoveryHead(4, 2, [2, 4]).state_dict()
    DiscoveryHead(4, 2, [2, 4]).load_state_dict(state)
    for other in (DiscoveryHead(4, 2, [4, 2]), DiscoveryHead(4, 3, 2)):
        with pytest.raises(RuntimeError, match=re.escape("groups of [2, 4] neurons")):
            other.load_state_dict(state)


def step(rows, wrap=lambda model: model):
    """The gradients and the running statistics after one step on these rows of a fixed batch."""
    torch.manual_seed(0)
    head = DiscoveryHead(6, 2, [2, 3])
    model = nn.Sequential(nn.Linear(5, 6), GSMax(2), head)
    x, labels, wrapped = torch.randn(16, 5), torch.arange(16) % 3 // 2, wrap(model)
    DiscoveryLoss(head, balance=2)(wrapped(x[rows]), labels[rows]).backward()
    return [*(it.grad for it in model.parameters()), head.norm.running_mean, head.norm.running_var]


def half_step(rank, folder):
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    distributed.init_process_group("gloo", f"file://{folder}/store", world_size=2, rank=rank)
    torch.save(step(slice(8 * rank, 8 * rank + 8), DistributedDataParallel), folder / f"{rank}.pt")
    distributed.destroy_process_group()


def test_two_processes_give_the_gradients_of_one_on_the_joined_batch(tmp_path):
    torch.multiprocessing.spawn(half_step, (tmp_path,), nprocs=2)
    for rank in range(2):
        torch.testing.assert_close(
            torch.load(tmp_path / f"{rank}.pt"), step(slice(None)), atol=1e-5, rtol=1e-4
        )


def test_the_example_finds_its_clusters_under_torchrun():
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
    ]
    command = [*torchrun, "--nproc-per-node", "2", ROOT / "examples/distributed.py"]
    output = subprocess.check_output(
        command, text=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    )
    assert float(output.split("%")[0]) > 80, output
