//! The kernels of a GPU, under one choice of [`Options`]. The ops are implemented on this.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use gsmax_core::Result;
use gsmax_core::backend::Allocation;

use crate::context::Context;
use crate::gpu::{Gpu, lock};
use crate::nvidia::{Libraries, Missing};
use crate::options::Options;

/// Of the launches, and of the kernels themselves.
pub const KERNELS_VERSION: [&str; 2] = [env!("GSMAX_FINGERPRINT"), gsmax_kernels::FINGERPRINT];

/// Clones share one stream and its memory.
#[derive(Clone)]
pub struct Cuda {
    /// Loaded on first use, which spares users of GSMax alone. Dropped before the GPU.
    libraries: Arc<OnceLock<Result<Mutex<Libraries>, Missing>>>,
    pub gpu: Arc<Gpu>,
    pub options: Options,
    /// The word on which cooperative grids meet.
    pub arrivals: Arc<dyn Allocation>,
}

impl Cuda {
    pub fn new(context: Context, options: Options) -> Result<Self> {
        let gpu = Arc::new(Gpu::new(context));
        Ok(Self { libraries: Arc::default(), arrivals: gpu.upload(&[0])?.into(), gpu, options })
    }

    /// The same stream, with other kernels.
    pub fn with(&self, options: Options) -> Self {
        Self { options, ..self.clone() }
    }

    /// cuDNN and cuBLAS, if they are wanted and can be found.
    pub fn libraries(&self) -> Option<MutexGuard<'_, Libraries>> {
        self.search()?.as_ref().ok().map(lock)
    }

    /// Why they are not in use, if they are wanted.
    pub fn missing_libraries(&self) -> Option<&Missing> {
        self.search()?.as_ref().err()
    }

    fn search(&self) -> Option<&Result<Mutex<Libraries>, Missing>> {
        let load = || Libraries::load(&self.gpu, self.options.deterministic).map(Mutex::new);
        self.options.libraries.then(|| self.libraries.get_or_init(load))
    }
}
