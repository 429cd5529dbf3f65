//! What PyTorch needs to build a run's model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gsmax_data::{Items, TextRules};
use gsmax_encode::StoredTokeniser;
use gsmax_run::Model;
use pyo3::prelude::*;

use crate::error::of_discover;
use crate::search::parsed;

/// A dtype's name, a shape, and the bytes.
type Tensors = BTreeMap<String, (String, Vec<usize>, Vec<u8>)>;

fn failed(error: impl Into<gsmax_discover::Error>) -> PyErr {
    of_discover(error.into())
}

/// As JSON, the description of a run's model and the trace of each network that it has. Then the
/// tensors that those name.
#[pyfunction]
pub(crate) fn export_model(run: PathBuf) -> PyResult<(String, Tensors)> {
    let (model, _) = Model::open(&run).map_err(failed)?;
    let export =
        |stored| gsmax_encode::restore(&gsmax_cpu::device(), stored, &model.tensors)?.export();
    let export = model.encoder.as_ref().map_or(Ok(None), export).map_err(failed)?;
    let (traces, of_network) = export.map(|it| (it.traces, it.tensors)).unzip();
    let mut tensors = model.tensors.clone();
    tensors.append(of_network.unwrap_or_default());
    let tensors = tensors.views().map(|(name, it)| {
        (name.into(), (it.dtype().to_string(), it.shape().into(), it.data().into()))
    });
    Ok((
        serde_json::to_string(&(&model, traces.unwrap_or_default())).expect("it is plain data"),
        tensors.collect(),
    ))
}

/// Reads texts as a run does, into the tokens of its encoder.
#[pyclass(frozen)]
pub(crate) struct Tokeniser {
    tokeniser: StoredTokeniser,
    rules: TextRules,
}

#[pymethods]
impl Tokeniser {
    /// All three are JSON.
    #[new]
    fn new(settings: &str, tokenizer: &str, rules: &str) -> PyResult<Self> {
        let tokeniser = StoredTokeniser::new(&parsed(settings)?, tokenizer.as_bytes());
        Ok(Self { tokeniser: tokeniser.map_err(failed)?, rules: parsed(rules)? })
    }

    /// For each text, the numbers of the tokens in each of its pieces.
    fn pieces(&self, texts: Vec<String>) -> PyResult<Vec<Vec<Vec<u32>>>> {
        let mut items = Items::from_texts(texts);
        items.use_text_rules(self.rules.clone());
        let pieces =
            |item| self.tokeniser.pieces(&items.text(item).map_err(failed)?).map_err(failed);
        (0..items.len()).map(pieces).collect()
    }
}
