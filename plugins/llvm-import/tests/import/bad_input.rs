//! What cannot be translated is exit 1, with a message that says where and why.

use std::fs;

use anyhow::Result;
use spvforge_tests::{Scratch, tools};

use crate::{KERNEL, LIBRARIES, TRIPLE, assert_refused, run};

fn refuses(name: &str, flags: &[&str], cases: &[(String, Vec<&str>)]) -> Result<()> {
    Scratch::with(&format!("llvm/{name}"), |scratch| {
        for (source, texts) in cases {
            scratch.write("in.ll", source)?;
            for library in LIBRARIES {
                assert_refused(
                    &run(scratch, library, &[flags, &["in.ll", "-o", "out.spv"]].concat())?,
                    texts,
                );
                assert!(!scratch.path("out.spv").exists());
            }
        }
        Ok(())
    })
}

fn with_body(body: &str, rest: &str) -> String {
    format!(
        "{TRIPLE}define spir_kernel void @k(ptr addrspace(1) %p, i32 %n) {{\n{body}\nret void\n}}\n{rest}"
    )
}

#[test]
fn broken_modules_get_llvms_message() -> Result<()> {
    let cases = [
        (with_body("%a = add i32 %n, %missing", ""), vec!["3:18", "use of undefined value '%missing'"]),
        (with_body("%a = add i32 %b, 1\n%b = add i32 %a, 1", ""), vec!["does not dominate all uses"]),
        (KERNEL.replace("spir64", "x86_64-pc-linux-gnu"), vec!["the target triple is `x86_64-pc-linux-gnu`"]),
        (KERNEL.replace(TRIPLE, ""), vec!["the target triple is ``"]),
    ];
    refuses("broken", &[], &cases)
}

#[test]
fn code_without_a_translation_is_named() -> Result<()> {
    let case = |body, rest, texts: [&'static str; 2]| {
        (with_body(body, rest), [&["function `k`"], &texts[..]].concat())
    };
    let cases = [
        case("call void asm \"nop\", \"\"()", "", ["call void asm", "inline assembly"]),
        case(
            "call void @llvm.novelty()",
            "declare void @llvm.novelty()",
            ["@llvm.novelty()", "is not translated"],
        ),
        case("%v = alloca i32, i32 %n", "", ["%v = alloca", "constant size"]),
        case("%v = load <5000 x i32>, ptr addrspace(1) %p", "", ["%v = load", "type `<5000 x i32>` is not"]),
        case("%v = load bfloat, ptr addrspace(1) %p", "", ["%v = load", "--spirv-ext +SPV_KHR_bfloat16"]),
        case("%v = zext i32 %n to i256", "", ["%v = zext", "type `i256` is not"]),
        case("store ptr @k, ptr addrspace(1) %p", "", ["store ptr @k", "address of the function `k`"]),
        case(
            "%v = atomicrmw or ptr addrspace(1) %p, i8 1 monotonic",
            "",
            ["%v = atomicrmw", "no atomics on i8"],
        ),
        case(
            "%v = atomicrmw fadd ptr addrspace(1) %p, float 1.0 monotonic",
            "",
            ["fadd", "--spirv-ext +SPV_EXT_"],
        ),
        case("%v = call float @_Z3sinf(i32 %n)", "declare float @_Z3sinf(i32)", ["_Z3sinf", "mangled name"]),
        case(
            "call void @__spirv_MemoryBarrier(i32 1)",
            "declare void @__spirv_MemoryBarrier(i32)",
            ["call", "too few arguments"],
        ),
        case(
            "call void @__spirv_Return()",
            "declare void @__spirv_Return()",
            ["call", "cannot stand for OpReturn"],
        ),
        case(
            "%v = call float @__spirv_DPdx(float 1.0)",
            "declare float @__spirv_DPdx(float)",
            ["call", "only a shader"],
        ),
        case(
            "%v = call i32 @__spirv_GroupIAdd(i32 2, i32 %n, i32 1)",
            "declare i32 @__spirv_GroupIAdd(i32, i32, i32)",
            ["call", "argument 2 must be a constant GroupOperation"],
        ),
        case(
            "%v = call i64 @_Z17clock_read_devicev()",
            "declare i64 @_Z17clock_read_devicev()",
            ["call", "--spirv-ext +SPV_KHR_shader_clock"],
        ),
        case(
            "%v = call float @llvm.experimental.constrained.pow.f32(float 1.0, float 1.0, metadata !\"round.upward\", metadata !\"fpexcept.strict\")",
            "declare float @llvm.experimental.constrained.pow.f32(float, float, metadata, metadata)",
            ["constrained.pow", "only be rounded to nearest"],
        ),
        case(
            "%v = call i8 @_Z12get_work_dimv()",
            "declare i8 @_Z12get_work_dimv()",
            ["%v = call", "another result"],
        ),
        (
            format!("{TRIPLE}@a = addrspace(1) global ptr addrspace(1) @a"),
            vec!["variable `a`", "cannot refer to `a`"],
        ),
        (
            format!("target datalayout = \"e-i64:32\"\n{TRIPLE}@a = addrspace(1) global {{i32, i64}} undef"),
            vec!["lay out"],
        ),
    ];
    refuses("code", &[], &cases)
}

