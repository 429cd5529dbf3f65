//! The suite of `gsmax check` on each instruction set. It needs no C library, so it is quick to build
//! for another processor.

use gsmax_check::{Effort, Suite};

#[test]
fn every_instruction_set_matches_the_reference() {
    let (suite, variants) = (Suite::new(Effort::Standard), gsmax_cpu::variants());
    assert_eq!(variants[0].0 == "neon", cfg!(target_arch = "aarch64"));
    for (name, device) in variants {
        let report = suite.run(&device);
        assert!(report.is_clean(), "{name}:\n{report}");
        assert_eq!(report.skipped().next().map(ToString::to_string), None, "{name}");
    }
}
