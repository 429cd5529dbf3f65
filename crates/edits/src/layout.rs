//! Which sub-classes a model has.

/// A model's neurons, which are the sub-classes as they were found.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layout {
    /// Each one's class. They run class after class.
    pub(crate) classes: Vec<usize>,
    /// Each one's number in the results.
    pub(crate) numbers: Vec<u32>,
}

impl Layout {
    /// Classes of these `sizes`. Without a number for each neuron, they are numbered from 0.
    pub fn new(sizes: impl IntoIterator<Item = usize>, numbers: &[u32]) -> Self {
        let classes: Vec<_> =
            sizes.into_iter().zip(0..).flat_map(|(size, class)| vec![class; size]).collect();
        let numbers = if numbers.len() == classes.len() {
            numbers.into()
        } else {
            (0..classes.len() as u32).collect()
        };
        Self { classes, numbers }
    }

    /// Each neuron's number in the results.
    pub fn numbers(&self) -> &[u32] {
        &self.numbers
    }

    /// Each neuron's class.
    pub fn classes(&self) -> &[usize] {
        &self.classes
    }

    /// The neurons of the class that this one is in.
    pub(crate) fn group_of(&self, neuron: usize) -> std::ops::Range<usize> {
        let start = |class| self.classes.partition_point(|&it| it < class);
        start(self.classes[neuron])..start(self.classes[neuron] + 1)
    }
}
