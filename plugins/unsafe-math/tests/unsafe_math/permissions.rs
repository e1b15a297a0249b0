//! Who grants what: decorations, execution modes, the client API and the user.

use anyhow::{Result, ensure};
use spvforge_tests::{Scratch, tools};

use crate::support::Subject;

/// Four computations in a callee, each for one rule. A case adds to the module at the capitals.
const MODULE: &str = "OpCapability Shader
OpCapability Linkage
CAPABILITIES
OpMemoryModel Logical GLSL450
OpEntryPoint STAGE %main \"main\"
MODES
DECORATIONS
%void = OpTypeVoid
%bool = OpTypeBool
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%double = OpTypeFloat 64
%signature = OpTypeFunction %void
%to_float = OpTypePointer Function %float
%to_bool = OpTypePointer Function %bool
%zero = OpConstant %float 0
%one = OpConstant %float 1
%three = OpConstant %float 3
%tenth = OpConstant %float 0.1
%only_nsz = OpConstant %uint 4
%main = OpFunction %void None %signature
%1 = OpLabel
%2 = OpFunctionCall %void %callee
OpReturn
OpFunctionEnd
%other = OpFunction %void None %signature
%3 = OpLabel
%4 = OpFunctionCall %void %callee
OpReturn
OpFunctionEnd
%callee = OpFunction %void None %signature
%5 = OpLabel
%cell = OpVariable %to_float Function
%flag = OpVariable %to_bool Function
%x = OpLoad %float %cell
%sum = OpFAdd %float %x %zero
OpStore %cell %sum
%same = OpFMul %float %x %one
OpStore %cell %same
%inner = OpFMul %float %x %three
%outer = OpFMul %float %inner %tenth
OpStore %cell %outer
%is_nan = OpIsNan %bool %x
OpStore %flag %is_nan
OpReturn
OpFunctionEnd
";

const EVERYTHING: &str = "add-zero mul-one two-constants cmp-nan";
const CONTROLS_2: &str = "OpCapability FloatControls2\nOpExtension \"SPV_KHR_float_controls2\"";

#[derive(Clone, Copy)]
struct Case {
    stage: &'static str,
    capabilities: &'static str,
    modes: &'static str,
    decorations: &'static str,
    options: &'static str,
    /// The rules that fire.
    fired: &'static str,
    /// Text that the output has.
    shows: &'static str,
}

const PLAIN: Case = Case {
    stage: "Fragment",
    capabilities: "",
    modes: "",
    decorations: "",
    options: "permissions=all",
    fired: EVERYTHING,
    shows: "",
};
const KERNEL: Case = Case { stage: "Kernel", ..PLAIN };

