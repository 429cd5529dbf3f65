//! The names of the files in a run folder.

/// Every setting, resolved.
pub const RECIPE: &str = "recipe.toml";
/// A record for each epoch.
pub const LOG: &str = "log.jsonl";
/// The same for TensorBoard, which looks for this in a name.
pub const EVENTS: &str = "events.out.tfevents.gsmax";
/// The whitening of a run that is under way.
pub const WHITENING: &str = "whitening.safetensors";
/// All that training needs to go on.
pub const CHECKPOINT: &str = "checkpoint.safetensors";
/// All that a prediction needs.
pub const MODEL: &str = "model.safetensors";
/// The cuDNN engines that were used.
pub const TUNING: &str = "tuning.json";
/// Each item's sub-class.
pub const ASSIGNMENTS: &str = "assignments.csv";
/// The same with types, if the input was Parquet.
pub const TYPED_ASSIGNMENTS: &str = "assignments.parquet";
/// Where the model put each item, before any edits.
pub const PLACEMENTS: &str = "placements.safetensors";
/// The user's edits. It is not called `names.json`, under which name people keep their own copy here.
pub const EDITS: &str = "edits.json";
/// Where a classifier fails.
pub const SLICES: &str = "slices.csv";
/// The suspected label errors.
pub const LABEL_ERRORS: &str = "label_errors.csv";
/// Each neuron's best images.
pub const BEST_IMAGES: &str = "neurons.png";
/// The first layer's groups.
pub const FILTERS: &str = "filters.png";
/// Each item's features.
pub const FEATURES: &str = "features.npy";
/// The report.
pub const PAGE: &str = "report.html";
/// What the page is drawn from.
pub const CONTENTS: &str = "report.json";
/// Written after all but the report, so a folder that has it holds a finished run.
pub const METRICS: &str = "metrics.json";

/// The sub-folder in which a search trains a network of its own, as a run like any other.
pub const NETWORK: &str = "network";

/// Every file of a run, in the order in which they are removed. No other is ever touched.
pub const ALL: [&str; 19] = [
    PAGE,
    LABEL_ERRORS,
    CONTENTS,
    METRICS,
    FEATURES,
    FILTERS,
    BEST_IMAGES,
    SLICES,
    TYPED_ASSIGNMENTS,
    ASSIGNMENTS,
    EDITS,
    PLACEMENTS,
    MODEL,
    TUNING,
    CHECKPOINT,
    WHITENING,
    EVENTS,
    LOG,
    RECIPE,
];
