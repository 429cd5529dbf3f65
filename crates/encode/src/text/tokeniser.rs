//! From a text to the numbers of its tokens, in pieces that the network can take.

use std::borrow::Cow;

use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use super::kinds::Kind;
use super::settings::Settings;
use crate::{Error, Result};

/// More tokens than a word has that was cut in two.
const MARGIN: usize = 128;

pub(super) struct Tokeniser {
    tokenizer: Tokenizer,
    prompt: String,
    prefixes: Vec<String>,
    kind: Kind,
    places: usize,
    lowers_case: bool,
    unknown: Option<u32>,
    /// The tokens that stand before and after a text's own, the prompt's among them.
    frame: [usize; 2],
    /// How many of a text's own tokens fit in a piece.
    room: usize,
    /// The most tokens of a text, with one frame.
    limit: usize,
}

impl Tokeniser {
    pub fn new(json: &[u8], settings: &Settings) -> Result<Self> {
        let &Settings { most_tokens, most_pieces, ref prompt, lowers_case, words, .. } = settings;
        let tokenizer = tokenizers::from_bytes(json)
            .map_err(|it| Error::unfit(format!("its tokenizer.json cannot be used: {it}")))?;
        let mut unknown = None;
        for (token, id) in tokenizer.get_vocab(true) {
            if id as usize >= words {
                return Err(Error::unfit(format!(
                    "its tokenizer.json has the token {token:?}, for which it has no weights"
                )));
            } else if token == "[UNK]" || token == "<unk>" {
                unknown = Some(id);
            }
        }
        let mut tokeniser = Self {
            tokenizer,
            prompt: String::new(),
            prefixes: settings.prefixes.clone(),
            kind: settings.kind,
            places: settings.places,
            lowers_case,
            unknown,
            frame: [0; 2],
            room: 0,
            limit: 0,
        };
        let [none, one] = ["", "a"].map(|text| tokeniser.tokens(text, MARGIN));
        let after = none?.iter().rev().zip(one?.iter().rev()).take_while(|(a, b)| a == b).count();
        let own = tokeniser.tokens(prompt.trim_end(), most_tokens + MARGIN)?.len();
        if !(1..most_tokens).contains(&own) {
            return Err(Error::unfit(format!(
                "its tokeniser adds {own} tokens to a text, which may have {most_tokens}"
            )));
        }
        (tokeniser.prompt, tokeniser.frame, tokeniser.room) =
            (prompt.clone(), [own - after, after], most_tokens - own);
        tokeniser.limit = own + most_pieces.clamp(1, 1 << 16) * tokeniser.room;
        Ok(tokeniser)
    }

    /// One piece or more, of about the same length. Each has one token or more.
    pub fn pieces(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        let mut pieces = self.cut(text)?;
        pieces.iter_mut().for_each(|piece| self.kind.arrange(piece, self.places));
        Ok(pieces)
    }

    fn cut(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        let (tokens, [before, after]) = (self.tokens(self.start(text)?, self.limit)?, self.frame);
        if tokens.len() <= before + self.room + after {
            return Ok(vec![tokens]);
        }
        let (head, rest) = tokens.split_at(before);
        let (body, tail) = rest.split_at(rest.len() - after);
        let length = body.len().div_ceil(body.len().div_ceil(self.room));
        Ok(body.chunks(length).map(|piece| [head, piece, tail].concat()).collect())
    }

    pub fn is_cut(&self, text: &str) -> bool {
        let tokens = || self.tokens(self.start(text)?, self.limit + 1);
        // A byte makes two tokens at most.
        4 * text.len() >= self.limit && tokens().is_ok_and(|it| it.len() > self.limit)
    }

    /// The share of the tokens at a text's start that stand for something unknown.
    pub fn unknown_share(&self, text: &str) -> f64 {
        let tokens = self
            .tokens(&text[..text.floor_char_boundary(8 * MARGIN)], self.limit)
            .unwrap_or_default();
        let unknown = tokens.iter().filter(|&&it| Some(it) == self.unknown).count();
        unknown as f64 / tokens.len().saturating_sub(self.frame.iter().sum()).max(1) as f64
    }

    /// Enough of a text to give all the tokens that are used, so that a book costs little.
    fn start<'a>(&self, text: &'a str) -> Result<&'a str> {
        let enough = self.limit + MARGIN;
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
        let text = if self.prompt.is_empty() || self.prefixes.iter().any(|it| text.starts_with(it))
        {
            Cow::from(text)
        } else {
            (self.prompt.clone() + text).into()
        };
        let text = if self.lowers_case { text.to_lowercase().into() } else { text };
        let options =
            EncodeOptions::default().without_padding().with_truncation(TruncationParams::new(most));
        let encodings = self.tokenizer.encode(&*text, &options).wait()?;
        Ok(encodings.iter().flat_map(|it| it.ids()).copied().collect())
    }
}
