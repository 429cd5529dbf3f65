//! `report.html`: the contents as JSON, and the scripts that draw them. The scripts only ever put a
//! user's text in text nodes, and the page's policy forbids it the network.

use std::io::{self, Write};

use crate::{Names, Report};

const SCRIPTS: [&str; 7] = [
    include_str!("elements.js"),
    include_str!("naming.js"),
    include_str!("charts.js"),
    include_str!("subclasses.js"),
    include_str!("training.js"),
    include_str!("analyses.js"),
    include_str!("main.js"),
];

impl Report {
    /// Writes the page, which opens with these `names` filled in.
    pub fn write_page(&self, out: &mut dyn Write, names: &Names) -> io::Result<()> {
        // Without a `<`, nothing in a label can end the script that holds it.
        let data = serde_json::to_string(&(&self.0, names))?.replace('<', "\\u003c");
        let (style, scripts) = (include_str!("style.css"), SCRIPTS.concat());
        write!(out, include_str!("page.html"), style = style, data = data, scripts = scripts)
    }
}
