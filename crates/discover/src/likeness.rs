//! Shows a few pictures of each sub-class and each slice to a model that knows what things are called.

use std::collections::BTreeMap;

use gsmax_analysis::Placement;
use gsmax_core::Device;
use gsmax_data::{Content, Items, Numbering};
use gsmax_encode::{Precision, features, pretrained, pretrained_for_texts};
use gsmax_observe::{Event, Observer};
use gsmax_report::{Likeness, Slice};
use gsmax_search::Subclasses;

use crate::vocabulary::Vocabulary;
use crate::{Discover, Error, Result};

const MODEL: &str = "siglip";
/// So many pictures stand for a sub-class or a slice. They come from all of a sub-class's quarters, so that the
/// halves of a split have names too.
const PICTURES: usize = 16;
const QUARTERS: u8 = 4;

impl Discover {
    pub(crate) fn describes(&self) -> bool {
        self.describe || self.vocabulary.is_some()
    }

    /// Refuses what would fail only after the search.
    pub(crate) fn check_describing(&self, items: &Items) -> Result<()> {
        match items.content() {
            _ if !self.describes() => Ok(()),
            Content::Pictures(_) => Vocabulary::read(self.vocabulary.as_deref()).map(drop),
            other => Err(Error::Setting {
                name: if self.describe { "describe" } else { "vocabulary" },
                cause: format!("applies to images, but the input holds {}", other.noun()),
            }),
        }
    }

    pub(crate) fn likeness(
        &self,
        device: &Device,
        items: &Items,
        classes: &Numbering,
        found: &Subclasses,
        slices: &[Slice],
        observer: &dyn Observer,
    ) -> Result<Likeness> {
        let [things, conditions] = Vocabulary::read(self.vocabulary.as_deref())?;
        observer.on(Event::Note("finding names for the sub-classes"));
        let mut encoder = pretrained_for_texts(device, MODEL, Precision::Auto, observer)?;
        let things = things.encoded(&mut *encoder, observer)?;
        let mut likeness = Likeness::new(things, conditions.encoded(&mut *encoder, &())?);
        drop(encoder);

        let (chosen, labelled) =
            (chosen(found, classes.labels().ids(), slices), classes.labelled());
        let mut pictures = items.select(&Vec::from_iter(chosen.keys().map(|&at| labelled[at])));
        let mut encoder = pretrained(device, MODEL, None, Precision::Auto, observer)?;
        let rows = features(&mut *encoder, &mut pictures, observer)?;
        if pictures.len() < chosen.len() {
            return Err(gsmax_encode::Error::Changed.into());
        }
        chosen
            .into_iter()
            .zip(rows.chunks(encoder.width()))
            .for_each(|((item, class), row)| likeness.add(item, class, row));
        Ok(likeness)
    }
}

/// Places among the labelled items, each with its class unless only a slice wants it.
fn chosen(found: &Subclasses, labels: &[u32], slices: &[Slice]) -> BTreeMap<usize, Option<usize>> {
    let placements = &found.placements;
    let is_trusted = |item: &usize| placements[*item].predicted == labels[*item];
    let of_slices = slices
        .iter()
        .flat_map(|slice| slice.members.iter().copied().filter(is_trusted).take(PICTURES));
    let mut chosen: BTreeMap<_, _> = of_slices.map(|item| (item, None)).collect();
    for members in Placement::members(placements, found.layer.groups()) {
        for quarter in 0..QUARTERS {
            let own: Vec<_> = members
                .iter()
                .copied()
                .filter(|it| placements[*it].part == quarter && is_trusted(it))
                .collect();
            // The more typical half, from end to end.
            let count = PICTURES / usize::from(QUARTERS);
            let taken = own.iter().step_by((own.len() / (2 * count)).max(1)).take(count);
            chosen.extend(taken.map(|&item| (item, Some(labels[item] as usize))));
        }
    }
    chosen
}
