//! Which of cuDNN's engines may run.

use gsmax_cuda::Options;
use serde_json::json;

use super::system::Engine::*;
use super::system::{choices, convolve, isolated, open, set, suggest};

#[test]
fn a_nondeterministic_engine_needs_the_users_leave() {
    isolated(|| {
        suggest(&[Atomic]);
        let free = Options::default().untried().deterministic(false).open(0).unwrap();
        assert_eq!(convolve(&free, 1), [Atomic as u64]);

        // Neither the cache nor a stored choice brings it back, whatever that claims.
        let strict = open();
        let claim = free.backend().tuning().unwrap().replace("false", "true");
        strict.backend().restore_tuning(&claim).unwrap();
        suggest(&[Atomic, Direct]);
        assert_eq!(convolve(&strict, 1), [Direct as u64]);
    });
}

#[test]
fn unfit_engines_give_way_to_the_next_or_to_our_kernel() {
    isolated(|| {
        suggest(&[Atomic, Imprecise, Greedy, Failing]);
        assert!(convolve(&open(), 1).is_empty());
        suggest(&[Atomic, Imprecise, Greedy, Failing, Direct]);
        assert_eq!(convolve(&open(), 1), [Direct as u64]);
    });
}

#[test]
fn a_small_convolution_compiles_an_engine_only_as_a_last_resort() {
    isolated(|| {
        suggest(&[Compiled, Direct]);
        assert_eq!(convolve(&open(), 1), [Direct as u64]);
        suggest(&[Compiled]);
        assert_eq!(convolve(&open(), 2), [Compiled as u64]);
    });
}

/// The knobs that win a thorough search, where all but one tile take far longer than any hiccup.
fn search() -> serde_json::Value {
    suggest(&[Tiled]);
    set("GSMAX_TUNING_EFFORT", "1e9");
    set("GSMAX_DOUBLE_DELAY_MS", "300");
    let device = open();
    convolve(&device, 1);
    choices(&device)[0]["engine"]["knobs"].clone()
}

#[test]
fn a_search_finds_a_tile_that_was_not_suggested() {
    isolated(|| assert_eq!(search(), json!({"2": 2})));
}

#[test]
fn a_tile_that_is_fast_but_wrong_does_not_win() {
    isolated(|| {
        set("GSMAX_DOUBLE_FAULT", "lazy-tile");
        assert_ne!(search(), json!({"2": 2}));
    });
}
