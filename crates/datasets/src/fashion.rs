//! Fashion-MNIST's classes, and the bundled sample.

use std::path::Path;

use gsmax_data::Result;

use crate::{Dataset, Grouping, idx};

const FINE_NAMES: [&str; 10] = [
    "T-shirt",
    "trouser",
    "pullover",
    "dress",
    "coat",
    "sandal",
    "shirt",
    "sneaker",
    "bag",
    "ankle boot",
];

const COARSE: [(&str, &[u8]); 3] =
    [("tops", &[0, 2, 4, 6]), ("footwear", &[5, 7, 9]), ("rest", &[1, 3, 8])];

pub fn grouping() -> Grouping {
    Grouping::new(COARSE).expect("each label is in one class").with_fine_names(&FINE_NAMES)
}

pub fn sample() -> Result<Dataset> {
    macro_rules! bundled {
        ($name:literal) => {
            idx::Array::new(Path::new($name), &include_bytes!(concat!("../sample/", $name))[..])?
        };
    }
    idx::assemble(
        [bundled!("train-images-idx3-ubyte.gz"), bundled!("train-labels-idx1-ubyte.gz")],
        [bundled!("t10k-images-idx3-ubyte.gz"), bundled!("t10k-labels-idx1-ubyte.gz")],
        Some(&grouping()),
    )
}
