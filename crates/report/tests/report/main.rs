//! The written files, read back.

mod assignments;
mod contact_sheet;

/// A disk with no room.
fn full() -> impl std::io::Write {
    std::io::Cursor::new([0; 0])
}
