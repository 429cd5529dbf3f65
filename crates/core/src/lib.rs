//! Dtypes, groups, op descriptions and the device interface of gsmax.
//!
//! An op is a plain struct that names its settings, inputs and outputs. [`Device::run`] checks it
//! and hands it to a back end; `gsmax-cpu` and `gsmax-cuda` provide the devices. A [`Buffer`] is memory
//! on a device, which an op reads through a [`View`] and writes through a [`ViewMut`].
//!
//! The ops that only networks use, and the contract between a device and its back end, are hidden
//! from these pages, so that adding an op breaks no one.

mod device;
mod dtype;
mod error;
mod groups;
mod memory;
pub mod ops;
mod plan;
pub mod rng;
mod sequences;
mod temperature;

#[doc(hidden)]
pub mod backend;
#[doc(hidden)]
pub mod pool;

pub use device::Device;
pub use dtype::{DType, Element, Float};
pub use error::{Error, Result};
pub use groups::Groups;
pub use half::{bf16, f16};
pub use memory::{Buffer, Location, View, ViewMut};
#[doc(hidden)]
pub use sequences::Sequences;
pub use temperature::Temperature;
