//! What a vision transformer's configuration comes to.

use gsmax_core::DType;
use gsmax_core::ops::patches;
use gsmax_nn::{BlockShape, Builder, Pictures, SiglipPictures, Tower, Vit, VitShape};
use serde::{Deserialize, Serialize};

use crate::colours::Colours;
use crate::request::Request;
use crate::transformer::{read_shape, siglip_shape};
use crate::{Precision, Result};

/// DINOv2 has positions for 518 pixels, but learnt most at this size.
const DINOV2_PIXELS: usize = 224;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub name: String,
    pub is_dinov2: bool,
    #[serde(default)]
    pub is_siglip: bool,
    pub shape: BlockShape,
    pub patch: usize,
    pub pixels: usize,
    pub colours: Colours,
    pub precision: Precision,
}

impl Settings {
    pub fn read(request: &Request) -> Result<Self> {
        let Request { source, config, precision, .. } = request;
        let kind = config.get::<String>("model_type")?;
        let (is_dinov2, is_siglip, own) =
            (kind == "dinov2", kind == "siglip", config.part("vision_config"));
        let config = if is_siglip { &own } else { config };
        config.allow_only("vision_use_head", true)?;
        config.allow_only("num_channels", 3)?;
        config.allow_only("use_swiglu_ffn", false)?;
        let halves = Colours { means: [0.5; 3], deviations: [0.5; 3] };
        let (shape, usual, colours) = if is_dinov2 {
            let hidden = config.get::<f64>("hidden_size")? * config.get::<f64>("mlp_ratio")?;
            (read_shape(config, hidden as usize)?, DINOV2_PIXELS, Colours::IMAGENET)
        } else if is_siglip {
            (siglip_shape(config)?, config.find("image_size")?.unwrap_or(224), halves)
        } else {
            (
                read_shape(config, config.get("intermediate_size")?)?,
                config.get("image_size")?,
                halves,
            )
        };

        let processor = source.config("preprocessor_config.json")?;
        processor.allow_only("do_rescale", true)?;
        processor.allow_only("rescale_factor", 1.0 / 255.0)?;
        let colours = match processor.find("do_normalize")? {
            Some(false) => Colours { means: [0.0; 3], deviations: [1.0; 3] },
            _ => colours.overruled(&processor, ["image_mean", "image_std"])?,
        };

        let (patch, asked) = (
            config.find::<usize>("patch_size")?.unwrap_or(if is_dinov2 { 14 } else { 16 }),
            request.pixels.unwrap_or(usual),
        );
        if !(1..=256).contains(&patch) || asked > 1024 {
            return Err(config.refusal(if asked > 1024 { "image_size" } else { "patch_size" }));
        }
        // A part of a patch would be cropped.
        let pixels = ((asked + patch / 2) / patch).max(1) * patch;
        if pixels != asked {
            request.note(&format!("images are resized to {pixels} pixels, the nearest multiple of the backbone's patches of {patch}"));
        }
        request.warn_below(pixels, usual - usual / 8, usual);
        Ok(Self {
            name: source.name.into(),
            is_dinov2,
            is_siglip,
            shape,
            patch,
            pixels,
            colours,
            precision: *precision,
        })
    }

    /// Lays its network out.
    pub fn tower(
        &self,
        builder: &mut Builder,
        dtype: DType,
    ) -> gsmax_core::Result<Box<dyn Tower<Pictures>>> {
        Ok(match self.is_siglip {
            true => Box::new(SiglipPictures::new(builder, self.network(dtype))?),
            false => Box::new(Vit::new(builder, self.network(dtype))?),
        })
    }

    fn network(&self, dtype: DType) -> VitShape {
        VitShape {
            blocks: self.shape,
            pixels: self.pixels,
            patch: self.patch,
            has_scales: false,
            dtype,
        }
    }

    pub fn patches(&self) -> patches::Shape {
        patches::Shape { has_class: !self.is_siglip, ..self.network(DType::F32).patches() }
    }
}
