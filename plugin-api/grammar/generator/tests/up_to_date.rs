//! The committed tables are what the generator makes.

use std::path::{Path, PathBuf};
use std::process::Command;

#[test]
fn committed_tables_match_the_grammar() {
    let prefix = std::env::var_os("SPV_TOOLS")
        .expect("set SPV_TOOLS to the prefix that SPIRV-Headers is installed in");
    let fresh = tempfile::tempdir().unwrap();
    let run = Command::new(env!("CARGO_BIN_EXE_spvforge-grammar-generator"))
        .arg(PathBuf::from(prefix).join("include/spirv/unified1"))
        .arg(fresh.path())
        .output()
        .unwrap();
    assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));

    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../src/generated");
    for name in ["names.rs", "operands.rs", "tables.rs"] {
        let read = |folder: &Path| std::fs::read_to_string(folder.join(name)).unwrap();
        assert!(
            read(fresh.path()).lines().eq(read(&committed).lines()),
            "{name} is stale: run the generator"
        );
    }
}
