//! Loads a cuDNN and a cuBLAS that suit each other and the driver, or says why there are none.
//!
//! The libraries load each other by name, which finds the wrong copy or none unless they are on
//! the loader's path. A name matches a library that is loaded already, so each is loaded here
//! first, from its full path. `libcudnn.so` itself is left out: it only forwards calls, and aborts
//! the process when it cannot.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gsmax_core::Error;

use super::library::Library;
use super::locate::{self, Place, VARIABLE};
use super::{cublas, cudnn};
use crate::driver;

const CUDNN: &str = "libcudnn_graph.so.9";
const CUDNN_PARTS: [&str; 3] = [
    "libcudnn_engines_precompiled.so.9",
    "libcudnn_engines_runtime_compiled.so.9",
    "libcudnn_heuristic.so.9",
];
const OLD_CUDNNS: [&str; 2] = ["libcudnn.so.8", "libcudnn.so.7"];
/// The major versions of CUDA whose cuBLAS has the interface that is used here.
const CUDA_VERSIONS: [usize; 2] = [12, 13];

/// NVIDIA dropped the cards before Turing, such as the V100, from CUDA 13 and from cuDNN 9.11.
const TURING: (i32, i32) = (7, 5);
const LAST_CUDA_FOR_VOLTA: usize = 12;
const LAST_MINOR_FOR_VOLTA: usize = 10;

/// Why the libraries are not used. It displays as one line that also says how to get them.
/// That is into a folder of their own: the wheels for CUDA 12 and 13 share their file names, so one
/// would overwrite the other, which PyTorch may need.
#[derive(Debug, Clone)]
pub(crate) struct Missing {
    cause: String,
    driver_cuda: usize,
    is_for_volta: bool,
}

impl Missing {
    fn new(cause: String, driver_cuda: usize) -> Self {
        Self { cause, driver_cuda, is_for_volta: false }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [oldest, .., newest] = CUDA_VERSIONS;
        let package = match self.is_for_volta {
            true => {
                format!("\"nvidia-cudnn-cu{LAST_CUDA_FOR_VOLTA}<9.{}\"", LAST_MINOR_FOR_VOLTA + 1)
            }
            false => format!("nvidia-cudnn-cu{}", self.driver_cuda.clamp(oldest, newest)),
        };
        write!(
            f,
            "{}, so convolutions run on gsmax's own, slower kernels; for the fast path, run `pip \
             install --target DIR {package}` and set {VARIABLE}=DIR",
            self.cause.replace('\n', " "),
        )
    }
}

/// The functions of both libraries.
pub(super) struct Installation {
    pub cudnn: cudnn::Api,
    pub cublas: cublas::Api,
    folder: PathBuf,
    driver_cuda: usize,
}