#[test]
fn metadata_of_the_wrong_shape_is_named() -> Result<()> {
    let on_kernel =
        |attached: &str, text| (KERNEL.replace(") {", &format!(") {attached} {{")), vec!["kernel `k`", text]);
    let named =
        |name: &str, node: &str, text| (format!("{KERNEL}!{name} = !{{!0}}\n!0 = {node}"), vec![text]);
    let cases = [
        on_kernel("!reqd_work_group_size !{}", "`!reqd_work_group_size` must hold one to three"),
        on_kernel(
            "!work_group_size_hint !{i32 1, i32 1, i32 1, i32 1}",
            "is `!{i32 1, i32 1, i32 1, i32 1}`",
        ),
        on_kernel("!reqd_work_group_size !{!\"8\", null}", "is `!{!\"8\", null}`"),
        on_kernel("!reqd_work_group_size !{i64 4294967296}", "32-bit numbers"),
        on_kernel("!vec_type_hint !{<5 x i32> undef, i32 0}", "`!vec_type_hint`"),
        on_kernel("!num_simd_work_items !{float 1.0}", "one 32-bit number"),
        on_kernel("!ip_interface !{i32 1}", "only strings"),
        on_kernel("!kernel_arg_name !{!\"a\", !\"b\"}", "each of the 1 arguments"),
        on_kernel("\"VCSLMSize\"=\"many\"", "\"VCSLMSize\" must be a 32-bit number"),
        on_kernel("!reqd_sub_group_size !{i32 8}", "needs SPIR-V 1.1"),
        named("opencl.ocl.version", "!{i32 2}", "`!opencl.ocl.version` must hold 2"),
        named("opencl.cxx.version = !{!0}\n!opencl.ocl.version", "!{i32 1, i32 0}", "goes with OpenCL 1.0"),
        named("spirv.ExecutionMode", "!{i32 1}", "a function, a mode"),
        named("spirv.ExecutionMode", "!{ptr @k, i32 17, i32 1}", "LocalSize takes 3 operands"),
        named("spirv.ExecutionMode", "!{ptr @k, i32 7}", "cannot have the execution mode OriginUpperLeft"),
        named("spirv.Extension", "!{!\"SPV_ACME_x\"}", "--spirv-ext +SPV_ACME_x"),
    ];
    refuses("metadata", &["--target-env", "opencl1.2"], &cases)
}

