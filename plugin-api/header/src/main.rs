//! Prints the C header: `cargo run -p spvforge-header-generator > plugin-api/include/spvforge.h`.

mod comments;
mod declarations;
mod spelling;

use std::path::Path;

use anyhow::{Context, Result};

/// What a newcomer needs first. The other modules follow by name.
const FIRST_MODULES: [&str; 4] = ["handshake", "plugin", "ir", "log"];
/// Its one generic type becomes a struct for each use.
const SLICE_MODULE: &str = "slice";

fn main() -> Result<()> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../abi/src");
    let parse = |module: &str| {
        let path = folder.join(module).with_extension("rs");
        let text =
            std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        syn::parse_file(&text).with_context(|| format!("cannot parse {}", path.display()))
    };
    let mut names: Vec<String> = FIRST_MODULES.map(String::from).into();
    for item in parse("lib")?.items {
        if let syn::Item::Mod(module) = item
            && module.ident != SLICE_MODULE
            && FIRST_MODULES.iter().all(|first| module.ident != first)
        {
            names.push(module.ident.to_string());
        }
    }
    let modules = names.iter().map(|name| parse(name)).collect::<Result<Vec<_>>>()?;
    print!("{}", include_str!("frame.h").replace("DECLARATIONS\n", &declarations::render(&modules)?));
    Ok(())
}
