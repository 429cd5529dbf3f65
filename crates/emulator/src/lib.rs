//! A test-only CUDA driver that runs the kernels' sources on the CPU, so that the unchanged CUDA
//! back end can be tested without a GPU.
//!
//! It checks indexing, barriers, shuffles, arguments, grids and graph capture. It does not check
//! inline PTX, the accuracy of approximate instructions, or speed. It needs x86-64 Linux.

mod build;

use std::ffi::{CStr, c_char};
use std::io::{Write, stderr};
use std::process::Command;
use std::sync::LazyLock;

use gsmax_core::Device;
use gsmax_cuda::Options;
use libloading::Library;

pub use build::{doubles_folder, driver_folder};

/// Whether the driver can be built here. `GSMAX_EMULATOR=off` has tests do without it.
fn can_emulate() -> bool {
    cfg!(all(target_os = "linux", target_arch = "x86_64"))
        && std::env::var_os("GSMAX_EMULATOR").is_none_or(|value| value != "off")
}

/// `None` where there is a GPU, or no way to emulate one. Once this is loaded, cudarc finds it by its name.
static DRIVER: LazyLock<Option<Library>> = LazyLock::new(|| {
    (can_emulate() && !gsmax_cuda::is_present()).then(|| {
        // SAFETY: the library is ours, and its initialisers only construct containers.
        unsafe { Library::new(driver_folder(false).join("libcuda.so")) }.expect("the driver loads")
    })
});

/// Whether this process has no GPU, and so uses the emulated driver.
pub fn is_emulated() -> bool {
    DRIVER.is_some()
}

/// Whether there is a GPU, real or emulated. If not, this says that the calling test skips it.
pub fn has_cuda() -> bool {
    let has_cuda = is_emulated() || gsmax_cuda::is_present();
    if !has_cuda {
        // Unlike `eprintln!`, this gets past the test harness.
        let test = std::thread::current().name().unwrap_or("a test").to_owned();
        _ = writeln!(stderr(), "skipped: CUDA in {test}, which needs a GPU or x86-64 Linux");
    }
    has_cuda
}

/// The real GPU if there is one, else the real CUDA back end on the emulated driver.
pub fn cuda_device() -> Device {
    cuda_options().open(0).expect("the CUDA device opens")
}

/// The options of [`cuda_device`]: NVIDIA's libraries cannot run on the emulated driver, and
/// tests hold the kernels to the reference themselves.
pub fn cuda_options() -> Options {
    Options::default().libraries(!is_emulated()).untried()
}

/// Makes a child process find the emulated driver, unless there is a real GPU.
pub fn provide_driver(command: &mut Command) {
    if is_emulated() {
        emulate(command);
    }
}

/// Makes a child process find the emulated driver, and none of NVIDIA's libraries.
pub fn emulate(command: &mut Command) -> &mut Command {
    let folder = driver_folder(false);
    command.env("LD_LIBRARY_PATH", &folder).env("GSMAX_NVIDIA_LIBRARIES", &folder)
}

/// As [`emulate`], with kernels that run under ASan and UBSan on buffers of their own.
pub fn emulate_sanitized(command: &mut Command) -> &mut Command {
    let runtime =
        Command::new("g++").arg("-print-file-name=libasan.so").output().expect("g++ runs");
    emulate(command)
        .env("LD_LIBRARY_PATH", driver_folder(true))
        .env("LD_PRELOAD", String::from_utf8_lossy(&runtime.stdout).trim())
        .env("ASAN_OPTIONS", "detect_leaks=0")
        .env("GSMAX_POOL", "off")
}

/// The calls that allocate, copy, launch or wait which this thread makes during `work`.
///
/// # Panics
/// Unless the driver [`is_emulated`].
pub fn driver_calls(work: impl FnOnce()) -> Vec<String> {
    let take = || {
        // SAFETY: this is the function's signature, and its text lasts until it is called again.
        unsafe {
            let take =
                function::<unsafe extern "C" fn() -> *const c_char>("gsmax_emulator_take_calls");
            CStr::from_ptr(take()).to_string_lossy().lines().map(String::from).collect()
        }
    };
    take();
    work();
    take()
}

/// Runs only the last `count` blocks of each launch in `work`, to reach the end of a huge tensor.
/// A real GPU runs them all.
pub fn only_last_blocks(count: u32, work: impl FnOnce()) {
    let set = |count| {
        if is_emulated() {
            // SAFETY: this is the function's signature, and it only sets a variable.
            unsafe {
                function::<unsafe extern "C" fn(u32)>("gsmax_emulator_only_last_blocks")(count)
            }
        }
    };
    set(count);
    work();
    set(0);
}

/// # Safety
/// `F` must be the type of the function.
unsafe fn function<F: Copy>(name: &str) -> F {
    LazyLock::force(&DRIVER);
    // SAFETY: the driver is loaded for good by now, whether by us or, after `emulate`, by cudarc.
    let driver = unsafe { Library::new("libcuda.so") }.expect("a driver is loaded");
    // SAFETY: the caller vouches for the type.
    *unsafe { driver.get::<F>(name) }.expect("the driver is emulated")
}
