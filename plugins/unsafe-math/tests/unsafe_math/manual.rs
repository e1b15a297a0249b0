//! The manual's tables of rules are made from the rules.

use std::{env, fs};

use anyhow::{Context, Result, ensure};

const MANUAL: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/unsafe-math.md");
const MARKER: &str = "<!-- The rest is generated: SPVFORGE_BLESS=1 tests/run --test unsafe_math manual -->\n";

#[test]
fn the_manual_lists_the_rules_as_they_are() -> Result<()> {
    let manual = fs::read_to_string(MANUAL)?;
    let (prose, _) = manual.split_once(MARKER).context("the manual has lost its marker")?;
    let current = [prose, MARKER, &spvforge_unsafe_math_passes::catalogue::tables()].concat();
    if env::var_os("SPVFORGE_BLESS").is_some() {
        return Ok(fs::write(MANUAL, current)?);
    }
    ensure!(manual == current, "the manual is out of date. {MARKER}");
    Ok(())
}
