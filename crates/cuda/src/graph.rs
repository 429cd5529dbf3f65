//! Work captured as a CUDA graph, so that a training step is one launch.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUgraphExec, CUstreamCaptureMode};
use gsmax_core::Result;
use gsmax_core::backend::{Allocation, Recording, Work};
use gsmax_core::pool::Pool;

use crate::context::Context;
use crate::driver::{check, query};

pub struct Graph {
    executable: CUgraphExec,
    context: Arc<Context>,
    /// The work's temporary buffers are among these, so nothing else may be given them.
    _blocks: Vec<Box<dyn Allocation>>,
}

impl Graph {
    pub fn capture(context: &Arc<Context>, pool: &Pool, work: Work) -> Result<Self> {
        let doing = "capturing a CUDA graph";
        context.bind()?;
        // The relaxed mode lets the pool grow during the capture.
        let mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED;
        // SAFETY: the stream is alive, and the capture ends below whether the work fails or not.
        check(unsafe { sys::cuStreamBeginCapture_v2(context.stream, mode) }, doing)?;
        let outcome = work();
        // SAFETY: the stream is capturing.
        let graph = query(doing, |to| unsafe { sys::cuStreamEndCapture(context.stream, to) });
        let executable = graph.and_then(|graph| {
            // SAFETY: the graph is ours; the executable does not need it once it is made.
            unsafe {
                let executable = query(doing, |to| sys::cuGraphInstantiateWithFlags(to, graph, 0));
                sys::cuGraphDestroy(graph);
                executable
            }
        });
        let graph = executable.map(|executable| Self {
            executable,
            context: context.clone(),
            _blocks: pool.lease_all(),
        });
        outcome.and(graph)
    }
}

impl Recording for Graph {
    unsafe fn replay(&self) -> Result<()> {
        self.context.bind()?;
        // SAFETY: we hold the temporary buffers, and the caller vouches for the others.
        let result = unsafe { sys::cuGraphLaunch(self.executable, self.context.stream) };
        check(result, "launching a CUDA graph")
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        if self.context.synchronize().is_ok() {
            // SAFETY: the executable is ours and has finished.
            unsafe { sys::cuGraphExecDestroy(self.executable) };
        }
    }
}
