//! Everything that gsmax fetches from the web.
//!
//! A [`Repository`] is a model on the Hugging Face hub, kept in the cache that Python's client uses.
//! A [`Remote`] is any file of a known length, whose download goes on where it was cut off. Both make
//! their requests through a [`Web`].

mod error;
mod remote;
mod repository;
mod settings;
mod web;

pub use error::{Error, Result};
pub use remote::Remote;
pub use repository::Repository;
pub use web::Web;
