//! Self-attention within each sequence.
//!
//! Each lane holds one query, so the scores come out transposed. That leaves the softmax nothing
//! to do across lanes, and lets the products read the keys and values where they lie.

mod backward;
mod forward;
mod heads;
mod integers;
mod rounded;
