//! A card's kernels are tried before they are trusted. The emulated driver makes some of them wrong.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::stripes;

const TRAIN: &str = "train stripes.toml --data data --set epochs=1 --limit 32 --set precision=f32";

/// A folder with the striped images, and a cache of its own.
struct Card(TempDir);

struct Outcome {
    succeeded: bool,
    messages: String,
    kernels: BTreeSet<String>,
}

impl Card {
    fn new() -> Self {
        Self(stripes::folder())
    }

    /// Runs the command with these settings of the emulator.
    fn gsmax(&self, line: &str, settings: &[(&str, &str)]) -> Outcome {
        let list = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_gsmax"));
        gsmax_emulator::emulate(command.args(line.split(' ')).current_dir(&self.0))
            .env("XDG_CACHE_HOME", self.0.path().join("cache"))
            .env("GSMAX_EMULATOR_LIST", list.path())
            .envs(settings.iter().map(|(name, value)| (format!("GSMAX_EMULATOR_{name}"), value)));
        let Output { status, stderr, .. } = command.output().unwrap();
        let kernels = fs::read_to_string(list).unwrap().lines().map(String::from).collect();
        Outcome {
            succeeded: status.success(),
            messages: String::from_utf8(stderr).unwrap(),
            kernels,
        }
    }

    fn verdicts(&self) -> Vec<std::path::PathBuf> {
        let folder = self.0.path().join("cache/gsmax/cards");
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
    }
}

#[test]
fn the_quick_cases_run_every_kernel_that_a_card_can_be_given() {
    let run = |line, capability| Card::new().gsmax(line, &[("CAPABILITY", capability)]).kernels;
    let mut tried = run("check --device cuda --effort quick", "80");
    tried.extend(run("check --device cuda --effort quick --op conv --op linear", "90"));
    let untried: Vec<_> = gsmax_kernels::names(true).filter(|&it| !tried.contains(it)).collect();
    assert_eq!(untried, [""; 0]);
}

#[test]
fn a_verdict_is_remembered_until_the_driver_changes_or_it_is_damaged() {
    let card = Card::new();
    let line = "bench --device cuda --op gsmax_forward --shape 8,10 --group 5 --dtype f32";
    let is_tried = |settings| {
        let Outcome { succeeded, messages, kernels } = card.gsmax(line, settings);
        assert!(succeeded, "{messages}");
        assert!(!kernels.iter().any(|kernel| kernel.contains("backward")), "only what is needed");
        kernels.contains("family_wide_gsmax_forward_f16")
    };
    assert_eq!([is_tried(&[]), is_tried(&[])], [true, false]);
    assert_eq!([is_tried(&[("VERSION", "12040")]), is_tried(&[])], [true, false]);
    card.verdicts().iter().for_each(|file| fs::write(file, "{").unwrap());
    assert_eq!([is_tried(&[]), is_tried(&[])], [true, false]);
}

#[test]
fn a_wrong_specialised_kernel_gives_way_to_the_plain_one() {
    for (wrong, op, plain) in [
        ("tiled_gsmax_forward_fixed5", "gsmax_forward --shape 8,10 --group 5", "family_planar"),
        ("attention_32", "attention --shape 1,9,1,32", "attention_plain"),
        ("linear_hopper", "linear_forward --shape 8,8,8", "linear_nothing"),
        (
            "batch_norm_forward_gsmax",
            "batch_norm_forward --shape 8,8 --group 4",
            "batch_norm_forward_relu_scalar",
        ),
    ] {
        let (card, line) = (Card::new(), format!("bench --device cuda --dtype f16 --op {op}"));
        card.gsmax(&line, &[("WRONG", wrong)]);
        // By now the verdicts are known, so only the work itself loads kernels.
        let Outcome { succeeded, messages, kernels } = card.gsmax(&line, &[("WRONG", wrong)]);
        let name = op.split(' ').next().unwrap();
        assert!(succeeded && messages.contains(&format!("the op {name} gave wrong")), "{messages}");
        assert!(!kernels.iter().any(|kernel| kernel.contains(wrong)), "{kernels:?}");
        assert!(kernels.iter().any(|kernel| kernel.starts_with(plain)), "{kernels:?}");
    }
}

#[test]
fn with_no_kernel_left_cuda_stops_and_auto_takes_the_cpu() {
    let (card, wrong) = (Card::new(), &[("WRONG", "^sgd")]);
    let stopped = card.gsmax(&format!("{TRAIN} --out run --device cuda"), wrong);
    assert!(!stopped.succeeded && stopped.messages.contains("the op sgd"), "{}", stopped.messages);
    assert!(!card.0.path().join("run").exists());

    let moved = card.gsmax(&format!("{TRAIN} --out run"), wrong);
    assert!(moved.succeeded, "{}", moved.messages);
    assert!(moved.messages.contains("using the CPU, because the op sgd"), "{}", moved.messages);
    assert!(card.gsmax(&format!("{TRAIN} --out cpu --device cpu"), &[]).succeeded);
    let model = |run: &str| fs::read(card.0.path().join(run).join("model.safetensors")).unwrap();
    assert!(model("run") == model("cpu"));
}
