//! What a run found, class by class.

use std::collections::BTreeMap;

use gsmax_analysis::{Agreement, Classes, Rows, Scores};
use gsmax_core::Result;
use gsmax_data::Numbering;
use gsmax_edits::{Edits, Tree};
use gsmax_observe::{Event, Observer};
use gsmax_report::Slices;
use gsmax_search::{Subclasses, Support, Warning};
use serde::Serialize;

use crate::record::Lines;
use crate::subclass::Listing;
use crate::{Changes, Subclass};

/// What a run found: the contents of `metrics.json`.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// The hardware and the kernels.
    pub device: String,
    /// The items over the time that it took to read them and get their features.
    pub images_per_second: f64,
    /// The items that were searched, which are those with a label.
    pub items: usize,
    /// The items without one. They are placed in their predicted class.
    pub unlabelled: usize,
    /// The items that could not be read.
    pub skipped: usize,
    /// The searched items that are copies or near-copies of another, and so count as one with it.
    pub copies: usize,
    /// How often an item's nearest neighbours vote for its class. There is no figure for one class, or
    /// for classes of a handful of items.
    pub coarse_accuracy: Option<f64>,
    /// How a network that was trained on the items fares on those that were kept from it. Every
    /// other score is about all the searched items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_out: Option<HeldOut>,
    /// The number of sub-classes.
    pub neurons: usize,
    /// How many hold at least 1% of their class's items.
    pub neurons_alive: usize,
    #[serde(flatten)]
    pub(crate) agreement: Option<Agreement>,
    /// Where the user's classifier fails, if its [predictions](crate::Discover::predictions) were given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub classifier: Option<Slices>,
    /// Whether the items are pictures that were not [described](crate::Discover::describe).
    #[serde(skip)]
    pub can_be_described: bool,
    /// What is different since any [earlier](crate::Discover::from_run) run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Changes>,
    /// In the order of their names, with any that an earlier run lacked after its own.
    pub classes: Vec<Class>,
    /// The broader [groups](crate::Discover::groups), if any were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<Group>,
    /// What was wrong with the features and was set aside, each as `subject: sentence`.
    pub flaws: Vec<String>,
    /// The reasons not to trust some classes' sub-classes, in the same form, with each kind once.
    #[serde(skip)]
    pub doubts: Vec<String>,
    /// What was chosen on the user's behalf, such as the columns of a table.
    pub choices: Vec<String>,
    /// Every warning: those on reading and encoding the items, the flaws, and last the doubts.
    pub warnings: Vec<String>,
}

/// The items that a network was not trained on.
#[derive(Debug, Clone, Copy, Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// `validation` or `test` if they are the user's own split, and otherwise `held-out`.
    pub split: &'static str,
    /// How many there are.
    pub items: usize,
    /// The fraction of them whose own class the network predicted.
    pub coarse_accuracy: f64,
}

/// Some sub-classes of one class that belong together.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Group {
    /// Its number in `assignments.csv`.
    pub group: u32,
    /// What it is called, if anything.
    pub name: String,
    /// Its class.
    pub label: String,
    /// The numbers of its sub-classes.
    pub subclasses: Vec<u32>,
    /// How many of the searched items it has.
    pub items: usize,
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
    /// Other counts that are nearly as good as that, the best first.
    pub alternatives: Vec<usize>,
    /// Why its sub-classes are not to be trusted, if there is a reason.
    #[serde(skip)]
    pub warning: Option<Warning>,
    /// From the largest down.
    pub subclasses: Vec<Subclass>,
}

impl Class {
    /// The counts that fit it best, other than the one that it has.
    pub fn other_counts(&self) -> Vec<usize> {
        let good = [self.supported].into_iter().chain(self.alternatives.iter().copied());
        good.filter(|&count| count != 0 && count != self.subclasses.len()).collect()
    }
}

