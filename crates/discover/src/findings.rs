//! What a run found, class by class.

use std::fmt::{self, Display, Formatter};
use std::mem::discriminant;

use gsmax_analysis::{Agreement, Classes, Placement, Rows, Scores, Subclasses};
use gsmax_core::Result;
use gsmax_data::{Items, Numbering};
use serde::Serialize;

/// A warning names so many sub-classes at most.
const LISTED: usize = 12;
const TYPICAL_CHARACTERS: usize = 70;
/// Below this, other seeds do not find the same sub-class.
const STABLE: f32 = 0.6;

/// What a run found: the contents of `metrics.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The hardware and the kernels, or nothing if the encoder was the caller's own.
    pub device: String,
    /// The items over the time that it took to read them and get their features.
    pub images_per_second: f64,
    /// The items that were searched, which are those with a label.
    pub items: usize,
    /// The items without one. They are placed in their predicted class.
    pub unlabelled: usize,
    /// The items that could not be read.
    pub skipped: usize,
    /// The fraction of the searched items whose own class was predicted.
    pub coarse_accuracy: f64,
    /// The number of sub-classes.
    pub neurons: usize,
    /// How many hold at least 1% of their class's items.
    pub neurons_alive: usize,
    #[serde(flatten)]
    pub(crate) agreement: Option<Agreement>,
    /// In the order of their names.
    pub classes: Vec<Class>,
}

/// A coarse class.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Class {
    /// Its label.
    pub name: String,
    /// How many items have that label.
    pub items: usize,
    /// How many sub-classes the data supports, whatever was asked for; 0 if it is too small to tell.
    pub supported: usize,
    /// From the largest down.
    pub subclasses: Vec<Subclass>,
}

/// A sub-class.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Subclass {
    /// Its number in `assignments.csv`.
    pub subclass: u32,
    /// How many of the searched items it has.
    pub items: usize,
    /// From 0 to 1: how nearly other seeds, on other items, find the same sub-class.
    pub stability: f32,
    /// The name of its most typical item.
    pub typical: Option<String>,
    /// The start of that item, if it is a text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub typical_text: Option<String>,
    /// If fine labels were given, its commonest one and that one's fraction of it.
    pub mostly: Option<(String, f64)>,
}

/// A reason not to trust a class's sub-classes. It displays as a sentence about "it".
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// The class is too small to tell.
    FewItems,
    /// The class was split because a count was given, but it has no structure.
    Arbitrary,
    /// These sub-classes change with the seed.
    Unstable(Vec<u32>),
}

impl Class {
    /// Why its sub-classes are not to be trusted, if there is a reason.
    pub fn warning(&self) -> Option<Warning> {
        let unstable = self.subclasses.iter().filter(|it| it.stability < STABLE);
        let unstable: Vec<_> = unstable.map(|it| it.subclass).collect();
        if self.supported == 0 {
            Some(Warning::FewItems)
        } else if self.supported == 1 && self.subclasses.len() > 1 {
            Some(Warning::Arbitrary)
        } else {
            (!unstable.is_empty()).then_some(Warning::Unstable(unstable))
        }
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::FewItems => write!(f, "it has too few distinct items to show sub-classes"),
            Self::Arbitrary => {
                write!(f, "its split is arbitrary, since it has no more structure than noise")
            }
            Self::Unstable(numbers) => {
                let more =
                    (numbers.len() > LISTED).then(|| format!("{} more", numbers.len() - LISTED));
                let listed = numbers.iter().take(LISTED).map(u32::to_string).chain(more);
                let list = listed.collect::<Vec<_>>().join(", ");
                let subject = if numbers.len() == 1 { "sub-class" } else { "sub-classes" };
                write!(f, "other seeds do not find {subject} {list}, which may be arbitrary")
            }
        }
    }
}

impl Findings {
    /// Agreement with the fine labels, if any were given: that of the sub-classes, of k-means in
    /// each class on the same features, and of random choices.
    pub fn scores(&self) -> Option<[Scores; 3]> {
        self.agreement.map(Agreement::rows)
    }

    /// Each kind of warning once, with the names of the classes that it is for.
    pub fn warnings(&self) -> Vec<(Warning, Vec<&str>)> {
        let mut all = Vec::<(Warning, Vec<_>)>::new();
        for (name, warning) in self.classes.iter().filter_map(|it| Some((&*it.name, it.warning()?)))
        {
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
        all
    }

    /// `features` are those of the labelled items. The caller fills in what concerns the encoding.
    pub(crate) fn new(
        found: &Subclasses,
        items: &Items,
        numbering: &Numbering,
        features: Rows,
        seed: u64,
    ) -> Result<Self> {
        let (searched, labels) = (numbering.labelled(), numbering.labels());
        let (groups, choices) = (found.layer.groups(), found.choices());
        let predicted: Vec<_> = found.placements.iter().map(|it| it.predicted).collect();
        let classes = Classes::new(groups, labels.ids(), &predicted)?;
        let describe = |(subclass, best): (u32, Vec<usize>)| Subclass {
            subclass,
            items: best.len(),
            stability: found.stability[subclass as usize],
            typical: best.first().map(|&at| items.ids().cell(searched[at]).into()),
            typical_text: best
                .first()
                .and_then(|&at| items.excerpt(searched[at], TYPICAL_CHARACTERS)),
            mostly: None,
        };
        let members = Placement::members(&found.placements, groups);
        let mut subclasses: Vec<_> = (0..).zip(members).map(describe).collect();

        let truths = Numbering::new(&items.truths().select(&searched));
        let (known, fine, mut agreement) = (truths.labelled(), truths.labels(), None);
        if !known.is_empty() {
            for (subclass, vote) in
                subclasses.iter_mut().zip(choices.select(&known).votes(fine.ids())?)
            {
                subclass.mostly = vote.map(|it| (fine.names()[it.fine as usize].clone(), it.share));
            }
            agreement =
                Some(Agreement::new(&choices, &classes, features, (&known, fine.ids()), seed)?);
        }

        let class = |((name, range), &supported): ((&String, _), _)| {
            let subclasses: Vec<Subclass> = <[_]>::to_vec(&subclasses[range]);
            let items = subclasses.iter().map(|it| it.items).sum();
            Class { name: name.clone(), items, supported, subclasses }
        };
        Ok(Self {
            device: String::new(),
            images_per_second: 0.0,
            items: searched.len(),
            unlabelled: items.len() - searched.len(),
            skipped: 0,
            coarse_accuracy: classes.accuracy(),
            neurons: groups.width(),
            neurons_alive: choices.alive(),
            agreement,
            classes: labels
                .names()
                .iter()
                .zip(groups.ranges())
                .zip(&found.supported)
                .map(class)
                .collect(),
        })
    }
}
