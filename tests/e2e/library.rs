//! The driver as a Rust library.

use spvforge::{Pipeline, PipelinePart, Place, Plugins, Settings, ir};

use crate::sandbox::{Sandbox, binary, built_library, shader};

fn resolve(sandbox: &Sandbox, toml: &str) -> Pipeline {
    Pipeline::resolve(&Plugins::new([sandbox.path("plugins")]), &[PipelinePart::Toml(toml.into())]).unwrap()
}

#[test]
fn threads_share_a_pipeline_and_a_parsed_module() {
    let sandbox = Sandbox::with_plugins();
    let pipeline = resolve(&sandbox, "steps = ['c/shrink']");
    let expected = sandbox.run("--pass c/shrink in.spv -o -").succeeds();
    let bytes = sandbox.read("in.spv");
    let module = ir::read(&ir::words_from_bytes(&bytes).unwrap()).unwrap();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                assert_eq!(pipeline.run(&bytes, &Settings::default()).unwrap(), expected);
                let mut result = pipeline.run_on_module(&module, &Settings::default()).unwrap();
                assert_eq!(ir::write(&mut result).unwrap(), ir::words_from_bytes(&expected).unwrap());
            });
        }
    });
}

#[test]
fn an_error_has_its_place_and_its_pass() {
    let pipeline = resolve(&Sandbox::with_plugins(), "steps = ['c/refuse-constants']");
    let error = pipeline.run(shader(1).as_bytes(), &Settings::default()).unwrap_err();
    assert_eq!((error.place, error.pass.as_deref()), (Some(Place::Line(9)), Some("c/refuse-constants")));
    let error = pipeline.run(&binary(&shader(1))[..24], &Settings::default()).unwrap_err();
    assert_eq!((error.place, error.pass), (Some(Place::Byte(20)), None));
}

#[test]
fn it_searches_only_where_it_is_told() {
    let library = built_library("opt-levels");
    // This test's executable lies in that folder too.
    let folder = std::env::current_exe().unwrap().with_file_name("");
    let uses_library = |plugins: Plugins| {
        let pipeline = Pipeline::resolve(&plugins, &[PipelinePart::Stock("O2".into())]).unwrap();
        pipeline.files().any(|file| file.file_name() == library.file_name())
    };
    assert!(!uses_library(Plugins::new([])));
    assert!(uses_library(Plugins::new([]).with_stock_folders([folder])));
}
