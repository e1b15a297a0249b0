//! Where the plugins and pipelines come from, for `--version -v`, `--list-passes` and `--stats`.

use std::sync::OnceLock;

use serde_json::{Value as Json, json};
use spvforge::{Hiding, Pipeline, Plugin, Plugins};

pub struct Origins<'a> {
    pub plugins: &'a Plugins,
    pipeline: &'a Pipeline,
    hidings: OnceLock<Vec<Hiding>>,
}

impl<'a> Origins<'a> {
    pub fn new(plugins: &'a Plugins, pipeline: &'a Pipeline) -> Self {
        Self { plugins, pipeline, hidings: OnceLock::new() }
    }

    /// Those by a file that the pipeline uses.
    pub fn hidings(&self) -> &[Hiding] {
        let is_used = |hiding: &Hiding| self.pipeline.files().any(|file| file == hiding.file);
        self.hidings.get_or_init(|| self.plugins.hidings().into_iter().filter(is_used).collect())
    }
}

/// Such as `acme 1.2.0, by Acme, for spvforge 0.1.0 or later (drop/libspvforge_acme.so)`.
pub fn plugin_line(plugin: &Plugin) -> String {
    let vendor = plugin.vendor.as_ref().map(|vendor| format!(", by {vendor}")).unwrap_or_default();
    let driver = plugin.oldest_driver.as_ref().map(|oldest| format!(", for spvforge {oldest} or later"));
    let file = plugin.file.as_ref().map_or("built in".to_owned(), |file| file.display().to_string());
    format!("{} {}{vendor}{} ({file})", plugin.name, plugin.version, driver.unwrap_or_default())
}

pub fn plugin_json(plugin: &Plugin) -> Json {
    json!({
        "name": plugin.name,
        "version": plugin.version,
        "vendor": plugin.vendor,
        "oldest-driver": plugin.oldest_driver,
        "file": plugin.file.as_ref().map(|file| file.to_string_lossy()),
        "stock": plugin.is_stock,
    })
}

pub fn hidings_json(hidings: &[Hiding]) -> Json {
    let one = |hiding: &Hiding| json!({ "file": hiding.file.to_string_lossy(), "hides": hiding.hidden.as_ref().map(|file| file.to_string_lossy()) });
    hidings.iter().map(one).collect()
}
