//! Keeping the engines that were chosen, in the cache and in a run.
//!
//! Each test tunes once while cuDNN suggests only the direct engine, and then has it suggest only
//! the tiled one. So the engine in use shows whether the choice was kept.

use std::fs;
use std::path::PathBuf;

use gsmax_core::Device;
use gsmax_cuda::Options;

use super::system::Engine::{Direct, Tiled};
use super::system::{convolve, home, isolated, open, set, suggest};

const KEPT: [u64; 1] = [Direct as u64];
const TUNED_AGAIN: [u64; 1] = [Tiled as u64];

/// Returns the tuning that a run would store.
fn tune_once() -> String {
    suggest(&[Direct]);
    let device = open();
    assert_eq!(convolve(&device, 1), KEPT);
    suggest(&[Tiled]);
    device.backend().tuning().unwrap()
}

fn cache_file() -> PathBuf {
    let files: Vec<_> = home().join("cache/gsmax").read_dir().unwrap().collect();
    assert_eq!(files.len(), 1);
    files[0].as_ref().unwrap().path()
}

fn restored(tuning: &str) -> Device {
    let device = open();
    device.backend().restore_tuning(tuning).unwrap();
    device
}

#[test]
fn the_cache_holds_for_one_shape() {
    isolated(|| {
        tune_once();
        assert_eq!(convolve(&open(), 2), TUNED_AGAIN);
        assert_eq!(convolve(&open(), 1), KEPT);
    });
}

#[test]
fn the_cache_holds_for_one_library_mode_and_effort() {
    isolated(|| {
        let tuning = tune_once();
        let free = Options::default().untried().deterministic(false).open(0).unwrap();
        assert_eq!(convolve(&free, 1), TUNED_AGAIN);

        set("GSMAX_TUNING_EFFORT", "2");
        assert_eq!(convolve(&open(), 1), TUNED_AGAIN);
        set("GSMAX_TUNING_EFFORT", "1");

        set("GSMAX_DOUBLE_CUDNN_VERSION", "90100");
        assert_eq!(convolve(&restored(&tuning), 1), TUNED_AGAIN);
        set("GSMAX_DOUBLE_CUDNN_VERSION", "90000");
        assert_eq!(convolve(&open(), 1), KEPT);
    });
}

#[test]
fn another_cards_choices_do_not_apply() {
    isolated(|| {
        let foreign = tune_once().replace("emulated GPU", "other GPU");
        assert!(cache_file().to_string_lossy().contains("emulated-GPU"));
        fs::write(cache_file(), &foreign).unwrap();
        assert_eq!(convolve(&restored(&foreign), 1), TUNED_AGAIN);
    });
}

#[test]
fn a_runs_choices_outrank_the_cache_and_the_plans_in_use() {
    isolated(|| {
        let tuning = tune_once();
        fs::remove_file(cache_file()).unwrap();
        let device = open();
        assert_eq!(convolve(&device, 1), TUNED_AGAIN);
        let as_saved_on_windows = format!("\u{feff}{}", tuning.replace('\n', "\r\n"));
        device.backend().restore_tuning(&as_saved_on_windows).unwrap();
        assert_eq!(convolve(&device, 1), KEPT);
        assert_eq!(device.backend().tuning().unwrap(), tuning);
    });
}

#[test]
fn a_damaged_cache_is_replaced() {
    isolated(|| {
        let tuning = tune_once();
        let damages: [Vec<u8>; 6] = [
            Vec::new(),
            vec![0xff; 100],
            tuning[..tuning.len() / 2].into(),
            tuning.replace("\"version\": 1", "\"version\": 99").into(),
            tuning.replace("\"index\": 0", "\"index\": -7").into(),
            tuning.replace("\"knobs\": {}", "\"knobs\": {\"4000000000\": 1}").into(),
        ];
        for damage in damages {
            fs::write(cache_file(), damage).unwrap();
            let device = open();
            assert_eq!(convolve(&device, 1), TUNED_AGAIN);
            assert_eq!(fs::read_to_string(cache_file()).ok(), device.backend().tuning());
        }
    });
}

#[test]
fn a_cache_that_cannot_be_written_only_costs_time() {
    isolated(|| {
        fs::write(home().join("cache"), "a file in the folder's place").unwrap();
        tune_once();
        assert_eq!(convolve(&open(), 1), TUNED_AGAIN);
    });
}

#[test]
fn a_runs_damaged_tuning_is_named() {
    isolated(|| {
        let tuning = tune_once();
        let refusal = |text: &str| open().backend().restore_tuning(text).unwrap_err().to_string();
        assert!(refusal(&tuning[..40]).contains("the stored tuning is damaged"));
        let newer = tuning.replace("\"version\": 1", "\"version\": 2");
        assert!(refusal(&newer).contains("has version 2, but this gsmax reads version 1"));
    });
}
