//! Lets an op run only on kernels that have passed its quick cases on this card.

mod trial;
mod verdicts;

use std::collections::BTreeMap;
use std::sync::Mutex;

use gsmax_core::{Error, Result};

use self::trial::Open;
use self::verdicts::{Verdict, VerdictFile};
use crate::backend::Cuda;
use crate::gpu::lock;

pub struct Trust {
    /// The same stream with ever plainer kernels, from the usual ones on.
    choices: [Cuda; 3],
    open: Open,
    standings: Mutex<BTreeMap<&'static str, Standing>>,
}

/// What the trials of one op came to.
struct Standing {
    /// The first of the choices that passed.
    choice: Option<usize>,
    /// How the usual kernels failed, if they did.
    failure: Option<String>,
}

impl Trust {
    pub fn new(usual: &Cuda, open: Open) -> Self {
        let options = usual.options.clone();
        let choices = [options.clone(), options.clone().without_hopper(), options.plain()];
        Self { choices: choices.map(|it| usual.with(it)), open, standings: Mutex::default() }
    }

    /// The fastest kernels that have passed for this op. The first call may have to try them.
    pub fn kernels_for(&self, op: &'static str) -> Result<&Cuda> {
        let mut standings = lock(&self.standings);
        if !standings.contains_key(op) {
            standings.insert(op, self.standing(op)?);
        }
        match standings[op].choice {
            Some(choice) => Ok(&self.choices[choice]),
            None => Err(Error::Device(self.describe(op, &standings[op]))),
        }
    }

    pub fn replacements(&self) -> Vec<String> {
        self.lines(|standing| standing.choice.is_some_and(|choice| choice > 0))
    }

    pub fn refusal(&self) -> Option<String> {
        self.lines(|standing| standing.choice.is_none()).pop()
    }

    fn standing(&self, op: &'static str) -> Result<Standing> {
        let mut failure = None;
        for (choice, cuda) in self.choices.iter().enumerate() {
            let file = VerdictFile::of(cuda, op);
            let verdict = match file.read() {
                Some(verdict) => verdict,
                None => trial::run(self.open, cuda, op).inspect(|verdict| file.write(verdict))?,
            };
            let Verdict::Failed(reason) = verdict else {
                return Ok(Standing { choice: Some(choice), failure });
            };
            failure.get_or_insert(reason);
            // A stray access ends all work in this process, which is no fault of the plainer kernels.
            if cuda.gpu.synchronize().is_err() {
                break;
            }
        }
        Ok(Standing { choice: None, failure })
    }

    fn lines(&self, is_wanted: impl Fn(&Standing) -> bool) -> Vec<String> {
        let standings = lock(&self.standings);
        let wanted = standings.iter().filter(|(_, standing)| is_wanted(standing));
        wanted.map(|(op, standing)| self.describe(op, standing)).collect()
    }

    fn describe(&self, op: &str, Standing { choice, failure }: &Standing) -> String {
        let (card, failure) = (self.choices[0].gpu.name(), failure.as_deref().unwrap_or_default());
        let outcome = match choice {
            Some(_) => "so a slower kernel did that work",
            None => "and no other kernel passed",
        };
        let again = verdicts::folder().map(|it| format!("; to try again, delete {}", it.display()));
        format!(
            "the op {op} gave wrong results on the {card}, {outcome} ({failure}){}",
            again.unwrap_or_default()
        )
    }
}
