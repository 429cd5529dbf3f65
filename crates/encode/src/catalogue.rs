//! What gsmax knows of some published models, beyond what their files say.

use std::path::Path;

/// Joins the names of backbones.
const PLUS: char = '+';

/// Short names, each with its model's name on the hub.
const SHORT_NAMES: [[&str; 2]; 9] = [
    ["dinov2-small", "facebook/dinov2-small"],
    ["dinov2-base", "facebook/dinov2-base"],
    ["siglip", "google/siglip-base-patch16-224"],
    ["minilm", "sentence-transformers/all-MiniLM-L6-v2"],
    ["multilingual", "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"],
    ["mpnet", "sentence-transformers/all-mpnet-base-v2"],
    ["modernbert", "nomic-ai/modernbert-embed-base"],
    ["resnet18", "timm/resnet18.a1_in1k"],
    ["resnet50", "timm/resnet50.a1_in1k"],
];

/// The features of these have a mean cosine of 0.999 or more with those of `f32`, and each item's one of
/// 0.99, by `scripts/compare_precision.py`.
const SOUND_IN_8_BITS: [&str; 11] = [
    "dinov2-small",
    "dinov2-base",
    "siglip",
    "google/vit-base-patch16-224",
    "minilm",
    "multilingual",
    "mpnet",
    "modernbert",
    "sentence-transformers/all-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
    "FacebookAI/xlm-roberta-base",
];

/// The models whose names have one of these words were trained with one of those prefixes before every text.
/// The first is the one that their makers give for clustering.
const PREFIXES: [(&[&str], &[&str]); 2] = [
    (&["e5-small", "e5-base", "e5-large"], &["query: ", "passage: "]),
    (
        &["modernbert-embed"],
        &["clustering: ", "classification: ", "search_query: ", "search_document: "],
    ),
];

/// The hub's name for a short one, the absolute path of a file or folder, or else `name` itself. Names
/// that are joined by `+` stay joined.
pub fn full_name(name: &str) -> String {
    Vec::from_iter(parts(name).map(full_name_of_one)).join(&PLUS.to_string())
}

fn full_name_of_one(name: &str) -> String {
    let fits = |[short, full]: &&[&str; 2]| {
        full.split('/').skip(1).chain([*short]).any(|it| it.eq_ignore_ascii_case(name))
    };
    match SHORT_NAMES.iter().find(fits) {
        Some(&[_, full]) => full.into(),
        None if Path::new(name).exists() => {
            std::path::absolute(name).map_or(name.into(), |path| path.display().to_string())
        }
        None => name.into(),
    }
}

/// The backbones that a `name` joins. A path that exists may have a `+` of its own.
pub(crate) fn parts(name: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(name);
    std::iter::from_fn(move || {
        let all = rest?;
        let ends = || all.match_indices(PLUS).map(|it| it.0).chain([all.len()]);
        let end = ends().rfind(|&end| Path::new(&all[..end]).exists()).or_else(|| ends().next())?;
        rest = all.get(end + 1..);
        Some(&all[..end])
    })
}

pub(crate) fn is_sound_in_8_bits(name: &str) -> bool {
    SOUND_IN_8_BITS.iter().any(|it| full_name(it).eq_ignore_ascii_case(name))
}

/// Those of the model with this name, or in a folder of this name.
pub(crate) fn prefixes(name: &str) -> &'static [&'static str] {
    let own = Path::new(name).file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    // One that follows instructions takes a text without any as it is.
    let fits = |word: &&str| own.contains(word) && !own.contains("instruct");
    PREFIXES.iter().find(|it| it.0.iter().any(fits)).map_or(&[], |it| it.1)
}
