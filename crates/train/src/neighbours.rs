//! The state of the `discover` head's neighbours term.

use gsmax_analysis::{Rows, nearest_neighbours};
use gsmax_core::ops::share_penalties;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, Groups, Result, View};
use gsmax_nn::NeighbourSettings;

pub(crate) struct Neighbours {
    settings: NeighbourSettings,
    rng: Rng,
    labels: Vec<u32>,
    /// Until the first search the term has no weight, and only keeps `memory` current.
    weight: f32,
    table: Buffer,
    memory: Buffer,
}

impl Neighbours {
    /// Every item starts with equal shares of its class's neurons.
    pub(crate) fn new(
        device: &Device,
        settings: NeighbourSettings,
        rng: Rng,
        groups: &Groups,
        labels: &[u32],
    ) -> Result<Self> {
        let mut memory = vec![0.0; labels.len() * groups.largest()];
        for (shares, &label) in memory.chunks_exact_mut(groups.largest()).zip(labels) {
            let size = groups.range(label as usize).len();
            shares[..size].fill((size as f32).recip());
        }
        Ok(Self {
            settings,
            rng,
            labels: labels.to_vec(),
            weight: 0.0,
            table: device.upload(&vec![0u32; labels.len() * settings.nearest])?,
            memory: device.upload(&memory)?,
        })
    }

    /// The first epoch, from 1, in which the term counts.
    pub(crate) fn first_epoch(&self) -> usize {
        self.settings.from_epoch
    }

    /// Finds each item's neighbours afresh, and gives the term its weight.
    pub(crate) fn search(&mut self, device: &Device, features: Rows, epoch: usize) -> Result<()> {
        let seed = self.rng.fork(epoch as u64).key();
        let table = nearest_neighbours(features, &self.labels, self.settings.nearest, seed)?;
        self.weight = self.settings.weight as f32;
        device.write(&table, self.table.view_mut())
    }

    /// The table and the memory.
    pub(crate) fn download(&self, device: &Device) -> Result<(Vec<u32>, Vec<f32>)> {
        Ok((device.download(self.table.view())?, device.download(self.memory.view())?))
    }

    /// Goes back to what [`download`](Self::download) gave during `epoch`.
    pub(crate) fn restore(
        &mut self,
        device: &Device,
        (table, memory): &(Vec<u32>, Vec<f32>),
        epoch: usize,
    ) -> Result<()> {
        if epoch >= self.first_epoch() {
            self.weight = self.settings.weight as f32;
        }
        device.write(table, self.table.view_mut())?;
        device.write(memory, self.memory.view_mut())
    }

    pub(crate) fn term<'a>(
        &'a mut self,
        step: View<'a>,
        items: View<'a>,
    ) -> share_penalties::Neighbours<'a> {
        share_penalties::Neighbours {
            weight: self.weight,
            draws: self.settings.draws,
            nearest: self.settings.nearest,
            rng: self.rng,
            step,
            items,
            table: self.table.view(),
            memory: self.memory.view_mut(),
        }
    }
}
