//! The suite of `gsmax check` on the GPU, and at any number of threads.

use gsmax_check::{Effort, Suite};
use gsmax_core::Device;

/// Nothing may be skipped: every back end has every kernel.
fn assert_passes(suite: &Suite, variant: &str, device: &Device) {
    let report = suite.run(device);
    assert!(report.is_clean(), "{variant}:\n{report}");
    assert_eq!(report.skipped().next().map(ToString::to_string), None, "{variant}");
}

fn cuda_suite() -> Suite {
    Suite::new(if gsmax_emulator::is_emulated() { Effort::Quick } else { Effort::Standard })
}

#[test]
fn cuda_matches_the_reference() {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    assert_passes(&cuda_suite(), "default", &gsmax_emulator::cuda_device());
}

#[test]
fn the_thread_count_changes_no_bit() {
    let (suite, cpu) = (Suite::new(Effort::Standard), gsmax_cpu::device());
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| suite.run(&cpu))
    });
    for (one, three) in one.outcomes().iter().zip(three.outcomes()) {
        assert_eq!(one.digest, three.digest, "{one}");
    }
}

#[test]
fn every_cuda_variant_matches_the_reference() {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    for (name, ops, options) in gsmax_cuda::variants(gsmax_emulator::cuda_options()) {
        assert_passes(&cuda_suite().only(&[ops]), name, &options.open(0).unwrap());
    }
}
