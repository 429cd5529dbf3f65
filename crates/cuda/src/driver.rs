//! Finds NVIDIA's driver, and turns its result codes into advice.

use std::fs;
use std::sync::LazyLock;

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUresult};
use gsmax_core::{Error, Result};

/// CUDA 12.0, the first to read the PTX that we ship.
const OLDEST_VERSION: i32 = 12_000;

const UPDATE: &str = "install NVIDIA driver 525 or later, or use the CPU";

/// Starts the driver and counts its GPUs. Nothing else may call the driver before this succeeds,
/// because cudarc panics on a missing library or function.
pub fn start() -> Result<usize> {
    // SAFETY: this only loads the driver's library, whose initialisers are sound.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::Device(format!("no NVIDIA driver (libcuda) was found: {UPDATE}")));
    }
    let version = version()?;
    if version < OLDEST_VERSION {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(Error::Unsupported(format!(
            "the NVIDIA driver supports CUDA {major}.{minor}, but 12.0 is needed: {UPDATE}"
        )));
    }
    // SAFETY: the flags must be 0, and the count is a valid place to write.
    unsafe {
        check(sys::cuInit(0), "starting the NVIDIA driver")?;
        Ok(query("counting GPUs", |count| sys::cuDeviceGetCount(count))? as usize)
    }
}

/// The newest CUDA version that the driver supports, as 1000 × major + 10 × minor.
pub fn version() -> Result<i32> {
    // SAFETY: the version is a valid place to write.
    query("asking for the driver's version", |version| unsafe { sys::cuDriverGetVersion(version) })
}

/// As much as can be known of the driver's release. Its API tells only the version of CUDA.
pub fn build() -> &'static str {
    static BUILD: LazyLock<String> = LazyLock::new(|| {
        let module = fs::read_to_string("/proc/driver/nvidia/version").unwrap_or_default();
        format!("{} {}", version().unwrap_or_default(), module.lines().next().unwrap_or_default())
    });
    &BUILD
}

/// The value that a driver call writes through its first argument.
pub fn query<T: bytemuck::Zeroable>(
    doing: &str,
    call: impl FnOnce(&mut T) -> CUresult,
) -> Result<T> {
    let mut value = T::zeroed();
    check(call(&mut value), doing).map(|()| value)
}

/// Turns a failure into an error that says what we were `doing` and what may mend it.
pub fn check(result: CUresult, doing: &str) -> Result<()> {
    let advice = match result {
        CUresult::CUDA_SUCCESS => return Ok(()),
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
            return Err(Error::OutOfMemory(format!(
                "the GPU ran out of memory while {doing}: use a smaller batch or network, or stop \
                 other programs on the GPU (nvidia-smi lists them)"
            )));
        }
        CUresult::CUDA_ERROR_NO_DEVICE => {
            ": check that nvidia-smi lists a GPU and that CUDA_VISIBLE_DEVICES does not hide it"
        }
        CUresult::CUDA_ERROR_STUB_LIBRARY => {
            ": take the CUDA toolkit's stubs folder out of LD_LIBRARY_PATH"
        }
        CUresult::CUDA_ERROR_SYSTEM_DRIVER_MISMATCH
        | CUresult::CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE => {
            ": libcuda does not match the kernel's driver, so reboot or reinstall the driver"
        }
        _ => "",
    };
    let error = DriverError(result);
    let cause = error.error_string().map_or("no description".into(), |text| text.to_string_lossy());
    Err(Error::Device(format!(
        "{doing} failed with CUDA error {} ({cause}){advice}",
        result as u32
    )))
}
