//! The commands that the manual shows.

use std::fs;
use std::path::Path;

#[test]
fn every_command_in_a_code_block_or_the_readme_is_valid() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|page| page.extension().is_some_and(|it| it == "md"));
    let others = ["README.md", "tests/stored/2/manual.md"].map(|it| root.join(it));
    let text: String = pages.chain(others).map(|it| fs::read_to_string(it).unwrap()).collect();
    let in_tables = text.split('`').filter(|code| code.contains(" --out "));
    let commands: Vec<_> = (text.lines().map(str::trim).chain(in_tables))
        .filter(|line| line.starts_with("gsmax ") && line.contains(" --"))
        .collect();
    assert!(commands.len() >= 12, "only {commands:?} were found");
    for command in commands {
        if let Err(error) = gsmax_cli::command().try_get_matches_from(command.split_whitespace()) {
            panic!("{command}\n{error}");
        }
    }
}
