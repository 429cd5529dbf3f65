//! From a text to the numbers of its tokens.

use std::borrow::Cow;

use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use super::settings::Settings;
use crate::{Error, Result};

/// More tokens than a word has that was cut in two.
const MARGIN: usize = 128;

pub(super) struct Tokeniser {
    tokenizer: Tokenizer,
    most_tokens: usize,
    lowers_case: bool,
}

impl Tokeniser {
    pub fn new(
        json: &[u8],
        &Settings { most_tokens, lowers_case, words, .. }: &Settings,
    ) -> Result<Self> {
        let tokenizer = tokenizers::from_bytes(json)
            .map_err(|it| Error::unfit(format!("its tokenizer.json cannot be used: {it}")))?;
        if let Some((token, _)) = tokenizer.get_vocab(true).find(|it| it.1 as usize >= words) {
            return Err(Error::unfit(format!(
                "its tokenizer.json has the token {token:?}, for which it has no weights"
            )));
        }
        let tokeniser = Self { tokenizer, most_tokens, lowers_case };
        match tokeniser.tokens("", MARGIN)?.len() {
            own if (1..most_tokens).contains(&own) => Ok(tokeniser),
            own => Err(Error::unfit(format!(
                "its tokeniser adds {own} tokens to a text, which may have {most_tokens}"
            ))),
        }
    }

    /// One token or more, up to the model's limit.
    pub fn encode(&self, text: &str) -> Result<Vec<u32>> {
        self.tokens(self.start(text)?, self.most_tokens)
    }

    pub fn is_cut(&self, text: &str) -> bool {
        let tokens = || self.tokens(self.start(text)?, self.most_tokens + 1);
        // A byte makes two tokens at most.
        4 * text.len() >= self.most_tokens && tokens().is_ok_and(|it| it.len() > self.most_tokens)
    }

    /// Enough of a text to give all the tokens that are used, so that a book costs little.
    fn start<'a>(&self, text: &'a str) -> Result<&'a str> {
        let enough = self.most_tokens + MARGIN;
        let mut bytes = 8 * enough;
        while bytes < text.len() {
            let start = &text[..text.floor_char_boundary(bytes)];
            if self.tokens(start, enough)?.len() == enough {
                return Ok(start);
            }
            bytes *= 4;
        }
        Ok(text)
    }

    fn tokens(&self, text: &str, most: usize) -> Result<Vec<u32>> {
        let text = if self.lowers_case { text.to_lowercase().into() } else { Cow::from(text) };
        let options =
            EncodeOptions::default().without_padding().with_truncation(TruncationParams::new(most));
        let encodings = self.tokenizer.encode(&*text, &options).wait()?;
        Ok(encodings.iter().flat_map(|it| it.ids()).copied().collect())
    }
}
