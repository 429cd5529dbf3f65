//! Runs rayon's work on PyTorch's own threads.
//!
//! Those spin for a while after each op. Threads of our own would have to be woken, and would then
//! compete with them for the cores.

use std::ffi::{c_uint, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, OnceLock};
use std::{mem, process, ptr};

use gsmax_core::{Error, Result};
use rayon::{ThreadBuilder, ThreadPoolBuilder};

/// `GOMP_parallel`, which LLVM's and Intel's runtimes have too: a function, its argument, the size
/// of the team that calls it, and flags. It returns when the whole team has.
type Parallel =
    unsafe extern "C" fn(unsafe extern "C" fn(*mut c_void), *mut c_void, c_uint, c_uint);

type Job<'a> = Box<dyn FnOnce() + Send + 'a>;
type Workers = Mutex<Vec<ThreadBuilder>>;

/// The runtime that PyTorch has loaded, and the process that it was found in.
static RUNTIME: OnceLock<(Option<Parallel>, u32)> = OnceLock::new();

/// Looks for the runtime. PyTorch must have been imported.
#[pyo3::pyfunction]
pub(crate) fn adopt_openmp() {
    #[cfg(unix)]
    // SAFETY: the name is a C string, and what has it is null or has this type.
    let parallel = unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"GOMP_parallel".as_ptr());
        mem::transmute::<*mut c_void, Option<Parallel>>(symbol)
    };
    #[cfg(not(unix))]
    let parallel = None;
    RUNTIME.get_or_init(|| (parallel, process::id()));
}

/// The runtime's threads.
pub(crate) struct Team(Parallel);

impl Team {
    /// A forked process has none: the runtime would wait for its parent's threads.
    pub(crate) fn find() -> Option<Self> {
        RUNTIME.get().filter(|(_, owner)| *owner == process::id())?.0.map(Self)
    }

    /// Runs `work` in a rayon pool of so many threads, of which this is one.
    pub(crate) fn run(
        self,
        threads: usize,
        work: impl FnOnce() -> Result<()> + Send,
    ) -> Result<()> {
        let (mut workers, mut outcome) = (Vec::new(), Ok(Ok(())));
        let builder = ThreadPoolBuilder::new().num_threads(threads).spawn_handler(|worker| {
            workers.push(worker);
            Ok(())
        });
        let pool = builder.build().map_err(|it| Error::Device(it.to_string()))?;
        let job: Job = Box::new(|| outcome = panic::catch_unwind(AssertUnwindSafe(work)));
        // SAFETY: only the lifetime changes, and the workers end below, after their last job.
        pool.spawn(unsafe { mem::transmute::<Job<'_>, Job<'static>>(job) });
        drop(pool);

        let workers: &Workers = &Mutex::new(workers);
        // SAFETY: `serve` gets the type that it expects, which outlives the call.
        unsafe { self.0(serve, ptr::from_ref(workers).cast_mut().cast(), threads as c_uint, 0) };
        outcome.unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}

/// Makes this thread one of the workers. A team that is too small leaves some unmanned, which rayon
/// takes for being slow.
///
/// # Safety
/// `workers` must point to [`Workers`].
unsafe extern "C" fn serve(workers: *mut c_void) {
    // SAFETY: the caller vouches for the pointer.
    let workers = unsafe { &*workers.cast::<Workers>() };
    if let Some(worker) = workers.lock().ok().and_then(|mut workers| workers.pop()) {
        worker.run();
    }
}
