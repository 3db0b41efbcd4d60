//! Prints `include/cullis.h`: what cbindgen makes of the boundary, with the constants in their C names.

use std::error::Error;
use std::path::Path;

/// The files whose public constants, and whose types, C sees. Given the whole crate, cbindgen would also
/// export the constants of its private modules.
const SOURCES: &[&str] = &[
    "src/ffi/mod.rs",
    "bindings/c/src/allocator.rs",
    "src/api/ids.rs",
    "src/api/limits.rs",
    "src/api/flags.rs",
    "src/api/config.rs",
    "src/geometry/shape.rs",
    "src/api/report.rs",
    "src/api/draw.rs",
    "src/api/query.rs",
    "src/api/debug.rs",
    "src/api/stats.rs",
];

fn main() -> Result<(), Box<dyn Error>> {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml"))?;
    let mut builder = cbindgen::Builder::new().with_config(config);
    for source in SOURCES {
        builder = builder.with_src(package.join("../..").join(source));
    }
    let mut header = Vec::new();
    builder.generate()?.write(&mut header);
    for line in String::from_utf8(header)?.lines() {
        println!("{}", in_c_names(line));
    }
    Ok(())
}

/// cbindgen has one prefix for types and constants, and leaves comments as they are.
fn in_c_names(line: &str) -> String {
    if let Some(definition) = line.strip_prefix("#define Cullis") {
        return format!("#define CULLIS_{definition}");
    }
    // Structs keep their tags, for hosts to declare ahead, but go by their typedefs.
    let line = if line.starts_with("typedef") { line } else { &line.replace("struct Cullis", "Cullis") };
    // Only a constant in a comment is written in capitals between backticks.
    let is_constant =
        |text: &str| text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    let parts = line.split('`').enumerate().map(|(index, text)| match index % 2 {
        0 => text.to_owned(),
        _ if is_constant(text) => format!("CULLIS_{text}"),
        _ => format!("`{text}`"),
    });
    parts.collect()
}
