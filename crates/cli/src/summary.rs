//! A finished run as text.

use std::fmt::{self, Display, Formatter};
use std::path::Path;

use gsmax_discover::{Group, HeldOut, Shown, Slices, Subclass};
use gsmax_train::{Finding, Metrics, Scoring};

use crate::output::printable;

/// The scores, beside those of k-means and of chance.
pub struct Scores<'a>(pub &'a Metrics);

impl Display for Scores<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Metrics { split, scoring, .. } = self.0;
        let Scoring { items, coarse_accuracy, neurons, neurons_alive, agreement, .. } = scoring;
        write!(
            f,
            "On {items} {split} items: coarse accuracy {:.1}%, {neurons_alive} of {neurons} \
             neurons alive",
            100.0 * coarse_accuracy
        )?;
        agreement.map_or(Ok(()), |it| write_scores(f, it.rows()))
    }
}

fn write_scores(f: &mut Formatter, rows: [gsmax_analysis::Scores; 3]) -> fmt::Result {
    write!(f, "\n\n         masked match  masked vote  free match  free vote     ARI    NMI")?;
    for (name, scores) in ["neurons", "k-means", "random"].into_iter().zip(rows) {
        write!(
            f,
            "\n{name:7}{:13.1}%{:12.1}%{:11.1}%{:10.1}%{:8.3}{:7.3}",
            100.0 * scores.masked_match,
            100.0 * scores.masked_vote,
            100.0 * scores.free_match,
            100.0 * scores.free_vote,
            scores.ari,
            scores.nmi
        )?;
    }
    Ok(())
}

/// The sub-classes that a search found in each class.
pub struct Classes<'a>(pub &'a gsmax_discover::Findings);

impl Display for Classes<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let gsmax_discover::Findings { items, unlabelled, skipped, neurons, classes, .. } = self.0;
        writeln!(f, "sub-class    items  stability  most typical")?;
        for class in classes {
            write!(f, "{}", printable(&class.name))?;
            let others: Vec<_> = class.other_counts().iter().map(usize::to_string).collect();
            if !others.is_empty() {
                write!(f, "  (other counts that fit: {})", others.join(", "))?;
            }
            writeln!(f)?;
            for Subclass {
                subclass, name, items, stability, typical, typical_text, mostly, ..
            } in &class.subclasses
            {
                let typical =
                    printable(typical_text.as_deref().or(typical.as_deref()).unwrap_or_default());
                let stability = stability.map_or("-".into(), |it| format!("{it:.2}"));
                write!(f, "{subclass:9}{items:9}{stability:>11}  {typical}")?;
                if !name.is_empty() {
                    write!(f, "  [{}]", printable(name))?;
                }
                if let Some((fine, share)) = mostly {
                    write!(f, "  ({:.0}% {})", 100.0 * share, printable(fine))?;
                }
                writeln!(f)?;
            }
        }
        if !self.0.groups.is_empty() {
            writeln!(f, "\n    group    items  sub-classes")?;
        }
        for Group { group, name, label, subclasses, items, .. } in &self.0.groups {
            let numbers = Vec::from_iter(subclasses.iter().map(u32::to_string)).join(" ");
            let name =
                if name.is_empty() { String::new() } else { format!("  [{}]", printable(name)) };
            writeln!(f, "{group:9}{items:9}  {numbers} in {}{name}", printable(label))?;
        }
        for warning in self.0.flaws.iter().chain(&self.0.doubts) {
            writeln!(f, "warning for {}", printable(warning))?;
        }
        if self.0.copies > 0 {
            writeln!(
                f,
                "{} items are copies or near-copies, and count as one with their original",
                self.0.copies
            )?;
        }
        write!(
            f,
            "\nSub-classes: {neurons}. Classes: {}. Items: {items} labelled, {unlabelled} unlabelled, \
             {skipped} skipped.",
            classes.len()
        )?;
        if let Some(HeldOut { split, items, coarse_accuracy, .. }) = self.0.held_out {
            let percent = 100.0 * coarse_accuracy;
            write!(
                f,
                "\nOn the {items} {split} items, which it never trained on, the network's coarse accuracy is {percent:.1}%. All other scores are about every labelled item."
            )?;
        } else if let Some(accuracy) = self.0.coarse_accuracy {
            let percent = 100.0 * accuracy;
            write!(f, "\nThe items most like an item tell its class {percent:.0}% of the time.")?;
        }
        if self.0.can_be_described {
            write!(f, "\nAdd --describe to have names suggested; it downloads a model of 813 MB.")?;
        }
        for sentence in self.0.changes.iter().flat_map(|it| it.sentences()) {
            write!(f, "\n{}", printable(&sentence))?;
        }
        self.0.scores().map_or(Ok(()), |scores| write_scores(f, scores))?;
        self.0.classifier.as_ref().map_or(Ok(()), |slices| write_slices(f, slices, *items))
    }
}

