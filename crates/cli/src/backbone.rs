//! The flags that choose what makes the features.

use clap::Args;
use gsmax_discover::Discover;
use gsmax_encode::Precision;

use crate::console::Console;

#[derive(Args)]
pub struct Backbone {
    /// dinov2-small, dinov2-base, siglip, resnet18, resnet50, minilm, multilingual, mpnet or modernbert; a
    /// model's name on the Hugging Face hub, or its folder or file; A+B to join two; or, for discover, none
    /// to train on the images from scratch [default: dinov2-small for images, minilm for English, multilingual for other texts]
    #[arg(long, value_name = "NAME|PATH|none")]
    backbone: Option<String>,

    /// The side of the square that images are resized to [default: 224, or 160 for a ResNet, or 32
    /// from scratch]
    #[arg(long, value_name = "N")]
    pixels: Option<usize>,

    /// A transformer's arithmetic: the more bits, the slower. auto takes int8 where that is known to keep
    /// the features, and otherwise 16 [default: auto]
    #[arg(long, value_name = "auto|int8|16|f32", value_parser = precision)]
    precision: Option<Precision>,
}

pub fn precision(text: &str) -> Result<Precision, &'static str> {
    match text {
        "auto" => Ok(Precision::Auto),
        "int8" => Ok(Precision::Int8),
        "16" => Ok(Precision::Bits16),
        "f32" => Ok(Precision::F32),
        _ => Err("expected auto, int8, 16 or f32"),
    }
}

impl Backbone {
    pub fn console(&self) -> Console {
        Console::new()
            .offering_resnet(self.backbone.as_ref().is_none_or(|it| !it.contains("resnet18")))
    }

    pub fn apply(self, mut settings: Discover) -> Discover {
        settings = self.backbone.into_iter().fold(settings, Discover::backbone);
        settings = self.pixels.into_iter().fold(settings, Discover::pixels);
        self.precision.into_iter().fold(settings, Discover::precision)
    }
}
