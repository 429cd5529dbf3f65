//! A few steps through the CUDA back end give what they give on the CPU.

use super::{STACK, Trained};

/// Four steps, one in each epoch, so that the log has every loss. The last ones replay a graph.
const FEW_STEPS: &str = "epochs=4 batch=8 data.limit=15";
const WIDE_RESNET: &str = "network.widths= network.name=wrn-10-1";

/// The largest error allowed in a tensor, as a fraction of its largest value.
const F32_TOLERANCE: f32 = 1e-4;
/// bf16 keeps 8 bits, and the two devices round at different places.
const BF16_TOLERANCE: f32 = 5e-2;

fn assert_close(name: &str, cuda: &[f32], cpu: &[f32], tolerance: f32) {
    assert_eq!(cuda.len(), cpu.len(), "{name}");
    // A bias that a batch norm cancels holds nothing but rounding errors, hence the floor.
    let scale = cpu.iter().fold(1e-2, |scale, value| value.abs().max(scale));
    for (at, (cuda, cpu)) in cuda.iter().zip(cpu).enumerate() {
        assert!((cuda - cpu).abs() <= tolerance * scale, "{name}[{at}]: {cuda} against {cpu}");
    }
}

fn both(changes: &str) -> [Trained; 2] {
    [gsmax_emulator::cuda_device(), gsmax_cpu::device()]
        .map(|device| Trained::on(&device, &format!("{FEW_STEPS} {changes}")))
}

fn assert_same_training(changes: &str) {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    let [cuda, cpu] = both(&format!("precision=f32 {changes}"));
    assert_close("loss", &cuda.logged("loss"), &cpu.logged("loss"), F32_TOLERANCE);
    let (cuda, cpu) = (cuda.tensors(), cpu.tensors());
    assert!(cuda.keys().eq(cpu.keys()));
    for (name, values) in &cuda {
        assert_close(name, values, &cpu[name], F32_TOLERANCE);
    }
}

#[test]
fn with_the_paper_head() {
    assert_same_training("head.kind=paper");
}

#[test]
fn with_the_control_head() {
    assert_same_training("head.kind=control head.normalise_logits=true");
}

#[test]
fn with_the_discover_head() {
    assert_same_training("");
}

#[test]
fn with_the_supervised_head() {
    assert_same_training("head.kind=supervised");
}

#[test]
fn with_neighbours_balance_and_ragged_groups() {
    assert_same_training("head.balance=2 head.neighbours.nearest=3 subclasses=[2,3]");
}

#[test]
fn with_finer_heads() {
    assert_same_training("head.finer.heads=2 subclasses=[2,3]");
}

#[test]
fn with_hidden_gsmax_layers() {
    assert_same_training(
        "network.gsmax.group_size=4 network.gsmax.temperature=0.5 network.dropout=0.2",
    );
}

#[test]
fn with_a_wide_resnet_and_dropout() {
    assert_same_training(&format!("{WIDE_RESNET} network.dropout=0.3"));
}

#[test]
fn with_each_kind_of_stack() {
    let gsmax = "network.gsmax.temperature=0.5 network.stack.normalise=true network.dropout=0.2";
    for kind in [gsmax, "network.stack.maxout=true", "network.stack.input_dropout=0.2"] {
        assert_same_training(&format!("{STACK} {kind}"));
    }
}

#[test]
fn with_whitened_images() {
    assert_same_training("data.whitening.length=8 augment.border=black");
}

#[test]
fn with_warps_that_stop_while_a_graph_is_replayed() {
    assert_same_training("augment.crop=0.5 augment.turn=20 augment.warp_until=0.75");
}

#[test]
fn in_bf16() {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    let [cuda, cpu] = both(&format!("{WIDE_RESNET} precision=bf16 optimiser.rate=0.02"));
    assert_close("loss", &cuda.logged("loss"), &cpu.logged("loss"), BF16_TOLERANCE);
}

#[test]
fn a_run_that_stops_at_every_step_resumes_to_the_same_bits() {
    let changes = "epochs=3 batch=8 data.limit=24 network.dropout=0.2 head.neighbours.nearest=3 \
        augment.crop=0.5 augment.warp_until=0.5 head.finer.heads=2";
    for device in super::devices() {
        let unbroken = Trained::on(&device, changes);
        let (resumed, stops) = Trained::in_pieces(&device, changes, 1);
        assert_eq!((stops, resumed.logged("loss")), (8, unbroken.logged("loss")));
        assert!(resumed.file("model.safetensors") == unbroken.file("model.safetensors"));
    }
}
