//! What a search's settings come to, given the items.

use gsmax_core::Device;
use gsmax_data::{Content, Foreign, Items, Numbering, TextRules};
use gsmax_encode::{Encoder, Input, PretrainedResnet, full_name, pretrained, pretrained_for_texts};
use gsmax_observe::{Event, Observer};
use gsmax_search::Search;

use crate::settings::NO_BACKBONE;
use crate::{Discover, Error, Result, Tune};

const PICTURE_BACKBONE: &str = "dinov2-small";
const ENGLISH_BACKBONE: &str = "minilm";
pub(crate) const MULTILINGUAL_BACKBONE: &str = "multilingual";
const OWN_NETWORK_PIXELS: usize = 32;

impl Discover {
    /// The settings with no default left but the backbone's own. All that can be refused now is,
    /// before any work.
    pub(crate) fn resolved(&self, items: &Items, observer: &dyn Observer) -> Result<Self> {
        self.check_classes(items)?;
        self.check_describing(items)?;
        let own = [
            ("backbone", self.backbone.is_some() || self.training.is_some()),
            ("pixels", self.pixels.is_some()),
            ("tune", self.tune == Some(Tune::On)),
            ("epochs", self.epochs.is_some()),
            ("precision", self.precision.is_some()),
        ];
        match (&self.from, own.into_iter().find(|it| it.1)) {
            (Some(_), Some((name, _))) => Err(Error::Setting {
                name,
                cause: "does not apply, since the earlier run's network is used".into(),
            }),
            (Some(_), None) => Ok(self.clone()),
            (None, _) if self.names.is_some() => Err(Error::Setting {
                name: "names",
                cause: "needs the earlier run that they were saved from".into(),
            }),
            (None, _) => self.with_tuning(items, observer)?.with_backbone(items, observer),
        }
    }

    /// As [`resolved`](Self::resolved), where the features do not come from a backbone.
    pub(crate) fn without_backbone(&self, items: &Items) -> Result<Self> {
        self.check_classes(items)?;
        self.check_describing(items).map(|()| self.bare())
    }

    /// As [`resolved`](Self::resolved), whatever the labels.
    pub(crate) fn with_backbone(&self, items: &Items, observer: &dyn Observer) -> Result<Self> {
        let (content, holds) = (items.content(), items.content().noun());
        let refuse = |name, cause: &str| Err(Error::Setting { name, cause: cause.into() });
        let only_for = |name, what| refuse(name, &format!("{what}, but the input holds {holds}"));
        let name = match (content, self.backbone.as_deref()) {
            (Content::Pictures(_), None) if self.training.is_some() => "",
            (Content::Pictures(_), Some(_)) if self.training.is_some() => {
                return refuse("backbone", "does not apply where a recipe names the network");
            }
            _ if self.training.is_some() => {
                return Err(Error::NoPictures { input: items.name().into(), holds });
            }
            (Content::Pictures(_), name) => name.unwrap_or(PICTURE_BACKBONE),
            (Content::Vectors { .. } | Content::Measurements(_), None | Some(NO_BACKBONE)) => {
                return Ok(self.bare());
            }
            (Content::Vectors { .. } | Content::Measurements(_), _) => {
                return only_for("backbone", "applies to images and texts");
            }
            (_, Some(NO_BACKBONE)) => {
                return only_for("backbone", "none trains a network on images");
            }
            _ if self.pixels.is_some() => return only_for("pixels", "applies to images"),
            (_, name) => text_backbone(name, items, observer),
        };
        match self.pixels {
            Some(side @ (..8 | 1025..)) => {
                refuse("pixels", &format!("is {side}, but it must be 8 to 1024"))
            }
            _ if let Some(recipe) = &self.training => {
                let usual =
                    recipe.pretrained().map_or(OWN_NETWORK_PIXELS, |_| PretrainedResnet::PIXELS);
                Ok(Self { pixels: self.pixels.or(Some(usual)), ..self.clone() })
            }
            _ if name == NO_BACKBONE => Ok(Self {
                pixels: self.pixels.or(Some(OWN_NETWORK_PIXELS)),
                // About a hundred seconds' worth on two cores, within reason.
                epochs: self.epochs.or(Some((300_000 / items.len()).clamp(10, 100))),
                ..self.clone()
            }),
            _ if self.epochs.is_some() && self.tune != Some(Tune::On) => {
                refuse("epochs", "applies only where the backbone is tuned, or is none")
            }
            _ if let Some(epochs @ (0 | 1001..)) = self.epochs => {
                refuse("epochs", &format!("is {epochs}, but it must be 1 to 1000"))
            }
            _ => Ok(Self { backbone: Some(full_name(name)), ..self.clone() }),
        }
    }

