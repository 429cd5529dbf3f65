//! The workspace's integration tests, in one binary so that they link once.

mod commands;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod cuda;
mod kernels;
mod library;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod nvidia;
mod stripes;
mod training;

#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
#[test]
#[ignore = "the emulated driver, cuDNN and cuBLAS need x86-64 Linux"]
fn the_modules_cuda_and_nvidia() {
    panic!("they are not built for this system");
}
