//! Small functions whose answers are known, so that no analysis passes by knowing nothing.

use anyhow::{Result, ensure};
use spvforge_tests::{Scratch, process};

use crate::support::{analyse, check, command, compile, expect_lines, kernel};

/// `for i in 0..4 { for j in (n..).step_by(n) { if *p == j { break } } }`, and then a divergent branch.
fn nest() -> String {
    kernel(
        "OpEntryPoint Kernel %f \"f\"\nOpName %f \"f\"\nOpDecorate %exact NoContraction",
        "%to_int = OpTypePointer CrossWorkgroup %int\n%signature = OpTypeFunction %void %int %to_int
        %f = OpFunction %void None %signature\n%n = OpFunctionParameter %int\n%p = OpFunctionParameter %to_int
        %entry = OpLabel\nOpBranch %outer
        %outer = OpLabel\n%i = OpPhi %int %c0 %entry %next_i %latch\n%twin = OpPhi %int %next_i %latch %c0 %entry
        %more = OpULessThan %bool %i %c4\nOpBranchConditional %more %inner %after
        %inner = OpLabel\n%j = OpPhi %int %n %outer %next_j %inner\n%next_j = OpIAdd %int %j %n
        %scaled = OpShiftLeftLogical %int %i %c2\n%square = OpIMul %int %n %n\n%loaded = OpLoad %int %p
        %found = OpIEqual %bool %loaded %j\nOpBranchConditional %found %latch %inner
        %latch = OpLabel\n%next_i = OpIAdd %int %i %c1\n%swapped = OpIAdd %int %c1 %i
        %exact = OpIAdd %int %i %c1\n%escaped = OpIAdd %int %j %c1\nOpBranch %outer
        %after = OpLabel\n%wide = OpUConvert %long %i\n%data = OpLoad %int %p\n%again = OpLoad %int %p
        %odd = OpIEqual %bool %data %again\nOpBranchConditional %odd %then %end
        %then = OpLabel\nOpBranch %end
        %end = OpLabel\n%chosen = OpPhi %long %wide %then %wide %after\nOpReturn\nOpFunctionEnd",
    )
}

fn expect(analysis: &str, expected: &str) -> Result<()> {
    expect_lines(&analyse(analysis, &nest(), &[analysis])?, expected)
}

#[test]
fn loops_and_trees() -> Result<()> {
    expect(
        "loops",
        "loop %outer: depth 1, own blocks %outer %latch, latches %latch, has a preheader
        loop %inner: depth 2, inside %outer, own blocks %inner, latches %inner",
    )?;
    expect("dominators", "%end: immediate %after\n%entry: immediate none")?;
    expect("post-dominators", "%outer: immediate %after\n%after: immediate %end\n%end: immediate none")
}

#[test]
fn recurrences_and_invariance() -> Result<()> {
    expect(
        "evolution",
        "loop %outer: exactly 4 back edges, leaves at %outer
        loop %inner: no trip count
        %i: start 0, step 1, in loop %outer, induction variable
        %scaled: start 0, step 4, in loop %outer
        %next_j: start 2*%n+0, step %n, in loop %inner
        %scaled: varies in loop %outer
        %loaded: varies in loop %inner
        !%square
        !%escaped: start",
    )
}

#[test]
fn equal_values() -> Result<()> {
    expect("value-numbers", "%twin = %i\n%swapped = %next_i\n!%exact\n!%again")
}

#[test]
fn divergence_ends_where_paths_meet() -> Result<()> {
    expect(
        "uniformity",
        "uniform parameters %n %p
        %outer: uniform block, uniform values %i %twin %more
        %inner: divergent block, uniform values %scaled %square
        %latch: uniform block, uniform values %next_i %swapped %exact
        %then: divergent block, uniform values none
        %end: uniform block, uniform values none",
    )
}

