//! Every op has a benchmark that runs, and shapes mean what the usage says.

use std::collections::BTreeSet;

use gsmax_bench::{Case, Limit, Request, Stopwatch, benchmarks};
use gsmax_check::{Effort, Suite};
use gsmax_core::{DType, Result};

fn cases(op: &str, shape: &[usize], groups: &[&str]) -> Result<Vec<Case>> {
    let groups = groups.iter().map(|text| text.parse().unwrap()).collect();
    let (ops, shape, dtypes) = (vec![op.into()], shape.into(), vec![DType::F32]);
    Request { ops, shape, groups, dtypes, megabytes: None }.cases(&gsmax_cpu::device())
}

#[test]
fn every_op_that_is_checked_has_a_benchmark() {
    let timed: BTreeSet<_> = benchmarks().iter().map(|benchmark| benchmark.op).collect();
    assert_eq!(Vec::from_iter(timed), Suite::new(Effort::Quick).ops());
}

#[test]
fn every_benchmark_runs_in_each_of_its_dtypes() {
    let device = &gsmax_cpu::device();
    let request =
        Request { megabytes: Some(1), groups: vec!["3,7".parse().unwrap()], ..Request::default() };
    for case in request.cases(device).unwrap() {
        let mut workload = case.workload(device).unwrap_or_else(|error| panic!("{case}: {error}"));
        assert_eq!(workload.run(device), Ok(()), "{case}");
        assert_eq!(case.work(device), Ok(workload.work), "{case}");
    }
}

#[test]
fn a_shape_is_folded_or_completed() {
    let shape = |op, given: &[usize]| cases(op, given, &["5"]).unwrap()[0].shape.clone();
    assert_eq!(shape("gsmax", &[4, 16, 10]), [64, 10]);
    assert_eq!(shape("planar_ground", &[4, 10, 3, 7]), [4, 10, 21]);
    assert_eq!(shape("relu", &[2, 3, 4]), [24]);
    assert_eq!(shape("conv", &[1, 8, 8, 4, 6]), [1, 8, 8, 4, 6, 3, 1]);
    assert_eq!(shape("conv", &[1, 8, 8, 4, 6, 5]), [1, 8, 8, 4, 6, 5, 1]);
}

#[test]
fn a_shape_gets_the_usual_groups_that_fit_it() {
    let names: Vec<_> =
        cases("ground_forward", &[8, 20], &[]).unwrap().iter().map(Case::to_string).collect();
    assert_eq!(names, ["ground_forward/f32/2", "ground_forward/f32/4", "ground_forward/f32/5"]);
}

#[test]
fn what_does_not_fit_is_refused_with_its_numbers() {
    let refused = |op, shape: &[usize], groups: &[&str], words: &str| {
        let message = cases(op, shape, groups).err().expect(words).to_string();
        assert!(message.contains(words), "{message}");
    };
    refused("conv", &[128, 100], &[], "batch,height,width,channels,filters[,kernel][,stride]");
    refused("gsmax", &[8, 12], &["3,7"], "add up to 10, which does not fit 12");
    refused("gsmax", &[8, 7], &[], "none of the usual groups");
    refused("gsmax", &[0, 10], &[], "between 1 and 2^40");
    refused("gsmax", &[usize::MAX, 10], &[], "between 1 and 2^40");
    refused("cast", &[8], &[], "only in f16 and bf16");
}

#[test]
fn a_product_counts_its_operations_and_only_products_meet_the_arithmetic_limit() {
    let device = &gsmax_cpu::device();
    let workload =
        |op, shape: &[usize]| cases(op, shape, &["5"]).unwrap()[0].workload(device).unwrap();
    let product = workload("conv_forward", &[2, 8, 8, 4, 6, 3, 2]);
    assert_eq!(
        (product.work.operations, product.work.bytes),
        (2 * (2 * 4 * 4 * 6) * 9 * 4, 4 * (512 + 216 + 192))
    );

    let speed = Stopwatch::new(device).time(&mut workload("ground_forward", &[64, 10])).unwrap();
    assert_eq!((speed.limit, speed.fraction_of_limit), (Limit::Bandwidth, speed.fraction_of_copy));
}