#[test]
fn what_changes_meaning_is_never_ignored() -> Result<()> {
    let case = |body: &str, rest: &str, text| (with_body(body, rest), vec![text]);
    let read = |name: &str, ty: &str, text| {
        let variable = format!("@{name} = external addrspace(1) constant {ty}");
        case(&format!("%v = load i32, ptr addrspace(1) @{name}"), &variable, text)
    };
    let list = |name: &str, node: &str| format!("!{name} = !{{!0}}\n!0 = {node}");
    let with_control = |word: &str| KERNEL.replace(") {", &format!(") \"VCFloatControl\"=\"{word}\" {{"));
    let with_sine = |word: &str| {
        with_control(word).replace("ret void", "%v = call float @llvm.sin.f32(float 1.0)\nret void")
            + "declare float @llvm.sin.f32(float)"
    };
    let sharing = "define spir_func float @f(float %x) { %v = fadd float %x, 1.0\nret float %v }
        define spir_kernel void @near() { %v = call spir_func float @f(float 1.0)\nret void }";
    let (call, function) = ("call spir_func void @f()", "define spir_func void @f() #0 { ret void }\n");
    let to_zero = format!("{function}attributes #0 = {{ \"VCFloatControl\"=\"48\" }}");
    let cases = [
        read("__spirv_BuiltInFragCoord", "i32", "no built-in FragCoord"),
        read("__spirv_BuiltInWorkDim", "i64", "must be i32"),
        read("__spirv_BuiltInSubgroupEqMask", "<4 x i32>", "SPIR-V 1.3"),
        read("__spirv_Novelty", "i32", "`__spirv_Novelty` is not translated"),
        case("%v = fadd float 1.0, 2.0, !spirv.Decorations !{!{i32 39, i32 1}}", "", "FPRoundingMode"),
        case("%v = trunc i32 %n to i5, !spirv.Decorations !{!{i32 28}}", "", "SaturatedConversion"),
        case("%v = add i32 %n, 1, !spirv.Decorations !{i32 28}", "", "no list of decorations"),
        case("%v = add i32 %n, 1, !spirv.Novelty !{}", "", "`!spirv.Novelty` is not translated"),
        case("", "@v = addrspace(1) global i32 0, !spirv.Decorations !{!{i32 1, i32 7}}", "SpecId"),
        case("", "@v = thread_local addrspace(1) global i32 0", "thread-local"),
        case("", "@v = addrspace(2) externally_initialized constant i32 0", "externally_initialized"),
        case("", "module asm \"nop\"", "inline assembly"),
        (format!("target datalayout = \"E\"\n{KERNEL}"), vec!["big-endian"]),
        case("", &list("spirv.Novelty", "!{i32 1}"), "`!spirv.Novelty` is not translated"),
        case("", &list("spirv.MemoryModel", "!{i32 2, i32 3}"), "that a kernel can have"),
        case("br label %on\non:", &list("spirv.MemoryModel", "!{i32 2, i32 0}"), "the rules of shaders"),
        case(
            "",
            &list("spirv.ExecutionMode", "!{ptr @k, i32 4461, i32 32}"),
            "SignedZeroInfNanPreserve needs",
        ),
        (
            with_control("16").replace("ret void", "%v = call spir_func float @f(float 1.0)\nret void")
                + sharing,
            vec!["RoundingModeRTPINTEL needs"],
        ),
        (with_sine("16"), vec!["RoundingModeRTPINTEL needs `--spirv-ext +SPV_INTEL_float_controls2`"]),
        (with_control("1"), vec!["FloatingPointModeALTINTEL needs"]),
        (with_sine("48"), vec!["RoundingModeRTZ needs `--spirv-ext +SPV_KHR_float_controls`", "1.4"]),
        (with_control("128"), vec!["DenormPreserve needs"]),
        case(call, &to_zero, "it calls `f`, which asks for RoundingModeRTZ"),
        case(call, &to_zero.replace("spir_func", "spir_kernel"), "it calls `f.body`"),
        case("", &to_zero, "only a kernel can have"),
        case(
            call,
            &(function.to_owned() + &list("spirv.ExecutionMode", "!{ptr @f, i32 4463, i32 32}")),
            "it calls `f`",
        ),
        case(
            call,
            &(function.to_owned() + &list("spirv.ExecutionMode", "!{ptr @f, i32 35, i32 8}")),
            "`f` is no kernel",
        ),
    ];
    refuses("meaning", &["--target-env", "opencl2.2"], &cases)
}

#[test]
fn depth_is_refused_without_a_crash() -> Result<()> {
    let array = |depth| {
        format!("{TRIPLE}@a = addrspace(1) global {}i8{} undef", "[1 x ".repeat(depth), "]".repeat(depth))
    };
    // The second overflows the stack of LLVM's own parser.
    refuses("depth", &[], &[(array(300), vec!["nests more than 255 deep"]), (array(300_000), vec!["nests"])])
}

#[test]
fn damaged_bitcode_fails_alone_in_a_batch() -> Result<()> {
    Scratch::with("llvm/damaged", |scratch| {
        let source =
            scratch.write("k.cl", "kernel void k(global float *a) { a[get_global_id(0)] *= sin(a[0]); }")?;
        fs::create_dir(scratch.path("in"))?;
        tools::compile_to_bitcode("15", &source, &[], &scratch.path("in/sound.bc"))?;
        let (sound, mut rng) = (fs::read(scratch.path("in/sound.bc"))?, fastrand::Rng::with_seed(6));
        scratch.write("in/cut.bc", &sound[..sound.len() / 8 * 4])?;
        for number in 0..60 {
            let mut bytes = sound.clone();
            bytes[rng.usize(4..sound.len())] ^= 1 << rng.u8(..8);
            scratch.write(format!("in/{number}.bc"), bytes)?;
        }
        for library in LIBRARIES {
            assert_refused(&run(scratch, library, &["-O2", "in", "--out-dir", library])?, &["cut.bc"]);
            tools::validate(&scratch.path(library).join("sound.spv"), "opencl1.2", &[])?;
        }
        Ok(())
    })
}
