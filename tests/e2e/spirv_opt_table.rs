//! The table of spirv-opt's flags agrees with its page, with the real spirv-opt and with the command.

use std::collections::BTreeMap;

use spvforge_tests::{process, tools};
use toml::de::{DeTable, DeValue};

use crate::sandbox::{Sandbox, assert_contains};

const TABLE: &str = include_str!("../../config/spirv-opt.toml");
const PAGE: &str = include_str!("../../docs/spirv-opt.md");

fn entries(group: &str) -> BTreeMap<String, DeValue<'static>> {
    let table = DeTable::parse(TABLE).unwrap().into_inner();
    let group = table.get(group).unwrap().get_ref().as_table().unwrap();
    group.iter().map(|(name, entry)| (format!("--{}", name.get_ref()), entry.get_ref().clone())).collect()
}

/// The rows under these headings, by the flag that they start with.
fn rows(headings: &[&str]) -> BTreeMap<String, &'static str> {
    let sections =
        PAGE.split("\n## ").filter(|text| headings.iter().any(|heading| text.starts_with(heading)));
    let rows = sections.flat_map(str::lines).filter(|line| line.starts_with("| `-"));
    rows.map(|row| (row.split('`').nth(1).unwrap().to_owned(), row)).collect()
}

#[test]
fn the_page_says_what_the_table_does() {
    let (accepted, listed) = (entries("accepted"), rows(&["Passes", "Settings"]));
    assert_eq!(Vec::from_iter(accepted.keys()), Vec::from_iter(listed.keys()));
    for (flag, entry) in &accepted {
        let means = entry.get("means").map_or(entry, |means| means.get_ref()).as_array().unwrap();
        let means: Vec<_> =
            means.iter().map(|ours| format!("`{}`", ours.get_ref().as_str().unwrap())).collect();
        let cells: Vec<_> = listed[flag].split('|').map(str::trim).collect();
        assert_eq!(if cells.len() == 5 { cells[2] } else { "" }, means.join(" "), "{flag}");
    }
    let (refused, listed) = (entries("refused"), rows(&["Refused"]));
    assert_eq!(Vec::from_iter(refused.keys()), Vec::from_iter(listed.keys()));
    refused.iter().for_each(|(flag, advice)| assert_contains(listed[flag], &[advice.as_str().unwrap()]));
}

#[test]
fn every_flag_of_the_real_tool_is_on_the_page() {
    let help = process::run(tools::khronos("spirv-opt").unwrap().arg("--help")).unwrap().success().unwrap();
    let lines = help.lines().filter(|line| line.starts_with("  -"));
    let flags: Vec<_> = lines
        .filter_map(|line| line.trim().trim_start_matches("-h, ").split([' ', '=', '[']).next())
        .collect();
    assert!(flags.len() > 80);
    let listed = rows(&[""]);
    assert_eq!(flags.into_iter().find(|&flag| !listed.contains_key(flag)), None);
}

#[test]
fn every_accepted_flag_runs() {
    let sandbox = Sandbox::new();
    for (flag, entry) in entries("accepted") {
        let value = match flag.as_str() {
            "--set-spec-const-default-value" | "--switch-descriptorset" | "--convert-to-sampled-image" => {
                "=0:1"
            }
            "--modify-maximal-reconvergence" => "=add",
            "--struct-packing" => {
                sandbox
                    .run("--struct-packing=Absent:std140 in.spv -o out.spv")
                    .fails(1, &["no struct is named \"Absent\""]);
                continue;
            }
            _ => "=2",
        };
        let value = if entry.is_table() { value } else { "" };
        assert_contains(&sandbox.listing(&format!("{flag}{value}")), &["OpEntryPoint"]);
    }
}

#[test]
fn every_other_is_refused_by_name() {
    let sandbox = Sandbox::new();
    for (flag, advice) in entries("refused") {
        let expected = [&format!("lacks spirv-opt's `{flag}`"), advice.as_str().unwrap()];
        sandbox.run(&format!("-O {flag} in.spv -o out.spv")).fails(2, &expected);
    }
    sandbox.run("--loop-fission=4 in.spv -o out.spv").fails(2, &["lacks spirv-opt's `--loop-fission`"]);
    assert!(!sandbox.path("out.spv").exists());
}
