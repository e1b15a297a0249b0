//! The committed header is what the source says.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_up_to_date() {
    let package = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(package.join("cbindgen.toml")).unwrap();
    let mut generated = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(package.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    let header = package.join("include/libspvforge.h");
    if env::var_os("SPVFORGE_BLESS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert_eq!(fs::read_to_string(header).unwrap(), String::from_utf8(generated).unwrap());
}
