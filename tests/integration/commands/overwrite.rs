//! A run is replaced whole or not at all.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Instant;

use gsmax_core::rng::Rng;

use super::running::Running;
use super::{Desk, TRAIN};

const DISCOVER: &str = "discover x.npy --labels labels.txt --out run";

/// A desk with embeddings in two classes of two clusters.
fn desk_with_embeddings() -> Desk {
    let (desk, rng) = (Desk::new(), Rng::new(3));
    let value = |at: u32| rng.normal(at) as f32 + if at / 4 % 4 == at % 4 { 9.0 } else { 0.0 };
    let values: Vec<_> = (0..4 * 400).map(value).collect();
    let mut file = fs::File::create(desk.path("x.npy")).unwrap();
    gsmax_data::write_embeddings(&mut file, &values, 4).unwrap();
    fs::write(desk.path("labels.txt"), "a\nb\n".repeat(200)).unwrap();
    desk
}

/// Runs the command on a disk that is too full for a page, which is the last file of a run.
fn fail_late(desk: &Desk, line: &str) {
    let gsmax = env!("CARGO_BIN_EXE_gsmax");
    let script = format!("trap '' XFSZ; ulimit -f 64; exec '{gsmax}' {line} --device cpu");
    let output = Command::new("sh").args(["-c", &script]).current_dir(desk.path("")).output();
    let message = String::from_utf8(output.unwrap().stderr).unwrap();
    assert!(message.contains("error") && message.contains("report.html"), "{message}");
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_search_that_was_killed_or_failed_runs_again() {
    let desk = desk_with_embeddings();
    fail_late(&desk, DISCOVER);
    assert!(!desk.path("run").exists());

    // A kill may come too late, and the run is then finished.
    for moment in ["labels from", "searching", "writing the report"] {
        Running::start(&desk, DISCOVER).wait_for(moment);
        if !desk.path("run/report.html").exists() {
            desk.succeed(DISCOVER);
        }
        desk.succeed("predict run x.npy --out new.csv");
        fs::remove_dir_all(desk.path("run")).unwrap();
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn an_overwrite_that_fails_late_leaves_the_old_run() {
    for line in [DISCOVER, TRAIN] {
        let desk = desk_with_embeddings();
        desk.succeed(line);
        let old = desk.files("run");
        fail_late(&desk, &format!("{line} --overwrite --seed 1"));
        assert!(desk.files("run") == old, "{line}");
    }
}

#[test]
fn an_overwrite_that_is_killed_at_any_moment_leaves_one_whole_run() {
    let desk = desk_with_embeddings();
    let lines = [TRAIN.to_owned(), format!("{DISCOVER} --subclasses 3")];
    let timeless = || {
        desk.succeed("report run");
        desk.timeless_files("run")
    };
    let finished = lines.each_ref().map(|line| {
        let started = Instant::now();
        desk.succeed(&format!("{line} --overwrite"));
        (started.elapsed(), timeless())
    });
    for kill in 0..24 {
        let other = usize::from(timeless() == finished[0].1);
        let run = Running::start(&desk, &format!("{} --overwrite", lines[other]));
        sleep(finished[other].0 * Rng::new(1).below(kill, 120) / 100);
        drop(run);
        assert!(finished.iter().any(|(_, files)| *files == timeless()), "kill {kill}");
    }
}

#[test]
#[cfg_attr(not(unix), ignore = "needs a Unix shell")]
fn a_stopped_overwrite_keeps_the_old_run_and_can_be_resumed() {
    let (desk, longer) = (Desk::new(), &format!("{TRAIN} --epochs 300"));
    desk.succeed(TRAIN);
    fs::write(desk.path("run/notes.txt"), "mine").unwrap();
    let old = desk.files("run");
    let mut run = Running::start(&desk, &format!("{longer} --overwrite"));
    run.wait_for("epoch   3/");
    run.signal("INT");
    run.wait_for("--resume goes on");
    drop(run);
    assert!(desk.files("run") == old);

    assert!(desk.succeed(&format!("{longer} --resume")).stderr.contains("resuming"));
    assert_eq!(
        (desk.text("run/log.jsonl").lines().count(), &*desk.text("run/notes.txt")),
        (300, "mine")
    );
    assert_eq!(desk.path("run").read_dir().unwrap().count(), old.len());
}

#[test]
fn a_prediction_replaces_only_a_prediction_unless_it_is_asked_to() {
    let desk = desk_with_embeddings();
    desk.succeed(DISCOVER);
    desk.succeed("discover x.npy --labels labels.txt --out other");
    for out in ["labels.txt", "other/assignments.csv"] {
        let (line, before) = (format!("predict run x.npy --out {out}"), desk.text(out));
        desk.assert_refused(&line, &[out, "not an earlier prediction", "--overwrite"]);
        assert_eq!(desk.text(out), before);
        desk.succeed(&format!("{line} --overwrite"));
        assert!(desk.text(out).starts_with("item,") && desk.text(out) != before);
    }
    (0..2).for_each(|_| drop(desk.succeed("predict run x.npy --out run/new.csv")));
    desk.assert_refused("predict run x.npy --out run/assignments.csv --overwrite", &["belongs to"]);
}
