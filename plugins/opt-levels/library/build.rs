//! Links the unwinder in, as the command does: loading libgcc_s is a twentieth of a run on a small module.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("-linux-gnu")) {
        println!("cargo::rustc-link-arg-cdylib=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
