//! The functions of cuDNN that are used, and what their statuses mean.

use std::ffi::{CStr, c_char, c_void};
use std::fmt;

use cudarc::cudnn::sys::{
    cudnnBackendAttributeName_t, cudnnBackendAttributeType_t, cudnnBackendDescriptor_t,
    cudnnBackendDescriptorType_t, cudnnHandle_t,
};
use cudarc::driver::sys::CUstream;
use gsmax_core::{Error, Result};

use crate::nvidia::library::api;

type Status = u32;

api! {
    get_version = cudnnGetVersion() -> usize;
    get_cudart_version = cudnnGetCudartVersion() -> usize;
    get_error_string = cudnnGetErrorString(Status) -> *const c_char;
    get_last_error_string = cudnnGetLastErrorString(*mut c_char, usize);
    create = cudnnCreate(*mut cudnnHandle_t) -> Status;
    destroy = cudnnDestroy(cudnnHandle_t) -> Status;
    set_stream = cudnnSetStream(cudnnHandle_t, CUstream) -> Status;
    create_descriptor = cudnnBackendCreateDescriptor(
        cudnnBackendDescriptorType_t, *mut cudnnBackendDescriptor_t
    ) -> Status;
    destroy_descriptor = cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t) -> Status;
    set_attribute = cudnnBackendSetAttribute(
        cudnnBackendDescriptor_t, cudnnBackendAttributeName_t, cudnnBackendAttributeType_t,
        i64, *const c_void
    ) -> Status;
    get_attribute = cudnnBackendGetAttribute(
        cudnnBackendDescriptor_t, cudnnBackendAttributeName_t, cudnnBackendAttributeType_t,
        i64, *mut i64, *mut c_void
    ) -> Status;
    finalize = cudnnBackendFinalize(cudnnBackendDescriptor_t) -> Status;
    execute = cudnnBackendExecute(
        cudnnHandle_t, cudnnBackendDescriptor_t, cudnnBackendDescriptor_t
    ) -> Status;
}

impl Api {
    pub fn version(&self) -> String {
        let version = self.version_number();
        format!("{}.{}.{}", version / 10_000, self.minor_version(), version % 100)
    }

    pub fn minor_version(&self) -> usize {
        self.version_number() / 100 % 100
    }

    fn version_number(&self) -> usize {
        // SAFETY: the call has no preconditions.
        unsafe { (self.get_version)() }
    }

    /// The major version of CUDA that this cuDNN was built for.
    pub fn cuda_version(&self) -> usize {
        // SAFETY: the call has no preconditions.
        unsafe { (self.get_cudart_version)() / 1000 }
    }

    pub(super) fn check(&self, action: fmt::Arguments, status: Status) -> Result<()> {
        if status == 0 {
            return Ok(());
        }
        let mut detail = [0u8; 512];
        // SAFETY: cuDNN writes no more than the size that it is given, and has a static name for
        // any status.
        let name = unsafe {
            (self.get_last_error_string)(detail.as_mut_ptr().cast(), detail.len() - 1);
            CStr::from_ptr((self.get_error_string)(status)).to_string_lossy()
        };
        let detail = CStr::from_bytes_until_nul(&detail).unwrap_or_default().to_string_lossy();
        let detail = detail.split_whitespace().collect::<Vec<_>>().join(" ");
        Err(Error::Device(format!("cuDNN failed to {action} with {name} ({detail})")))
    }
}
