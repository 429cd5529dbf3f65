//! Each step's batch, augmented, from a data set on the device or from pictures on disk.

use std::ops::Range;

use gsmax_autograd::Tensor;
use gsmax_core::ops::crop_flip::{Border, Draw};
use gsmax_core::ops::{copy, warp};
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, View};
use gsmax_data::{Images, Labelled, Labels};
use gsmax_encode::{Classifier, Drawn, Evaluation, Feed};

use crate::Result;
use crate::data::{Spooled, Training};
use crate::recipe::{self, Augment};
use crate::warps::Warps;

pub(crate) struct Batches {
    /// The whole data set, or else only the next batch.
    feed: Feed,
    /// Where the next batch comes from, and its rows' indices in the data set.
    spooled: Option<(Spooled, Buffer)>,
    warps: Option<Warps>,
    augment: Augment,
    rng: Rng,
    /// The rows of each batch that this process takes.
    pub(crate) own: Range<usize>,
}

impl Batches {
    pub(crate) fn new(
        Classifier { device, preprocessing, settings, .. }: &Classifier,
        data: Training,
        augment: Augment,
        rng: Rng,
        own: Range<usize>,
        steps: usize,
    ) -> Result<Self> {
        let (feed, spooled) = match data {
            Training::Resident(data) => (Feed::new(device, &data, preprocessing)?, None),
            Training::Spooled(data) => {
                let (image, rows) = (settings.image, settings.batch);
                let blank = Images::new(image, vec![0; rows * image.iter().product::<usize>()])?;
                let blank = Labelled::new(blank, Labels::new(vec![0; rows], vec![String::new()])?)?;
                let items = device.upload(&vec![0u32; rows])?;
                (Feed::new(device, &blank, preprocessing)?, Some((data, items)))
            }
        };
        let warps = Warps::new(device, augment, settings.image, rng.fork(u64::MAX), steps)?;
        Ok(Self { feed, spooled, warps, augment, rng, own })
    }

    /// The number of training items.
    pub(crate) fn len(&self) -> usize {
        self.spooled.as_ref().map_or(self.feed.len(), |(data, _)| data.items.len())
    }

    /// Brings the batch of `step` to the device, unless it is there. It has the items that a draw from
    /// the whole set would, placed so that a draw from the batch alone gives them in that order.
    pub(crate) fn fetch(&mut self, classifier: &Classifier, step: usize) -> Result<()> {
        if let Some(warps) = &mut self.warps {
            warps.reach(&classifier.device, step)?;
        }
        let Some((data, on_device)) = &mut self.spooled else { return Ok(()) };
        let (rows, len) = (self.feed.len(), data.items.len());
        let order = self.rng.fork(2 * (step / (len / rows)) as u64);
        let first = step % (len / rows) * rows;
        let items: Vec<_> =
            (first..first + rows).map(|at| order.shuffled(at as u32, len as u32)).collect();
        let (mut pictures, mut labels) = (vec![0; rows], vec![0; rows]);
        for (row, &item) in items.iter().enumerate() {
            let slot = self.rng.fork(2 * step as u64).shuffled(row as u32, rows as u32) as usize;
            labels[slot] = data.labels.ids()[item as usize];
            // Another process's pictures are not needed, and the first is sure to be cached.
            pictures[slot] = data.items[if self.own.contains(&row) { item as usize } else { 0 }];
        }
        let Classifier { device, preprocessing, .. } = classifier;
        self.feed.refill(device, &data.spool.select(&pictures)?, &labels, preprocessing)?;
        Ok(device.write(&items, on_device.view_mut())?)
    }

    /// This process's images of the current step, with the labels and items of the whole batch.
    pub(crate) fn draw(
        &self,
        device: &Device,
        classifier: &Classifier,
        step: View,
    ) -> gsmax_core::Result<Drawn> {
        let (rng, Augment { shift, border, flip, .. }) = (self.rng, self.augment);
        let border = match border {
            recipe::Border::Black => Border::Black,
            recipe::Border::Reflect => Border::Reflect,
        };
        let (batch, dtype) = (classifier.settings.batch, classifier.dtype());
        let draw = Draw::Augmented { rng, step, shift, border, flip };
        let drawn = self.feed.draw(device, draw, batch, dtype)?;
        if self.warps.is_none() && self.own.len() == batch {
            return Ok(drawn);
        }
        let image @ [height, width, channels] = classifier.settings.image;
        let size = height * width * channels;
        let x = drawn.images.view().slice(self.own.start * size..self.own.end * size);
        let mut own = device.allocate(dtype, x.len())?;
        let (y, first, rng) = (own.view_mut(), self.own.start as u32, rng.fork(u64::MAX - 1));
        match &self.warps {
            Some(warps) => {
                device.run(warp::Forward { image, table: warps.table(), rng, step, first, x, y })
            }
            None => device.run(copy::Forward { x, y }),
        }?;
        Ok(Drawn { images: Tensor::new(own, &[self.own.len(), height, width, channels])?, ..drawn })
    }

    /// The indices in the data set of the items that were `drawn`.
    pub(crate) fn items<'a>(&'a self, drawn: &'a Buffer) -> View<'a> {
        self.spooled.as_ref().map_or(drawn, |(_, items)| items).view()
    }

    /// What the network makes of the first `count` training items.
    pub(crate) fn evaluate(&self, classifier: &mut Classifier, count: usize) -> Result<Evaluation> {
        let Some((data, _)) = &self.spooled else {
            return Ok(classifier.evaluate_feed(&self.feed, count, false)?);
        };
        let (first, mut all) =
            (Spooled { items: data.items[..count].into(), ..data.clone() }, Evaluation::default());
        for part in first.parts(classifier.settings.batch) {
            all.append(classifier.evaluate_unflipped(&part?)?);
        }
        Ok(all)
    }
}
