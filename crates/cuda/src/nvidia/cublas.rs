//! Matrix products: 1×1 convolutions with no stride, and linear layers.

use std::ffi::{CStr, c_char, c_int, c_void};

use cudarc::cublas::sys::cublasOperation_t::{CUBLAS_OP_N, CUBLAS_OP_T};
use cudarc::cublas::sys::{
    cublasComputeType_t, cublasGemmAlgo_t, cublasHandle_t, cublasMath_t, cublasOperation_t,
    cublasStatus_t, cudaDataType, libraryPropertyType,
};
use cudarc::driver::sys::CUstream;
use gsmax_core::{DType, Error, Result, View};

use super::library::api;
use super::problem::{Operands, Pass, Problem};
use super::workspace::Workspace;
use crate::gpu::Gpu;

type Status = u32;

const SUCCESS: Status = cublasStatus_t::CUBLAS_STATUS_SUCCESS as Status;
const ALLOC_FAILED: Status = cublasStatus_t::CUBLAS_STATUS_ALLOC_FAILED as Status;
const ARCH_MISMATCH: Status = cublasStatus_t::CUBLAS_STATUS_ARCH_MISMATCH as Status;
const NOT_SUPPORTED: Status = cublasStatus_t::CUBLAS_STATUS_NOT_SUPPORTED as Status;

api! {
    get_property = cublasGetProperty(libraryPropertyType, *mut c_int) -> Status;
    get_status_name = cublasGetStatusName(Status) -> *const c_char;
    create = cublasCreate_v2(*mut cublasHandle_t) -> Status;
    destroy = cublasDestroy_v2(cublasHandle_t) -> Status;
    set_stream = cublasSetStream_v2(cublasHandle_t, CUstream) -> Status;
    set_math_mode = cublasSetMathMode(cublasHandle_t, cublasMath_t) -> Status;
    set_workspace = cublasSetWorkspace_v2(cublasHandle_t, *mut c_void, usize) -> Status;
    gemm = cublasGemmEx(
        cublasHandle_t, cublasOperation_t, cublasOperation_t, c_int, c_int, c_int,
        *const f32, *const c_void, cudaDataType, c_int, *const c_void, cudaDataType, c_int,
        *const f32, *mut c_void, cudaDataType, c_int,
        cublasComputeType_t, cublasGemmAlgo_t
    ) -> Status;
}

impl Api {
    pub fn version(&self) -> String {
        use libraryPropertyType::{MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL};
        let parts = [MAJOR_VERSION, MINOR_VERSION, PATCH_LEVEL].map(|property| {
            let mut value = 0;
            // SAFETY: `value` is writable. The call only fails on an unknown property.
            unsafe { (self.get_property)(property, &mut value) };
            value.to_string()
        });
        parts.join(".")
    }

    fn check(&self, call: &str, status: Status) -> Result<()> {
        // SAFETY: cuBLAS has a static name for any status.
        let name = || unsafe { CStr::from_ptr((self.get_status_name)(status)) }.to_string_lossy();
        match status {
            SUCCESS => Ok(()),
            ALLOC_FAILED => Err(Error::OutOfMemory(
                "cuBLAS ran out of GPU memory; use a smaller batch, or free the GPU".into(),
            )),
            _ => Err(Error::Device(format!("{call} failed with {}", name()))),
        }
    }
}

/// A cuBLAS handle on one GPU's stream.
pub(super) struct Cublas {
    api: &'static Api,
    handle: cublasHandle_t,
    /// Constant, since cuBLAS picks its kernels, and so its rounding, by the room that it is given.
    workspace_bytes: usize,
}

// SAFETY: a handle may move between threads. Each use makes its context current first.
unsafe impl Send for Cublas {}

