//! What the driver sees of training.

use std::time::{Duration, Instant};

use gsmax_core::{DType, Device};
use gsmax_datasets::Dataset;
use gsmax_encode::Precision;
use gsmax_nn::BlockShape;
use gsmax_run::Existing;
use gsmax_train::{Recipe, Run, Tuned, tuning_speed};

const STEPS_PER_EPOCH: usize = 6;

/// Three epochs of the demo in miniature, with every term of its loss. Returns the model's file.
fn train(device: &Device) -> Vec<u8> {
    let items = format!("data.limit={}", 4 * STEPS_PER_EPOCH);
    let changes = ["epochs=3", "batch=4", &items, "data.hold_out=8", "network.widths=[[8], [8]]"];
    let recipe = &Recipe::load("demo", &changes.map(|change| change.parse().unwrap())).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let (out, started) = (folder.path(), Instant::now());
    let run = Run { recipe, device, out, existing: Existing::Keep, started };
    run.execute(Dataset::sample(), &()).unwrap();
    std::fs::read(out.join("model.safetensors")).unwrap()
}

fn calls_of(work: impl FnOnce(&Device)) -> Option<Vec<String>> {
    if !gsmax_emulator::is_emulated() {
        eprintln!("skipped: only the emulated driver records its calls");
        return None;
    }
    let device = gsmax_emulator::cuda_device();
    Some(gsmax_emulator::driver_calls(|| work(&device)))
}

#[test]
fn a_warm_step_is_one_graph_launch_and_nothing_else() {
    let Some(calls) = calls_of(|device| {
        gsmax_train::throughput(device, "wrn-10-1", 2, Precision::Auto, Duration::ZERO).unwrap();
    }) else {
        return;
    };
    // The timed step lies between the last two events.
    let timed = calls.rsplit(|call| call == "cuEventRecord").nth(1).unwrap();
    assert_eq!(timed, ["cuGraphLaunch"]);
}

#[test]
fn a_transformers_warm_step_is_one_graph_launch_too() {
    let blocks = BlockShape { blocks: 2, width: 32, hidden: 32, heads: 1, epsilon: 1e-6 };
    for tuned in [Tuned::Texts(&[3, 7]), Tuned::Pictures(28)] {
        let Some(calls) = calls_of(|device| {
            tuning_speed(device, tuned, blocks, 2, DType::BF16, Duration::ZERO).unwrap();
        }) else {
            return;
        };
        let timed = calls.rsplit(|call| call == "cuEventRecord").nth(1).unwrap();
        assert_eq!(timed, ["cuGraphLaunch"]);
    }
}

#[test]
fn a_warm_epoch_only_replays_steps_and_reads_losses_for_the_progress_bar() {
    let Some(calls) = calls_of(|device| drop(train(device))) else { return };
    let gaps: Vec<_> = calls.rsplit(|call| call == "cuGraphLaunch").collect();
    // The first step is cold, and so is the first with the neighbour term.
    assert_eq!(gaps.len() - 1, 3 * STEPS_PER_EPOCH - 2);
    for &gap in &gaps[1..STEPS_PER_EPOCH] {
        assert!(gap.is_empty() || gap == ["cuMemcpyAsync", "cuStreamSynchronize"], "{gap:?}");
    }
}

#[test]
fn a_data_set_in_pinned_host_memory_gives_the_same_model() {
    let pinned = gsmax_emulator::cuda_options().pin_data_sets().open(0).unwrap();
    assert!(train(&pinned) == train(&gsmax_emulator::cuda_device()));
}

#[test]
fn a_recording_takes_no_work_from_another_thread() {
    let device = &gsmax_emulator::cuda_device();
    std::thread::scope(|scope| {
        let mut other = None;
        let recording = device.record(&mut || {
            other = Some(scope.spawn(|| device.download::<f32>(device.upload(&[7f32])?.view())));
            std::thread::sleep(Duration::from_millis(50));
            Ok(())
        });
        assert!(recording.unwrap().is_some());
        assert_eq!(other.unwrap().join().unwrap(), Ok(vec![7.0]));
    });
}
