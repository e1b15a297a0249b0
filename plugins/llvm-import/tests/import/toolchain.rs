//! With the tools before and after it in a build.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use spvforge_tests::execute::Launch;
use spvforge_tests::{Scratch, process, spvforge, tools};

use crate::{assert_refused, run};

const CLEAR: &str = "kernel void clear(global int *out) { out[1] = 41; }";
const CALLER: &str = "kernel void clear(global int *out);
    __attribute__((overloadable)) int convert_to_next(int);
    kernel void k(global int *out) { clear(out); out[0] = convert_to_next(out[1]); }";
const NEXT: &str = "__attribute__((overloadable)) int convert_to_next(int n) { return n + 1; }";

fn compile(scratch: &Scratch, name: &str, source: &str, flags: &[&str]) -> Result<String> {
    let (source, bitcode) = (scratch.write(format!("{name}.cl"), source)?, format!("{name}.bc"));
    let flags: Vec<String> = flags.iter().map(|&flag| flag.to_owned()).collect();
    tools::compile_to_bitcode("19", &source, &flags, &scratch.path(&bitcode)).map(|()| bitcode)
}

/// What each of its kernels leaves in the first two words.
fn first_words(module: &Path) -> Result<Vec<[u32; 2]>> {
    tools::validate(module, "spv1.4", &[])?;
    let words =
        |launch: Launch| launch.run(module).map(|after| [0, 1].map(|index| after.rounds[0][0][index]));
    Launch::all(module, 1)?.into_iter().map(words).collect()
}

#[test]
fn clang_runs_it_in_the_translators_place() -> Result<()> {
    Scratch::with("llvm/clang", |scratch| {
        fs::create_dir(scratch.path("bin"))?;
        symlink(spvforge().get_program(), scratch.path("bin/llvm-spirv"))?;
        scratch.write("k.cl", "kernel void k(global int *out) { int n = 6; out[0] = n * 7; out[1] = n; }")?;
        let mut clang = Command::new("clang-19");
        clang.current_dir(scratch.folder()).args([
            "--target=spirv64",
            "-g",
            "-Bbin",
            "-c",
            "k.cl",
            "-o",
            "k.spv",
        ]);
        process::run(&mut clang)?.success()?;
        assert_eq!(first_words(&scratch.path("k.spv"))?, [[42, 6]]);
        assert!(tools::disassemble(&scratch.path("k.spv"))?.contains("%k_body = OpFunction"));

        // As clang calls it for HIP. The output's name follows from the input's.
        let bitcode = compile(scratch, "clear", CLEAR, &["-g"])?;
        let translator = |flags: &[&str]| {
            process::run(
                Command::new(scratch.path("bin/llvm-spirv"))
                    .current_dir(scratch.folder())
                    .args(flags)
                    .arg(&bitcode),
            )
        };
        let debug = "-spirv-debug-info-version=nonsemantic-shader-200";
        translator(&[
            "--spirv-max-version=1.1",
            "--spirv-ext=+all",
            "--spirv-allow-unknown-intrinsics",
            debug,
        ])?
        .success()?;
        tools::validate(&scratch.path("clear.spv"), "spv1.1", &[])?;
        assert!(tools::disassemble(&scratch.path("clear.spv"))?.contains("NonSemantic.Shader.DebugInfo.100"));
        let reverse = translator(&["-r"])?;
        assert!(reverse.status.code() == Some(2) && reverse.stderr.contains("only translates from LLVM"));
        Ok(())
    })
}

