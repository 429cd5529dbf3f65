//! A shared library, and the table of its functions.

use std::error::Error as _;
use std::fmt;
use std::path::Path;

/// A shared library that stays loaded for good, so that its functions can be kept.
pub(super) struct Library(std::mem::ManuallyDrop<libloading::Library>);

impl Library {
    pub fn open(path: &Path) -> Result<Self, String> {
        // SAFETY: this runs the initialisers of one of NVIDIA's libraries, which ask nothing of us.
        let library = unsafe { libloading::Library::new(path.as_os_str()) };
        let library = library.map_err(|error| explain(&path.display(), &error))?;
        Ok(Self(std::mem::ManuallyDrop::new(library)))
    }

    /// # Safety
    /// `F` must be the type of a pointer to the function `name`.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> Result<F, String> {
        // SAFETY: the caller vouches for the type.
        let symbol = unsafe { self.0.get::<F>(name) };
        symbol.map(|symbol| *symbol).map_err(|error| explain(&name, &error))
    }
}

fn explain(what: &dyn fmt::Display, error: &libloading::Error) -> String {
    format!("{what} did not load ({})", error.source().unwrap_or(error))
}

/// Declares `Api`, a library's functions. Statuses are plain integers, because a Rust enum must
/// not hold the values that a newer library may add.
macro_rules! api {
    ($($field:ident = $name:ident($($argument:ty),*) $(-> $output:ty)?;)+) => {
        /// The library's functions.
        pub(in crate::nvidia) struct Api {
            $(pub(super) $field: unsafe extern "C" fn($($argument),*) $(-> $output)?,)+
        }

        impl Api {
            pub fn load(library: &crate::nvidia::library::Library) -> Result<Self, String> {
                // SAFETY: each signature is the one in the library's header.
                unsafe { Ok(Self { $($field: library.function(stringify!($name))?,)+ }) }
            }
        }
    };
}
pub(super) use api;
