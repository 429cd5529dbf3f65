//! Coarse classes made from the labels of a file.

use std::collections::HashSet;
use std::path::Path;

use gsmax_data::{Error, Images, Labelled, Labels, Result, Split, refuse};

/// Named coarse classes, each made of some of a file's labels.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Grouping {
    names: Vec<String>,
    /// The class of each label, up to the largest that has one.
    class_of: Vec<Option<u32>>,
    fine_names: Vec<String>,
}

impl Grouping {
    /// Takes each class's name and labels. No name or label may appear twice.
    ///
    /// ```
    /// gsmax_datasets::Grouping::new([("low", [0, 1, 2, 3, 4]), ("high", [5, 6, 7, 8, 9])])?;
    /// # Ok::<(), gsmax_data::Error>(())
    /// ```
    pub fn new(
        classes: impl IntoIterator<Item = (impl Into<String>, impl AsRef<[u8]>)>,
    ) -> Result<Self> {
        let invalid = |message| Err(Error::Invalid(message));
        let mut names: Vec<String> = Vec::new();
        let mut taken = HashSet::new();
        let mut class_of = vec![None; 256];
        for (class, (name, labels)) in (0..).zip(classes) {
            let name = name.into();
            if !taken.insert(name.clone()) {
                return invalid(format!("two coarse classes are named {name:?}"));
            }
            if labels.as_ref().is_empty() {
                return invalid(format!("the coarse class {name:?} has no labels"));
            }
            names.push(name);
            for &label in labels.as_ref() {
                if let Some(earlier) = class_of[usize::from(label)].replace(class) {
                    return invalid(format!(
                        "label {label} is in the coarse class {:?} and again in {:?}",
                        names[earlier as usize], names[class as usize]
                    ));
                }
            }
        }
        let Some(last) = class_of.iter().rposition(Option::is_some) else {
            return invalid("there are no coarse classes".to_owned());
        };
        class_of.truncate(last + 1);
        Ok(Self { names, class_of, fine_names: numbered(last as u8) })
    }

    pub(crate) fn with_fine_names(self, names: &[&str]) -> Self {
        Self { fine_names: names.iter().map(|&name| name.to_owned()).collect(), ..self }
    }

    pub(crate) fn subclass_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        for &class in self.class_of.iter().flatten() {
            counts[class as usize] += 1;
        }
        counts
    }

    /// The split whose fine labels are `labels`, which came from `path`.
    pub(crate) fn apply(&self, images: Images, labels: &[u8], path: &Path) -> Result<Split> {
        let mut coarse = Vec::with_capacity(labels.len());
        for (item, &label) in labels.iter().enumerate() {
            let Some(&Some(class)) = self.class_of.get(usize::from(label)) else {
                refuse!(path, "item {item} has label {label}, which is in no coarse class");
            };
            coarse.push(class);
        }
        let fine = labels.iter().copied().map(u32::from).collect();
        Ok(Split {
            coarse: Labelled::new(images, Labels::new(coarse, self.names.clone())?)?,
            fine: Some(Labels::new(fine, self.fine_names.clone())?),
        })
    }
}

/// Names for classes that have only numbers: `0` to `last`.
pub(crate) fn numbered(last: u8) -> Vec<String> {
    (0..=last).map(|label| label.to_string()).collect()
}