impl Findings {
    /// Agreement with the fine labels, if any were given: that of the sub-classes, of k-means in
    /// each class on the same features, and of random choices.
    pub fn scores(&self) -> Option<[Scores; 3]> {
        self.agreement.map(Agreement::rows)
    }

    /// `features` are those of the labelled items. The caller fills in what concerns the encoding.
    pub(crate) fn new(
        found: &Subclasses,
        listing: &Listing,
        features: Rows,
        feature_names: &[String],
        seed: u64,
    ) -> Result<Self> {
        let (items, numbering) = (listing.items, listing.classes);
        let (searched, labels) = (numbering.labelled(), numbering.labels());
        let (groups, choices) = (found.layer.groups(), found.choices());
        let predicted: Vec<_> = found.placements.iter().map(|it| it.predicted).collect();
        let classes = Classes::new(groups, labels.ids(), &predicted)?;
        let truths = Numbering::new(&items.truths().select(&searched));
        let (known, fine, mut agreement) = (truths.labelled(), truths.labels(), None);
        if !known.is_empty() {
            agreement =
                Some(Agreement::new(&choices, &classes, features, (&known, fine.ids()), seed)?);
        }

        let class = |(class, (name, subclasses)): (usize, (&String, Vec<Subclass>))| {
            let Support { count: supported, alternatives, .. } = found.support[class].clone();
            let items = subclasses.iter().map(|it| it.items).sum();
            let warning = found.warning(class);
            Class { name: name.clone(), items, supported, alternatives, warning, subclasses }
        };
        Ok(Self {
            device: String::new(),
            images_per_second: 0.0,
            items: searched.len(),
            unlabelled: items.len() - searched.len(),
            skipped: 0,
            held_out: None,
            classifier: None,
            changes: None,
            can_be_described: false,
            coarse_accuracy: None,
            neurons: listing.edits.subclasses().count(),
            neurons_alive: choices.alive(),
            agreement,
            classes: labels.names().iter().zip(listing.by_class()).enumerate().map(class).collect(),
            copies: found.flaws.copies,
            flaws: found
                .flaws
                .warnings(|row| items.ids().cell(searched[row]).into(), feature_names),
            doubts: found.warnings(labels.names()),
            groups: Vec::new(),
            choices: Vec::new(),
            warnings: Vec::new(),
        })
    }

    /// Lists the groups of a `tree`, if it is cut.
    pub(crate) fn add_groups(&mut self, tree: &Tree, edits: &Edits, observer: &dyn Observer) {
        let Some((groups, asked)) = tree.cut(edits.layout()).zip(tree.groups) else { return };
        let mut all = BTreeMap::new();
        for class in &self.classes {
            for &Subclass { subclass, items, .. } in &class.subclasses {
                let group = groups.of(subclass, edits);
                let (name, label) = (groups.name(group, edits).into(), class.name.clone());
                let own = all.entry(group).or_insert(Group {
                    group,
                    name,
                    label,
                    subclasses: Vec::new(),
                    items: 0,
                });
                own.subclasses.push(subclass);
                own.items += items;
            }
        }
        self.groups = all.into_values().collect();
        if self.groups.len() < asked {
            let count = self.groups.len();
            observer.on(Event::Warning(&format!("{asked} groups were asked for, but the sub-classes make only {count}; a higher granularity gives more")));
        }
    }

    /// Gathers the warnings, from those that were given on the way and its own.
    pub(crate) fn take_lines(&mut self, Lines { choices, mut warnings }: Lines) {
        let unjudged =
            self.classifier.as_ref().map_or(0, |it| self.items - it.items - it.mislabelled);
        let counts = [
            ("labelled items without a prediction, which are in no slice", unjudged),
            ("copies and near-copies, which count as one item in the search", self.copies),
        ];
        warnings.extend(
            counts.iter().filter(|it| it.1 > 0).map(|(what, count)| format!("{what}: {count}")),
        );
        warnings.extend(self.flaws.iter().chain(&self.doubts).cloned());
        (self.choices, self.warnings) = (choices, warnings);
    }
}
