//! The HTML file: the sources in `page`, and the report's data. It takes its name only once it is whole.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Error, Result, ensure};
use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use serde_json::{Map, Value, json};
use tempfile::NamedTempFile;

macro_rules! modules {
    ($($name:literal),*) => {
        [$((concat!("page/", $name, ".js"), include_str!(concat!("../../page/", $name, ".js")))),*]
    };
}

const MODULES: &[(&str, &str)] = &modules![
    "canvas",
    "chart",
    "columns",
    "controls",
    "dom",
    "format",
    "history",
    "inspector",
    "lanes",
    "main",
    "map",
    "outlines",
    "panels",
    "player",
    "report",
    "scenery",
    "specks",
    "state",
    "verdicts",
    "viewport"
];
const TEMPLATE: &str = include_str!("../../page/index.html");
const STYLE: &str = include_str!("../../page/style.css");

/// Writes bytes into the page as base 64.
pub type Embedded<'a> = EncoderWriter<'static, GeneralPurpose, BufWriter<&'a File>>;

pub struct Page {
    /// As the user gave it.
    path: PathBuf,
    /// Where that leads, through any links.
    target: PathBuf,
    draft: NamedTempFile,
}

impl Page {
    pub fn create(path: &Path, recording: &Path) -> Result<Self> {
        let create = || {
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            ensure!(!target.exists() || target.is_file(), "it is not an ordinary file");
            ensure!(recording.canonicalize().ok().as_ref() != Some(&target), "it is the recording");
            // The crate's own files are private to their owner, and a page is made to be shared.
            let draft = tempfile::Builder::new()
                .prefix(".cullis-report")
                .make_in(target.parent().unwrap_or(&target), |path| File::create_new(path))?;
            Ok(Self { path: path.to_owned(), target, draft })
        };
        create().with_context(|| cannot_write(path))
    }

    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    pub fn cannot_write(&self) -> String {
        cannot_write(&self.path)
    }

    /// Errors of reading name their file already, so a bare one is the page's.
    pub fn explain(&self, error: Error) -> Error {
        if error.chain().len() == 1 && error.is::<io::Error>() {
            error.context(self.cannot_write())
        } else {
            error
        }
    }

    /// The maps go straight to the disk, since a range in full can be larger than memory.
    pub fn begin_maps(&self) -> Result<Embedded<'_>> {
        // With each module as a URL of its own, they import each other without a bundler.
        let url = |source: &str| format!("data:text/javascript;base64,{}", STANDARD.encode(source)).into();
        let imports: Map<_, _> =
            MODULES.iter().map(|(name, source)| (name.to_string(), url(source))).collect();
        let imports = json!({ "imports": imports });
        let sources = format!("<style>\n{STYLE}</style>\n<script type=\"importmap\">{imports}</script>");
        let mut out = BufWriter::new(self.draft.as_file());
        let head = TEMPLATE.replace("<!-- sources -->", &sources);
        write!(out, "{head}{}", data_tag("packed-maps")).with_context(|| self.cannot_write())?;
        Ok(EncoderWriter::new(out, &STANDARD))
    }

    /// Returns the page's size in bytes.
    pub fn finish(mut self, figures: &[u8], contents: &Value) -> Result<u64> {
        // Only a `<` can end a script early, and JSON has it only in strings, where it can be escaped.
        let contents = contents.to_string().replace('<', "\\u003c");
        let tail = format!(
            "</script>\n{}{}</script>\n{}{contents}</script>\n",
            data_tag("packed-figures"),
            STANDARD.encode(figures),
            data_tag("contents")
        );
        let finish = || {
            self.draft.write_all(tail.as_bytes())?;
            io::Result::Ok(self.draft.persist(&self.target)?.metadata()?.len())
        };
        finish().with_context(|| cannot_write(&self.path))
    }
}

fn data_tag(id: &str) -> String {
    format!("<script type=\"text/plain\" id=\"{id}\">")
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
