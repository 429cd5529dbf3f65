//! One compiled kernel and its launch.

use std::ffi::{CString, c_void};
use std::sync::Arc;

use cudarc::driver::sys::{self, CUfunction, CUmodule};
use gsmax_core::{Error, Result};

use crate::context::Context;
use crate::driver::{check, query};
use crate::parameters::Field;

/// A block gets more shared memory than this only if its kernel has asked for it.
const USUAL_SHARED_BYTES: usize = 48 << 10;

/// The shape of a launch. The threads of a block are fixed by the kernel's source.
#[derive(Debug, Clone, Copy, Default)]
pub struct Grid {
    pub blocks: usize,
    pub shared_bytes: usize,
    /// All blocks run at once, so they may wait for each other.
    pub cooperative: bool,
}

impl Grid {
    pub fn blocks(blocks: usize) -> Self {
        Self { blocks, ..Self::default() }
    }
}

pub struct Kernel {
    name: String,
    threads: usize,
    argument_bytes: usize,
    module: CUmodule,
    function: CUfunction,
    context: Arc<Context>,
}

// SAFETY: the handles may be used from any thread on which the context is current, and every use
// binds it first.
unsafe impl Send for Kernel {}
// SAFETY: as above; launching does not change the kernel.
unsafe impl Sync for Kernel {}

impl Kernel {
    /// Has the driver compile this kernel alone, which takes a hundredth of compiling them all.
    pub fn load(context: &Arc<Context>, name: &str) -> Result<Self> {
        let missing = || Error::Unsupported(format!("there is no CUDA kernel {name}"));
        let entry = gsmax_kernels::find(name, context.is_ampere_or_later()).ok_or_else(missing)?;
        let ptx = CString::new(entry.ptx).map_err(|_| missing())?;
        let symbol = CString::new(name).map_err(|_| missing())?;
        let doing = format!("compiling the kernel {name}");
        context.bind()?;
        let mut kernel = Self {
            name: name.into(),
            threads: entry.threads,
            argument_bytes: entry.argument_bytes,
            // SAFETY: the PTX ends with a NUL.
            module: query(&doing, |to| unsafe { sys::cuModuleLoadData(to, ptx.as_ptr().cast()) })?,
            function: std::ptr::null_mut(),
            context: context.clone(),
        };
        // SAFETY: the module is alive, and the name ends with a NUL.
        kernel.function = query(&doing, |to| unsafe {
            sys::cuModuleGetFunction(to, kernel.module, symbol.as_ptr())
        })?;
        Ok(kernel)
    }

    /// The threads of a block.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Queues the kernel.
    ///
    /// # Safety
    /// `P` must be the kernel's struct, and every pointer must reach as far as it and the grid imply.
    pub unsafe fn launch<P: Field>(&self, grid: Grid, parameters: &P) -> Result<()> {
        assert_eq!(size_of::<P>(), self.argument_bytes, "the PTX of {} is stale", self.name);
        // SAFETY: the caller vouches for the struct.
        unsafe { self.launch_untyped(grid, std::ptr::from_ref(parameters).cast_mut().cast()) }
    }

    /// # Safety
    /// As [`launch`](Self::launch).
    unsafe fn launch_untyped(&self, grid: Grid, mut parameters: *mut c_void) -> Result<()> {
        let name = &self.name;
        let blocks = i32::try_from(grid.blocks).map_err(|_| {
            Error::Unsupported(format!("{name} would need {} blocks, above 2^31", grid.blocks))
        })? as u32;
        let (function, threads, shared) =
            (self.function, self.threads as u32, grid.shared_bytes as u32);
        let stream = self.context.stream;
        let fields = &raw mut parameters;
        self.context.bind()?;
        if grid.shared_bytes > USUAL_SHARED_BYTES {
            let limit = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            // SAFETY: the function is alive.
            check(unsafe { sys::cuFuncSetAttribute(function, limit, shared as i32) }, name)?;
        }
        // SAFETY: the one parameter has the size that the PTX declares, and the caller vouches for
        // its contents. The driver copies it before it returns.
        let result = unsafe {
            if grid.cooperative {
                sys::cuLaunchCooperativeKernel(
                    function, blocks, 1, 1, threads, 1, 1, shared, stream, fields,
                )
            } else {
                let extra = std::ptr::null_mut();
                sys::cuLaunchKernel(
                    function, blocks, 1, 1, threads, 1, 1, shared, stream, fields, extra,
                )
            }
        };
        check(result, name)
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        if self.context.synchronize().is_ok() {
            // SAFETY: the module is ours, and its launches have finished.
            unsafe { sys::cuModuleUnload(self.module) };
        }
    }
}
