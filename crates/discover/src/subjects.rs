//! A user's items, as a report shows them.

use std::collections::HashSet;
use std::path::Path;

use gsmax_data::{Column, Columns, Content, Images, Items};
use gsmax_encode::{Encoder, Result, thumbnails};
use gsmax_observe::Observer;
use gsmax_run::Subjects;

pub(crate) struct Listed<'a> {
    pub items: &'a Items,
    pub marks: &'a [u32],
    /// The columns that the user has named.
    pub named: &'a Columns,
    /// The report knows the items by their places in this list, in which those with a label come first.
    pub listed: &'a [usize],
    pub features: &'a [f32],
    pub width: usize,
    pub observer: &'a dyn Observer,
}

impl Listed<'_> {
    fn items_at(&self, places: &[usize]) -> Vec<usize> {
        places.iter().map(|&place| self.listed[place]).collect()
    }
}

impl Subjects for Listed<'_> {
    fn name(&self, place: usize) -> String {
        self.items.ids().cell(self.listed[place]).into()
    }

    fn checksum(&self, place: usize) -> u32 {
        self.marks[self.listed[place]]
    }

    fn file(&self, place: usize) -> Option<&Path> {
        self.items.picture_file(self.listed[place])
    }

    fn columns(&self, places: &[usize]) -> Vec<(String, Column)> {
        let items = self.items_at(places);
        // The page shows these in their own right.
        let measured = self.items.features().iter().map(|it| &it.name);
        let shown: HashSet<_> =
            measured.chain(&self.named.truth).chain(&self.named.prediction).collect();
        self.items
            .further_columns(&[])
            .into_iter()
            .filter(|(name, _)| !shown.contains(name))
            .map(|(name, cells)| (name, cells.select(&items)))
            .collect()
    }

    fn excerpt(&self, place: usize, characters: usize) -> Option<String> {
        self.items.excerpt(self.listed[place], characters)
    }

    fn thumbnails(&self, places: &[usize], side: usize) -> Result<Option<Images>> {
        let (items, Content::Pictures(_)) = (self.items_at(places), self.items.shown()) else {
            return Ok(None);
        };
        Ok(Some(thumbnails(self.items, &items, side, self.observer)?))
    }

    fn pictures(&self, places: &[usize], shape: [usize; 3]) -> Option<Images> {
        self.items.pictures(&self.items_at(places), shape).ok()
    }

    fn layers(
        &self,
        encoder: &mut dyn Encoder,
        places: &[usize],
    ) -> Result<Vec<(String, Vec<f32>)>> {
        gsmax_encode::layers(encoder, self.items.select(&self.items_at(places)))
    }

    fn features(&self, place: usize) -> &[f32] {
        &self.features[self.listed[place] * self.width..][..self.width]
    }
}
