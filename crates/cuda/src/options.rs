//! The choices that are made when a GPU is opened.

/// How to open a GPU.
#[derive(Debug, Clone)]
pub struct Options {
    pub(crate) deterministic: bool,
    pub(crate) libraries: bool,
    /// Whether an op's kernels must pass its quick cases before they are used.
    pub(crate) proves: bool,
    pub(crate) pin_data_sets: bool,
    /// Whether Hopper gets our own kernels for the products that they cover.
    pub(crate) hopper: bool,
    /// Whether each op gets its simplest kernel, however slow.
    pub(crate) plain: bool,
    pub(crate) family: FamilyTuning,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            deterministic: true,
            libraries: true,
            proves: true,
            pin_data_sets: false,
            hopper: true,
            plain: false,
            family: FamilyTuning::DEFAULT,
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

    /// Gives each op the kernel that it falls back on last.
    #[doc(hidden)]
    #[must_use]
    pub fn plain(self) -> Self {
        Self { plain: true, ..self.without_hopper().libraries(false) }
    }

    /// Runs kernels without trying them first, for those who check them anyway.
    #[doc(hidden)]
    #[must_use]
    pub fn untried(self) -> Self {
        Self { proves: false, ..self }
    }
}

/// The same GPU with other kernels forced: a name, the start of the names of the ops that it
/// changes, and the options.
#[doc(hidden)]
pub fn variants(usual: Options) -> impl Iterator<Item = (&'static str, &'static str, Options)> {
    let products = [
        ("own", "conv", usual.clone().libraries(false).without_hopper()),
        ("own", "matmul", usual.clone().libraries(false).without_hopper()),
        ("no-hopper", "matmul", usual.clone().without_hopper()),
        ("no-hopper", "conv", usual.clone().without_hopper()),
        ("no-hopper", "linear", usual.clone().without_hopper()),
    ];
    let simplified = ["gsmax", "log_gsmax", "ground", "log_odds", "batch_norm", "attention"];
    let plain = simplified.map(|ops| ("plain", ops, usual.clone().plain()));
    let tiling = move |(name, family)| (name, "gsmax", Options { family, ..usual.clone() });
    FamilyTuning::VARIANTS.into_iter().map(tiling).chain(products).chain(plain)
}

/// The choices among the GSMax family's kernels that are worth comparing on a card.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FamilyTuning {
    /// Use the kernels that are compiled for one group size.
    pub specialised: bool,
    /// The shared memory that a tiled block aims for, over all its inputs.
    pub tile_bytes: usize,
}

impl FamilyTuning {
    const DEFAULT: Self = Self { specialised: true, tile_bytes: 24 << 10 };

    const VARIANTS: [(&'static str, Self); 3] = [
        ("any-size", Self { specialised: false, ..Self::DEFAULT }),
        ("small-tiles", Self { tile_bytes: 12 << 10, ..Self::DEFAULT }),
        ("large-tiles", Self { tile_bytes: 44 << 10, ..Self::DEFAULT }),
    ];
}
