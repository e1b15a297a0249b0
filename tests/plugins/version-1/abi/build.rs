//! Layouts carry their package's name, and a workspace cannot have two packages that are called the same.

fn main() {
    println!("cargo::rustc-env=CARGO_PKG_NAME=spvforge-abi");
    println!("cargo::rerun-if-changed=build.rs");
}
