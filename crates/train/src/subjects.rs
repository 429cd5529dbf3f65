//! The images that a network was scored on, as a report shows them.

use gsmax_analysis::Rows;
use gsmax_data::Images;
use gsmax_encode::{Batch, Encoder, Result, name_layers};
use gsmax_run::Subjects;

pub(crate) struct Scored<'a> {
    pub(crate) images: &'a Images,
    pub(crate) features: Rows<'a>,
}

impl Subjects for Scored<'_> {
    fn name(&self, place: usize) -> String {
        place.to_string()
    }

    fn checksum(&self, place: usize) -> u32 {
        crc32fast::hash(self.images.image(place)).max(1)
    }

    fn thumbnails(&self, places: &[usize], _: usize) -> Result<Option<Images>> {
        Ok(Some(self.images.select(places)))
    }

    fn pictures(&self, places: &[usize], _: [usize; 3]) -> Option<Images> {
        Some(self.images.select(places))
    }

    fn layers(
        &self,
        encoder: &mut dyn Encoder,
        places: &[usize],
    ) -> Result<Vec<(String, Vec<f32>)>> {
        encoder.layers(Batch::Pictures(&self.images.select(places))).map(name_layers)
    }

    fn features(&self, place: usize) -> &[f32] {
        self.features.row(place)
    }
}