fn write_slices(
    f: &mut Formatter,
    Slices { items, errors, mislabelled, classes, slices, .. }: &Slices,
    labelled: usize,
) -> fmt::Result {
    const SHOWN: usize = 10;
    write!(f, "\n\nYour classifier is wrong on {errors} of {items} items.")?;
    if *mislabelled > 0 {
        write!(
            f,
            " That leaves out {mislabelled} that lie among the class that it takes them for; they are in label_errors.csv."
        )?;
    }
    if labelled > items + mislabelled {
        write!(f, " It has no prediction for {} more.", labelled - items - mislabelled)?;
    }
    for class in classes.iter().take(SHOWN).filter(|it| it.errors > 0) {
        let (label, rate) = (printable(&class.label), 100.0 * class.error_rate());
        let verdict = if class.fails_as_a_whole { ", which fails as a whole" } else { "" };
        write!(f, "\n{rate:5.0}% wrong in {label}{verdict}")?;
    }
    if !slices.iter().any(|it| it.significant) {
        write!(f, "\nIn no class do its errors gather more than chance explains.")?;
    }
    if !slices.is_empty() {
        write!(f, "\nIts worst slices:\nslice    items    wrong  at least  usually  class")?;
    }
    for (number, slice) in slices.iter().take(SHOWN).enumerate() {
        let [rate, low, usual] =
            [slice.error_rate(), slice.low, slice.usual_rate].map(|it| 100.0 * it);
        let [label, other] = [&slice.label, &slice.taken_for[0].0].map(|it| printable(it));
        write!(
            f,
            "\n{number:5}{:9}{rate:8.0}%{low:9.0}%{usual:8.0}%  {label}, most often taken for {other}",
            slice.items
        )?;
        if !slice.significant {
            write!(f, " (could be chance)")?;
        }
        if !slice.name.is_empty() {
            write!(f, "  [{}]", printable(&slice.name))?;
        }
    }
    Ok(())
}

/// What each neuron found.
pub struct Findings<'a>(pub &'a [Finding]);

impl Display for Findings<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "neuron  class     items  mostly")?;
        for (neuron, Finding { class, items, commonest, .. }) in self.0.iter().enumerate() {
            write!(f, "{neuron:6}  {class:8}  {items:5}")?;
            if let Some((fine, share)) = commonest {
                write!(f, "  {fine} ({:.0}%)", 100.0 * share)?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

/// What a page holds and lacks.
pub struct Holdings(pub gsmax_run::Holdings);

impl Display for Holdings {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(&printable(&self.0.holds))?;
        self.0.lacks.iter().try_for_each(|sentence| write!(f, "\n{sentence}"))
    }
}

/// Where a run's folder and its page are, and what that holds.
pub struct Whereabouts<'a>(&'a Path, Holdings);

impl<'a> Whereabouts<'a> {
    pub fn of(run: &'a Path, shown: &Shown) -> gsmax_run::Result<Self> {
        Ok(Self(run, Holdings(gsmax_run::read_report(run)?.holdings(shown))))
    }
}

impl Display for Whereabouts<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (Self(run, holdings), page) = (self, self.0.join(gsmax_run::files::PAGE));
        write!(f, "\n{holdings}\nThe run is in {}; open {}", run.display(), page.display())
    }
}