impl Cublas {
    /// `gpu` must be bound.
    pub fn new(api: &'static Api, gpu: &Gpu) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: `handle` is writable.
        api.check("cublasCreate", unsafe { (api.create)(&mut handle) })?;
        // The sizes that NVIDIA recommends from Hopper on, and before it.
        let workspace_bytes = if gpu.capability().0 >= 9 { 32 << 20 } else { 4 << 20 };
        let cublas = Self { api, handle, workspace_bytes };
        // SAFETY: the handle and the stream are alive, and belong to one context.
        api.check("cublasSetStream", unsafe { (api.set_stream)(handle, gpu.stream()) })?;
        // A flag on top of the default mode, which is 0 and does not use TF32.
        let mode = cublasMath_t::CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
        // SAFETY: the handle is alive.
        api.check("cublasSetMathMode", unsafe { (api.set_math_mode)(handle, mode) })?;
        Ok(cublas)
    }

    /// Queues the pass of a matrix product, or returns `false` if cuBLAS has no kernel for it.
    pub fn multiply(
        &self,
        gpu: &Gpu,
        workspace: &mut Workspace,
        problem: &Problem,
        Operands { x, w, y }: Operands,
    ) -> Result<bool> {
        // With a workspace of ours, cuBLAS adds no allocations to a captured graph.
        let scratch = workspace.reserve(gpu, self.workspace_bytes)? as *mut c_void;
        // SAFETY: the workspace has that many bytes, and is set again before each product.
        let status =
            unsafe { (self.api.set_workspace)(self.handle, scratch, self.workspace_bytes) };
        self.api.check("cublasSetWorkspace", status)?;

        // cuBLAS reads columns where we store rows, so it sees xᵀ, wᵀ and yᵀ.
        let shape = problem.shape;
        let pixels = shape.batch * shape.height * shape.width;
        let [pixels, inputs, outputs] = [pixels, shape.channels, shape.filters].map(|n| n as c_int);
        let [x, w, y] = [(x, inputs), (w, inputs), (y, outputs)].map(Matrix::new);
        let ((op_a, a), (op_b, b), c, [m, n, k]) = match problem.pass {
            Pass::Forward => ((CUBLAS_OP_T, w), (CUBLAS_OP_N, x), y, [outputs, pixels, inputs]),
            Pass::BackwardData => {
                ((CUBLAS_OP_N, w), (CUBLAS_OP_N, y), x, [inputs, pixels, outputs])
            }
            Pass::BackwardFilter => {
                ((CUBLAS_OP_N, x), (CUBLAS_OP_T, y), w, [inputs, outputs, pixels])
            }
        };
        // SAFETY: the op's checks hold each matrix to these sizes, which are below 2³¹. The
        // scalars have the compute type, and are read before the call returns.
        #[rustfmt::skip]
        let status = unsafe {
            (self.api.gemm)(
                self.handle, op_a, op_b, m, n, k,
                &1.0, a.address, a.dtype, a.pitch, b.address, b.dtype, b.pitch,
                &0.0, c.address, c.dtype, c.pitch,
                cublasComputeType_t::CUBLAS_COMPUTE_32F, cublasGemmAlgo_t::CUBLAS_GEMM_DFALT,
            )
        };
        match status {
            NOT_SUPPORTED | ARCH_MISMATCH => Ok(false),
            _ => self.api.check("cublasGemmEx", status).map(|()| true),
        }
    }
}

impl Drop for Cublas {
    fn drop(&mut self) {
        // SAFETY: the handle is alive, and is not used again.
        unsafe { (self.api.destroy)(self.handle) };
    }
}

struct Matrix {
    address: *mut c_void,
    dtype: cudaDataType,
    /// Elements from one of our rows to the next: cuBLAS's leading dimension.
    pitch: c_int,
}

impl Matrix {
    fn new((view, pitch): (View, c_int)) -> Self {
        let dtype = match view.dtype() {
            DType::F16 => cudaDataType::CUDA_R_16F,
            DType::BF16 => cudaDataType::CUDA_R_16BF,
            _ => cudaDataType::CUDA_R_32F,
        };
        Self { address: view.address() as *mut c_void, dtype, pitch }
    }
}
