//! The text of a pipeline or a family, where it is found, and errors that point into it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::PipelinePart;
use crate::{ConfigError, Plugins, read_settings_file, suggest};

/// The most files in one chain of `extends` or `inherits`.
const MAX_CHAIN: usize = 32;

/// A kind of file that can be asked for by name.
pub(crate) struct Kind {
    noun: &'static str,
    /// In `config/` and in a drop.
    pub folder: &'static str,
    /// The key that names a file's parent.
    parent_key: &'static str,
    stock: &'static [(&'static str, &'static str)],
}

macro_rules! kind {
    ($noun:literal, $folder:literal, $parent_key:literal) => {
        Kind {
            noun: $noun,
            folder: $folder,
            parent_key: $parent_key,
            stock: include!(concat!(env!("OUT_DIR"), "/", $folder, ".rs")),
        }
    };
}

pub(super) static PIPELINES: Kind = kind!("pipeline", "pipelines", "extends");
pub(super) static PARTS: Kind = kind!("part", "parts", "extends");
pub(super) static FAMILIES: Kind = kind!("family", "families", "inherits");
pub(crate) static KINDS: [&Kind; 3] = [&PIPELINES, &PARTS, &FAMILIES];

impl Kind {
    pub fn stock_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.stock.iter().map(|&(name, _)| name)
    }

    /// Looks in the drops, then among the stock files. It passes over those that `children` were read from,
    /// so that a drop's `O2` can extend the `O2` that it hides.
    pub(super) fn named(
        &self,
        plugins: &Plugins,
        name: &str,
        children: &[&Source],
    ) -> Result<Source, String> {
        let mut files = plugins.drops().map(|drop| drop.join(self.folder).join(format!("{name}.toml")));
        let stock = self.stock.iter().find(|&&(stock, _)| stock == name);
        let is_child = |path: &Path| children.iter().any(|child| child.identity() == real_path(path));
        if let Some(path) =
            files.find(|path| path.symlink_metadata().is_ok() && !(stock.is_some() && is_child(path)))
        {
            return self.file(&path);
        }
        let Some(&(_, text)) = stock else {
            let (noun, names) = (self.noun, self.names(plugins));
            let hint = suggest::hint(name, names.iter().map(String::as_str));
            return Err(format!("there is no {noun} `{name}`; {hint} (a file's name ends in `.toml`)"));
        };
        Ok(Source::text(&format!("<stock>/{name}.toml"), text))
    }

    fn names(&self, plugins: &Plugins) -> BTreeSet<String> {
        let files = plugins.drops().filter_map(|drop| drop.join(self.folder).read_dir().ok()).flatten();
        let dropped =
            files.filter_map(|file| Some(file.ok()?.file_name().to_str()?.strip_suffix(".toml")?.into()));
        dropped.chain(self.stock_names().map(String::from)).collect()
    }

    pub(super) fn file(&self, path: &Path) -> Result<Source, String> {
        let name = path.display().to_string();
        let text =
            read_settings_file(path).map_err(|cause| format!("cannot read {} {name}: {cause}", self.noun))?;
        log::info!("reading {} {name}", self.noun);
        Ok(Source { path: Some(path.into()), ..Source::text(&name, &text) })
    }

    /// A name, or a path relative to the last of `chain`, whose files each name the next.
    pub(super) fn find(&self, plugins: &Plugins, name: &Path, chain: &[&Source]) -> Result<Source, String> {
        let folder = chain.last().and_then(|child| child.path.as_deref()?.parent()).unwrap_or(Path::new(""));
        let found = match PipelinePart::named(name) {
            PipelinePart::Stock(name) => self.named(plugins, &name, chain),
            _ => self.file(&folder.join(name)),
        }?;
        let key = self.parent_key;
        if let Some(start) = chain.iter().position(|earlier| earlier.identity() == found.identity()) {
            let names: String = chain[start..].iter().map(|source| format!("{} -> ", source.name)).collect();
            return Err(format!("`{key}` forms a cycle: {names}{}", found.name));
        }
        if chain.len() >= MAX_CHAIN {
            return Err(format!("`{key}` chains more than the limit of {MAX_CHAIN} {}", self.folder));
        }
        Ok(found)
    }
}

fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Cheap to clone.
#[derive(Clone)]
pub(super) struct Source {
    /// What messages call it.
    pub name: Rc<str>,
    pub path: Option<Rc<Path>>,
    pub text: Rc<str>,
}

impl Source {
    pub fn text(name: &str, text: &str) -> Self {
        Self { name: name.into(), path: None, text: text.trim_start_matches('\u{feff}').into() }
    }

    fn identity(&self) -> PathBuf {
        self.path.as_deref().map_or_else(|| PathBuf::from(&*self.name), real_path)
    }

    pub fn at(&self, span: Range<usize>) -> Spot {
        Spot { source: self.clone(), span }
    }

    /// Shows the message's first line, then the span with carets under it, then the rest of the message.
    pub fn error(&self, span: Range<usize>, message: impl Display) -> ConfigError {
        let message = message.to_string();
        let (cause, details) = message.split_once('\n').unzip();
        let snippet =
            Snippet::source(&*self.text).path(&*self.name).annotation(AnnotationKind::Primary.span(span));
        let group = Level::ERROR.no_name().primary_title(cause.unwrap_or(&message)).element(snippet);
        let group = group.elements(details.map(|details| Level::NOTE.message(details)));
        ConfigError::new(Renderer::plain().render(&[group]))
    }
}

/// Where something was written, for a fault that shows only later.
#[derive(Clone)]
pub(super) struct Spot {
    source: Source,
    span: Range<usize>,
}

impl Spot {
    pub fn error(&self, message: impl Display) -> ConfigError {
        self.source.error(self.span.clone(), message)
    }
}
