//! How a text's case and accents are treated, where a model's two files on that disagree.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::config::Config;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Start {
    #[serde(default)]
    normalizer: Value,
}

/// The text of `tokenizer.json` as `transformers` uses it. For a BERT's tokeniser, `tokenizer_config.json`
/// has the last word, even by the defaults of the keys that it leaves out.
pub(super) fn overruled(json: String, config: &Config) -> Result<String> {
    if config
        .find::<String>("tokenizer_class")?
        .is_some_and(|class| !class.contains("BertTokenizer"))
    {
        return Ok(json);
    }
    let unusable = |cause| Error::unfit(format!("its tokenizer.json cannot be used: {cause}"));
    let wanted = json!({
        "type": "BertNormalizer",
        "clean_text": true,
        "handle_chinese_chars": config.find("tokenize_chinese_chars")?.unwrap_or(true),
        "strip_accents": config.find::<bool>("strip_accents")?,
        "lowercase": config.find("do_lower_case")?.unwrap_or(true),
    });
    let own = serde_json::from_str::<Start>(&json).map_err(unusable)?.normalizer;
    if own["type"] != wanted["type"] || own == wanted {
        return Ok(json);
    }
    let mut whole: Value = serde_json::from_str(&json).map_err(unusable)?;
    whole["normalizer"] = wanted;
    Ok(whole.to_string())
}
