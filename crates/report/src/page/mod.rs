//! `report.html`: the contents as JSON, and the scripts that draw them. The scripts only ever put a
//! user's text in text nodes, and the page's policy forbids it the network.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, Path};

use base64::prelude::*;
use gsmax_edits::Edits;
use serde::Serialize;
use serde_json::{Value, json};

use crate::contents::Contents;
use crate::traits::Traits;
use crate::{FEWEST_JUDGED, Holdings, Report, Shown};

/// The state and its rules. An import map gives each module its name, so the page needs no build step.
const MODULES: [(&str, &str); 9] = [
    ("#subclass", include_str!("modules/subclass.js")),
    ("#edits", include_str!("modules/edits.js")),
    ("#reading", include_str!("modules/reading.js")),
    ("#writing", include_str!("modules/writing.js")),
    ("#changes", include_str!("modules/changes.js")),
    ("#store", include_str!("modules/store.js")),
    ("#text", include_str!("modules/text.js")),
    ("#tree", include_str!("modules/tree.js")),
    ("#ticks", include_str!("modules/ticks.js")),
];

/// The views, which are joined into one script.
const SCRIPTS: [&str; 16] = [
    include_str!("elements.js"),
    include_str!("run.js"),
    include_str!("history.js"),
    include_str!("groups.js"),
    include_str!("charts.js"),
    include_str!("items.js"),
    include_str!("viewer.js"),
    include_str!("findings.js"),
    include_str!("naming.js"),
    include_str!("search.js"),
    include_str!("breadth.js"),
    include_str!("subclasses.js"),
    include_str!("suspects.js"),
    include_str!("training.js"),
    include_str!("analyses.js"),
    include_str!("main.js"),
];

/// What a page is drawn from, beside the report.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// The run's own.
    pub edits: &'a Edits,
    /// What tells the run from a repeat that ended in the same model.
    pub run_id: &'a str,
    /// Where the page is to be. It links to any pictures by their paths from there.
    pub folder: &'a Path,
    /// The columns that it is asked to show.
    pub shown: &'a Shown,
    /// Their [cells](Report::cells_of).
    pub cells: &'a [(String, Vec<String>)],
}

/// All that the page's file holds.
#[derive(Serialize)]
struct Data<'a> {
    run: Contents,
    run_id: &'a str,
    edits: Value,
    stability: Vec<Option<f32>>,
    fewest_judged: usize,
    traits: Traits,
    shown: &'a [(String, Vec<String>)],
    holdings: Holdings,
}

impl Report {
    /// Writes `report.html`.
    pub fn write_page(&self, out: &mut dyn Write, page: Page) -> io::Result<()> {
        let data = Data {
            run: self.sendable(page.folder)?,
            run_id: page.run_id,
            edits: page.edits.to_json(self.model()).parse()?,
            stability: self.judged_stability(),
            fewest_judged: FEWEST_JUDGED,
            traits: self.traits(),
            shown: page.cells,
            holdings: self.holdings(page.shown),
        };
        let address =
            |code| format!("data:text/javascript;base64,{}", BASE64_STANDARD.encode(code));
        let imports = BTreeMap::from(MODULES.map(|(name, code)| (name, address(code))));
        write!(
            out,
            include_str!("page.html"),
            style = include_str!("style.css"),
            // Without a `<`, nothing in a label can end the script that holds it.
            data = serde_json::to_string(&data)?.replace('<', "\\u003c"),
            modules = json!({ "imports": imports }),
            scripts = SCRIPTS.concat(),
        )
    }

    /// The contents without the user's other columns, and without any path but from the page's `folder`.
    fn sendable(&self, folder: &Path) -> io::Result<Contents> {
        let mut contents = self.0.clone();
        contents.listed.columns.clear();
        if let Some(originals) = &mut contents.listed.originals {
            let (to, from) = (originals.folder.canonicalize(), folder.canonicalize()?);
            let way = pathdiff::diff_paths(to.as_ref().unwrap_or(&originals.folder), from)
                .unwrap_or_default();
            originals.folder =
                Path::new(".").join(way).to_string_lossy().replace(MAIN_SEPARATOR, "/").into();
        }
        Ok(contents)
    }
}
