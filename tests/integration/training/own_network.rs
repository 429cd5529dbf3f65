//! The example that defines a network of its own.

#[path = "../../../examples/own_network.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod example;

#[test]
fn the_example_learns_and_loads_what_it_saved() {
    let folder = tempfile::tempdir().unwrap();
    let accuracy = example::train(&gsmax_cpu::device(), 2, &folder.path().join("model")).unwrap();
    assert!(accuracy > 0.7, "{accuracy}");
}
