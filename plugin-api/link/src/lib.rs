//! For build scripts. A run on a small module is mostly start-up: loading libraries, and a page fault for each
//! stretch of code that is touched.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// What the package builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Executable,
    Plugin,
}

/// On Linux with glibc, links the unwinder in, and an executable at a fixed address, as compilers are. In a
/// release it also gathers the functions that the package's `layout.ld` lists, if the linker takes such a script.
pub fn for_quick_start(product: Product) {
    if !variable("TARGET").ends_with("-linux-gnu") {
        return;
    }
    let kind = if product == Product::Executable { "bins" } else { "cdylib" };
    let link_with = |argument: &str| println!("cargo::rustc-link-arg-{kind}={argument}");
    link_with("-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    if product == Product::Executable {
        link_with("-no-pie");
    }
    println!("cargo::rerun-if-changed=layout.ld");
    let script = format!("-T{}/layout.ld", variable("CARGO_MANIFEST_DIR"));
    if variable("PROFILE") == "release" && links_with(&script) {
        link_with(&script);
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// Tries it on an empty library. gold and mold refuse a script that inserts a section.
fn links_with(argument: &str) -> bool {
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.args([
        "-",
        "--crate-type=cdylib",
        "--target",
        &variable("TARGET"),
        &format!("-Clink-arg={argument}"),
    ]);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split_terminator('\x1f'));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.arg("-o").arg(PathBuf::from(variable("OUT_DIR")).join("probe"));
    rustc.stdin(Stdio::null()).output().is_ok_and(|output| output.status.success())
}
