//! What a user must know before trusting a result, in words.

use std::fmt::{self, Display, Formatter};
use std::mem::discriminant;

use crate::{Flaws, Subclasses};

/// A sentence lists so many numbers at most, and so many names.
const NUMBERS: usize = 12;
const NAMES: usize = 3;
/// The least stability that is to be trusted.
const STABLE: f32 = 0.6;

/// A reason not to trust a class's sub-classes. It displays as a sentence about "it".
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The class is too small to tell.
    FewItems,
    /// The class was split because a count was given, but it has no structure.
    Arbitrary,
    /// The class was left whole, but there are signs that it has parts.
    MayHaveParts,
    /// The class has about as many sub-classes as the search can find in it.
    AtLimit,
    /// These sub-classes change with the seed.
    Unstable(Vec<usize>),
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::FewItems => "it has too few distinct items to show sub-classes",
            Self::Arbitrary => "its split is arbitrary, since it has no more structure than noise",
            Self::MayHaveParts => "it is left whole, but it may have sub-classes",
            Self::AtLimit => {
                "it has reached the limit of the search, and may have more sub-classes"
            }
            Self::Unstable(numbers) => {
                let subject = if numbers.len() == 1 { "sub-class" } else { "sub-classes" };
                let list = listed(numbers.iter().map(usize::to_string), NUMBERS);
                return write!(
                    f,
                    "repeats of the search do not find {subject} {list}, which may be arbitrary"
                );
            }
        })
    }
}

impl Subclasses {
    /// Why a class's sub-classes are not to be trusted, if there is a reason.
    pub fn warning(&self, class: usize) -> Option<Warning> {
        let (support, neurons) = (&self.support[class], self.layer.groups().range(class));
        let unstable = neurons.clone().filter(|&it| self.stability[it] < STABLE);
        let unstable: Vec<_> = unstable.map(|it| self.numbers[it] as usize).collect();
        match (support.count, neurons.len()) {
            (0, _) => Some(Warning::FewItems),
            (1, 2..) => Some(Warning::Arbitrary),
            (count, found) if support.is_at_limit && found >= count => Some(Warning::AtLimit),
            _ if unstable.is_empty() => None,
            (_, 1) => Some(Warning::MayHaveParts),
            _ => Some(Warning::Unstable(unstable)),
        }
    }

    /// Each kind of [warning](Self::warning) once, as `subject: sentence`, for classes of these names.
    pub fn warnings(&self, classes: &[String]) -> Vec<String> {
        let mut all = Vec::<(Warning, Vec<_>)>::new();
        for (class, name) in classes.iter().cloned().enumerate() {
            let Some(warning) = self.warning(class) else { continue };
            match all.iter_mut().find(|(kind, _)| discriminant(kind) == discriminant(&warning)) {
                Some((kind, names)) => {
                    names.push(name);
                    if let (Warning::Unstable(numbers), Warning::Unstable(more)) = (kind, warning) {
                        numbers.extend(more);
                    }
                }
                None => all.push((warning, vec![name])),
            }
        }
        let sentence = |(warning, names): (Warning, Vec<String>)| match names.len() {
            1 => format!("{}: {warning}", names[0]),
            count => format!("each of {count} classes ({}): {warning}", listed(names, NAMES)),
        };
        all.into_iter().map(sentence).collect()
    }
}

impl Flaws {
    /// In the form of [`Subclasses::warnings`]. `name` gives a row's name. The `columns` may have
    /// names too, and otherwise count from 0.
    pub fn warnings(&self, name: impl Fn(usize) -> String, columns: &[String]) -> Vec<String> {
        let title =
            |column: usize| columns.get(column).map_or(column.to_string(), |it| format!("{it:?}"));
        let numbering = |&column| {
            format!("column {}: it only numbers the rows, so it was left out", title(column))
        };
        let mut warnings: Vec<_> = self.row_numbers.iter().map(numbering).collect();
        if !self.wild_cells.is_empty() {
            let cell =
                |&(row, column): &(_, _)| format!("row {} in column {}", name(row), title(column));
            warnings.push(format!(
                "{}: the value lies far beyond the rest of its column, so it counts as missing",
                listed(self.wild_cells.iter().map(cell), NAMES)
            ));
        }
        warnings
    }
}

fn listed(
    all: impl IntoIterator<Item = String, IntoIter: ExactSizeIterator>,
    most: usize,
) -> String {
    let all = all.into_iter();
    let more = (all.len() > most).then(|| format!("{} more", all.len() - most));
    all.take(most).chain(more).collect::<Vec<_>>().join(", ")
}
