//! The library, from outside and through its front door.

mod own_encoder;
mod released;
mod wording;
