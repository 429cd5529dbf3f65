//! The verdicts in the user's cache. Each has a small file, so that processes never share one.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::backend::{Cuda, KERNELS_VERSION};
use crate::{cache, driver};

const VERSION: u32 = 1;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Passed,
    /// The first case that failed, and how.
    Failed(String),
}

#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    setup: String,
    verdict: Verdict,
}

pub fn folder() -> Option<PathBuf> {
    Some(cache::folder()?.join("cards"))
}

/// The place of the verdict on one op's kernels.
pub struct VerdictFile {
    path: Option<PathBuf>,
    /// All that the verdict depends on.
    setup: String,
}

impl VerdictFile {
    pub fn of(cuda: &Cuda, op: &str) -> Self {
        // Loading the libraries is slow, so only the ops that call them ask for their versions.
        let libraries = match ["conv", "linear", "matmul"].iter().any(|it| op.starts_with(it)) {
            true => cuda.libraries().map(|libraries| libraries.describe()),
            false => None,
        };
        let (gpu, kernels, options) = (&cuda.gpu, KERNELS_VERSION, &cuda.options);
        let card = (gpu.name(), gpu.capability(), gpu.multiprocessors());
        let setup = format!("{card:?} {} {kernels:?} {libraries:?} {options:?}", driver::build());
        let mut hasher = DefaultHasher::new();
        setup.hash(&mut hasher);
        Self {
            path: folder().map(|it| it.join(format!("{op}-{:016x}.json", hasher.finish()))),
            setup,
        }
    }

    /// A file that is missing or damaged holds no verdict.
    pub fn read(&self) -> Option<Verdict> {
        let record: Record = serde_json::from_slice(&fs::read(self.path.as_ref()?).ok()?).ok()?;
        (record.version == VERSION && record.setup == self.setup).then_some(record.verdict)
    }

    /// Without a cache, the next process only has to try the kernels again.
    pub fn write(&self, verdict: &Verdict) {
        let record =
            Record { version: VERSION, setup: self.setup.clone(), verdict: verdict.clone() };
        let json =
            serde_json::to_string_pretty(&record).expect("strings and numbers are valid JSON");
        self.path.iter().for_each(|path| _ = cache::write(path, &json));
    }
}