const CASES: &[Case] = &[
    Case { shows: "%float_0_300000012", ..PLAIN },
    Case { options: "permissions=api", fired: "add-zero mul-one two-constants", ..PLAIN },
    Case { options: "permissions=nsz,nnan", fired: "add-zero mul-one cmp-nan", ..PLAIN },
    Case { options: "permissions=none", fired: "mul-one", ..PLAIN },
    Case { options: "permissions=all,disable=mul-one,add-zero", fired: "two-constants cmp-nan", ..PLAIN },
    KERNEL,
    Case { options: "permissions=api", fired: "mul-one", ..KERNEL },
    Case {
        decorations: "OpDecorate %inner NoContraction\nOpDecorate %sum NoContraction",
        fired: "mul-one cmp-nan",
        ..PLAIN
    },
    Case {
        decorations: "OpDecorate %inner FPFastMathMode NSZ\nOpDecorate %sum FPFastMathMode NotNaN",
        fired: "mul-one cmp-nan",
        ..KERNEL
    },
    Case {
        decorations: "OpDecorate %inner FPFastMathMode Fast\nOpDecorate %outer FPFastMathMode Fast",
        options: "permissions=none",
        fired: "mul-one two-constants",
        shows: "FPFastMathMode Fast",
        ..KERNEL
    },
    Case {
        capabilities: CONTROLS_2,
        decorations: "OpDecorate %inner FPFastMathMode NSZ|AllowReassoc\nOpDecorate %outer FPFastMathMode NotInf|AllowReassoc",
        shows: "FPFastMathMode AllowReassoc",
        ..PLAIN
    },
    Case {
        capabilities: CONTROLS_2,
        modes: "OpExecutionModeId %main FPFastMathDefault %float %only_nsz",
        fired: "add-zero mul-one",
        ..PLAIN
    },
    Case {
        capabilities: CONTROLS_2,
        modes: "OpExecutionModeId %main FPFastMathDefault %double %only_nsz",
        fired: "mul-one",
        ..PLAIN
    },
    Case {
        capabilities: "OpCapability SignedZeroInfNanPreserve",
        modes: "OpExecutionMode %main SignedZeroInfNanPreserve 32",
        fired: "mul-one two-constants",
        ..PLAIN
    },
    Case {
        capabilities: "OpCapability SignedZeroInfNanPreserve",
        modes: "OpExecutionMode %main SignedZeroInfNanPreserve 64",
        ..PLAIN
    },
    Case {
        capabilities: "OpCapability SignedZeroInfNanPreserve",
        modes: "OpEntryPoint Vertex %other \"other\"\nOpExecutionMode %other SignedZeroInfNanPreserve 32",
        fired: "mul-one",
        ..PLAIN
    },
    Case {
        decorations: "OpDecorate %other LinkageAttributes \"other\" Export",
        options: "permissions=all,reorder=on",
        fired: "mul-one",
        ..PLAIN
    },
    Case {
        capabilities: "OpCapability DenormFlushToZero",
        modes: "OpExecutionMode %main DenormFlushToZero 32",
        fired: "two-constants cmp-nan",
        ..PLAIN
    },
    Case {
        capabilities: "OpCapability RoundingModeRTZ",
        modes: "OpExecutionMode %main RoundingModeRTZ 32",
        shows: "%float_0_299999982",
        ..PLAIN
    },
    Case {
        capabilities: "OpCapability RoundToInfinityINTEL\nOpExtension \"SPV_INTEL_float_controls2\"",
        modes: "OpExecutionMode %main RoundingModeRTPINTEL 32",
        fired: "",
        ..KERNEL
    },
    Case { stage: "Vertex", fired: "add-zero mul-one cmp-nan", ..PLAIN },
    Case { stage: "Vertex", options: "permissions=all,reorder=on", ..PLAIN },
    Case { options: "permissions=all,reorder=off", fired: "add-zero mul-one cmp-nan", ..PLAIN },
    Case {
        stage: "GLCompute",
        capabilities: "OpCapability DenormPreserve",
        modes: "OpExecutionMode %main DenormPreserve 64",
        fired: "add-zero mul-one cmp-nan",
        ..PLAIN
    },
];

fn check(case: &Case, scratch: &Scratch) -> Result<()> {
    let origin = if case.stage == "Fragment" { "\nOpExecutionMode %main OriginUpperLeft" } else { "" };
    let mut text = MODULE
        .replace("CAPABILITIES", &format!("OpCapability Float64\n{}", case.capabilities))
        .replace("STAGE", case.stage)
        .replace("MODES", &format!("{}{origin}", case.modes))
        .replace("DECORATIONS", case.decorations);
    if case.stage == "Kernel" {
        text = text.replace("Capability Shader", "Capability Kernel").replace("GLSL450", "OpenCL");
    }
    let subject = Subject::new(scratch, "module.spvasm", &text, "spv1.4")?;
    let remarks = subject.optimise(&format!("--pass unsafe-math/peephole:{}", case.options))?;
    let fired = remarks.iter().map(|remark| &*remark.rule).collect::<Vec<_>>().join(" ");
    ensure!(fired == case.fired, "`{fired}` fire, not `{}`", case.fired);
    subject.validate_output()?;
    let listing = tools::disassemble(&subject.output)?;
    ensure!(listing.contains(case.shows), "the output lacks {}:\n{listing}", case.shows);
    Ok(())
}

#[test]
fn each_source_of_permissions_has_its_say() -> Result<()> {
    Scratch::with("unsafe-math-permissions", |scratch| {
        let describe = |case: &Case, error| {
            format!("{} {} {} {}: {error:#}", case.stage, case.modes, case.decorations, case.options)
        };
        let failures: Vec<_> = CASES
            .iter()
            .filter_map(|case| check(case, scratch).err().map(|error| describe(case, error)))
            .collect();
        ensure!(failures.is_empty(), "{}", failures.join("\n"));
        Ok(())
    })
}
