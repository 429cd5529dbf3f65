//! What a text model's configuration comes to, as the library sentence-transformers reads it.

use gsmax_autograd::{Pooling, Region};
use gsmax_core::DType;
use gsmax_nn::{BertShape, BlockShape};
use serde::{Deserialize, Serialize};

use super::kinds::Kind;
use crate::catalogue::prefixes;
use crate::config::Config;
use crate::request::Request;
use crate::source::MODULES;
use crate::transformer::Loader;
use crate::{Error, Precision, Result};

/// About so many tokens of a text are read: a dozen pages of English.
const TOKENS_READ: usize = 8192;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub name: String,
    #[serde(default)]
    pub kind: Kind,
    pub shape: BlockShape,
    pub words: usize,
    pub places: usize,
    /// What the network reads at once. A longer text is read in pieces.
    pub most_tokens: usize,
    /// A text that needs more is cut.
    pub most_pieces: usize,
    /// It goes before each piece.
    pub prompt: String,
    /// A text that starts with one of these is given no prompt.
    #[serde(default)]
    pub prefixes: Vec<String>,
    /// Only so many of the first features are kept.
    pub kept_features: usize,
    pub lowers_case: bool,
    /// Whether the first token stands for a text, and not the mean of all.
    pub takes_first: bool,
    /// Whether the features are scaled to a length of 1.
    pub normalises: bool,
    pub precision: Precision,
}

#[derive(Deserialize)]
struct Module {
    path: String,
    r#type: String,
}

impl Settings {
    pub fn read(request: &Request) -> Result<Self> {
        let Request { source, config, precision, .. } = request;
        let (kind, BertShape { blocks: shape, words, places, pooling, .. }) = Kind::read(config)?;
        let modules = serde_json::from_value::<Option<Vec<Module>>>(source.config(MODULES)?.value);
        let modules = modules
            .map_err(|error| Error::unfit(format!("its modules.json is damaged: {error}")))?;
        let outer = match modules {
            Some(_) => source.config("config_sentence_transformers.json")?,
            None => Config::parse("", None)?,
        };
        let (prompt, prefixes) = match (
            outer.find::<String>("default_prompt_name")?,
            prefixes(source.name),
        ) {
            (Some(name), _) => (outer.part("prompts").get(&name)?, &[][..]),
            (None, []) => (String::new(), &[][..]),
            (None, all @ &[first, ..]) => {
                request.note(&format!("{first:?} goes before each text, since the backbone was trained with such a prefix"));
                (first.into(), all)
            }
        };
        let (mut takes_first, mut normalises) = (pooling == Pooling::First, false);
        for Module { path, r#type } in modules.into_iter().flatten() {
            match r#type.rsplit('.').next() {
                Some("Transformer") => {}
                Some("Pooling") => {
                    let pooling = source.config(&format!("{path}/config.json"))?;
                    takes_first = pools_first(&pooling)?;
                    if !prompt.is_empty() {
                        pooling.allow_only("include_prompt", true)?;
                    }
                }
                Some("Normalize") => normalises = true,
                _ => {
                    return Err(Error::unfit(format!(
                        "its modules.json has a {type}, which gsmax does not implement"
                    )));
                }
            }
        }
        let own = source.config("sentence_bert_config.json")?;
        // A tokeniser without a limit says 1e30.
        let limit = match own.find::<f64>("max_seq_length")? {
            None => source.config("tokenizer_config.json")?.find("model_max_length")?,
            limit => limit,
        };
        let most_tokens: usize = limit.map_or(places, |limit| usize::min(places, limit as usize));
        Ok(Self {
            name: source.name.into(),
            shape,
            kind,
            words,
            places,
            most_tokens,
            most_pieces: TOKENS_READ.div_ceil(most_tokens.max(1)),
            prompt,
            prefixes: prefixes.iter().map(|&it| it.into()).collect(),
            kept_features: outer.find("truncate_dim")?.unwrap_or(shape.width),
            lowers_case: own.find("do_lower_case")?.unwrap_or(false),
            takes_first,
            normalises,
            precision: *precision,
        })
    }

    /// The most tokens that the network is given at once.
    pub fn longest_piece(&self) -> usize {
        let mut piece = vec![0; self.most_tokens.max(1)];
        self.kind.arrange(&mut piece, self.places);
        piece.len()
    }

    /// The values of one of the network's parameters.
    pub fn read_values(&self, loader: &mut Loader, region: &Region) -> Result<Vec<f32>> {
        loader.tuned(region).unwrap_or_else(|| self.kind.read_values(loader, region))
    }

    pub fn network(&self, dtype: DType) -> BertShape {
        let pooling = if self.takes_first { Pooling::First } else { Pooling::Mean };
        BertShape { blocks: self.shape, words: self.words, places: self.places, pooling, dtype }
    }
}

/// Newer models name one mode, and older ones have a switch for each.
fn pools_first(pooling: &Config) -> Result<bool> {
    pooling.require()?;
    match pooling.find::<String>("pooling_mode")?.as_deref() {
        Some(mode @ ("cls" | "mean")) => return Ok(mode == "cls"),
        Some(_) => return Err(pooling.refusal("pooling_mode")),
        None => {}
    }
    for other in ["max_tokens", "mean_sqrt_len_tokens", "weightedmean_tokens", "lasttoken"] {
        pooling.allow_only(&format!("pooling_mode_{other}"), false)?;
    }
    let takes_first = pooling.find("pooling_mode_cls_token")?.unwrap_or(false);
    pooling.allow_only("pooling_mode_mean_tokens", !takes_first).map(|()| takes_first)
}
