//! The commands that train, as a user runs them.

mod demo;
mod manual;
mod overwrite;
mod paper;
mod refusals;
mod resume;
mod running;
mod stored;
mod train;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::stripes;

const TRAIN: &str = "train stripes.toml --data data --out run";

/// Settings that draw on every stream of random numbers.
const EVERYTHING: &str = "--set network.widths= --set network.name=wrn-10-1 \
    --set network.dropout=0.3 --set head.balance=1 --set head.neighbours.weight=1 --set batch=64";

/// A working folder that starts with the striped images and their recipe.
struct Desk(TempDir);

struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(stripes::folder())
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gsmax"));
        command.current_dir(&self.0).args(line.split_whitespace()).args(["--device", "cpu"]);
        command
    }

    fn gsmax(&self, line: &str) -> Outcome {
        let output = self.command(line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Outcome { code: output.status.code(), stdout, stderr }
    }

    fn succeed(&self, line: &str) -> Outcome {
        let outcome = self.gsmax(line);
        assert_eq!(outcome.code, Some(0), "{line}: {}", outcome.stderr);
        outcome
    }

    fn assert_refused(&self, line: &str, causes: &[&str]) {
        let before = self.files("run");
        let outcome = self.gsmax(line);
        assert_eq!((outcome.code, &*outcome.stdout), (Some(1), ""), "{line}: {}", outcome.stderr);
        for cause in causes {
            assert!(outcome.stderr.contains(cause), "{line}: {}", outcome.stderr);
        }
        assert!(self.files("run") == before, "{line} changed the earlier run");
    }

    fn text(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    fn json(&self, relative: &str) -> serde_json::Value {
        serde_json::from_str(&self.text(relative)).unwrap()
    }

    /// The files of a run, without those that hold timings and the page's checksum of them.
    fn timeless_files(&self, run: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = self.files(run);
        let checksum = format!("\"run_id\":\"{:08x}\"", crc32fast::hash(&files["metrics.json"]));
        let page = self.text(&format!("{run}/report.html")).replace(&checksum, "");
        files.insert("report.html".into(), page.into());
        for name in
            ["metrics.json", "log.jsonl", "events.out.tfevents.gsmax", "checkpoint.safetensors"]
        {
            files.entry(name.into()).and_modify(Vec::clear);
        }
        files
    }

    /// The name and the contents of each file in a folder, without its sub-folders.
    fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(Result::unwrap);
        entries
            .filter(|it| it.path().is_file())
            .map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()))
            .collect()
    }
}
