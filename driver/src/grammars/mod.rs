//! Reads the drops' `grammars/*.json` into one vocabulary.

mod entries;
mod json;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use spvforge_ir::Vocabulary;

use crate::{ConfigError, Plugins, read_settings_file};
use entries::Reader;

/// With the files that it was read from.
pub(crate) fn read(plugins: &Plugins) -> Result<(Vocabulary, Vec<PathBuf>), ConfigError> {
    let (mut texts, mut grammars) = (Vec::new(), Vec::new());
    let paths = files(plugins);
    for path in &paths {
        let text = read_settings_file(path).map_err(|cause| in_file(path, cause))?;
        // One drop may be on the search path twice, and two may need one grammar.
        if !texts.contains(&text) {
            log::info!("reading grammar {}", path.display());
            grammars.push((&**path, serde_json::from_str(&text).map_err(|cause| in_file(path, cause))?));
            texts.push(text);
        }
    }
    let capabilities = entries::capabilities(grammars.iter().map(|(_, grammar)| grammar));
    let (mut instructions, mut enumerants, mut claims) = (Vec::new(), Vec::new(), Claims::default());
    for (path, grammar) in &grammars {
        let reader = Reader { grammar, capabilities: &capabilities };
        for declared in reader.instructions().map_err(|cause| in_file(path, cause))? {
            let number = match &declared.set {
                Some(set) => format!("instruction {} of `{set}`", declared.number),
                None => format!("opcode {}", declared.number),
            };
            claims.add([number, format!("the name `{}`", declared.name)], &declared.name, path)?;
            instructions.push(declared);
        }
        for declared in reader.enumerants().map_err(|cause| in_file(path, cause))? {
            let (kind, name) = (declared.kind, &declared.name);
            claims.add([format!("{kind} {}", declared.value), format!("{kind} `{name}`")], name, path)?;
            enumerants.push(declared);
        }
    }
    Ok((Vocabulary::new(instructions, enumerants), paths))
}

fn files(plugins: &Plugins) -> Vec<PathBuf> {
    let of_drop = |drop: &Path| {
        let entries = drop.join("grammars").read_dir().into_iter().flatten().flatten();
        let is_json = |path: &PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"));
        let is_visible = |entry: &std::fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
        let mut paths = Vec::from_iter(entries.filter(is_visible).map(|entry| entry.path()).filter(is_json));
        paths.sort();
        paths
    };
    plugins.drops().flat_map(of_drop).collect()
}

fn in_file(path: &Path, cause: impl std::fmt::Display) -> ConfigError {
    ConfigError::new(format!("cannot read grammar {}: {cause}", path.display()))
}

/// Who has each number and name.
#[derive(Default)]
struct Claims(HashMap<String, String>);

impl Claims {
    fn add(&mut self, things: [String; 2], name: &str, path: &Path) -> Result<(), ConfigError> {
        let owner = format!("`{name}` in {}", path.display());
        things.into_iter().try_for_each(|thing| match self.0.insert(thing.clone(), owner.clone()) {
            Some(other) => {
                Err(ConfigError::new(format!("{thing} is claimed twice: by {other}, and by {owner}")))
            }
            None => Ok(()),
        })
    }
}
