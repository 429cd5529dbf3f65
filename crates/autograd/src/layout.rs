//! The names and shapes of a network's weights, without their values.

use std::ops::Range;

use gsmax_core::ops::adamw;

/// Regions start at multiples of this many elements, which suits every vector load and library.
const ALIGNMENT: usize = adamw::RUN;

/// A named tensor within a flat buffer.
#[derive(Debug, Clone)]
pub struct Region {
    /// Its name in a model file.
    pub name: String,
    /// The extent of each axis.
    pub shape: Vec<usize>,
    /// Its elements.
    pub range: Range<usize>,
}

impl Region {
    /// The length of the flat buffer that holds `regions`.
    pub fn flat_len(regions: &[Self]) -> usize {
        regions.last().map_or(0, |region| region.range.end.next_multiple_of(ALIGNMENT))
    }
}

/// A trained tensor of a [`Layout`].
#[derive(Debug, Clone, Copy)]
pub struct Parameter(pub(crate) usize);

/// A batch norm's running means and variances in a [`Layout`].
#[derive(Debug, Clone, Copy)]
pub struct Running(pub(crate) usize);

/// Where each parameter and each running statistic lies.
#[derive(Debug, Clone, Default)]
pub struct Layout {
    parameters: Vec<Region>,
    statistics: Vec<Region>,
    /// The parameters that are the weights of linear layers.
    pub(crate) matrices: Vec<usize>,
}

impl Layout {
    /// Makes room for a parameter.
    pub fn add_parameter(&mut self, name: String, shape: &[usize]) -> Parameter {
        Parameter(append(&mut self.parameters, name, shape))
    }

    /// Makes room for the weights of a linear layer, which can be [packed](crate::Role::Fixed).
    pub fn add_matrix(&mut self, name: String, outputs: usize, inputs: usize) -> Parameter {
        self.matrices.push(self.parameters.len());
        self.add_parameter(name, &[outputs, inputs])
    }

    /// Makes room for `channels` means and as many variances.
    pub fn add_running(&mut self, name: String, channels: usize) -> Running {
        Running(append(&mut self.statistics, name, &[2, channels]))
    }

    /// The parameters, in the order in which they were added.
    pub fn parameters(&self) -> &[Region] {
        &self.parameters
    }

    /// The running statistics, in the order in which they were added.
    pub fn statistics(&self) -> &[Region] {
        &self.statistics
    }

    /// The number of trained values.
    pub fn count(&self) -> usize {
        self.parameters.iter().map(|region| region.range.len()).sum()
    }

    /// The length of the parameters' flat buffer, with the gaps between them.
    pub fn flat_len(&self) -> usize {
        Region::flat_len(&self.parameters)
    }
}

pub(crate) fn append(regions: &mut Vec<Region>, name: String, shape: &[usize]) -> usize {
    let start = Region::flat_len(regions);
    let range = start..start + shape.iter().product::<usize>();
    regions.push(Region { name, shape: shape.to_vec(), range });
    regions.len() - 1
}