    /// The backbone of settings that are resolved, if it takes these items.
    pub(crate) fn pretrained(
        &self,
        device: &Device,
        items: &Items,
        observer: &dyn Observer,
    ) -> Result<Box<dyn Encoder>> {
        let (name, precision) =
            (self.backbone.as_deref().unwrap_or_default(), self.precision.unwrap_or_default());
        let encoder = match items.content().is_text() {
            true => pretrained_for_texts(device, name, precision, observer)?,
            false => pretrained(device, name, self.pixels, precision, observer)?,
        };
        let (takes, holds) = (encoder.input(), items.content().noun());
        match (takes == Input::Texts) == items.content().is_text() {
            true => Ok(encoder),
            false => Err(Error::Setting {
                name: "backbone",
                cause: format!("{name} takes {takes}, but the input holds {holds}"),
            }),
        }
    }

    fn bare(&self) -> Self {
        Self {
            backbone: None,
            pixels: None,
            tune: None,
            epochs: None,
            precision: None,
            ..self.clone()
        }
    }

    fn check_classes(&self, items: &Items) -> Result<()> {
        let numbering = Numbering::new(items.labels());
        let classes = numbering.names().len();
        if classes == 0 {
            // An earlier run is to give them.
            return Ok(());
        } else if classes > Search::MAX_CLASSES {
            return Err(Error::TooManyClasses(classes));
        }
        if let Some(groups) = self.groups.filter(|&it| it < classes) {
            let cause =
                format!("is {groups}, but each group lies inside one of the {classes} classes");
            return Err(Error::Setting { name: "groups", cause });
        }
        self.searcher(&numbering).map(drop)
    }

    pub(crate) fn searcher(&self, classes: &Numbering) -> Result<Search> {
        let (granularity, range) = (self.granularity.unwrap_or(1.0), Search::GRANULARITIES);
        if !range.contains(&(granularity as f32)) {
            let cause =
                format!("is {granularity}, but it must be {} to {}", range.start(), range.end());
            return Err(Error::Setting { name: "granularity", cause });
        }
        let search = Search::default().seed(self.seed).granularity(granularity as f32);
        let unfit =
            |cause| Error::Setting { name: "subclasses", cause: format!("does not fit: {cause}") };
        self.subclasses.apply(search, classes).map_err(unfit)
    }
}

/// The one that is `named`, or else the one for the texts' language.
fn text_backbone<'a>(named: Option<&'a str>, items: &Items, observer: &dyn Observer) -> &'a str {
    if let Some(name) = named.filter(|it| full_name(it) != full_name(ENGLISH_BACKBONE)) {
        return name;
    }
    let Some(Foreign { share, language }) =
        Foreign::among(&items.sample_of_texts(TextRules::SAMPLE))
    else {
        return ENGLISH_BACKBONE;
    };
    let reason =
        format!("{:.0}% of the texts are not in English, but mostly in {language}", 100.0 * share);
    match named {
        Some(_) => observer
            .on(Event::Warning(&format!("{reason}, which {ENGLISH_BACKBONE} does not read"))),
        None => observer
            .on(Event::Choice(&format!("{reason}, so the backbone is {MULTILINGUAL_BACKBONE}"))),
    }
    named.unwrap_or(MULTILINGUAL_BACKBONE)
}
