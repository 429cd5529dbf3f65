//! The arithmetic that a user may ask for, and what it comes to on a device.

use gsmax_autograd::Arithmetic;
use gsmax_core::ops::linear::Rounding;
use gsmax_core::{DType, Device, Location};
use serde::{Deserialize, Serialize};

/// The arithmetic of a network's layers. The weights that it stores are always `f32`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Precision {
    /// Training takes `bf16` on a GPU that has it, and otherwise `f32`. A pretrained transformer
    /// takes 8 bits if it is known to keep its features in them, and otherwise 16. In a model file this
    /// means 16.
    #[default]
    Auto,
    /// 32 bits.
    F32,
    /// 16 bits, with the range of `f32`.
    Bf16,
    /// For a pretrained transformer: `f16` on a GPU, and 16-bit integers on an x86 processor.
    #[serde(rename = "16")]
    Bits16,
    /// For a pretrained transformer: 8-bit integers on a processor that multiplies those faster, and
    /// otherwise 16 bits.
    Int8,
}

impl Precision {
    /// What it comes to when a transformer only encodes.
    pub(crate) fn arithmetic(self, device: &Device) -> Arithmetic {
        let dtype = match (self, device.location()) {
            (Self::F32 | Self::Bf16, _) | (_, Location::Host) => self.dtype(device),
            // It has three more bits than `bf16`, and range enough for these networks.
            _ => DType::F16,
        };
        let rounding = match self {
            Self::F32 => Rounding::None,
            Self::Int8 if device.backend().multiplies_bytes() => Rounding::Bits8,
            _ => Rounding::Bits16,
        };
        Arithmetic { dtype, rounding }
    }

    /// What it comes to when a transformer trains on a device.
    pub fn tuning_dtype(self, device: &Device) -> DType {
        if self != Self::F32 && device.backend().multiplies_bf16() {
            DType::BF16
        } else {
            self.dtype(device)
        }
    }

    /// What it comes to when any other network does.
    pub fn dtype(self, device: &Device) -> DType {
        match self {
            Self::Bf16 => DType::BF16,
            Self::F32 => DType::F32,
            _ if device.backend().favours_bf16() => DType::BF16,
            _ => DType::F32,
        }
    }
}
