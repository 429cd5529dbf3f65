//! A GPU's primary context and the stream that all our work goes to.

use std::ffi::CStr;

use cudarc::driver::sys::{self, CUcontext, CUdevice, CUdevice_attribute, CUstream};
use gsmax_core::{Error, Result};

use crate::driver::{self, check, query};

/// Volta brought the ordered memory accesses by which blocks wait for each other.
const OLDEST_CAPABILITY: (i32, i32) = (7, 0);

/// Whatever the driver allocated holds one of these, so the context outlives it.
pub struct Context {
    pub ordinal: usize,
    pub name: String,
    pub capability: (i32, i32),
    pub multiprocessors: usize,
    pub stream: CUstream,
    owns_stream: bool,
    device: CUdevice,
    handle: CUcontext,
}

// SAFETY: the driver's handles may be used from any thread on which the context is current, and
// every use binds it first.
unsafe impl Send for Context {}
// SAFETY: as above; the driver does its own locking.
unsafe impl Sync for Context {}

impl Context {
    /// Opens a GPU, with a new stream unless one is given.
    ///
    /// # Safety
    /// `stream` must belong to the GPU's primary context and outlive the result.
    pub unsafe fn open(ordinal: usize, stream: Option<CUstream>) -> Result<Self> {
        use CUdevice_attribute::*;

        let count = driver::start()?;
        if ordinal >= count {
            return Err(Error::Device(format!(
                "there is no cuda:{ordinal}: the driver reports {count} GPU(s), numbered from 0"
            )));
        }
        let doing = "opening the GPU";
        // SAFETY: the ordinal is in range.
        let device = query(doing, |device| unsafe { sys::cuDeviceGet(device, ordinal as i32) })?;
        // SAFETY: the device is valid.
        let attribute =
            |key| query(doing, |to| unsafe { sys::cuDeviceGetAttribute(to, key, device) });
        // SAFETY: the length is that of the array, less one byte that stays NUL.
        let name: [u8; 256] = query(doing, |name: &mut [u8; 256]| unsafe {
            sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, device)
        })?;
        let name = CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy();
        let capability = (
            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        );
        if capability < OLDEST_CAPABILITY {
            return Err(Error::Unsupported(format!(
                "the {name} has compute capability {}.{}, but 7.0 (Volta) is needed: use a newer \
                 GPU or the CPU",
                capability.0, capability.1
            )));
        }
        let mut context = Self {
            ordinal,
            name: name.into_owned(),
            capability,
            multiprocessors: attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)? as usize,
            stream: stream.unwrap_or_default(),
            owns_stream: false,
            device,
            // SAFETY: the device is valid, and `drop` releases the context.
            handle: query(doing, |to| unsafe { sys::cuDevicePrimaryCtxRetain(to, device) })?,
        };
        context.bind()?;
        if stream.is_none() {
            let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
            // SAFETY: the context is current.
            context.stream = query(doing, |to| unsafe { sys::cuStreamCreate(to, flags) })?;
            context.owns_stream = true;
        }
        Ok(context)
    }

    /// Ampere brought `bf16`, asynchronous copies and the matrix instructions that attention uses.
    pub fn is_ampere_or_later(&self) -> bool {
        self.capability >= (8, 0)
    }

    /// Makes this the calling thread's context.
    pub fn bind(&self) -> Result<()> {
        // SAFETY: we hold a reference to the context.
        check(unsafe { sys::cuCtxSetCurrent(self.handle) }, "selecting the GPU")
    }

    /// Waits for the stream.
    pub fn synchronize(&self) -> Result<()> {
        self.bind()?;
        // SAFETY: the stream outlives `self`.
        check(unsafe { sys::cuStreamSynchronize(self.stream) }, "running work on the GPU")
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: both handles are ours and are not used again. The driver lets queued work finish.
        unsafe {
            if self.owns_stream && self.bind().is_ok() {
                sys::cuStreamDestroy_v2(self.stream);
            }
            sys::cuDevicePrimaryCtxRelease_v2(self.device);
        }
    }
}
