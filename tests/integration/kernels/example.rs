//! The example gives the right numbers, on slices and on device pointers.

#[path = "../../../examples/kernels.rs"]
#[expect(dead_code, reason = "`main` only prints")]
mod kernels;

use approx::assert_abs_diff_eq;

use super::groups;

const X: [f32; 5] = [1.0, 2.0, 0.0, 0.0, 0.0];
const Y: [f32; 5] = [0.244728, 0.665241, 0.25, 0.25, 0.25];

#[test]
fn on_slices() {
    let (y, dx) = kernels::on_slices(&groups(&[2, 3]), &X).unwrap();
    assert_abs_diff_eq!(y[..], Y[..], epsilon = 1e-6);
    // The gradient of a group's sum is `y` times the chance of the ground state.
    assert_abs_diff_eq!(dx[..], [0.022033, 0.059892, 0.0625, 0.0625, 0.0625][..], epsilon = 1e-6);
}

#[test]
fn on_device_pointers() {
    if !gsmax_emulator::has_cuda() {
        return;
    }
    let y = kernels::on_device_pointers(&groups(&[2, 3]), &X).unwrap();
    assert_abs_diff_eq!(y[..], Y[..], epsilon = 1e-6);
}
