//! A look at the headers of all the pictures, before any is decoded.

use std::fs::File;
use std::io::Cursor;
use std::path::PathBuf;

use gsmax_observe::{Event, Observer};
use rayon::prelude::*;

use super::{Content, Items};
use crate::Levels;
use crate::decode::{Traits, range};

/// The levels come from at most so many pictures, spread evenly over the set.
const MEASURED: usize = 512;

impl Items {
    /// How pictures of more than eight bits become bytes.
    pub fn levels(&self) -> Levels {
        self.levels
    }

    /// Takes the levels of an earlier set. The [survey](Self::survey) finds any that they lack.
    pub fn use_levels(&mut self, levels: Levels) {
        (self.levels, self.is_surveyed) = (levels, false);
    }

    /// Finds the [levels](Self::levels), and tells the observer what is left out of unusual
    /// pictures. A second call does nothing.
    pub fn survey(&mut self, observer: &dyn Observer) {
        let (Content::Pictures(files), false) = (&self.content, self.is_surveyed) else { return };
        let traits = |(item, file): (usize, &PathBuf)| match &self.blobs {
            _ if observer.is_cancelled() => None,
            Some(_) => Traits::of(Box::new(Cursor::new(self.file(item).ok()?.1))),
            None => Traits::of(Box::new(File::open(file.is_file().then_some(file)?).ok()?)),
        };
        let traits: Vec<_> =
            files.par_iter().enumerate().map(|it| traits(it).unwrap_or_default()).collect();
        let those = |test: &dyn Fn(Traits) -> bool| -> Vec<_> {
            (0..files.len()).filter(|&item| test(traits[item])).collect()
        };
        let about = |items: &[usize], what: &str| {
            let first = self.ids.cell(*items.first()?);
            Some(format!("in {} of the images, such as {first}, {what}", items.len()))
        };
        let losses = [
            about(&those(&|it| it.has_more_pages), "only the first of several pages is used"),
            about(&those(&|it| it.has_more_bands), "only the first three bands are used"),
        ];
        losses.iter().flatten().for_each(|line| observer.on(Event::Warning(line)));
        let mut levels = self.levels;
        for floats in [false, true] {
            let deep = those(&|it| it.is_deep && it.has_floats == floats);
            let own = levels.of(floats);
            let Some(range @ [low, high]) = self.range(&deep) else { continue };
            let [black, white] = *own.get_or_insert(Levels::around(range));
            let scale = about(&deep, &format!("{black} is taken for black and {white} for white"));
            scale.iter().for_each(|line| observer.on(Event::Choice(line)));
            if (high - white).max(black - low) > (white - black) / 4.0 {
                let line = format!(
                    "these images have values from {low} to {high}, far outside that scale, which is the run's; they may be placed wrongly"
                );
                observer.on(Event::Warning(&line));
            }
        }
        (self.levels, self.is_surveyed) = (levels, true);
    }

    fn range(&self, items: &[usize]) -> Option<[f32; 2]> {
        let measured = items.par_iter().step_by(items.len().div_ceil(MEASURED).max(1));
        let ranges = measured
            .filter_map(|&item| self.file(item).ok().and_then(|(path, it)| range(path, &it)));
        ranges.reduce_with(|one, other| [one[0].min(other[0]), one[1].max(other[1])])
    }
}
