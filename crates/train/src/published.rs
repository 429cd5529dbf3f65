//! The rows of the paper's table of sub-class accuracies, as recipes.

use crate::{Override, Recipe, Result};

const NARROW_MAXOUT: &str = "network.stack.layers=[\
    { width = 32, kernel = 8, padding = 4, pool = 4, group = 2 }, \
    { width = 64, kernel = 5, pool = 4, group = 2 }, \
    { width = 128, kernel = 3, pool = 2, group = 2 }, \
    { width = 1000, group = 5 }]";
const NARROW_ALEXNET: &str = "network.stack.layers=[\
    { width = 32, kernel = 5, pool = 3 }, { width = 32, kernel = 5, pool = 3 }, \
    { width = 384 }, { width = 192 }]";

/// A column of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Task {
    /// CIFAR-100.
    Cifar100,
    /// Small ImageNet.
    SmallImagenet,
}

/// How much work a row gets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scale {
    /// Narrow networks and few epochs, for a CPU.
    Small,
    /// As in the paper.
    Full,
}

/// One row of one column.
#[derive(Debug, Clone, Copy)]
pub struct Experiment {
    /// A short name, fit for a folder.
    pub name: &'static str,
    /// What the row is called.
    pub title: &'static str,
    /// The paper's percentage, as printed, if it has the row.
    pub published: Option<&'static str>,
    task: Task,
    head: &'static str,
    /// The built-in recipes of a full and of a small run, and what makes the latter small.
    recipes: [&'static str; 2],
    shrinking: &'static [&'static str],
}

impl Task {
    /// The paper's rows, and then our own head.
    pub fn experiments(self) -> Vec<Experiment> {
        let column = |figures: [&'static str; 2]| Some(figures[self as usize]);
        let coarse = |name, title, published| Experiment {
            name,
            title,
            published,
            task: self,
            head: name,
            recipes: ["cifar100-wrn", "cifar100-small"],
            shrinking: &[],
        };
        let fine = |name, title, published, recipe, shrinking| Experiment {
            head: "supervised",
            recipes: [recipe; 2],
            shrinking,
            ..coarse(name, title, published)
        };
        let narrow = &["epochs=6", "data.whitening=", "network.dropout=0", NARROW_MAXOUT];
        let maxout =
            fine("maxout", "Maxout, fine labels", Some("61.43"), "cifar100-maxout", narrow);
        let rest = [
            fine(
                "alexnet",
                "AlexNet-style, fine labels",
                column(["50.31 ± 0.15", "47.16 ± 0.41"]),
                "cifar100-alexnet",
                &["epochs=6", "data.whitening=", NARROW_ALEXNET],
            ),
            coarse("paper", "GSMax, coarse labels", column(["43.96 ± 0.85", "35.40 ± 0.62"])),
            coarse("control", "control, coarse labels", column(["22.47 ± 3.26", "9.83 ± 1.76"])),
            coarse("discover", "discover, coarse labels", None),
        ];
        (self == Self::Cifar100).then_some(maxout).into_iter().chain(rest).collect()
    }

    /// The paper's percentage for chance.
    pub fn published_chance(self) -> &'static str {
        ["20.00", "17.33"][self as usize]
    }
}

impl Experiment {
    /// The recipe of one run, with the user's `changes` last.
    pub fn recipe(&self, scale: Scale, seed: u64, changes: &[Override]) -> Result<Recipe> {
        let (base, shrinking) = match scale {
            Scale::Full => (self.recipes[0], &[][..]),
            Scale::Small => (self.recipes[1], self.shrinking),
        };
        let mut all =
            shrinking.iter().map(|change| change.parse()).collect::<Result<Vec<Override>, _>>()?;
        // Removing a setting twice would be an error.
        all.retain(|change| !changes.contains(change));
        all.extend([Override::new("head.kind", self.head), Override::new("seed", seed)]);
        if self.task == Task::SmallImagenet {
            all.push(Override::new("data.format", "imagenet"));
        }
        Recipe::load(base, &[&all, changes].concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_has_a_network_at_both_scales() {
        for experiment in [Task::Cifar100, Task::SmallImagenet].map(Task::experiments).concat() {
            for scale in [Scale::Small, Scale::Full] {
                experiment
                    .recipe(scale, 0, &[])
                    .unwrap()
                    .network
                    .network([32, 32, 3], 100, false)
                    .unwrap();
            }
        }
    }

    #[test]
    fn small_imagenets_full_rows_are_its_built_in_recipe() {
        let ours = Task::SmallImagenet.experiments().pop().unwrap().recipe(Scale::Full, 0, &[]);
        let built_in = Recipe::load("small-imagenet-wrn", &[]).unwrap();
        assert_eq!(ours.unwrap().differences(&built_in), [""; 0]);
    }
}
