//! Kernels with random control flow: irreducible, endless and unreachable parts too.

use std::fmt::Write;

use anyhow::{Result, ensure};
use fastrand::Rng;

use crate::support::{analyse, kernel};

const FUNCTIONS: usize = 40;
/// Integers that pass from block to block through phis.
const CARRIED: usize = 3;
const COMPARISONS: [&str; 6] =
    ["IEqual", "INotEqual", "ULessThan", "UGreaterThanEqual", "SLessThan", "SGreaterThan"];

const GLOBALS: &str = "%row = OpTypeArray %int %c3
%rows = OpTypeArray %row %c2
%record = OpTypeStruct %int %rows %int
%to_int = OpTypePointer CrossWorkgroup %int
%to_record = OpTypePointer CrossWorkgroup %record
%signature = OpTypeFunction %void %int %to_record %to_record
";

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Mostly forwards, so that there are nests of loops and not only tangles.
fn random_edges(rng: &mut Rng) -> Vec<Vec<usize>> {
    let count = rng.usize(2..14);
    let targets = |from: usize| {
        let degree = *pick(rng, &[0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 3]);
        let target = |place| match rng.u32(..4) {
            0..3 if place == 0 => (from + 1).min(count - 1),
            0 => rng.usize(1..count),
            _ => rng.usize(from.saturating_sub(2).max(1)..(from + 3).min(count)),
        };
        (0..degree.max(usize::from(from == 0))).map(target).collect()
    };
    (0..count).map(targets).collect()
}

/// The block's code, and what it passes on. `values` holds what it was passed.
fn random_code(
    rng: &mut Rng,
    name: &str,
    function: &str,
    mut values: Vec<String>,
    text: &mut String,
) -> Result<Vec<String>> {
    let mut carried = values.clone();
    values.extend(["%c0", "%c1", "%c2", "%c5", &format!("{function}_n")].map(String::from));
    let mut record = format!("{function}_{}", pick(rng, &["p", "q"]));
    for number in 0..rng.usize(..7) {
        let (id, [a, b, c]) = (format!("{name}_v{number}"), [(); 3].map(|()| pick(rng, &values).clone()));
        match rng.u32(..10) {
            0..3 => {
                let kept = &mut carried[rng.usize(..CARRIED)];
                writeln!(
                    text,
                    "{id} = Op{} %int {kept} %c{}",
                    pick(rng, &["IAdd", "IAdd", "ISub"]),
                    rng.u32(1..3)
                )?;
                *kept = id.clone();
            }
            3..6 => writeln!(
                text,
                "{id} = Op{} %int {a} {b}",
                pick(rng, &["IAdd", "ISub", "IMul", "BitwiseXor", "ShiftLeftLogical"])
            )?,
            6 => {
                writeln!(text, "{id}_w = OpSConvert %long {a}")?;
                writeln!(
                    text,
                    "{id} = OpPtrAccessChain %to_record {record} {}",
                    pick(rng, &[a, format!("{id}_w")])
                )?;
                record = id;
                continue;
            }
            _ => {
                let path =
                    pick(rng, &["%c0".into(), "%c2".into(), format!("%c1 {b} {c}"), "%c1 %c1 %c2".into()])
                        .clone();
                writeln!(
                    text,
                    "{id}_p = OpPtrAccessChain %to_int {record} {a} {path}\n{id} = OpLoad %int {id}_p"
                )?;
            }
        }
        if rng.u32(..12) == 0 {
            carried[rng.usize(..CARRIED)] = id.clone();
        }
        values.push(id);
    }
    writeln!(
        text,
        "{name}_if = Op{} %bool {} {}",
        pick(rng, &COMPARISONS),
        pick(rng, &carried),
        pick(rng, &values)
    )?;
    Ok(carried)
}

fn random_function(rng: &mut Rng, number: usize, text: &mut String) -> Result<()> {
    let (f, edges) = (format!("%f{number}"), random_edges(rng));
    let mut bodies = Vec::new();
    let mut passed: Vec<Vec<String>> = Vec::new();
    let sources =
        |block: usize| (0..edges.len()).filter(|&from| edges[from].contains(&block)).collect::<Vec<_>>();
    // A block with one earlier predecessor needs no phis.
    let has_phis =
        |block: usize| sources(block).len() > 1 || sources(block).iter().any(|&from| from >= block);
    for (block, targets) in edges.iter().enumerate() {
        let (name, mut body) = (format!("{f}_b{block}"), String::new());
        let values = match sources(block).first() {
            None => vec!["%c0".into(), "%c4".into(), format!("{f}_n")],
            Some(_) if has_phis(block) => (0..CARRIED).map(|at| format!("{name}_phi{at}")).collect(),
            Some(&from) => passed[from].clone(),
        };
        passed.push(random_code(rng, &name, &f, values, &mut body)?);
        if rng.u32(..12) == 0 {
            writeln!(
                body,
                "{name}_call = OpFunctionCall %void %f{} %c1 {f}_p {f}_q",
                rng.usize(FUNCTIONS / 2..FUNCTIONS)
            )?;
        }
        let labels: Vec<String> = targets.iter().map(|target| format!("{f}_b{target}")).collect();
        body += &match &labels[..] {
            [a] => format!("OpBranch {a}\n"),
            [a, b] => format!("OpBranchConditional {name}_if {a} {b}\n"),
            [a, b, c] => format!("OpSwitch {} {a} 1 {b} 2 {c}\n", passed[block][0]),
            _ => "OpReturn\n".into(),
        };
        bodies.push(body);
    }
    writeln!(text, "{f} = OpFunction %void None %signature\n{f}_n = OpFunctionParameter %int")?;
    writeln!(text, "{f}_p = OpFunctionParameter %to_record\n{f}_q = OpFunctionParameter %to_record")?;
    for (block, body) in bodies.iter().enumerate() {
        writeln!(text, "{f}_b{block} = OpLabel")?;
        for at in (0..CARRIED).filter(|_| has_phis(block)) {
            let incoming: String =
                sources(block).iter().map(|&from| format!(" {} {f}_b{from}", passed[from][at])).collect();
            writeln!(text, "{f}_b{block}_phi{at} = OpPhi %int{incoming}")?;
        }
        *text += body;
    }
    Ok(writeln!(text, "OpFunctionEnd")?)
}

#[test]
fn random_control_flow() -> Result<()> {
    let mut printed = String::new();
    for seed in 0..6 {
        let (mut rng, mut text) = (Rng::with_seed(seed), GLOBALS.to_owned());
        (0..FUNCTIONS).try_for_each(|number| random_function(&mut rng, number, &mut text))?;
        let entry_points: String = (0..FUNCTIONS / 2)
            .map(|number| format!("OpEntryPoint Kernel %f{number} \"f{number}\"\n"))
            .collect();
        let analyses = ["cfg", "loops", "evolution", "uniformity", "call-graph", "value-numbers"];
        printed += &analyse(&format!("random-{seed}"), &kernel(&entry_points, &text), &analyses)?;
    }
    for feature in [
        "unreachable",
        "depth 3",
        "exactly",
        "at most",
        "induction variable",
        "divergent",
        "recursive",
        " = ",
    ] {
        ensure!(printed.contains(feature), "no function has shown {feature:?}");
    }
    Ok(())
}
