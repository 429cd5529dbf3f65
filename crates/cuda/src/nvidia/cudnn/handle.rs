//! The handle that cuDNN's calls take.

use cudarc::cudnn::sys::cudnnHandle_t;
use gsmax_core::Result;

use super::api::Api;

/// A cuDNN handle on one GPU.
pub(in crate::nvidia) struct Cudnn {
    pub(super) api: &'static Api,
    pub(super) handle: cudnnHandle_t,
}

// SAFETY: a handle may move between threads. Each use makes its context current first.
unsafe impl Send for Cudnn {}

impl Cudnn {
    /// For the GPU that is bound.
    pub(super) fn new(api: &'static Api) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: `handle` is writable.
        api.check(format_args!("start"), unsafe { (api.create)(&mut handle) })?;
        Ok(Self { api, handle })
    }
}

impl Drop for Cudnn {
    fn drop(&mut self) {
        // SAFETY: the handle is alive, and is not used again.
        unsafe { (self.api.destroy)(self.handle) };
    }
}
