//! The record of one forward pass.

use std::rc::Rc;

use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, Error, Result, View, ViewMut};

use crate::tensor::Gradient;
use crate::trace::{Node, Step};
use crate::{Parameter, Parameters, Tensor, Trace};

type Undo<'a> = Box<dyn FnOnce(&Device, &mut Parameters) -> Result<()> + 'a>;

/// Runs ops, and when training remembers how to send gradients back through them.
pub struct Tape<'a> {
    pub(crate) device: &'a Device,
    pub(crate) parameters: &'a mut Parameters,
    pub(crate) training: Option<Training<'a>>,
    /// `None` in a pass that remembers nothing.
    undo: Option<Vec<Undo<'a>>>,
    /// What [`mark`](Self::mark) has gathered, if anyone is watching.
    marks: Option<Vec<Tensor>>,
    trace: Option<Trace>,
}

pub(crate) struct Training<'a> {
    pub(crate) rng: Rng,
    pub(crate) step: View<'a>,
    /// How many dropout masks have been drawn; each has its own branch of `rng`.
    pub(crate) masks: u64,
}

impl<'a> Tape<'a> {
    /// A pass with batch statistics and dropout, whose masks follow from `rng` and the `u32`
    /// counter `step`.
    pub fn training(
        device: &'a Device,
        parameters: &'a mut Parameters,
        rng: Rng,
        step: View<'a>,
    ) -> Self {
        let training = Some(Training { rng, step, masks: 0 });
        Self { training, ..Self::frozen(device, parameters) }
    }

    /// A pass with running statistics and no dropout, which remembers nothing.
    pub fn evaluation(device: &'a Device, parameters: &'a mut Parameters) -> Self {
        Self { device, parameters, training: None, undo: None, marks: None, trace: None }
    }

    /// An [`evaluation`](Self::evaluation) that can send gradients back to its tracked inputs, and
    /// leaves those of the parameters alone.
    pub fn frozen(device: &'a Device, parameters: &'a mut Parameters) -> Self {
        Self { undo: Some(Vec::new()), ..Self::evaluation(device, parameters) }
    }

    /// Has the pass keep the layers that a network [marks](Self::mark).
    #[must_use]
    pub fn watching(self) -> Self {
        Self { marks: Some(Vec::new()), ..self }
    }

    /// Whether anyone wants the [marks](Self::mark).
    pub fn is_watching(&self) -> bool {
        self.marks.is_some()
    }

    /// Where it runs.
    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// The steps by which `forward` gets from `input` to its result.
    pub fn trace(
        mut self,
        input: Tensor,
        forward: impl FnOnce(&mut Self, Tensor) -> Result<Tensor>,
    ) -> Result<Trace> {
        self.trace = Some(Trace::default());
        let input = self.note(input, &[], |_| Step::Input);
        let output = forward(&mut self, input)?;
        let Trace(mut nodes) = self.trace.unwrap_or_default();
        match output.step {
            Some(last) if nodes.iter().all(|node| !node.inputs.contains(&None)) => {
                nodes.truncate(last + 1);
                Ok(Trace(nodes))
            }
            _ => Err(Error::Unsupported("the network has an op that cannot be traced".into())),
        }
    }

    /// Says that `x` is a layer worth looking at.
    pub fn mark(&mut self, x: &Tensor) -> Result<()> {
        if self.marks.is_some() {
            let means = self.average_pool(x)?;
            self.marks.get_or_insert_default().push(means);
        }
        Ok(())
    }

    /// For each marked layer, each image's mean over its pixels, with its number of channels.
    pub fn into_layers(self) -> Result<Vec<(Vec<f32>, usize)>> {
        let download = |layer: Tensor| Ok((self.device.download(layer.view())?, layer.channels()));
        self.marks.into_iter().flatten().map(download).collect()
    }

