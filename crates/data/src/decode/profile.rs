//! Colour profiles, which say what a picture's numbers look like.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use image::RgbImage;
use moxcms::{ColorProfile, DataColorSpace, Layout, Transform8BitExecutor};

/// A set has a few profiles, and making a transform takes longer than decoding a picture.
static KNOWN: Mutex<BTreeMap<Vec<u8>, Option<Conversion>>> = Mutex::new(BTreeMap::new());
const MOST_KNOWN: usize = 16;

#[derive(Clone)]
struct Conversion {
    transform: Arc<Transform8BitExecutor>,
    is_grey: bool,
}

/// Turns a picture with this profile into sRGB. A profile that cannot be used is ignored, as by a viewer.
pub(super) fn to_srgb(image: &mut RgbImage, profile: Vec<u8>) {
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if known.len() > MOST_KNOWN {
        known.clear();
    }
    let conversion = known.entry(profile).or_insert_with_key(|it| Conversion::of(it)).clone();
    drop(known);
    if let Some(pixels) = conversion.and_then(|it| it.apply(image)) {
        image.copy_from_slice(&pixels);
    }
}

impl Conversion {
    /// `None` too for a profile that is sRGB, so that it changes no pixel by rounding.
    fn of(bytes: &[u8]) -> Option<Self> {
        let profile = ColorProfile::new_from_slice(bytes).ok()?;
        let is_grey = profile.color_space == DataColorSpace::Gray;
        let layout = if is_grey { Layout::Gray } else { Layout::Rgb };
        let transform = profile.create_transform_8bit(
            layout,
            &ColorProfile::new_srgb(),
            Layout::Rgb,
            Default::default(),
        );
        let conversion = Self { transform: transform.ok()?, is_grey };

        let probe = [[40; 3], [128; 3], [200; 3], [200, 60, 60], [60, 200, 60], [60, 60, 200]];
        let probe = probe[..if is_grey { 3 } else { 6 }].as_flattened();
        let is_srgb = conversion.apply(probe)?.iter().zip(probe).all(|(a, b)| a.abs_diff(*b) <= 2);
        (!is_srgb).then_some(conversion)
    }

    fn apply(&self, pixels: &[u8]) -> Option<Vec<u8>> {
        let source: Vec<_> =
            pixels.iter().copied().step_by(if self.is_grey { 3 } else { 1 }).collect();
        let mut converted = vec![0; pixels.len()];
        self.transform.transform(&source, &mut converted).ok().map(|()| converted)
    }
}
