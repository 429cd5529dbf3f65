"""Whether a target counts as met, on made-up measurements."""

from itertools import product
from types import SimpleNamespace

import pytest

from acceptance.settings import DTYPES, GROUPS, SIZES, TORCH_MODES
from acceptance.stages import STAGES, kernels, training

ON_GPU = SimpleNamespace(
    on_gpu=True, sizes=SIZES["cuda"], torch_modes=TORCH_MODES, deterministic=True
)
SPEEDS = {"gsmax": 2800, "copy": 3000, "torch.compile": 2850, "Triton": 2850, "eager": 600}


def kernel_records():
    ops = ("gsmax_forward", "gsmax_backward")
    common = {"variant": "default", "fraction_of_copy": 0.95}
    return [
        {"by": by, "op": op, "dtype": dtype, "group": group, "gb_per_second": speed, **common}
        for (by, speed), op, dtype, group in product(SPEEDS.items(), ops, DTYPES, GROUPS)
    ]


def verdicts(stage, records):
    return [row.met for row in stage.rows(records, ON_GPU) if row.target]


def test_a_run_without_experiments_ends_within_ten_minutes():
    stages = [stage for name, stage in STAGES.items() if stage.is_default and name != "experiments"]
    side_by_side = max(stage.limit for stage in stages if stage.shares_machine)
    assert side_by_side + sum(stage.limit for stage in stages if not stage.shares_machine) <= 600


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"by": "copy", "gb_per_second": 3100}, [True, True, True, True]),
        ({"by": "copy", "gb_per_second": 3120}, [False, True, True, True]),
        ({"by": "gsmax", "fraction_of_copy": 0.89}, [False, True, True, True]),
        ({"by": "torch.compile", "gb_per_second": 2890}, [True, False, True, True]),
        ({"by": "Triton", "gb_per_second": 2890}, [True, True, False, True]),
        ({"by": "eager", "gb_per_second": 900}, [True, True, True, True]),
        ({"by": "eager", "gb_per_second": 960}, [True, True, True, False]),
        ({"by": "eager", "gb_per_second": 2000, "group": "50"}, [True, True, True, True]),
    ],
)
def test_one_case_decides_a_kernel_target(change, expected):
    records = kernel_records()
    assert verdicts(kernels, [*records, records[0] | change]) == expected


def test_a_variant_that_users_do_not_get_does_not_count():
    records = kernel_records()
    records.append(records[0] | {"variant": "other"})
    records[0]["gb_per_second"] = 2000
    assert verdicts(kernels, records)[:3] == [False, False, False]
    assert "2800 (other)" in kernels.table(records)


def test_a_missing_case_cannot_pass():
    assert verdicts(kernels, kernel_records()[1:]) == [None] * 4


def side(by, speed, peak, footprint):
    memory = {"peak_bytes": peak, "warm_footprint_bytes": footprint}
    return {"by": by, "device": "", "dtype": "bf16", "images_per_second": speed, **memory}


@pytest.mark.parametrize(
    ("ours", "expected"),
    [
        ((111, 20, 30), [True, True, True]),
        ((105, 21, 31), [False, False, False]),
        ((111, None, None), [True, None, None]),
    ],
)
def test_training_must_beat_the_best_of_each_mode(ours, expected):
    rivals = [side("whole-step", 110, 25, 30), side("reduce-overhead", 100, 20, 35)]
    assert verdicts(training, [side("gsmax", *ours), *rivals]) == expected


def test_training_against_one_mode_of_two_cannot_pass():
    records = [side("gsmax", 200, 1, 1), side("whole-step", 100, 2, 2)]
    assert verdicts(training, records) == [None] * 3