impl Installation {
    /// The process's libraries, if they support a card of this compute capability.
    pub fn for_card(capability: (i32, i32)) -> Result<&'static Self, Missing> {
        let is_for_volta = capability < TURING;
        let supporting = |found: &'static Self| {
            let has_volta = found.cudnn.minor_version() <= LAST_MINOR_FOR_VOLTA
                && found.cudnn.cuda_version() <= LAST_CUDA_FOR_VOLTA;
            if has_volta || !is_for_volta {
                return Ok(found);
            }
            let (build, folder) = (found.cudnn_build(), found.folder.display());
            let cause = format!("cuDNN {build} (in {folder}) no longer supports this card");
            Err(Missing::new(cause, found.driver_cuda))
        };
        Self::get().and_then(supporting).map_err(|missing| Missing { is_for_volta, ..missing })
    }

    /// The same for the whole process, since cuDNN cannot be unloaded.
    fn get() -> Result<&'static Self, Missing> {
        static FOUND: OnceLock<Result<Installation, Missing>> = OnceLock::new();
        let found = FOUND.get_or_init(|| {
            // A driver runs every minor version of the newest major version that it knows.
            let driver_cuda = driver::version().unwrap_or_default() as usize / 1000;
            Self::find(driver_cuda).map_err(|cause| Missing::new(cause, driver_cuda))
        });
        found.as_ref().map_err(Missing::clone)
    }

    /// Everything about cuDNN that its engines and their results depend on.
    pub fn cudnn_build(&self) -> String {
        format!("{} for CUDA {}", self.cudnn.version(), self.cudnn.cuda_version())
    }

    pub fn failed_to_start(&self, capability: (i32, i32), cause: Error) -> Missing {
        let cause = format!("{self} (in {}) did not start: {cause}", self.folder.display());
        Missing { cause, driver_cuda: self.driver_cuda, is_for_volta: capability < TURING }
    }

    /// Only one cuDNN can be tried, so places are first judged by the names of their files.
    fn find(driver_cuda: usize) -> Result<Self, String> {
        let mut first_flaw = None;
        for place in locate::places() {
            match inspect(&place, driver_cuda) {
                Ok(Some(cudnn)) => return Self::open(&place, &cudnn, driver_cuda),
                Ok(None) => {}
                Err(flaw) => first_flaw = first_flaw.or(Some(flaw)),
            }
        }
        Err(first_flaw.unwrap_or_else(|| match std::env::var(VARIABLE) {
            Ok(named) if !named.is_empty() => format!("cuDNN 9 was not found in {named}"),
            _ => "cuDNN 9 was not found".into(),
        }))
    }

    fn open(place: &Place, cudnn_path: &Path, driver_cuda: usize) -> Result<Self, String> {
        let cudnn = cudnn::Api::load(&Library::open(cudnn_path)?)?;
        let cuda = cudnn.cuda_version();
        let mismatch = |flaw| format!("{} is for CUDA {cuda}, but {flaw}", cudnn_path.display());
        if cuda > driver_cuda {
            return Err(mismatch(format!("the driver only supports CUDA {driver_cuda}")));
        }
        let cublas_path =
            (place.find(&cublas_name(cuda)).filter(|_| CUDA_VERSIONS.contains(&cuda)))
                .ok_or_else(|| mismatch("the cuBLAS with it is not".into()))?;
        Library::open(&cublas_path.with_file_name(format!("libcublasLt.so.{cuda}")))?;
        let cublas = cublas::Api::load(&Library::open(&cublas_path)?)?;

        // Without NVRTC, cuDNN only lacks the engines that it compiles at run time.
        if let Some(nvrtc) = place.find(&format!("libnvrtc.so.{cuda}")) {
            let builtins = format!("libnvrtc-builtins.so.{cuda}.");
            for path in locate::starting_with(folder_of(&nvrtc), &builtins).iter().chain([&nvrtc]) {
                Library::open(path).ok();
            }
        }
        for part in CUDNN_PARTS {
            Library::open(&cudnn_path.with_file_name(part))?;
        }
        Ok(Self { cudnn, cublas, folder: folder_of(cudnn_path).into(), driver_cuda })
    }
}

impl fmt::Display for Installation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cuDNN {}, cuBLAS {}", self.cudnn.version(), self.cublas.version())
    }
}

/// The path of the place's cuDNN if it has one, or what is plainly wrong with it.
fn inspect(place: &Place, driver_cuda: usize) -> Result<Option<PathBuf>, String> {
    let Some(cudnn) = place.find(CUDNN) else {
        return match OLD_CUDNNS.iter().find_map(|name| place.find(name)) {
            Some(old) => Err(format!("{} is older than cuDNN 9", old.display())),
            None => Ok(None),
        };
    };
    let folder = folder_of(&cudnn).display();
    if let Some(part) = CUDNN_PARTS.iter().find(|part| !cudnn.with_file_name(part).is_file()) {
        return Err(format!("the cuDNN in {folder} lacks {part}"));
    }
    match CUDA_VERSIONS.into_iter().find(|&cuda| place.find(&cublas_name(cuda)).is_some()) {
        None => Err(format!("the cuDNN in {folder} has no cuBLAS 12 or 13 with it")),
        Some(cuda) if cuda > driver_cuda => Err(format!(
            "the cuDNN in {folder} comes with CUDA {cuda}, but the driver only supports CUDA \
             {driver_cuda}"
        )),
        Some(_) => Ok(Some(cudnn)),
    }
}

fn cublas_name(cuda: usize) -> String {
    format!("libcublas.so.{cuda}")
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
