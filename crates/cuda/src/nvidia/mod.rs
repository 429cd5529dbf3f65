//! Convolutions through cuDNN and matrix products through cuBLAS, both found at run time.

mod choices;
mod cublas;
mod cudnn;
mod effort;
mod library;
mod load;
mod locate;
mod problem;
mod tune;
mod workspace;

use std::collections::HashMap;

use gsmax_core::ops::conv::Shape;
use gsmax_core::{Result, View};

use crate::context::Context;
use crate::gpu::Gpu;
use crate::layout;
use choices::{Choices, Setup};
use cublas::Cublas;
use cudnn::{Cudnn, Plan};
use load::Installation;
pub(crate) use load::Missing;
pub(crate) use problem::Pass;
use problem::{Operands, Problem};
use tune::Tuner;
use workspace::Workspace;

/// cuDNN and cuBLAS on one GPU's stream. Must outlive the graphs that captured its work.
pub(crate) struct Libraries {
    // Fields drop in order, and plans must go before the handle that made them.
    /// `None` where cuDNN has no engine.
    plans: HashMap<Problem, Option<Plan>>,
    /// Plans that were replaced. A captured graph may still run the code that they compiled.
    retired: Vec<Plan>,
    cudnn: Cudnn,
    cublas: Cublas,
    workspace: Workspace,
    /// The same GPU on another stream. Timing captures graphs, which on the device's own stream
    /// would swallow what other threads queue meanwhile.
    test_bench: Gpu,
    choices: Choices,
    installation: &'static Installation,
}

impl Libraries {
    /// Finds the libraries and starts them on `gpu`.
    pub(crate) fn load(gpu: &Gpu, deterministic: bool) -> Result<Self, Missing> {
        let installation = Installation::for_card(gpu.capability())?;
        let broken = |cause| installation.failed_to_start(gpu.capability(), cause);
        // SAFETY: no stream is given.
        let context = unsafe { Context::open(gpu.ordinal(), None) }.map_err(broken)?;
        gpu.bind().map_err(broken)?;
        let setup =
            Setup { card: gpu.name().into(), cudnn: installation.cudnn_build(), deterministic };
        Ok(Self {
            plans: HashMap::new(),
            retired: Vec::new(),
            cudnn: cudnn::start(&installation.cudnn).map_err(broken)?,
            cublas: Cublas::new(&installation.cublas, gpu).map_err(broken)?,
            workspace: Workspace::default(),
            test_bench: Gpu::new(context),
            choices: Choices::new(setup),
            installation,
        })
    }

    /// The libraries' versions, for people.
    pub(crate) fn describe(&self) -> String {
        self.installation.to_string()
    }

    /// The engines chosen so far, as versioned JSON.
    pub(crate) fn tuning(&self) -> String {
        self.choices.to_json()
    }

    /// Prefers the choices of an earlier [`tuning`](Self::tuning), if it is from the same setup.
    pub(crate) fn restore_tuning(&mut self, json: &str) -> Result<()> {
        self.choices.restore(json)?;
        self.retired.extend(self.plans.drain().filter_map(|(_, plan)| plan));
        Ok(())
    }

    /// Queues one pass of a convolution whose op passed its checks. The pass decides which of `x`,
    /// `w` and `y` is written. `false` means that the libraries cannot, and the caller must.
    pub(crate) fn convolve(
        &mut self,
        gpu: &Gpu,
        pass: Pass,
        shape: Shape,
        x: View,
        w: View,
        y: View,
    ) -> Result<bool> {
        // The libraries fault on some misaligned tensors, even when they are told the alignment.
        if ![x, w, y].into_iter().all(layout::is_vector_aligned) {
            return Ok(false);
        }
        gpu.bind()?;
        let operands = Operands { x, w, y };
        let problem = Problem::new(pass, shape, operands);
        if shape.is_matrix_product() {
            return self.cublas.multiply(gpu, &mut self.workspace, &problem, operands);
        }
        if !self.plans.contains_key(&problem) {
            if gpu.is_capturing() {
                // Planning times kernels and allocates, and a capture allows neither.
                return Ok(false);
            }
            let plan = self.plan(gpu, problem, operands)?;
            self.plans.insert(problem, plan);
        }
        match &self.plans[&problem] {
            Some(plan) => plan.run(gpu, &self.cudnn, &mut self.workspace, operands).map(|()| true),
            None => Ok(false),
        }
    }

    /// The plan that was chosen before, or else the fastest one now.
    fn plan(&mut self, gpu: &Gpu, problem: Problem, operands: Operands) -> Result<Option<Plan>> {
        let deterministic = self.choices.setup().deterministic;
        let tuner = Tuner::new(&self.test_bench, &self.cudnn, problem, operands, deterministic);
        let known = self.choices.find(&problem);
        if let Some(plan) = known.and_then(|choice| tuner.rebuild(choice)) {
            return Ok(Some(plan));
        }
        gpu.synchronize()?;
        let winner = tuner.tune();
        self.test_bench.synchronize()?;
        self.test_bench.trim();
        Ok(winner?.map(|(plan, choice)| {
            self.choices.record(&problem, choice);
            plan
        }))
    }
}
