//! The state of the `discover` head's neighbours term.
//!
//! After the items come *anchors*: one for each part of a class, whose shares are all that part's and
//! never change. An item that has one among its neighbours is held to the part that the search gave it.

use gsmax_analysis::{Rows, nearest_neighbours};
use gsmax_core::ops::share_penalties;
use gsmax_core::rng::Rng;
use gsmax_core::{Buffer, Device, Groups, Result, View};
use gsmax_nn::NeighbourSettings;

use crate::Recipe;

pub(crate) struct Neighbours {
    settings: NeighbourSettings,
    /// The epochs, from 1, that begin with a search; or none, if the recipe has no search.
    searches: Vec<usize>,
    /// How many of an item's neighbours are its anchor.
    anchors: usize,
    rng: Rng,
    pub(crate) labels: Vec<u32>,
    /// The most neurons that a class has.
    largest: usize,
    /// Until its first epoch the term has no weight, and only keeps `memory` current.
    weight: f32,
    table: Buffer,
    memory: Buffer,
}

impl Neighbours {
    /// `None` if the recipe has no such term. Every item starts with equal shares of its class's neurons.
    pub(crate) fn new(
        device: &Device,
        recipe: &Recipe,
        rng: Rng,
        groups: &Groups,
        labels: &[u32],
    ) -> Result<Option<Self>> {
        let (term, search) = (recipe.head.neighbours, recipe.search.as_ref());
        let Some(settings) = term.filter(|it| it.weight > 0.0 || search.is_some()) else {
            return Ok(None);
        };
        let largest = groups.largest();
        let known = labels.len() + search.map_or(0, |_| largest);
        let mut memory = vec![0.0; known * largest];
        for (shares, &label) in memory.chunks_exact_mut(largest).zip(labels) {
            let size = groups.range(label as usize).len();
            shares[..size].fill((size as f32).recip());
        }
        Ok(Some(Self {
            settings,
            searches: search.map(|it| it.epochs(recipe.epochs)).unwrap_or_default(),
            anchors: search.map_or(0, |it| it.anchors),
            rng,
            labels: labels.to_vec(),
            largest,
            weight: 0.0,
            table: device.upload(&vec![0u32; known * settings.nearest])?,
            memory: device.upload(&memory)?,
        }))
    }

    /// The first epoch, from 1, in which the term counts.
    pub(crate) fn first_epoch(&self) -> usize {
        self.searches.iter().copied().min().unwrap_or(self.settings.from_epoch)
    }

    /// Whether this epoch begins with a search for sub-classes.
    pub(crate) fn searches_before(&self, epoch: usize) -> bool {
        self.searches.contains(&epoch)
    }

    /// Whether it begins with new neighbours.
    pub(crate) fn renews_before(&self, epoch: usize) -> bool {
        if self.searches.is_empty() {
            epoch >= self.first_epoch()
        } else {
            self.searches_before(epoch)
        }
    }

    pub(crate) fn seed(&self, epoch: usize) -> u64 {
        self.rng.fork(epoch as u64).key()
    }

    /// Finds each item's neighbours afresh, and gives the term its weight. `parts` are the search's.
    pub(crate) fn renew(
        &mut self,
        device: &Device,
        features: Rows,
        parts: Option<&[u32]>,
        epoch: usize,
    ) -> Result<()> {
        let (nearest, items) = (self.settings.nearest, self.labels.len() as u32);
        let mut table = match self.anchors < nearest {
            true => nearest_neighbours(features, &self.labels, nearest, self.seed(epoch))?,
            false => Vec::new(),
        };
        table.resize(self.table.view().len(), 0);
        if let Some(parts) = parts {
            for (row, part) in table.chunks_exact_mut(nearest).zip(parts) {
                row[nearest - self.anchors..].fill(items + part);
            }
            let all = parts.iter().map(|&part| part as usize).chain(0..self.largest);
            let shares =
                all.flat_map(|part| (0..self.largest).map(move |it| f32::from(it == part)));
            device.write(&shares.collect::<Vec<_>>(), self.memory.view_mut())?;
        }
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
