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
        let Layer { inputs, outputs, dtype, .. } = layer;
        let (w, y) = (weights(layer, packed), y.view());
        let (then, addend) = match epilogue {
            Epilogue::Nothing => ("nothing", None),
            Epilogue::Gelu => ("gelu", None),
            Epilogue::Add(addend) => ("add", Some(addend)),
        };
        let variant = format!("{then}_{dtype}");
        let addend_rows = addend.map_or(1, |it| it.len() / outputs);
        let ending = fill!(Ending { bias, addend, addend_rows });
        let views = [x, w, y, bias, addend.unwrap_or(y)];
        if self.options.hopper && linear_hopper::covers(&self.gpu, layer, views) {
            return linear_hopper::launch(&self.gpu, layer, &variant, [x, w, y], ending);
        }
        self.convolve(Shape::linear(x.len() / inputs, inputs, outputs), [x, w, y])?;
        let (outputs, threads) = layout::channel_vectors(y.len(), outputs, dtype);
        // SAFETY: the checks gave the bias and the addend rows of these outputs.
        unsafe { self.gpu.launch_threads(variant, threads, fill!(Finish { y, outputs, ending })) }
    }
}

/// The packed weights are the plain matrix, in the layer's dtype.
fn weights(layer: Layer, packed: View<'_>) -> View<'_> {
    let len = layer.outputs * layer.inputs;
    // SAFETY: the checks gave `packed` at least a `u32` for each weight, and any bits are a float.
    unsafe { View::from_raw_parts(packed.location(), packed.address(), layer.dtype, len) }
}
