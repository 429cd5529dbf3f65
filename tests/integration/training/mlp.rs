//! The example that trains an MLP on the tape.

#[path = "../../../examples/mlp.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod example;

#[test]
fn the_example_learns() {
    let losses = example::train(&gsmax_cpu::device(), 300).unwrap();
    assert!(losses[0] > 1.0 && losses[299] < 0.01, "{} to {}", losses[0], losses[299]);
}

#[test]
fn on_a_gpu_it_has_the_same_losses_and_no_transfer_in_its_loop() {
    if !gsmax_emulator::has_cuda() {
        return eprintln!("skipped: there is no GPU");
    }
    let device = gsmax_emulator::cuda_device();
    let [on_cpu, on_gpu] = [&gsmax_cpu::device(), &device].map(|it| example::train(it, 4).unwrap());
    approx::assert_relative_eq!(on_cpu[..], on_gpu[..], max_relative = 1e-3);
    if !gsmax_emulator::is_emulated() {
        return eprintln!("skipped: only the emulated driver records its calls");
    }
    let [few, more] = [2, 4].map(|steps| {
        let calls = gsmax_emulator::driver_calls(|| drop(example::train(&device, steps).unwrap()));
        calls.iter().filter(|call| call.contains("Memcpy") || call.contains("Synchronize")).count()
    });
    assert!(few > 0 && few == more, "{few} transfers, and then {more}");
}
