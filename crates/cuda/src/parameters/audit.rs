//! Has a C++ compiler compare the kernels' structs with ours.

use std::cell::RefCell;
use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::Command;

use super::{Address, Field, Parameters, structs};

const PREAMBLE: &str = r#"
#include <string_view>
#include <type_traits>
#include <hardware.cuh>
#include <hopper.cuh>
template <class T> using Kind = std::conditional_t<std::is_pointer_v<T>, void*, T>;
#define FIELD(path, offset, type) static_assert(__builtin_offsetof(K, path) == offset && \
    std::is_same_v<Kind<std::decay_t<decltype(K{}.path)>>, type>, "the field " #path " differs");
#undef KERNEL
#undef HOPPER_KERNEL
#define HOPPER_KERNEL KERNEL
#define KERNEL(name, ...) static_assert(audit<__VA_ARGS__, index_of(#name)>());
"#;

/// A field, or a part of one, within a kernel's struct.
pub struct Place<'a> {
    path: String,
    offset: usize,
    assertions: &'a RefCell<Vec<String>>,
}

impl Place<'_> {
    pub fn field(&self, name: &str, offset: usize) -> Self {
        let step = if name == "base" { String::new() } else { format!(".{name}") };
        Self { path: format!("{}{step}", self.path), offset: self.offset + offset, ..*self }
    }

    pub fn element(&self, index: usize, size: usize) -> Self {
        Self {
            path: format!("{}[{index}]", self.path),
            offset: self.offset + index * size,
            ..*self
        }
    }

    pub fn leaf(&self, counterpart: &str) {
        let assertion = format!("FIELD({}, {}, {counterpart})", &self.path[1..], self.offset);
        self.assertions.borrow_mut().push(assertion);
    }
}

/// What must hold for each struct `K` of the kernels whose names have this start.
pub struct Expected {
    start: &'static str,
    assertions: String,
}

impl Expected {
    pub fn of<P: Parameters>() -> Self {
        let fields = RefCell::default();
        P::describe(Place { path: String::new(), offset: 0, assertions: &fields });
        let fields = fields.into_inner();
        // A field that only the kernel has could hide in padding, but not from this warning.
        let value = |field: &String| match field {
            _ if field.ends_with("TensorMap)") => "TensorMap{}",
            _ if field.ends_with("void*)") => "nullptr",
            _ => "1",
        };
        let values = fields.iter().map(value).collect::<Vec<_>>().join(", ");
        let whole = format!("static_assert(sizeof(K) == {}); (void)K{{{values}}};", size_of::<P>());
        Self { start: P::KERNELS, assertions: format!("{}\n{whole}", fields.join("\n")) }
    }
}

/// Compiles the source that has these kernels. Any other kernel in it is an error too.
pub fn confirm(families: &[Expected]) -> Result<(), String> {
    if !cfg!(all(target_os = "linux", target_arch = "x86_64")) {
        _ = writeln!(std::io::stderr(), "skipped: the kernels compile as C++ on x86-64 Linux");
        return Ok(());
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folder = root.join("../../kernels/cuda");
    let files =
        fs::read_dir(&folder).unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    let ops = files.filter_map(|file| file.strip_suffix(".cu").map(String::from));
    let op = ops.filter(|op| families[0].start.starts_with(op)).max_by_key(String::len).unwrap();

    let (mut lookups, mut cases) = (String::new(), String::new());
    for (index, Expected { start, assertions }) in families.iter().enumerate() {
        lookups += &format!("if (name.rfind(\"{start}\", 0) == 0) return {index};\n");
        cases += &format!("if constexpr (FAMILY == {index}) {{ {assertions} return true; }}\n");
    }
    let source = tempfile::NamedTempFile::new().unwrap();
    let text = format!(
        "{PREAMBLE}
        constexpr int index_of(std::string_view name) {{ {lookups} return -1; }}
        template <class K, int FAMILY> constexpr bool audit() {{ {cases} return false; }}
        #include \"{op}.cu\"\n"
    );
    fs::write(&source, text).unwrap();
    let output = Command::new("g++")
        .args(["-std=c++17", "-fsyntax-only", "-Werror=missing-field-initializers"])
        .args(["-Wno-invalid-offsetof", "-I"])
        .args([root.join("../emulator/driver"), "-I".into(), folder])
        .args(["-x", "c++"])
        .arg(source.path())
        .output()
        .expect("the tests need g++");
    output
        .status
        .success()
        .then_some(())
        .ok_or_else(|| String::from_utf8_lossy(&output.stderr).into())
}

#[test]
#[cfg_attr(not(all(target_os = "linux", target_arch = "x86_64")), ignore = "needs x86-64 Linux")]
fn swapped_retyped_and_missing_fields_are_found() {
    structs! {
        struct Swapped { b: Address, a: Address, y: Address, length: u64 }
        struct Retyped { a: Address, b: Address, y: u64, length: u64 }
        struct Short { losses: Address, history: Address, step: Address, history_length: u64 }
    }
    impl Parameters for Swapped {
        const KERNELS: &str = "add";
    }
    impl Parameters for Retyped {
        const KERNELS: &str = "add";
    }
    impl Parameters for Short {
        const KERNELS: &str = "end_step";
    }
    let message = |expected| confirm(&[expected]).unwrap_err();
    assert!(message(Expected::of::<Swapped>()).contains("the field a differs"));
    assert!(message(Expected::of::<Retyped>()).contains("the field y differs"));
    assert!(message(Expected::of::<Short>()).contains("missing initializer for member"));
}
