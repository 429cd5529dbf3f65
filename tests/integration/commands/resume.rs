//! Runs that are stopped, killed, or left with a full disk.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Instant;

use gsmax_core::rng::Rng;
use serde_json::Value;

use super::running::Running;
use super::{Desk, EVERYTHING, TRAIN};

const MODEL: &str = "model.safetensors";
const CHECKPOINT: &str = "checkpoint.safetensors";

/// The files that hold no timings, and the losses in the log.
type Results = ([Vec<u8>; 4], Vec<Value>);

fn results(desk: &Desk) -> Results {
    let (files, log) = (desk.files("run"), desk.text("run/log.jsonl"));
    let losses = log.lines().map(|line| line.parse::<Value>().unwrap()["loss"].clone());
    let kept = [MODEL, "assignments.csv", "neurons.png", "recipe.toml"];
    (kept.map(|name| files[name].clone()), losses.collect())
}

fn unbroken(line: &str) -> Results {
    let desk = Desk::new();
    desk.succeed(line);
    results(&desk)
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_signal_saves_the_run_and_a_resume_gives_the_same_bits() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} {EVERYTHING} --epochs 60 --resume"));
    for (signal, epoch) in [("INT", "epoch  7/"), ("TERM", "epoch")] {
        let mut run = Running::start(&desk, line);
        run.wait_for(epoch);
        run.signal(signal);
        run.wait_for("--resume goes on");
        assert_eq!(run.0.wait().unwrap().code(), Some(1));
        assert!(!desk.path("run/metrics.json").exists());
    }
    assert!(desk.succeed(&format!("{line} --threads 1")).stderr.contains("resuming"));
    assert!(results(&desk) == unbroken(line));
}

#[test]
fn twenty_kills_at_random_moments_change_no_bit() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} {EVERYTHING} --epochs 60 --resume"));
    let started = Instant::now();
    let expected = unbroken(line);
    let (whole, rng) = (started.elapsed(), Rng::new(9));
    for kill in 0..20 {
        let mut run = Running::start(&desk, line);
        // Some die on the way in, and the others share out the run.
        if kill % 4 > 0 {
            run.wait_for("parameters on");
        }
        sleep(whole * rng.below(kill, 100) / 1000);
    }
    desk.succeed(line);
    assert!(results(&desk) == expected);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_full_disk_leaves_the_last_checkpoint() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} {EVERYTHING} --epochs 60 --resume"));
    let mut run = Running::start(&desk, line);
    run.wait_for("epoch  3/");
    drop(run);
    let before = desk.files("run");

    // Writes past a file-size limit fail as they do on a full disk.
    let gsmax = env!("CARGO_BIN_EXE_gsmax");
    let script = format!("trap '' XFSZ; ulimit -f 16; exec '{gsmax}' {line} --device cpu");
    let output = Command::new("sh").args(["-c", &script]).current_dir(desk.path("")).output();
    let (output, after) = (output.unwrap(), desk.files("run"));
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains(CHECKPOINT));
    assert!(after == before);

    desk.succeed(line);
    assert!(results(&desk) == unbroken(line));
}

#[test]
fn a_finished_run_gets_back_whatever_is_missing_and_keeps_the_rest() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} {EVERYTHING} --resume"));
    desk.succeed(line);
    let whole = desk.files("run");
    assert!(desk.succeed(line).stdout.contains("masked match") && desk.files("run") == whole);

    let outputs = [
        MODEL,
        "log.jsonl",
        "recipe.toml",
        "assignments.csv",
        "neurons.png",
        "report.html",
        "report.json",
    ];
    for missing in [&outputs[..], &[CHECKPOINT, "assignments.csv"]] {
        missing.iter().for_each(|name| fs::remove_file(desk.path("run").join(name)).unwrap());
        assert!(!desk.succeed(line).stderr.contains("epoch"), "it trained again");
        let files = desk.files("run");
        assert!(outputs.into_iter().all(|name| files[name] == whole[name]), "{missing:?}");
    }
}

#[test]
fn a_damaged_file_is_named_and_left_alone() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} --resume"));
    desk.succeed(line);
    for name in [CHECKPOINT, MODEL] {
        let path = desk.path("run").join(name);
        let whole = fs::read(&path).unwrap();
        let mut flipped = whole.clone();
        *flipped.last_mut().unwrap() ^= 1;
        for damaged in [&flipped[..], &whole[..whole.len() / 2], &[]] {
            fs::write(&path, damaged).unwrap();
            desk.assert_refused(line, &[name, "damaged"]);
        }
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn another_runs_folder_is_not_resumed() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} --resume"));
    desk.succeed(line);
    let longer = &format!("{line} --epochs 3");
    desk.assert_refused(longer, &[CHECKPOINT, "epochs is 2, not 3"]);

    let path = desk.path("data/train-images-idx3-ubyte");
    let mut pixels = fs::read(&path).unwrap();
    *pixels.last_mut().unwrap() ^= 1;
    fs::write(path, pixels).unwrap();
    desk.assert_refused(line, &["training data differs"]);

    fs::remove_file(desk.path("run").join(CHECKPOINT)).unwrap();
    desk.assert_refused(line, &[MODEL, "training data differs"]);
    desk.assert_refused(longer, &["recipe.toml", "epochs is 2, not 3"]);
    fs::remove_file(desk.path("run/recipe.toml")).unwrap();
    desk.assert_refused(line, &["another run"]);
}

#[test]
fn a_finished_run_is_not_completed_from_other_test_data() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} --resume"));
    desk.succeed(line);
    let path = desk.path("data/t10k-images-idx3-ubyte");
    let mut pixels = fs::read(&path).unwrap();
    *pixels.last_mut().unwrap() ^= 1;
    fs::write(path, pixels).unwrap();
    desk.assert_refused(line, &[MODEL, "scored on other data"]);
}

#[test]
fn two_runs_cannot_share_a_folder() {
    let (desk, line) = (Desk::new(), &format!("{TRAIN} --epochs 100000 --resume"));
    let mut first = Running::start(&desk, line);
    first.wait_for("parameters on");
    let second = desk.gsmax(line);
    assert!(second.code == Some(1) && second.stderr.contains("another gsmax is running"));
}

#[test]
fn divergence_keeps_the_last_good_checkpoint() {
    let desk = Desk::new();
    let flags = "--set optimiser.rate=1 --set optimiser.weight_decay=3 --set batch=50 --epochs 99";
    let line = &format!("{TRAIN} {flags} --set schedule.kind=constant --resume");
    let first = desk.gsmax(line);
    let message = first.stderr.lines().last().unwrap();
    assert!(first.code == Some(1) && message.contains("at step "), "{message}");

    let file = &desk.files("run")[CHECKPOINT];
    for (name, tensor) in safetensors::SafeTensors::deserialize(file).unwrap().iter() {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(tensor.data());
        assert!(values.iter().all(|value| value.is_finite()), "{name}");
    }
    desk.assert_refused(line, &["resuming", message]);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn memory_stays_flat_over_ten_thousand_steps() {
    let line = format!("{TRAIN} --epochs 999 --set batch=2 --set head.neighbours.weight=1");
    let desk = Desk::new();
    let mut run = Running::start(&desk, &line);
    let [early, late] = ["epoch  20/", "epoch 120/"].map(|epoch| {
        run.wait_for(epoch);
        run.resident_kib()
    });
    // The smallest buffer of a step would add up to more.
    assert!(late < early + 600, "from {early} KiB to {late} KiB");
}
