//! `gsmax check` and `gsmax bench`, as scripts use them.

use std::process::{Command, Output};

use serde_json::{Value, json};

fn gsmax(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gsmax"));
    command.args(arguments.split(' '));
    command
}

fn on_gpu(arguments: &str) -> Command {
    let mut command = gsmax(&format!("{arguments} --device cuda"));
    gsmax_emulator::provide_driver(&mut command);
    command
}

/// The standard output and error of a command that exits with `code`.
fn exits_with(code: i32, mut command: Command) -> (String, String) {
    let Output { status, stdout, stderr } = command.output().unwrap();
    let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(status.code(), Some(code), "{command:?}\n{stdout}{stderr}");
    (stdout, stderr)
}

fn json_of(command: Command) -> Value {
    serde_json::from_str(&exits_with(0, command).0).unwrap()
}

/// The values of `keys` in each entry of `list`.
fn columns(list: &Value, keys: &[&str]) -> Value {
    let row = |entry: &Value| keys.iter().map(|&key| entry[key].clone()).collect::<Value>();
    list.as_array().unwrap().iter().map(row).collect()
}

#[test]
fn check_counts_the_cases_of_each_op() {
    let report = json_of(gsmax("check --json --device cpu --effort quick --op relu --op sgd"));
    assert!(report["device"].as_str().unwrap().starts_with("CPU"));
    assert_eq!([&report["passed"], &report["failed"], &report["skipped"]], [70, 0, 0]);
    assert_eq!(
        columns(&report["ops"], &["op", "variant", "passed", "failures", "skips"]),
        json!([
            ["relu_backward", "default", 30, [], []],
            ["relu_forward", "default", 30, [], []],
            ["sgd", "default", 10, [], []]
        ])
    );
    let (text, _) = exits_with(0, gsmax("check --device cpu --op relu --op sgd"));
    assert!(text.ends_with("\n70 passed, 0 failed, 0 skipped\n"), "{text}");
}

#[test]
fn check_runs_each_variant_on_the_ops_that_it_changes() {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    let report =
        json_of(on_gpu("check --json --effort quick --variants --op conv_forward --op sgd"));
    assert_eq!(
        columns(&report["ops"], &["op", "variant"]),
        json!([
            ["conv_forward", "default"],
            ["sgd", "default"],
            ["conv_forward", "own"],
            ["conv_forward", "no-hopper"]
        ])
    );
}

#[test]
fn bench_counts_each_tensor_once() {
    let command = "bench --json --only kernels --megabytes 1 --dtype bf16 --group 8 --group ragged";
    let results =
        json_of(gsmax(&format!("{command} --device cpu --op gsmax --op log_odds_forward")));
    let ragged_rows = (1 << 19) / 66;
    assert_eq!(
        columns(&results["kernels"], &["op", "dtype", "group", "variant", "bytes"]),
        json!([
            ["gsmax_forward", "bf16", 8, "default", 2 << 20],
            ["gsmax_forward", "bf16", "ragged", "default", ragged_rows * 66 * 2 * 2],
            ["gsmax_backward", "bf16", 8, "default", 3 << 20],
            ["gsmax_backward", "bf16", "ragged", "default", ragged_rows * 66 * 3 * 2],
            ["log_odds_forward", "bf16", 8, "default", (1 << 20) + (1 << 17)],
            ["log_odds_forward", "bf16", "ragged", "default", ragged_rows * (66 + 10) * 2]
        ])
    );
    for entry in results["kernels"].as_array().unwrap() {
        assert!(entry["gb_per_second"].as_f64().unwrap() > 0.0);
        assert!(entry["fraction_of_copy"].as_f64().unwrap() > 0.0);
    }
    assert_eq!(results["training"], json!([]));
}

#[test]
fn bench_takes_a_shape_and_a_list_of_groups() {
    let results = json_of(gsmax(
        "bench --json --device cpu --op ground --shape 4,32,100 --group 3,7 --dtype f32",
    ));
    assert_eq!(
        columns(&results["kernels"], &["op", "shape", "group", "bytes", "limit"]),
        json!([
            ["ground_forward", [128, 100], "3,7", 128 * 120 * 4, "bandwidth"],
            ["ground_backward", [128, 100], "3,7", 128 * 220 * 4, "bandwidth"]
        ])
    );
    assert_eq!(results["training"], json!([]));
    let (text, _) = exits_with(
        0,
        gsmax("bench --device cpu --op conv_forward --shape 2,8,8,64,64 --dtype f32"),
    );
    assert!(
        text.contains("2,8,8,64,64,3,1") && text.contains('±') && text.contains("% of "),
        "{text}"
    );
    let (_, error) = exits_with(1, gsmax("bench --device cpu --op conv --shape 128,100"));
    assert!(error.contains("batch,height,width,channels,filters"), "{error}");
}

#[test]
fn bench_compares_the_variants_of_a_gpu() {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    let results = json_of(on_gpu(
        "bench --json --only kernels --megabytes 1 --dtype f32 --group 50 --op gsmax_forward --variants",
    ));
    let variants = columns(&results["kernels"], &["variant"]);
    assert_eq!(variants[0], json!(["default"]));
    assert!(variants.as_array().unwrap().contains(&json!(["any-size"])), "{variants}");
}

#[test]
fn bench_times_training() {
    let results = json_of(gsmax("bench --json --device cpu --only training --batch 4"));
    assert_eq!(
        columns(&results["training"], &["network", "dtype", "batch"]),
        json!([["small", "f32", 4]])
    );
    assert!(results["training"][0]["images_per_second"].as_f64().unwrap() > 0.0);
    assert!(results["training"][0]["peak_bytes"].as_u64().unwrap() > 1 << 20);
    assert_eq!(results["kernels"], json!([]));
}

#[test]
fn an_unknown_network_is_named() {
    let (stdout, stderr) = exits_with(1, gsmax("bench --device cpu --network vgg"));
    assert!(stdout.is_empty() && stderr.contains("vgg"), "{stderr}");
}

#[test]
fn wrong_usage_says_what_is_allowed() {
    for (arguments, words) in [
        ("check --op softmax", "gsmax_forward"),
        ("check --effort some", "quick, standard, full"),
        ("bench --op softmax", "log_odds_forward"),
        ("bench --dtype f64", "f32, f16 or bf16"),
        ("bench --group 0", "or \"ragged\""),
        ("bench --shape 128x100", "such as 128,100"),
        ("bench --megabytes 0", "1..=65536"),
        ("bench --batch 0", "1..=16384"),
    ] {
        let (stdout, stderr) = exits_with(2, gsmax(arguments));
        assert!(stdout.is_empty() && stderr.contains(words), "{arguments}: {stderr}");
    }
}
