//! The header says what the Rust tables say, and still says all that version 1 said.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use spvforge_abi::abi_stable::StableAbi;
use spvforge_abi::abi_stable::type_layout::{TLData, TypeLayout};
use spvforge_abi::*;

const CURRENT: &str = "../include";
const FROZEN: &str = "../../tests/plugins/version-1";

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn header(name: &str) -> String {
    fs::read_to_string(folder(name).join("spvforge.h")).unwrap()
}

#[track_caller]
fn assert_compiles(compiler: &[&str], include: &str, text: &str) {
    let source = tempfile::NamedTempFile::new().unwrap();
    fs::write(&source, format!("#include \"spvforge.h\"\n{text}")).unwrap();
    let output = Command::new(compiler[0])
        .args(&compiler[1..])
        .args(["-fsyntax-only", "-Wall", "-Wextra", "-pedantic", "-Werror", "-I"])
        .args([&folder(include), source.path()])
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_committed_header_is_what_the_generator_prints() {
    let output = Command::new(env!("CARGO_BIN_EXE_spvforge-header-generator")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(
        String::from_utf8(output.stdout).unwrap().lines().eq(header(CURRENT).lines()),
        "run the generator"
    );
}

#[test]
fn it_is_c99_and_cpp20() {
    assert_compiles(&["cc", "-std=c99", "-xc"], CURRENT, "");
    assert_compiles(&["c++", "-std=c++20", "-xc++"], CURRENT, "");
}

/// Every struct that the tables lead to, as rustc has laid it out.
fn reachable_structs() -> Vec<&'static TypeLayout> {
    macro_rules! layouts {
        ($($table:ty),*) => { vec![$(<$table>::LAYOUT),*] };
    }
    #[rustfmt::skip]
    let mut pending = layouts![
        Table, PluginTable, ImportersTable, OptionChecksTable, IrTable, CfgTable, LogTable, LoopsTable, CallsTable,
        AliasingTable, PostDominatorsTable, EvolutionTable, PressureTable, ValueNumbersTable, UniformityTable,
        StageInputsTable, DebugInfoTable, BuiltInsTable, RemarksTable, TargetTable, ImportTable, RecordsTable,
        DeclaredInputsTable, InstructionSetsTable, ProgramTable, ScopedUniformityTable, OfferedAnalysesTable,
        SharedAnalysesTable, TraitsTable
    ];
    let (mut seen, mut structs) = (BTreeSet::new(), Vec::new());
    while let Some(layout) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(layout)) {
            continue;
        }
        // Where a pointer's target is described.
        pending.extend(layout.phantom_fields().iter().map(|field| field.layout()));
        for field in layout.get_fields().into_iter().flat_map(|fields| fields.iter()) {
            pending.push(field.layout());
            for function in field.function_range() {
                let parts = function.param_type_layouts.iter().chain(function.return_type_layout());
                pending.extend(parts.map(|layout| layout()));
            }
        }
        if matches!(layout.data(), TLData::Struct { .. })
            && !["Slice", "Id", "ModuleRef", "c_void"].contains(&layout.name())
        {
            structs.push(layout);
        }
    }
    structs
}

#[test]
fn c_lays_out_every_struct_as_rust_does() {
    let (mut assertions, mut names) = (String::new(), BTreeSet::new());
    for layout in reachable_structs() {
        let name = format!("Spvf{}", layout.name());
        let mut conditions = vec![format!("sizeof({name}) == {}", layout.size())];
        let mut offset = 0usize;
        for field in layout.get_fields().unwrap().iter() {
            let label = match field.name() {
                "default" => "default_value",
                "float" => "real",
                "requires" => "requirements",
                label => label,
            };
            offset = offset.next_multiple_of(field.layout().alignment());
            conditions.push(format!("offsetof({name}, {label}) == {offset}"));
            conditions.push(format!("sizeof((({name} *)0)->{label}) == {}", field.layout().size()));
            offset += field.layout().size();
        }
        assertions.extend(conditions.iter().map(|holds| format!("_Static_assert({holds}, \"{holds}\");\n")));
        names.insert(name);
    }
    let text = header(CURRENT);
    let defined = text.lines().filter_map(|line| line.strip_prefix("struct ")?.strip_suffix(" {"));
    assert_eq!(defined.map(String::from).collect::<BTreeSet<_>>(), names, "list each table in this test");
    assert_compiles(&["cc", "-std=c11", "-xc"], CURRENT, &assertions);
}

/// Each macro, typedef and whole struct, without comments.
fn declarations(header: &str) -> BTreeSet<String> {
    let code: String =
        header.split("/*").map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code)).collect();
    let mut declarations: Vec<String> = Vec::new();
    for line in code.lines().filter(|line| !line.trim().is_empty()) {
        match declarations.last_mut().filter(|_| line.starts_with([' ', '}'])) {
            Some(open) => open.push_str(line),
            None => declarations.push(line.to_owned()),
        }
    }
    declarations.into_iter().collect()
}

/// This pins names too, which the check of a Rust plugin compares.
#[test]
fn no_released_declaration_has_changed() {
    let (released, current) = (declarations(&header(FROZEN)), declarations(&header(CURRENT)));
    assert!(released.iter().any(|text| text.starts_with("struct SpvfIrTable") && text.contains("(*fail)")));
    let lost: Vec<_> = released.difference(&current).collect();
    assert!(lost.is_empty(), "add a new table instead of changing these: {lost:#?}");
    let package = IrTable::LAYOUT.package_and_version();
    assert_eq!((package.0.as_str(), package.1.parsed().unwrap().major), ("spvforge-abi", 1));
}
