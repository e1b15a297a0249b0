//! The C library and the drop-in for libSPIRV-Tools-opt, as they are installed, under real programs.
#![cfg(target_os = "linux")]

mod c_library;
mod drop_in;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use tempfile::TempDir;

/// Beside the command under test if that is a release's, and otherwise installed now.
static PREFIX: LazyLock<PathBuf> = LazyLock::new(|| {
    let build = spvforge_tests::binary().parent().unwrap().to_owned();
    if build.join("../lib/libspvforge.a").exists() {
        return build.join("..");
    }
    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("bindings");
    let done =
        Command::new(checkout().join("driver/bindings/install")).args([&build, &prefix]).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    prefix
});

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// A folder with the sources of `tests/bindings/inputs`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = TempDir::with_prefix("spvforge ").unwrap();
        for input in fs::read_dir(checkout().join("tests/bindings/inputs")).unwrap().map(Result::unwrap) {
            fs::copy(input.path(), folder.path().join(input.file_name())).unwrap();
        }
        Self(folder)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The script must succeed. Returns both its streams. `fails COMMAND` succeeds if the command exits with 1 or 2.
    #[track_caller]
    fn run(&self, script: &str) -> String {
        let prelude = r#"exec 2>&1
            fails() { local status=0; "$@" || status=$?; ((status == 1 || status == 2)); }
            drop() { mkdir drop; cc -shared -fPIC -I "$CHECKOUT/plugin-api/include" "$CHECKOUT"/plugin-api/examples/c/*.c -o drop/libspvforge_example_c.so; }
            PATH=$SPV_TOOLS/bin:$PATH DROP_IN=$PREFIX/lib/spirv-tools/libSPIRV-Tools-opt.so STRICT='-Wall -Wextra -Werror'"#;
        let mut bash = Command::new("bash");
        bash.current_dir(self.0.path()).args(["-euo", "pipefail", "-c", &format!("{prelude}\n{script}")]);
        bash.env("PREFIX", &*PREFIX).env("CHECKOUT", checkout()).env("SPVFORGE", spvforge_tests::binary());
        let done = bash.env_remove("SPVFORGE_PLUGIN_PATH").env_remove("SPVFORGE_PIPELINE").output().unwrap();
        let said = String::from_utf8_lossy(&done.stdout).into_owned();
        assert!(done.status.success(), "{script}\n{said}");
        said
    }
}

#[track_caller]
fn assert_says(text: &str, fragments: &[&str]) {
    fragments.iter().for_each(|fragment| assert!(text.contains(fragment), "no {fragment:?} in:\n{text}"));
}
