//! The one struct that each kernel takes.
//!
//! Each is declared here as in the kernel's source, and a test has a C++ compiler confirm the name,
//! type and offset of every field. The struct also names its kernels, so it reaches no others.

#[cfg(test)]
pub mod audit;
mod fields;

pub use fields::{Address, Argument, Field, NULL};

/// The struct of the kernels whose names start with `KERNELS`.
pub trait Parameters: Field {
    const KERNELS: &str;
}

/// Declares the counterparts of C++ structs. A field named `base` stands for the base class.
macro_rules! structs {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident $(<$($generic:ident),+>)? { $($field:ident: $type:ty),+ $(,)? }
    )+) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $visibility struct $name $(<$($generic),+>)? {
            $(pub $field: $type),+
        }

        // SAFETY: it is `repr(C)`, and so is each field.
        unsafe impl $(<$($generic: Field),+>)? Field for $name $(<$($generic),+>)? {
            #[cfg(test)]
            fn describe(place: $crate::parameters::audit::Place) {
                $(<$type>::describe(place.field(stringify!($field), std::mem::offset_of!(Self, $field)));)+
            }
        }
    )+};
}

/// Says which kernels take each struct, and tests that they agree with it. A kernel has the first
/// struct that fits its name.
macro_rules! kernels {
    ($($start:ident: $type:ty),+ $(,)?) => {
        $(impl $crate::parameters::Parameters for $type {
            const KERNELS: &str = stringify!($start);
        })+

        #[test]
        fn the_kernels_declare_the_same_structs() {
            use $crate::parameters::audit;
            audit::confirm(&[$(audit::Expected::of::<$type>()),+]).unwrap();
        }
    };
}

/// A struct literal in which each value is converted to its field's type.
macro_rules! fill {
    ($name:ident { $($field:ident $(: $value:expr)?),+ $(,)? }) => {
        $name { $($field: $crate::parameters::Argument::argument(&fill!(@ $field $($value)?))),+ }
    };
    (@ $field:ident) => { $field };
    (@ $field:ident $value:expr) => { $value };
}
pub(crate) use {fill, kernels, structs};
