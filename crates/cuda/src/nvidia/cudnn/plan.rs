//! An engine that is ready to run.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::cudnn::sys::cudnnBackendAttributeName_t::*;
use cudarc::cudnn::sys::cudnnBackendDescriptorType_t::*;
use gsmax_core::{Result, View};

use super::descriptor::Descriptor;
use super::graph::{Config, TENSOR_IDS};
use super::handle::Cudnn;
use crate::convert::convert;
use crate::gpu::Gpu;
use crate::nvidia::problem::Operands;
use crate::nvidia::workspace::Workspace;

pub(in crate::nvidia) struct Plan {
    descriptor: Arc<Descriptor>,
    pub workspace_bytes: usize,
}

impl Plan {
    /// This is where an engine that compiles at run time does so.
    pub fn new(cudnn: &Cudnn, config: &Config) -> Result<Self> {
        let descriptor = Descriptor::new(cudnn.api, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)?
            .with_part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, &config.descriptor)?
            .with(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, &[cudnn.handle])?
            .finalize()?;
        let workspace_bytes =
            descriptor.value::<i64>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE)? as usize;
        Ok(Self { descriptor, workspace_bytes })
    }

    /// Queues the pass. The operands must be those of the problem that this was planned for.
    pub fn run(
        &self,
        gpu: &Gpu,
        cudnn: &Cudnn,
        workspace: &mut Workspace,
        operands: Operands,
    ) -> Result<()> {
        let scratch = workspace.reserve(gpu, self.workspace_bytes)?;
        let (w, dtype) = (operands.w, operands.x.dtype());
        if w.dtype() == dtype {
            return self.execute(gpu, cudnn, operands, scratch);
        }
        // cuDNN suggests no engine that writes an f32 filter gradient from 16-bit tensors.
        let block = gpu.allocate(w.len() * dtype.size())?;
        // SAFETY: the block has room for the elements, and the engine writes them all before the
        // cast reads them. Whatever reuses the block is queued behind both.
        let narrow = unsafe { View::from_raw_parts(w.location(), block.address(), dtype, w.len()) };
        self.execute(gpu, cudnn, Operands { w: narrow, ..operands }, scratch)?;
        convert(gpu, narrow, w)
    }

    fn execute(&self, gpu: &Gpu, cudnn: &Cudnn, operands: Operands, scratch: u64) -> Result<()> {
        let pointer = |address: u64| address as *mut c_void;
        let arguments = Descriptor::new(cudnn.api, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)?
            .with(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, &[pointer(scratch)])?
            .with(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, &operands.addresses().map(pointer))?
            .with(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, &TENSOR_IDS)?
            .finalize()?;
        // SAFETY: the handle and the stream are alive, and belong to one context.
        let status = unsafe { (cudnn.api.set_stream)(cudnn.handle, gpu.stream()) };
        cudnn.api.check(format_args!("take a stream"), status)?;
        // SAFETY: the operands have the sizes, types and alignments that the plan was made for,
        // and the workspace is as large as it asked.
        let status =
            unsafe { (cudnn.api.execute)(cudnn.handle, self.descriptor.raw(), arguments.raw()) };
        cudnn.api.check(format_args!("run a convolution"), status)
    }
}
