//! Directed rounding, spelled out, beside the interpreter's own and on PoCL.

use anyhow::{Context, Result};
use spvforge_tests::execute::{Agreement, Launch};
use spvforge_tests::{Scratch, tools};

use crate::{TRIPLE, run, translate};

/// LLVM's name for each, and its execution mode.
const MODES: [(&str, u32); 3] = [("towardzero", 4463), ("upward", 5620), ("downward", 5621)];
const OPERATIONS: [&str; 5] = ["fadd", "fsub", "fmul", "fdiv", "sqrt"];

/// Each work-item reads two operands as `bits`, and writes one result for each operation.
fn kernel(ty: &str, bits: &str, operation: impl Fn(&str) -> String) -> String {
    let results = OPERATIONS.iter().enumerate().map(|(at, name)| {
        format!(
            "%r{at} = {}
             %p{at} = getelementptr [5 x {ty}], ptr addrspace(1) %out, i64 %id, i64 {at}
             store {ty} %r{at}, ptr addrspace(1) %p{at}\n",
            operation(name)
        )
    });
    format!(
        "{TRIPLE}declare i64 @_Z13get_global_idj(i32)
         define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
           %id = call i64 @_Z13get_global_idj(i32 0)
           %first = getelementptr [2 x {bits}], ptr addrspace(1) %in, i64 %id, i64 0
           %second = getelementptr [2 x {bits}], ptr addrspace(1) %in, i64 %id, i64 1
           %x = load {bits}, ptr addrspace(1) %first
           %y = load {bits}, ptr addrspace(1) %second
           %a = bitcast {bits} %x to {ty}
           %b = bitcast {bits} %y to {ty}
           {}
           ret void
         }}\n",
        String::from_iter(results)
    )
}

fn with_mode(ty: &str, bits: &str, width: u32, mode: u32) -> String {
    let suffix = if ty.starts_with('<') { format!("v2f{width}") } else { format!("f{width}") };
    let plain = |name: &str| match name {
        "sqrt" => format!("call {ty} @llvm.sqrt.{suffix}({ty} %a)"),
        _ => format!("{name} {ty} %a, %b"),
    };
    kernel(ty, bits, plain)
        + &format!(
            "declare {ty} @llvm.sqrt.{suffix}({ty})
             !spirv.ExecutionMode = !{{!0}}
             !0 = !{{ptr @k, i32 {mode}, i32 {width}}}"
        )
}

fn constrained(rounding: &str) -> String {
    let call = |name: &str| {
        let second = if name == "sqrt" { "" } else { "float %b, " };
        format!(
            "call float @llvm.experimental.constrained.{name}.f32(float %a, {second}\
             metadata !\"round.{rounding}\", metadata !\"fpexcept.ignore\")"
        )
    };
    let declare = |name: &str| {
        let second = if name == "sqrt" { "" } else { "float, " };
        format!(
            "declare float @llvm.experimental.constrained.{name}.f32(float, {second}metadata, metadata)\n"
        )
    };
    kernel("float", "i32", call) + &String::from_iter(OPERATIONS.map(declare))
}

/// `stated` is translated for a target that has its mode, and `spelled` for one that has none.
fn compare(scratch: &Scratch, stated: &str, spelled: &str) -> Result<()> {
    scratch.write("stated.ll", stated)?;
    scratch.write("spelled.ll", spelled)?;
    let with_modes = ["-O0", "--spirv-ext=+SPV_INTEL_float_controls2", "stated.ll", "-o", "stated.spv"];
    run(scratch, "19", &with_modes)?.success()?;
    run(scratch, "19", &["-O2", "--target-env=opencl2.2", "spelled.ll", "-o", "spelled.spv"])?.success()?;
    assert!(tools::disassemble(&scratch.path("stated.spv"))?.contains("OpCapability Round"));
    assert!(!tools::disassemble(&scratch.path("spelled.spv"))?.contains("OpCapability Round"));
    tools::validate(&scratch.path("spelled.spv"), "spv1.2", &[])?;
    let verdict =
        run(scratch, "19", &["--compare", "--trials=500", "stated.spv", "spelled.spv"])?.success()?;
    assert!(verdict.starts_with("same"), "{verdict}\n{spelled}");
    Ok(())
}

#[test]
fn a_mode_that_the_target_lacks_gives_the_same_bits() -> Result<()> {
    let types =
        [("half", "i16", 16), ("float", "i32", 32), ("double", "i64", 64), ("<2 x float>", "i64", 32)];
    Scratch::with("llvm/rounding-modes", |scratch| {
        for (rounding, mode) in MODES {
            for (ty, bits, width) in types {
                let source = with_mode(ty, bits, width, mode);
                compare(scratch, &source, &source)?;
            }
            compare(scratch, &with_mode("float", "i32", 32, mode), &constrained(rounding))?;
        }
        Ok(())
    })
}

#[test]
fn pocl_gives_them_too() -> Result<()> {
    Scratch::with("llvm/rounding-on-pocl", |scratch| {
        for (rounding, _) in MODES {
            let module = translate(scratch, "19", "-O2", constrained(rounding))?;
            let mut launch = Launch::all(&module, 1)?.pop().context("there is no kernel")?;
            launch.groups = 16;
            let outcome = launch.run(&module)?;
            assert!(
                matches!(outcome.exactly_beside_interpreter(&module)?, Agreement::Agrees(_)),
                "{rounding}"
            );
        }
        Ok(())
    })
}
