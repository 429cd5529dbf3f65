//! Every op on every back end against the reference, and the reference against mathematics.

mod boltzmann;
mod commands;
mod example;
mod faults;
mod gradients;
mod hard_cases;
mod properties;
mod streamed;
mod suite;

use gsmax_core::rng::Rng;
use gsmax_core::{Device, Groups};

/// The CPU with each instruction set that it has, and a GPU, real or emulated.
fn back_ends() -> Vec<Device> {
    let cpus = gsmax_cpu::variants().into_iter().map(|(_, device)| device);
    cpus.chain(gsmax_emulator::has_cuda().then(gsmax_emulator::cuda_device)).collect()
}

fn groups(sizes: &[usize]) -> Groups {
    Groups::ragged(sizes.iter().sum(), sizes).unwrap()
}

fn normal(seed: u64, len: usize) -> Vec<f64> {
    (0..len as u32).map(|index| Rng::new(seed).normal(index)).collect()
}
