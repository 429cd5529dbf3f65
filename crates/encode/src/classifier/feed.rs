//! A data set on the device, and the batches drawn from it.

use gsmax_autograd::Tensor;
use gsmax_core::ops::crop_flip::{self, Draw};
use gsmax_core::{Buffer, DType, Device, Result};
use gsmax_data::{Images, Labelled};

use super::preprocessing::{Preprocessing, Standardisation};

/// Images with their labels on a device.
pub struct Feed {
    image: [usize; 3],
    images: Buffer,
    labels: Buffer,
    standardise: Buffer,
}

/// A batch from a [`Feed`].
pub struct Drawn {
    /// The network's input.
    pub images: Tensor,
    /// Each row's label.
    pub labels: Buffer,
    /// Each row's index in the data set.
    pub items: Buffer,
}

impl Feed {
    /// Uploads `data`.
    pub fn new(device: &Device, data: &Labelled, preprocessing: &Preprocessing) -> Result<Self> {
        Self::upload(device, data.images(), data.labels().ids(), preprocessing)
    }

    /// For images that are only to be evaluated.
    pub(super) fn unlabelled(
        device: &Device,
        images: &Images,
        preprocessing: &Preprocessing,
    ) -> Result<Self> {
        Self::upload(device, images, &vec![0; images.len()], preprocessing)
    }

    fn upload(
        device: &Device,
        images: &Images,
        labels: &[u32],
        preprocessing: &Preprocessing,
    ) -> Result<Self> {
        let Standardisation { mean, scale } = &preprocessing.standardisation;
        Ok(Self {
            image: images.shape(),
            images: preprocessing.upload(device, images)?,
            labels: device.upload(labels)?,
            standardise: device.upload(&[&mean[..], scale].concat())?,
        })
    }

    /// Replaces its images and labels with as many others, in the same buffers.
    pub fn refill(
        &mut self,
        device: &Device,
        images: &Images,
        labels: &[u32],
        preprocessing: &Preprocessing,
    ) -> Result<()> {
        preprocessing.write(device, images, self.images.view_mut())?;
        device.write(labels, self.labels.view_mut())
    }

    /// The number of images.
    pub fn len(&self) -> usize {
        self.labels.view().len()
    }

    /// Whether there are no images.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A batch of so many `rows`, in order or augmented.
    pub fn draw(&self, device: &Device, draw: Draw, rows: usize, dtype: DType) -> Result<Drawn> {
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
        Ok(Drawn { images: Tensor::new(x, &shape)?, labels, items })
    }
}