#[test]
fn pressure_counts_by_size() -> Result<()> {
    expect(
        "register-pressure",
        "%entry: in 3, out 3, peak 3\n%then: in 2, out 2, peak 2\nloop %inner: peak 7",
    )
}

#[test]
fn the_kept_tables_print_too() -> Result<()> {
    let analyses = [
        "def-use",
        "cfg",
        "structure",
        "types",
        "constants",
        "decorations",
        "names",
        "features",
        "effects",
        "call-graph",
    ];
    expect_lines(
        &analyse("kept", &nest(), &analyses)?,
        r#"%found = OpIEqual: used by OpBranchConditional[0], weakly by none
        %inner: from %outer %inner, to %latch %inner
        %inner: construct none
        %long = OpTypeInt 64 0
        %c5 = OpConstant %int 5
        %exact: NoContraction
        %f: "f"
        capability Addresses
        %loaded: in %inner, reads, guarded
        %f "f": calls none, root"#,
    )
}

#[test]
fn debug_scopes_of_both_sets() -> Result<()> {
    let notes = "OpEntryPoint Kernel %f \"f\"\n%s = OpString \"s\"";
    let text = kernel(
        notes,
        "%own = OpTypePointer Function %int\n%none = OpExtInst %void %set DebugInfoNone
        %source = OpExtInst %void %set DebugSource %s
        %unit = OpExtInst %void %set DebugCompilationUnit 1 4 %source OpenCL_C
        %about_f = OpExtInst %void %set DebugFunction %s %none %source 1 1 %unit %s FlagIsPublic 1 %f
        %block = OpExtInst %void %set DebugLexicalBlock %source 1 1 %about_f
        %call = OpExtInst %void %set DebugInlinedAt 1 %about_f
        %nested = OpExtInst %void %set DebugInlinedAt 2 %block %call
        %about_x = OpExtInst %void %set DebugLocalVariable %s %none %source 1 1 %block FlagIsLocal
        %empty = OpExtInst %void %set DebugExpression
        %f = OpFunction %void None %plain\n%entry = OpLabel\n%x = OpVariable %own Function
        %declare = OpExtInst %void %set DebugDeclare %about_x %x %empty\nOpReturn\nOpFunctionEnd",
    )
    .replace("OpMemoryModel", "%set = OpExtInstImport \"OpenCL.DebugInfo.100\"\nOpMemoryModel");
    expect_lines(
        &analyse("debug-kernel", &text, &["debug-info"])?,
        "%nested DebugInlinedAt: parent %block, function %about_f, inlined at %call
        %about_x DebugLocalVariable: parent %block, function %about_f, inlined at none
        %f: described by %about_f DebugFunction
        %x: described by %declare DebugDeclare",
    )?;

    let shader = "#version 450\nshared int total;\nint twice(int n) { { int m = n; return m + m; } }
        void main() { total = twice(total); }";
    Scratch::with("analyses/debug-shader", |scratch| {
        let module = compile(scratch, "a.comp", shader, &["-gVS"])?;
        check(&module, &["--pass", "analyses/check", "-O2"])?;
        let printed = process::run(command(&module).args(["--print-analysis", "debug-info"]))?.success()?;
        let count = |kind: &str| {
            printed.lines().filter(|line| line.contains("described by") && line.ends_with(kind)).count()
        };
        ensure!(
            [count("DebugFunction"), count("DebugGlobalVariable"), count("DebugDeclare")] == [2, 1, 4],
            "{printed}"
        );
        Ok(())
    })
}

#[test]
fn misuse_of_the_flag_is_a_usage_error() -> Result<()> {
    for (flags, cause) in [
        (&["lopos"][..], "'loops'"),
        (&["loops", "-o", "-"], "standard output"),
        (&["loops", "b.spv"], "one input"),
    ] {
        let finished = process::run(command("a.spv".as_ref()).arg("--print-analysis").args(flags))?;
        ensure!(finished.status.code() == Some(2) && finished.stderr.contains(cause), "{}", finished.stderr);
    }
    Ok(())
}
