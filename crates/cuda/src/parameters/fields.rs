//! What a kernel's struct can hold, and the host's values that stand for it.

use cudarc::driver::sys::CUtensorMap;
use gsmax_core::backend::Allocation;
use gsmax_core::{View, ViewMut};

#[cfg(test)]
use super::audit::Place;

/// A type that has a C++ counterpart.
///
/// # Safety
/// Its layout must be C's.
pub unsafe trait Field: Copy {
    #[cfg(test)]
    fn describe(place: Place);
}

/// A pointer to the GPU's memory.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Address(pub u64);

pub const NULL: Address = Address(0);

macro_rules! leaves {
    ($($type:ty: $counterpart:literal),+) => {$(
        // SAFETY: each is a number, a transparent wrapper of one, or the driver's own struct.
        unsafe impl Field for $type {
            #[cfg(test)]
            fn describe(place: Place) {
                place.leaf($counterpart);
            }
        }
    )+};
}
leaves!(u32: "u32", u64: "u64", f32: "float", Address: "void*", CUtensorMap: "TensorMap");

// SAFETY: an array is laid out as in C.
unsafe impl<T: Field, const N: usize> Field for [T; N] {
    #[cfg(test)]
    fn describe(place: Place) {
        (0..N).for_each(|index| T::describe(place.element(index, size_of::<T>())));
    }
}

/// A value that can fill a field of type `T`.
pub trait Argument<T> {
    fn argument(&self) -> T;
}

impl<T: Field> Argument<T> for T {
    fn argument(&self) -> T {
        *self
    }
}

macro_rules! arguments {
    ($(|$value:ident: $from:ty| -> $to:ty $body:block)+) => {$(
        impl Argument<$to> for $from {
            fn argument(&self) -> $to {
                let $value = self;
                $body
            }
        }
    )+};
}
arguments! {
    |flag: bool| -> u32 { u32::from(*flag) }
    |count: usize| -> u32 { u32::try_from(*count).expect("the op's checks bound it") }
    |count: usize| -> u64 { *count as u64 }
    |view: View<'_>| -> Address { Address(view.address()) }
    |view: ViewMut<'_>| -> Address { Address(view.view().address()) }
    |view: Option<View<'_>>| -> Address { view.map_or(NULL, |view| view.argument()) }
    |view: Option<ViewMut<'_>>| -> Address { view.as_ref().map_or(NULL, ViewMut::argument) }
    |block: Box<dyn Allocation>| -> Address { Address(block.address()) }
}
