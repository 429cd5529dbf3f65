//! The items that the page lists, and as many of their pictures or texts as it has room for.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{self, Path};

use rayon::prelude::*;

use super::columns;
use super::pictures::{SMALL, jpeg};
use crate::contents::{Listed, MAX_LISTED, Originals};
use crate::{Inspector, Results};

/// The bytes for all the items, of which each takes about so many beside its id, and the least and
/// most that are left for pictures or texts.
const ROOM: usize = 21 << 20;
const ITEM_BYTES: usize = 36;
const CONTENT_BYTES: [usize; 2] = [3 << 20, 12 << 20];
/// A text that the page shows unasked has at least the first so many characters, and none has more than the second.
const CHARACTERS: [usize; 2] = [300, 50_000];
const FEWEST_BYTES: usize = 20;
/// Up to so many items get pictures of twice the side.
const FEW: usize = 1500;
const PICTURES_AT_ONCE: usize = 512;

pub(super) struct Gallery {
    items: Vec<usize>,
    places: HashMap<usize, usize>,
    /// The places that the page shows unasked, which are the first to get their pictures.
    featured: Vec<usize>,
}

impl Gallery {
    /// Lists the `members` of each neuron and then the `unlabelled`, or an even share if they are too many.
    pub fn new(members: &[Vec<usize>], unlabelled: Range<usize>) -> Self {
        let step = unlabelled.end.div_ceil(MAX_LISTED).max(1);
        let labelled = members.iter().flat_map(|own| own.iter().copied().step_by(step));
        let items: Vec<_> = labelled.chain(unlabelled.step_by(step)).collect();
        Self { places: items.iter().copied().zip(0..).collect(), items, featured: Vec::new() }
    }

