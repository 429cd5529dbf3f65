//! What a search's settings come to, given the items.

use gsmax_analysis::Search;
use gsmax_data::{Content, Items, Numbering};
use gsmax_encode::full_name;

use crate::settings::NO_BACKBONE;
use crate::{Discover, Error, Result};

const DEFAULT_BACKBONE: &str = "resnet18";
const BACKBONE_PIXELS: usize = 160;
const OWN_NETWORK_PIXELS: usize = 32;

impl Discover {
    /// The settings with nothing left to a default. All that can be refused now is, before any work.
    pub(crate) fn resolved(&self, items: &Items) -> Result<Self> {
        let refuse = |name, cause: &str| Err(Error::Setting { name, cause: cause.into() });
        let bare = self.without_backbone(items)?;
        if !matches!(items.content(), Content::Pictures(_)) {
            return match self.backbone.as_deref() {
                None | Some(NO_BACKBONE) => Ok(bare),
                Some(_) => refuse("backbone", "applies to images, but the input holds embeddings"),
            };
        }
        let (backbone, side, epochs) = match self.backbone.as_deref().unwrap_or(DEFAULT_BACKBONE) {
            NO_BACKBONE => {
                // About a hundred seconds' worth on two cores, within reason.
                let usual = (300_000 / items.len()).clamp(10, 100);
                (NO_BACKBONE.into(), OWN_NETWORK_PIXELS, self.epochs.or(Some(usual)))
            }
            name if self.epochs.is_none() => (full_name(name), BACKBONE_PIXELS, None),
            _ => return refuse("epochs", "applies only where the backbone is none"),
        };
        match self.pixels.unwrap_or(side) {
            side @ 8..=1024 => {
                Ok(Self { backbone: Some(backbone), pixels: Some(side), epochs, ..bare })
            }
            side => refuse("pixels", &format!("is {side}, but it must be 8 to 1024")),
        }
    }

    /// As [`resolved`](Self::resolved), where the features do not come from a backbone.
    pub(crate) fn without_backbone(&self, items: &Items) -> Result<Self> {
        let classes = Numbering::new(items.labels()).names().len();
        if classes == 0 {
            return Err(Error::NoLabels(items.name().into()));
        } else if classes > Search::MAX_CLASSES {
            return Err(Error::TooManyClasses(classes));
        }
        let unfit =
            |cause| Error::Setting { name: "subclasses", cause: format!("does not fit: {cause}") };
        self.searcher().counts_for(classes).map_err(unfit)?;
        Ok(Self { backbone: None, pixels: None, epochs: None, ..self.clone() })
    }
}
