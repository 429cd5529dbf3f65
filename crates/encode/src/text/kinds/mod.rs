//! The kinds of text model. Each has a file that reads its configuration and finds its weights.

mod bert;
mod modern_bert;
mod mpnet;
mod siglip;

use gsmax_autograd::Region;
use gsmax_nn::{Bert, BertShape, Builder, ModernBert, SiglipTexts, Texts, Tower};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::config::Config;
use crate::transformer::Loader;

/// Their `model_type`s.
pub(crate) const TYPES: &[&str] =
    &["bert", "roberta", "xlm-roberta", "mpnet", "modernbert", "siglip"];

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    Bert,
    /// A BERT whose table of places starts with rows that no token of a text takes.
    Roberta {
        unused_places: usize,
    },
    Mpnet,
    ModernBert(modern_bert::Settings),
    Siglip,
}

impl Kind {
    /// With the shape of its network in `f32`, and the pooling that it has if no other file names one.
    pub fn read(config: &Config) -> Result<(Self, BertShape)> {
        Ok(match &*config.get::<String>("model_type")? {
            "bert" => (Self::Bert, bert::shape(config, 0)?),
            "mpnet" => (Self::Mpnet, mpnet::shape(config)?),
            "modernbert" => {
                (Self::ModernBert(modern_bert::Settings::read(config)?), bert::shape(config, 0)?)
            }
            "siglip" => (Self::Siglip, siglip::shape(&config.part("text_config"))?),
            _ => {
                let unused_places =
                    usize::from(config.find::<u16>("pad_token_id")?.unwrap_or(1)) + 1;
                (Self::Roberta { unused_places }, bert::shape(config, unused_places)?)
            }
        })
    }

    /// What comes before the names of its weights, in a model that has others too.
    pub fn prefix(self) -> &'static str {
        if matches!(self, Self::Siglip) { "text_model." } else { "" }
    }

    /// Lays its network out.
    pub fn tower(
        self,
        builder: &mut Builder,
        shape: BertShape,
    ) -> gsmax_core::Result<Box<dyn Tower<Texts>>> {
        Ok(match self {
            Self::Bert | Self::Roberta { .. } => Box::new(Bert::new(builder, shape)?),
            Self::Mpnet => Box::new(Bert::mpnet(builder, shape, mpnet::REACH)?),
            Self::ModernBert(own) => Box::new(ModernBert::new(builder, shape, own.horizon)?),
            Self::Siglip => Box::new(SiglipTexts::new(builder, shape)?),
        })
    }

    /// The published values of one of that network's parameters.
    pub fn read_values(self, loader: &mut Loader, region: &Region) -> Result<Vec<f32>> {
        match self {
            Self::Bert => bert::read(loader, region, 0),
            Self::Roberta { unused_places } => bert::read(loader, region, unused_places),
            Self::Mpnet => mpnet::read(loader, region),
            Self::ModernBert(own) => own.read_values(loader, region),
            Self::Siglip => siglip::read(loader, region),
        }
    }

    /// Gives a piece of a text the form that a network with so many `places` takes.
    pub fn arrange(self, piece: &mut Vec<u32>, places: usize) {
        if matches!(self, Self::Siglip) {
            siglip::arrange(piece, places);
        }
    }
}
