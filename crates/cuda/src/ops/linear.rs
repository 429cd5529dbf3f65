use gsmax_core::ops::conv::Shape;
use gsmax_core::ops::linear::{Epilogue, Forward, Layer, Pack};

use super::linear_hopper::{self, Ending};
use super::prelude::*;
use crate::convert::convert;

structs! {
    struct Finish { y: Address, outputs: ChannelVectors, ending: Ending }
}
kernels!(linear: Finish);

impl Run<Pack<'_>> for Cuda {
    fn run(&self, op: Checked<Pack>) -> Result<()> {
        let Pack { layer, w, packed } = op.into_inner();
        convert(&self.gpu, w, weights(layer, packed.view()))
    }
}

impl Run<Forward<'_>> for Cuda {
    fn run(&self, op: Checked<Forward>) -> Result<()> {
        let Forward { layer, packed, bias, epilogue, x, y } = op.into_inner();
        self.linear(layer, [x, weights(layer, packed), y.view()], bias, epilogue)
    }
}

impl Cuda {
    /// A whole layer, on checked views of its size. It writes `y`.
    pub(super) fn linear(
        &self,
        layer: Layer,
        [x, w, y]: [View; 3],
        bias: View,
        epilogue: Epilogue,
    ) -> Result<()> {
        let addend = if let Epilogue::Add(addend) = epilogue { addend } else { y };
        if self.options.hopper && linear_hopper::covers(&self.gpu, layer, [x, w, y, bias, addend]) {
            let (variant, ending) = ending(y, bias, epilogue);
            return linear_hopper::launch(&self.gpu, layer, &variant, [x, w, y], ending);
        }
        self.convolve(
            Shape::linear(x.len() / layer.inputs, layer.inputs, layer.outputs),
            [x, w, y],
        )?;
        self.finish_product(y, bias, epilogue)
    }

    /// Adds the bias to the product in `y`, and applies the epilogue. All three must have been checked.
    pub(super) fn finish_product(&self, y: View, bias: View, epilogue: Epilogue) -> Result<()> {
        let (variant, ending) = ending(y, bias, epilogue);
        let (outputs, threads) = layout::channel_vectors(y.len(), bias.len(), y.dtype());
        // SAFETY: the checks gave the bias and the addend rows of these outputs.
        unsafe { self.gpu.launch_threads(variant, threads, fill!(Finish { y, outputs, ending })) }
    }
}

/// The end of a kernel's name, and what that kernel needs.
fn ending(y: View, bias: View, epilogue: Epilogue) -> (String, Ending) {
    let (then, addend) = match epilogue {
        Epilogue::Nothing => ("nothing", None),
        Epilogue::Gelu => ("gelu", None),
        Epilogue::Add(addend) => ("add", Some(addend)),
    };
    let addend_rows = addend.map_or(1, |it| it.len() / bias.len());
    (format!("{then}_{}", y.dtype()), fill!(Ending { bias, addend, addend_rows }))
}

/// The packed weights are the plain matrix, in the layer's dtype.
fn weights(layer: Layer, packed: View<'_>) -> View<'_> {
    let len = layer.outputs * layer.inputs;
    // SAFETY: the checks gave `packed` at least a `u32` for each weight, and any bits are a float.
    unsafe { View::from_raw_parts(packed.location(), packed.address(), layer.dtype, len) }
}
