//! `report.html`: the contents as JSON, and the scripts that draw them. The scripts only ever put a
//! user's text in text nodes, and the page's policy forbids it the network.

use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use crate::{Names, Report};

const SCRIPTS: [&str; 13] = [
    include_str!("elements.js"),
    include_str!("run.js"),
    include_str!("edits.js"),
    include_str!("history.js"),
    include_str!("groups.js"),
    include_str!("charts.js"),
    include_str!("items.js"),
    include_str!("findings.js"),
    include_str!("subclasses.js"),
    include_str!("suspects.js"),
    include_str!("training.js"),
    include_str!("analyses.js"),
    include_str!("main.js"),
];

impl Report {
    /// Writes the page, which opens with these `names` filled in. It links to any pictures by their
    /// paths from the `folder` that it is for.
    pub fn write_page(&self, out: &mut dyn Write, names: &Names, folder: &Path) -> io::Result<()> {
        let mut contents = self.0.clone();
        if let Some(originals) = &mut contents.listed.originals {
            let (to, from) = (originals.folder.canonicalize(), folder.canonicalize()?);
            let way = pathdiff::diff_paths(to.as_ref().unwrap_or(&originals.folder), from)
                .unwrap_or_default();
            originals.folder =
                Path::new(".").join(way).to_string_lossy().replace(MAIN_SEPARATOR, "/").into();
        }
        // Without a `<`, nothing in a label can end the script that holds it.
        let data = serde_json::to_string(&(contents, &names.file))?.replace('<', "\\u003c");
        let (style, scripts) = (include_str!("style.css"), SCRIPTS.concat());
        write!(out, include_str!("page.html"), style = style, data = data, scripts = scripts)
    }
}
