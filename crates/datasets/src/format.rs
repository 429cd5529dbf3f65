//! The public data sets, and which reader takes each.

use std::path::Path;

use gsmax_data::Result;
use gsmax_observe::Observer;

use crate::cifar::{CIFAR_10, CIFAR_100, Cifar};
use crate::{Dataset, Grouping, Synsets, fashion, idx, imagenet, locate};

/// Which data set a path should hold.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// CIFAR-10's binary version, with any of its five training files. It has no fine labels.
    Cifar10,
    /// CIFAR-100's binary version: 20 coarse classes of five fine ones.
    Cifar100,
    /// Fashion-MNIST's IDX files, with the ten labels grouped as tops, footwear and the rest.
    FashionMnist,
    /// IDX files named as MNIST's are. With a grouping, the files' labels are the fine ones;
    /// without, they are the coarse ones and there are no fine labels.
    Idx(Option<Grouping>),
    /// These classes of an ILSVRC 2012 folder, cropped to their boxes where they have any, at
    /// 32×32 pixels. The validation images are the test split.
    Imagenet(Synsets),
}

impl Dataset {
    /// Reads the data set at `path`: its folder, a folder one or two levels above that, or one of
    /// its files. A file may hold up to 8 GiB.
    pub fn read(format: &Format, path: impl AsRef<Path>) -> Result<Self> {
        Self::read_observed(format, path, &())
    }

    /// As [`read`](Self::read), with news of a read that takes long.
    pub fn read_observed(
        format: &Format,
        path: impl AsRef<Path>,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let path = path.as_ref();
        let cifar = |cifar: Cifar| cifar.read(&locate::folder(path, &cifar.layout())?);
        let idx = |grouping| idx::read(&locate::folder(path, &idx::layout())?, grouping);
        match format {
            Format::Cifar10 => cifar(CIFAR_10),
            Format::Cifar100 => cifar(CIFAR_100),
            Format::FashionMnist => idx(Some(&fashion::grouping())),
            Format::Idx(grouping) => idx(grouping.as_ref()),
            Format::Imagenet(synsets) => imagenet::read(path, synsets, observer),
        }
    }

    /// The bundled sample of [`Format::FashionMnist`]: 400 training and 100 test images of each
    /// fine class. Fashion-MNIST is by Zalando Research, under the MIT licence.
    pub fn sample() -> Self {
        fashion::sample().expect("the bundled files are sound")
    }
}
