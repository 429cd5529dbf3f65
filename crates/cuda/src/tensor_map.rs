//! Describes a tensor to Hopper's copy engine.

use cudarc::driver::sys::{self, CUtensorMap};
use gsmax_core::{Result, View};

use crate::driver::check;
use crate::gpu::Gpu;

/// A `TensorMap` for boxes of a dense 16-bit tensor, which land swizzled in lines of 64 or 128
/// bytes. Both lists of sizes start with the innermost axis.
pub fn tensor_map(
    gpu: &Gpu,
    tensor: View,
    sizes: [usize; 4],
    box_sizes: [usize; 4],
) -> Result<CUtensorMap> {
    debug_assert_eq!(sizes.iter().product::<usize>() * size_of::<u16>(), tensor.bytes());
    let strides =
        [1, 2, 3].map(|axis| (sizes[..axis].iter().product::<usize>() * size_of::<u16>()) as u64);
    let mut map = CUtensorMap { opaque: [0; 16] };
    let swizzle = match box_sizes[0] * size_of::<u16>() {
        64 => sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_64B,
        _ => sys::CUtensorMapSwizzle::CU_TENSOR_MAP_SWIZZLE_128B,
    };
    gpu.bind()?;
    // SAFETY: each array has the length that a rank of 4 implies, and the tensor is not touched.
    let result = unsafe {
        sys::cuTensorMapEncodeTiled(
            &mut map,
            sys::CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_UINT16,
            4,
            std::ptr::without_provenance_mut(tensor.address() as usize),
            sizes.map(|size| size as u64).as_ptr(),
            strides.as_ptr(),
            box_sizes.map(|size| size as u32).as_ptr(),
            [1; 4].as_ptr(),
            sys::CUtensorMapInterleave::CU_TENSOR_MAP_INTERLEAVE_NONE,
            swizzle,
            sys::CUtensorMapL2promotion::CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
            sys::CUtensorMapFloatOOBfill::CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
        )
    };
    check(result, "describing a tensor to the copy engine")?;
    Ok(map)
}

/// The map of a matrix of so many `rows`, in boxes of so many rows and columns.
pub fn matrix_map(
    gpu: &Gpu,
    values: View,
    rows: usize,
    [down, across]: [usize; 2],
) -> Result<CUtensorMap> {
    tensor_map(gpu, values, [values.len() / rows, rows, 1, 1], [across, down, 1, 1])
}
