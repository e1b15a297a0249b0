//! Tests of the real executable with real shared libraries. They need a C compiler, `cc` or `$CC`.
//!
//! They are a test target of the `spvforge` package, so that cargo builds the command and the fixture
//! plugins first: `tests/run --test e2e`.
#![cfg(unix)]

mod bad_input;
mod batch;
mod browser;
mod build_systems;
mod command_line;
mod drops;
mod extremes;
mod faulty_passes;
mod grammars;
mod growth;
mod html_report;
mod interface;
mod isolation;
mod library;
mod loading;
mod mixed_stages;
mod newer_modules;
mod outputs;
mod pipeline_edits;
mod pipeline_errors;
mod pipelines;
mod points;
mod reports;
mod results;
mod sandbox;
mod saved_forms;
mod schema;
mod search_order;
mod shaders;
#[path = "../bench/src/shapes/mod.rs"]
mod shapes;
mod shell;
mod specialization;
mod spirv_opt_flags;
mod spirv_opt_table;
mod ssa_repair;
mod unread_outputs;
mod validation;
mod vendors;
