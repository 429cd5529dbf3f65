//! A data set on the device, and the batches drawn from it.

use gsmax_autograd::Tensor;
use gsmax_core::ops::crop_flip::{self, Draw};
use gsmax_core::{Buffer, DType, Device, Result};
use gsmax_data::{Images, Labelled, Labels};

use crate::preprocessing::{Preprocessing, Standardisation};

pub(crate) struct Feed {
    image: [usize; 3],
    images: Buffer,
    labels: Buffer,
    standardise: Buffer,
}

pub(crate) struct Batch {
    pub(crate) images: Tensor,
    pub(crate) labels: Buffer,
    /// Each row's index in the data set.
    pub(crate) items: Buffer,
}

impl Feed {
    pub(crate) fn new(
        device: &Device,
        data: &Labelled,
        preprocessing: &Preprocessing,
    ) -> crate::Result<Self> {
        let Standardisation { mean, scale } = &preprocessing.standardisation;
        Ok(Self {
            image: data.images().shape(),
            images: preprocessing.upload(device, data.images())?,
            labels: device.upload(data.labels().ids())?,
            standardise: device.upload(&[&mean[..], scale].concat())?,
        })
    }

    /// For images that are only to be evaluated.
    pub(crate) fn unlabelled(
        device: &Device,
        images: Images,
        preprocessing: &Preprocessing,
    ) -> crate::Result<Self> {
        let unknown = Labels::new(vec![0; images.len()], vec![String::new()])?;
        Self::new(device, &Labelled::new(images, unknown)?, preprocessing)
    }

    pub(crate) fn len(&self) -> usize {
        self.labels.view().len()
    }

    pub(crate) fn draw(
        &self,
        device: &Device,
        draw: Draw,
        rows: usize,
        dtype: DType,
    ) -> Result<Batch> {
        let [height, width, channels] = self.image;
        let shape = [rows, height, width, channels];
        let mut x = device.allocate(dtype, shape.iter().product())?;
        let mut labels = device.allocate(DType::U32, rows)?;
        let mut items = device.allocate(DType::U32, rows)?;
        device.run(crop_flip::Batch {
            image: self.image,
            images: self.images.view(),
            labels: self.labels.view(),
            standardise: self.standardise.view(),
            draw,
            x: x.view_mut(),
            batch_labels: labels.view_mut(),
            batch_items: items.view_mut(),
        })?;
        Ok(Batch { images: Tensor::new(x, &shape)?, labels, items })
    }
}