    /// Adds a second loss's `gradient` at `x`, which [`backward`](Self::backward) then sends back too.
    pub fn add_gradient(&self, x: &Tensor, gradient: impl Into<Rc<Buffer>>) -> Result<()> {
        let gradient = gradient.into();
        let (len, dtype) = (gradient.view().len(), gradient.view().dtype());
        if (len, dtype) != (x.view().len(), x.dtype()) {
            return Err(Error::Invalid(format!(
                "a gradient of {len} {dtype} does not fit a tensor of {:?} {}",
                x.shape(),
                x.dtype()
            )));
        }
        x.receive(self.device, gradient)
    }

    /// Sends the gradient of the mean of an `f32` `loss` back to the parameters and the tracked inputs.
    pub fn minimise(self, loss: &Tensor) -> Result<()> {
        let len = loss.view().len();
        let seed = self.parameters.filled(self.device, (len as f32).recip(), len)?;
        self.backward(loss.clone(), seed)
    }

    /// The same from `gradient`, the loss's gradient at `output`. It is added to what earlier passes
    /// have left since the optimiser's last step.
    pub fn backward(mut self, output: Tensor, gradient: impl Into<Rc<Buffer>>) -> Result<()> {
        let Some(undo) = self.undo.take().filter(|_| output.is_tracked()) else {
            return Err(Error::Invalid("no gradient was recorded for this tensor".into()));
        };
        self.add_gradient(&output, gradient)?;
        drop(output);
        for undo in undo.into_iter().rev() {
            undo(self.device, self.parameters)?;
        }
        self.training.map_or(Ok(()), |_| self.parameters.end_backward(self.device))
    }

    /// Whether this pass gives the parameter a gradient.
    pub(crate) fn trains(&self, parameter: Parameter) -> bool {
        self.training.is_some() && self.parameters.is_trained(parameter)
    }

    pub(crate) fn name(&self, parameter: Parameter) -> String {
        self.parameters.region(parameter).name.clone()
    }

    pub(crate) fn is_tracing(&self) -> bool {
        self.trace.is_some()
    }

    /// Notes that a `step` made `y` from these `inputs`, if the pass is traced.
    pub(crate) fn note(
        &mut self,
        mut y: Tensor,
        inputs: &[&Tensor],
        step: impl FnOnce(&Self) -> Step,
    ) -> Tensor {
        if let Some(Trace(mut nodes)) = self.trace.take() {
            y.step = Some(nodes.len());
            nodes
                .push(Node { step: step(self), inputs: inputs.iter().map(|it| it.step).collect() });
            self.trace = Some(Trace(nodes));
        }
        y
    }

    /// If anything before `y` wants a gradient, gives `y` one and has `undo` pass on what arrives.
    pub(crate) fn record(
        &mut self,
        mut y: Tensor,
        is_wanted: bool,
        undo: impl FnOnce(&Device, &mut Parameters, Rc<Buffer>) -> Result<()> + 'a,
    ) -> Tensor {
        if is_wanted && let Some(dy) = self.track(&mut y) {
            self.push(move |device, parameters| {
                dy.take().map_or(Ok(()), |dy| undo(device, parameters, dy))
            });
        }
        y
    }

    /// As [`record`](Self::record), for an op with one input and no parameter: `undo` fills `dx`
    /// from `dy`. It keeps `x` alive only if `undo` does.
    pub(crate) fn record_unary(
        &mut self,
        x: &Tensor,
        y: Tensor,
        undo: impl FnOnce(&Device, View, ViewMut) -> Result<()> + 'a,
    ) -> Tensor {
        let Some(gradient) = x.gradient.clone() else { return y };
        let (dtype, len) = (x.dtype(), x.view().len());
        self.record(y, true, move |device, _, dy| {
            let mut dx = device.allocate(dtype, len)?;
            undo(device, dy.view(), dx.view_mut())?;
            gradient.add(device, dx)
        })
    }

    /// Gives `y` a gradient, unless this is an evaluation.
    pub(crate) fn track(&self, y: &mut Tensor) -> Option<Gradient> {
        y.gradient = self.undo.is_some().then(Gradient::default);
        y.gradient.clone()
    }

    pub(crate) fn push(&mut self, undo: impl FnOnce(&Device, &mut Parameters) -> Result<()> + 'a) {
        if let Some(steps) = &mut self.undo {
            steps.push(Box::new(undo));
        }
    }
}
