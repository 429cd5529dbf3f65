//! An encoder's network in a form from which another framework can build it.

use gsmax_autograd::{Layout, Region, Trace};
use gsmax_nn::Tensors;

use crate::Result;

/// The steps of a network, and the tensors that they name.
pub struct Export {
    /// From the network's input, after any preprocessing, to the features. Joined encoders have
    /// one each.
    pub traces: Vec<Trace>,
    /// Its parameters and running statistics.
    pub tensors: Tensors,
}

impl Export {
    pub(crate) fn new(
        trace: Trace,
        layout: &Layout,
        mut values: impl FnMut(&Region) -> Result<Vec<f32>>,
    ) -> Result<Self> {
        let mut tensors = Tensors::default();
        for region in layout.parameters() {
            tensors.add(&region.name, &region.shape, &values(region)?);
        }
        Ok(Self { traces: vec![trace], tensors })
    }
}
