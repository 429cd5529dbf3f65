//! A GPU that cannot be used gives a message that says what to do, and only `auto` falls back.

use std::process::Command;

use super::gsmax;

const CHECK: &[&str] = &["check", "--effort", "quick", "--op", "add"];

fn assert_fails(command: &mut Command, phrases: &[&str]) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(!message.contains("panicked"), "{message}");
    for phrase in phrases {
        assert!(message.contains(phrase), "{phrase:?} is not in {message:?}");
    }
}

fn pretending(setting: &str, value: &str, arguments: &[&str]) -> Command {
    let mut command = gsmax(arguments);
    gsmax_emulator::emulate(&mut command).env(format!("GSMAX_EMULATOR_{setting}"), value);
    command
}

#[test]
fn no_driver() {
    if !gsmax_emulator::is_emulated() {
        return eprintln!("skipped: this machine has a driver");
    }
    let phrases = ["no NVIDIA driver", "install NVIDIA driver 525", "--device cpu"];
    assert_fails(&mut gsmax(CHECK), &phrases);
}

#[test]
fn an_old_driver() {
    let phrases = ["CUDA 11.8", "install NVIDIA driver 525"];
    assert_fails(&mut pretending("VERSION", "11080", CHECK), &phrases);
}

#[test]
fn an_old_card() {
    let phrases = ["compute capability 6.1", "7.0 (Volta) is needed"];
    assert_fails(&mut pretending("CAPABILITY", "61", CHECK), &phrases);
}

#[test]
fn volta_and_turing_pass_the_check_and_train_in_f32() {
    let stdout = |capability, line: &str| {
        let arguments: Vec<_> = line.split(' ').collect();
        let output = pretending("CAPABILITY", capability, &arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    assert!(stdout("70", "check --effort quick").ends_with(" 0 failed, 0 skipped\n"));
    let training = "bench --only training --network wrn-10-1 --batch 2";
    assert!(stdout("75", training).contains(", f32,"));
}

#[test]
fn auto_takes_the_cpu_and_says_why() {
    for (setting, value, reason) in
        [("CAPABILITY", "61", "capability 6.1"), ("VERSION", "11080", "CUDA 11.8")]
    {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gsmax"));
        gsmax_emulator::emulate(command.args(CHECK))
            .env(format!("GSMAX_EMULATOR_{setting}"), value);
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let line = message.lines().find(|line| line.contains("using the CPU, because"));
        assert!(output.status.success() && line.is_some_and(|it| it.contains(reason)), "{message}");
    }
}

#[test]
fn a_buffer_serves_only_the_stream_that_it_came_from() {
    let (first, second) = (gsmax_emulator::cuda_device(), gsmax_emulator::cuda_device());
    let (x, mut y) = (first.upload(&[1f32]).unwrap(), second.upload(&[0f32]).unwrap());
    let copied = second.run(gsmax_core::ops::copy::Forward { x: x.view(), y: y.view_mut() });
    for error in [copied.unwrap_err(), second.download::<f32>(x.view()).unwrap_err()] {
        assert!(error.to_string().contains("belongs to another device"), "{error}");
    }
    assert_eq!(first.clone().download::<f32>(x.view()), Ok(vec![1.0]));
}

#[test]
fn a_driver_without_a_card() {
    assert_fails(&mut pretending("DEVICES", "0", CHECK), &["nvidia-smi", "CUDA_VISIBLE_DEVICES"]);
}

#[test]
fn a_card_that_is_not_there() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gsmax"));
    gsmax_emulator::emulate(command.args(CHECK).args(["--device", "cuda:3"]));
    assert_fails(&mut command, &["there is no cuda:3", "1 GPU"]);
}

#[test]
fn too_little_memory() {
    let folder = tempfile::tempdir().unwrap();
    let demo = ["demo", "--out", folder.path().to_str().unwrap()];
    assert_fails(&mut pretending("MEGABYTES", "2", &demo), &["out of memory", "smaller batch"]);
}
