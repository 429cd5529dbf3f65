//! The networks: a small convolutional one, ResNets, wide ones, and stacks like Maxout and AlexNet.
//!
//! This crate joins the workspace's crates to each other and changes with them.
#![doc(hidden)]

mod builder;
mod network;
mod resnet;
mod small;
mod stack;
mod wide_resnet;

pub use network::{Body, Description, Hidden, Network, Output};
pub use resnet::Resnet;
pub use stack::{Layer, Plan, Window};