#[test]
fn another_module_calls_a_kernel_and_a_function_that_begins_like_a_builtin() -> Result<()> {
    Scratch::with("llvm/link", |scratch| {
        let link = |flags: &[&str]| {
            for (name, source, own) in
                [("caller", CALLER, &[][..]), ("clear", CLEAR, flags), ("next", NEXT, &[])]
            {
                let files = [compile(scratch, name, source, &[])?, "-o".into(), format!("{name}.spv")];
                run(scratch, "19", &[&["-O2"], own, &files.each_ref().map(|file| &file[..])].concat())?
                    .success()?;
            }
            let arguments = ["caller.spv", "clear.spv", "next.spv", "-o", "all.spv"];
            process::run(tools::khronos("spirv-link")?.current_dir(scratch.folder()).args(arguments))
        };
        link(&[])?.success()?;
        assert_eq!(first_words(&scratch.path("all.spv"))?.first().context("there is no kernel")?, &[42, 41]);
        assert_refused(
            &link(&["--option", "llvm-import/translate:whole-program=true"])?,
            &["Unresolved", "clear"],
        );
        Ok(())
    })
}

#[test]
fn debug_information_changes_no_code() -> Result<()> {
    Scratch::with("llvm/debug", |scratch| {
        let source = include_str!("../../../../tests/filetests/llvm/debug-opencl.cl");
        for level in ["-O0", "-O2"] {
            let bitcode = compile(scratch, "k", source, &["-cl-std=clc++", "-g", level])?;
            let code = |set: &str| {
                let option = format!("--option=llvm-import/translate:debug-info={set}");
                run(
                    scratch,
                    "19",
                    &["-O2", "--option=opt-levels/inline:force=true", &option, &bitcode, "-o", "k.spv"],
                )?
                .success()?;
                let text = tools::disassemble(&scratch.path("k.spv"))?;
                assert_eq!(
                    text.contains("DebugValue") && text.contains("DebugInlinedAt"),
                    set != "lines",
                    "{text}"
                );
                let body = text.lines().skip_while(|line| !line.contains("OpFunction "));
                let opcodes = body.filter(|line| !line.contains(" Debug")).filter_map(|line| {
                    line.split(' ')
                        .find(|word| word.starts_with("Op") && !word.ends_with("Line"))
                        .map(str::to_owned)
                });
                anyhow::Ok(opcodes.collect::<Vec<_>>())
            };
            let plain = code("lines")?;
            assert_eq!(code("opencl")?, plain, "{level}");
            assert_eq!(code("shader")?, plain, "{level}");
        }
        Ok(())
    })
}

/// It is no file test, since spirv-val refuses what OpenCL's environment allows here.
#[test]
fn a_write_names_its_level_of_a_mipmap() -> Result<()> {
    Scratch::with("llvm/mipmap", |scratch| {
        let source = "kernel void k(write_only image2d_t image) {
            write_imagef(image, (int2)(1), 0, (float4)(0.5f));
            write_imagef(image, (int2)(1), 2, (float4)(0.5f));
        }";
        let bitcode = compile(scratch, "k", source, &["-cl-std=CL2.0"])?;
        let text = run(scratch, "19", &["-S", &bitcode, "-o", "-"])?.success()?;
        assert!(text.contains("OpCapability ImageMipmap"), "{text}");
        assert_eq!(["OpImageWrite", " Lod "].map(|word| text.matches(word).count()), [2, 1], "{text}");
        Ok(())
    })
}

/// Drivers read kernels through it.
#[test]
fn khronos_translator_reads_the_output() -> Result<()> {
    Scratch::with("llvm/reverse", |scratch| {
        let source = "struct Pair { int plain, marked __attribute__((annotate(\"hot\"))); };
            kernel void k(global struct Pair *pair, queue_t queue) {
                enqueue_kernel(queue, 0, ndrange_1D(4), ^{ pair->marked = 1; });
            }";
        let bitcode = compile(scratch, "k", source, &["-cl-std=CL2.0", "-g"])?;
        for level in ["-O0", "-O2"] {
            run(scratch, "19", &[level, &bitcode, "-o", "k.spv"])?.success()?;
            let arguments = ["-r", "--spirv-target-env=CL2.0", "k.spv", "-o", "back.bc"];
            process::run(Command::new("llvm-spirv-15").current_dir(scratch.folder()).args(arguments))?
                .success()?;
        }
        Ok(())
    })
}
