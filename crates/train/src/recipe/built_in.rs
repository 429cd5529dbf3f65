//! The recipes that come with gsmax.

macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),+]
    };
}

pub(super) const BUILT_IN: &[(&str, &str)] = built_in![
    "demo",
    "images",
    "images-from-scratch",
    "cifar100-small",
    "cifar100-medium",
    "cifar100-best",
    "cifar100-wrn",
    "cifar100-alexnet",
    "cifar100-maxout",
    "small-imagenet-wrn",
    "cifar10-maxout",
    "cifar10-maxout-small",
];

pub(super) const SMALL_IMAGENET: &str = include_str!("../../recipes/small-imagenet-groups.toml");

/// The names of the built-in recipes.
pub fn built_in_recipes() -> Vec<&'static str> {
    BUILT_IN.iter().map(|&(name, _)| name).collect()
}
