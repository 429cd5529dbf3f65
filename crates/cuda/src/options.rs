//! The choices that are made when a GPU is opened.

/// How to open a GPU.
#[derive(Debug, Clone)]
pub struct Options {
    pub(crate) deterministic: bool,
    pub(crate) libraries: bool,
    pub(crate) pin_data_sets: bool,
    /// Whether Hopper gets our own kernels for the products that they cover.
    pub(crate) hopper: bool,
    pub(crate) gsmax: GsmaxTuning,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            deterministic: true,
            libraries: true,
            pin_data_sets: false,
            hopper: true,
            gsmax: GsmaxTuning::DEFAULT,
        }
    }
}

impl Options {
    /// Whether cuDNN may use only algorithms that give the same bits each time. The default is yes.
    #[must_use]
    pub fn deterministic(self, deterministic: bool) -> Self {
        Self { deterministic, ..self }
    }

    /// Whether to look for cuDNN and cuBLAS. The default is yes.
    #[must_use]
    pub fn libraries(self, libraries: bool) -> Self {
        Self { libraries, ..self }
    }

    /// Treats every data set as too large for the GPU.
    #[doc(hidden)]
    #[must_use]
    pub fn pin_data_sets(self) -> Self {
        Self { pin_data_sets: true, ..self }
    }

    /// Gives Hopper the kernels that other cards get.
    #[doc(hidden)]
    #[must_use]
    pub fn without_hopper(self) -> Self {
        Self { hopper: false, ..self }
    }
}

/// The same GPU with other kernels forced: a name, the start of the names of the ops that it
/// changes, and the options.
#[doc(hidden)]
pub fn variants(usual: Options) -> impl Iterator<Item = (&'static str, &'static str, Options)> {
    let products = [
        ("own", "conv", usual.clone().libraries(false).without_hopper()),
        ("no-hopper", "conv", usual.clone().without_hopper()),
        ("no-hopper", "linear", usual.clone().without_hopper()),
    ];
    let tiling = move |(name, gsmax)| (name, "gsmax", Options { gsmax, ..usual.clone() });
    GsmaxTuning::VARIANTS.into_iter().map(tiling).chain(products)
}

/// The choices among GSMax kernels that are worth comparing on a card.
#[derive(Debug, Clone, Copy)]
pub(crate) struct GsmaxTuning {
    /// Use the kernels that are compiled for one group size.
    pub specialised: bool,
    /// The shared memory that a tiled block aims for, over all its inputs.
    pub tile_bytes: usize,
}

impl GsmaxTuning {
    const DEFAULT: Self = Self { specialised: true, tile_bytes: 24 << 10 };

    const VARIANTS: [(&'static str, Self); 3] = [
        ("any-size", Self { specialised: false, ..Self::DEFAULT }),
        ("small-tiles", Self { tile_bytes: 12 << 10, ..Self::DEFAULT }),
        ("large-tiles", Self { tile_bytes: 44 << 10, ..Self::DEFAULT }),
    ];
}