    /// The item's place in the list.
    pub fn place(&mut self, item: usize) -> usize {
        *self.places.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() - 1
        })
    }

    /// As [`place`](Self::place), for an item that is shown unasked.
    pub fn feature(&mut self, item: usize) -> usize {
        let place = self.place(item);
        self.featured.push(place);
        place
    }

    /// The places of some items, of which the first are `featured`.
    pub fn places(&mut self, items: &[usize], featured: usize) -> Vec<usize> {
        let place = |(at, &item)| if at < featured { self.feature(item) } else { self.place(item) };
        items.iter().enumerate().map(place).collect()
    }

    pub fn items(&self) -> &[usize] {
        &self.items
    }

    pub fn has(&self, item: usize) -> bool {
        self.places.contains_key(&item)
    }

    pub fn finish<I: Inspector>(
        self,
        results: &Results,
        inspector: &mut I,
    ) -> Result<Listed, I::Error> {
        let mut listed = Listed::default();
        for &item in &self.items {
            let placed = results.placement(item);
            let neurons = [placed.subclass, placed.part.into(), placed.free];
            listed.push(
                inspector.name(item),
                inspector.checksum(item),
                neurons,
                [placed.confidence, placed.ground],
            );
        }
        let is_unlabelled = |&place: &usize| self.items[place] >= results.placements.len();
        listed.unlabelled = (0..self.items.len()).filter(is_unlabelled).collect();
        listed.originals = self.originals(inspector, &listed.ids);
        listed.truth = columns::categories(
            "",
            self.items
                .iter()
                .map(|&it| results.fine.get(it).copied().flatten().unwrap_or_default()),
            usize::from(u16::MAX),
        );
        listed.columns = columns::telling(inspector.columns(&self.items));

        let names = listed.ids.iter().chain(listed.originals.iter().flat_map(|it| &it.files));
        let taken = names.map(String::len).sum::<usize>() + self.items.len() * ITEM_BYTES;
        let room = ROOM.saturating_sub(taken).clamp(CONTENT_BYTES[0], CONTENT_BYTES[1]);
        (listed.texts, listed.cut_texts) = self.texts(inspector, room);
        listed.pictures = self.pictures(results, inspector, room)?;
        Ok(listed)
    }

    /// All are cut short alike, until they fit. Also counts those that are.
    fn texts(&self, inspector: &impl Inspector, room: usize) -> (Vec<String>, usize) {
        // Where most texts are short, a long one may take the share of several.
        let longest = (8 * room / self.items.len()).clamp(CHARACTERS[0], CHARACTERS[1]);
        let mut texts: Vec<_> =
            self.items.iter().map_while(|&it| inspector.excerpt(it, longest)).collect();
        // Escapes take bytes too.
        let bytes = |text: &str| {
            text.len() + 5 * text.matches('<').count() + text.matches(['"', '\\']).count() + 6
        };
        let fits = |&most: &usize| {
            texts.iter().map(|it| bytes(&it[..it.floor_char_boundary(most)])).sum::<usize>() <= room
        };
        let limits = std::iter::successors(Some(4 * longest + 4), |most| Some(most * 2 / 3));
        let most =
            limits.take_while(|&most| most > FEWEST_BYTES).find(fits).unwrap_or(FEWEST_BYTES);

        let (featured, mut cut) = (HashSet::<_>::from_iter(&self.featured), 0);
        for (place, text) in texts.iter_mut().enumerate() {
            let mut end = text.floor_char_boundary(most);
            if featured.contains(&place) {
                end = end.max(text.chars().take(CHARACTERS[0]).map(char::len_utf8).sum());
            }
            cut += usize::from(end < text.len() || text.chars().count() > longest);
            if end < text.len() {
                *text = format!("{}…", &text[..end]);
            }
        }
        (texts, cut)
    }

    /// The featured items come first, and then each neuron's in turn.
    fn pictures<I: Inspector>(
        &self,
        results: &Results,
        inspector: &mut I,
        mut room: usize,
    ) -> Result<Vec<String>, I::Error> {
        let mut seen = vec![0; results.groups.width()];
        let mut turn = |&item: &usize| {
            seen[results.placement(item).subclass as usize] += 1;
            seen[results.placement(item).subclass as usize]
        };
        let mut turns: Vec<_> = self.items.iter().map(&mut turn).collect();
        self.featured.iter().for_each(|&place| turns[place] = 0);
        let (mut order, mut pictures) =
            (Vec::from_iter(0..turns.len()), vec![String::new(); turns.len()]);
        order.sort_by_key(|&place| turns[place]);
        let side = if order.len() <= FEW { 2 * SMALL } else { SMALL };
        for places in order.chunks(PICTURES_AT_ONCE) {
            let items: Vec<_> = places.iter().map(|&place| self.items[place]).collect();
            let Some(images) = inspector.pictures(&items, side)? else { return Ok(Vec::new()) };
            let encoded: Vec<_> = (0..items.len())
                .into_par_iter()
                .map(|at| jpeg(images.image(at), images.shape(), side))
                .collect();
            for (&place, picture) in places.iter().zip(encoded) {
                let Some(left) = room.checked_sub(picture.len()) else { return Ok(pictures) };
                (room, pictures[place]) = (left, picture);
            }
        }
        Ok(pictures)
    }

    fn originals(&self, inspector: &impl Inspector, ids: &[String]) -> Option<Originals> {
        let paths = self.items.iter().map(|&item| path::absolute(inspector.file(item)?).ok());
        let paths: Vec<_> = paths.collect::<Option<_>>()?;
        let by_id = paths[0].ancestors().nth(Path::new(&ids[0]).components().count());
        if let Some(folder) = by_id.filter(|folder| {
            paths.iter().zip(ids).all(|(path, id)| *path == folder.join(id) && !id.contains('\\'))
        }) {
            return Some(Originals { folder: folder.to_str()?.into(), files: Vec::new() });
        }
        let folder = paths[0]
            .ancestors()
            .skip(1)
            .find(|folder| paths.iter().all(|it| it.starts_with(folder)))?;
        let file = |path: &Path| {
            Some(path.strip_prefix(folder).ok()?.to_str()?.replace(path::MAIN_SEPARATOR, "/"))
        };
        Some(Originals {
            folder: folder.to_str()?.into(),
            files: paths.iter().map(|it| file(it).unwrap_or_default()).collect(),
        })
    }
}
