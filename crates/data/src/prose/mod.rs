//! What of a text is read, and in which language it is.

mod html;
mod language;
mod passages;

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

pub use self::language::Foreign;
use self::passages::Passages;

/// What is left out of a text before anything looks at it. A run keeps its rules for new texts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct TextRules {
    /// Whether HTML is read with its tags, and not as the text that it shows.
    keeps_markup: bool,
    shared: Passages,
}

impl TextRules {
    /// A set is judged by so many of its texts.
    pub const SAMPLE: usize = 200;

    /// Those that leave out nothing.
    pub fn verbatim() -> Self {
        Self { keeps_markup: true, ..Self::default() }
    }

    /// The rules for a set with these texts: any passage that most of them share is left out.
    pub fn learnt(sample: &[impl AsRef<str> + Sync]) -> Self {
        Self { keeps_markup: false, shared: Passages::shared_by(sample) }
    }

    /// The passages that are left out.
    pub fn passages(&self) -> &[String] {
        self.shared.texts()
    }

    pub(crate) fn apply<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let shown = if self.keeps_markup { None } else { html::shown_text(&text) };
        let text = shown.map_or(text, Cow::Owned);
        self.shared.removed_from(&text).map_or(text, Cow::Owned)
    }
}
