//! The workspace's integration tests, in one binary so that they link once.

mod commands;
mod cuda;
mod kernels;
mod library;
mod nvidia;
mod stripes;
mod training;
