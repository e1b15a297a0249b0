//! Follows the README and the guide word for word, and installs in each way that they offer.
//!
//! It works on a copy of the checkout, which stays in `target/tmp` so that later runs build little. Release
//! builds are made without optimisation, through cargo's variables; `.ci/release` tests the real one.
#![cfg(target_os = "linux")]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use tempfile::TempDir;

/// The one command of the README that is not run here: it is what runs this test.
const TEST_COMMAND: &str = "tests/run\n";

static CHECKOUT: LazyLock<PathBuf> = LazyLock::new(|| {
    let copy = Path::new(env!("CARGO_TARGET_TMPDIR")).join("checkout");
    fs::create_dir_all(&copy).unwrap();
    let original = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    // Cargo takes what it has built from git for fresh, whatever the commit, so our crates' fingerprints go too.
    let script = format!(
        "find . -mindepth 1 -maxdepth 1 ! -name target -exec rm -rf {{}} +
        rm -rf target/*/.fingerprint/spvforge*
        tar -C '{}' --exclude=target --exclude=.git --format=posix -c . | tar -x
        export GIT_AUTHOR_DATE='@0 +0000' GIT_COMMITTER_DATE='@0 +0000'
        git init -q && git add -A && git -c user.name=test -c user.email= -c commit.gpgsign=false commit -qm copy",
        original.display()
    );
    run(&mut bash(&copy, &script));
    copy
});

fn bash(folder: &Path, script: &str) -> Command {
    let mut bash = Command::new("bash");
    bash.current_dir(folder).args(["-euo", "pipefail", "-c", script]);
    for name in ["CARGO_TARGET_DIR", "SPVFORGE_PLUGIN_PATH", "SPVFORGE_BINARY"] {
        bash.env_remove(name);
    }
    bash.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0").env("CARGO_INCREMENTAL", "0");
    bash.env("SPVFORGE_PROFILE", "release");
    bash
}

/// Returns both streams.
#[track_caller]
fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{command:?}\n{text}");
    text
}

/// In an empty folder. Cargo finds there what it has compiled for the checkout.
#[track_caller]
fn run_elsewhere(script: &str) -> String {
    let folder = TempDir::with_prefix("spvforge ").unwrap();
    let mut bash = bash(folder.path(), script);
    run(bash.env("SPVFORGE", &*CHECKOUT).env("CARGO_BUILD_BUILD_DIR", CHECKOUT.join("target")))
}

fn shell_blocks(page: &str) -> Vec<String> {
    let text = fs::read_to_string(CHECKOUT.join(page)).unwrap();
    text.split("```sh\n").skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

/// Runs every stock pipeline and a drop with the `spvforge` in the folder `bin`, and prints whence the passes come.
fn exercise(bin: &str) -> String {
    format!(
        r#"PATH=$(realpath {bin}):$PATH
        cp "$SPVFORGE/docs/examples/collatz.spvasm" in
        for pipeline in "$SPVFORGE"/config/pipelines/*.toml; do
            spvforge --pipeline "$(basename "$pipeline" .toml)" --unsafe-math --family evergreen in -o out
            spirv-val out
        done
        clang-15 -c -emit-llvm --target=spir64 -x cl - -o k.bc <<<'kernel void k(global int *p) {{ *p = 1; }}'
        spvforge -O2 k.bc -o - | spirv-val -
        cp -RL "$SPVFORGE/plugin-api/examples/c" drop
        (cd drop && cc -shared -fPIC -I include *.c -o libspvforge_example_c.so)
        spvforge -O2 --plugin-dir drop --pass example-c/guard-division in -o - | spirv-val -
        spvforge --list-passes | grep '^[a-z]'"#
    )
}

#[test]
fn the_readme_works_as_written() {
    let mut blocks = shell_blocks("README.md");
    assert!(blocks.iter().any(|block| block == TEST_COMMAND));
    blocks.retain(|block| block != TEST_COMMAND);
    let root = TempDir::new().unwrap();
    let path = format!("{}/bin:{}", root.path().display(), std::env::var("PATH").unwrap());
    let mut readme = bash(&CHECKOUT, &blocks.concat());
    let said = run(readme.env("CARGO_INSTALL_ROOT", root.path()).env("PATH", &path));
    assert!(said.contains("OpFunctionEnd") && said.contains("opt-levels/inline"), "{said}");
}

#[test]
fn cargo_installs_from_git() {
    let install = r#"cargo install --locked --root . --git "file://$SPVFORGE" spvforge"#;
    assert_eq!(run_elsewhere(&format!("{install}\n{}", exercise("bin"))).matches("(built in)").count(), 7);
}

#[test]
fn cargo_installs_from_the_packaged_crates() {
    let install = r#"
        cargo package --quiet --workspace --no-verify --exclude spvforge-acme --exclude spvforge-old-rust --exclude spvforge-abi-version-1 --manifest-path "$SPVFORGE/Cargo.toml" --target-dir packed
        mkdir crates && echo '[patch.crates-io]' >patches.toml
        for crate in packed/package/*.crate; do
            name=$(basename "${crate%-*}")
            mkdir "crates/$name" && tar -xf "$crate" -C "crates/$name" --strip-components=1
            echo "$name.path = '$PWD/crates/$name'" >>patches.toml
        done
        cargo install --root . --path crates/spvforge --config patches.toml
        rm -r crates"#;
    assert_eq!(run_elsewhere(&format!("{install}\n{}", exercise("bin"))).matches("(built in)").count(), 7);
}

#[test]
fn the_release_archive_runs_wherever_it_is_unpacked_and_the_guide_needs_nothing_else() {
    let unpack = r#"mkdir unpacked
        tar -xf "$("$SPVFORGE/.ci/release-archive" "$PWD")" -C unpacked --strip-components=1
        cd unpacked
        ls include/{,lib}spvforge.h lib/{libspvforge.{so,a},pkgconfig/spvforge.pc,spirv-tools/libSPIRV-Tools-opt.so} \
            share/spvforge/{pipelines/O2.toml,families/r700.toml,pipeline.schema.json} \
            share/man/man1/spvforge.1 share/bash-completion/completions/spvforge"#;
    // A subshell, so that the guide gets neither the checkout nor the path from it.
    let guide = shell_blocks("docs/guide.md").concat();
    let said = run_elsewhere(&format!(
        "({unpack}\n{})\nrm -r unpacked; unset SPVFORGE\n{guide}\ngrep -r 'path =' mine/Cargo.toml",
        exercise("bin")
    ));
    assert_eq!(said.matches("/unpacked/lib/spvforge/libspvforge_").count(), 7, "{said}");
    assert!(
        said.contains("mine/clamp-lod: clamped") && said.contains("/share/spvforge/sdk/plugin-api"),
        "{said}"
    );
    assert_eq!(said.matches("ok tests/").count(), 5, "{said}");
}
