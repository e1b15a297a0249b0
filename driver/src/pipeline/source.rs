//! The text of a pipeline, and errors that point into it.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::{ConfigError, Pipeline, suggest};

/// The name and text of each file in `config/pipelines`.
pub(super) static STOCK: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/stock_pipelines.rs"));

const MAX_FILE_BYTES: u64 = 1 << 20;

pub(super) struct Source<'a> {
    /// What messages call it.
    pub name: String,
    pub path: Option<PathBuf>,
    pub text: Cow<'a, str>,
}

impl<'a> Source<'a> {
    pub fn stock(name: &str) -> Result<Self, String> {
        let Some(&(_, text)) = STOCK.iter().find(|&&(stock, _)| stock == name) else {
            let names = suggest::list(Pipeline::stock_names());
            return Err(format!(
                "there is no stock pipeline `{name}`; there are {names} (a file's name ends in `.toml`)"
            ));
        };
        Ok(Self { name: format!("<stock>/{name}.toml"), path: None, text: without_bom(text).into() })
    }

    pub fn file(path: &Path) -> Result<Self, String> {
        let unreadable = |cause: &dyn Display| format!("cannot read pipeline {}: {cause}", path.display());
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| unreadable(&error))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(unreadable(&"it is larger than the limit of 1 MiB"));
        }
        if crate::input::is_utf16(&bytes) {
            return Err(unreadable(&"it is UTF-16 text; save it as UTF-8"));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = crate::input::line_at(&bytes, error.valid_up_to());
            unreadable(&format_args!("line {line} is not UTF-8 text"))
        })?;
        let text = without_bom(text).to_owned().into();
        Ok(Self { name: path.display().to_string(), path: Some(path.to_owned()), text })
    }

    pub fn text(text: &'a str) -> Self {
        Self { name: "<text>".to_owned(), path: None, text: without_bom(text).into() }
    }

    /// Shows the message's first line, then the span with carets under it, then the rest of the message.
    pub fn error(&self, span: Range<usize>, message: impl Display) -> ConfigError {
        let message = message.to_string();
        let (cause, details) = message.split_once('\n').unzip();
        let snippet =
            Snippet::source(&*self.text).path(&self.name).annotation(AnnotationKind::Primary.span(span));
        let group = Level::ERROR.no_name().primary_title(cause.unwrap_or(&message)).element(snippet);
        let group = group.elements(details.map(|details| Level::NOTE.message(details)));
        ConfigError::new(Renderer::plain().render(&[group]))
    }
}

fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}
