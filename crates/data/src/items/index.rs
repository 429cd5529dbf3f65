//! Finds the items that a table's cell names.

use std::collections::HashMap;
use std::iter;

use crate::decode::has_image_extension;
use crate::files::has_text_extension;
use crate::{Column, text};

type Places<'a> = HashMap<&'a str, Vec<usize>>;

pub(super) struct Index<'a> {
    ids: &'a Column,
    /// By the whole id, and by each of its shorter endings: with the extension, and then without.
    paths: [[Places<'a>; 2]; 2],
    /// By the number that a file's name is, since spreadsheets drop leading zeros.
    numbers: HashMap<u64, Vec<usize>>,
}

impl<'a> Index<'a> {
    /// The ids are [`normal`].
    pub fn new(ids: &'a Column) -> Self {
        let mut index = Self { ids, paths: Default::default(), numbers: HashMap::new() };
        for (item, id) in ids.iter().enumerate() {
            for (path, [whole, shorter]) in [id, stem(id)].into_iter().zip(&mut index.paths) {
                whole.entry(path).or_default().push(item);
                endings(path).skip(1).for_each(|it| shorter.entry(it).or_default().push(item));
            }
            if let Some(number) = endings(stem(id)).last().and_then(whole_number) {
                index.numbers.entry(number).or_default().push(item);
            }
        }
        index
    }

    /// The items with this very id.
    pub fn exactly(&self, id: &str) -> Vec<usize> {
        self.paths[0][0].get(&*normal(id)).cloned().unwrap_or_default()
    }

    /// The items that `cell` could mean. Its path may start above the input's folder, or below it.
    pub fn find(&self, cell: &str) -> &[usize] {
        let name = normal(cell);
        let by_path = self.paths.iter().find_map(|[whole, shorter]| {
            endings(&name).find_map(|it| whole.get(it)).or_else(|| shorter.get(&*name))
        });
        by_path.or_else(|| self.numbers.get(&whole_number(&name)?)).map_or(&[], Vec::as_slice)
    }

    /// Two different ids among `items`. A list may name the same picture twice.
    pub fn rivals(&self, items: &[usize]) -> Option<[&str; 2]> {
        let first = self.ids.cell(*items.first()?);
        Some([first, items.iter().map(|&item| self.ids.cell(item)).find(|&id| id != first)?])
    }

    /// The folder that `cell` puts right above an item's id.
    pub fn parent(&self, cell: &str) -> Option<String> {
        let name = normal(cell);
        let id =
            endings(&name).find(|it| self.paths.iter().any(|[whole, _]| whole.contains_key(it)))?;
        Some(endings(name[..name.len() - id.len()].strip_suffix('/')?).last()?.into())
    }
}

/// A path with forward slashes and composed accents.
pub(super) fn normal(path: &str) -> String {
    text::composed(path.replace('\\', "/").trim_start_matches("./"))
}

/// Also `7.0`, as pandas writes the integers of a column that has a gap.
pub(super) fn whole_number(cell: &str) -> Option<u64> {
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok()
}

fn stem(path: &str) -> &str {
    path.rsplit_once('.')
        .filter(|_| has_image_extension(path) || has_text_extension(path))
        .map_or(path, |(stem, _)| stem)
}

/// `a/b/c`, `b/c` and `c`.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}
