//! The choice of library, the forms in which a file may be saved, and large modules.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use anyhow::Result;
use spvforge_tests::{Scratch, process, spvforge, tools};

use crate::{KERNEL, LIBRARIES, TRIPLE, assert_refused, run, translate};

#[test]
fn a_missing_library_is_named_and_stops_only_llvm_input() -> Result<()> {
    Scratch::with("llvm/library", |scratch| {
        translate(scratch, "", "-O0", KERNEL)?;
        run(scratch, "39", &["-O2", "out.spv", "-o", "again.spv"])?.success()?;
        let with = |library| run(scratch, library, &["in.ll", "-o", "again.spv"]);
        assert_refused(&with("39")?, &["install `libllvm39`"]);
        assert_refused(&with("14")?, &["15 or newer"]);
        assert_refused(&with("./none.so")?, &["none.so", "libllvm19"]);
        assert_refused(&with("libm.so.6")?, &["no libLLVM 15 or newer"]);
        // The option wins over the variable.
        run(scratch, "39", &["--option", "llvm-import/translate:library=15", "in.ll", "-o", "again.spv"])?
            .success()?;
        Ok(())
    })
}

#[test]
fn a_library_that_lacks_a_dependency_is_not_called_missing() -> Result<()> {
    Scratch::with("llvm/unloadable", |scratch| {
        scratch.write("in.ll", KERNEL)?;
        let script = "echo 'void f(void) {}' | cc -shared -xc - -o libgone.so
            echo 'void f(void); void g(void) { f(); }' | cc -shared -fPIC -xc - -L. -lgone -o libLLVM.so.39.1
            rm libgone.so";
        process::run(Command::new("sh").current_dir(scratch.folder()).args(["-ec", script]))?.success()?;
        let with = |library| {
            let mut command = spvforge();
            command.current_dir(scratch.folder()).env("LD_LIBRARY_PATH", scratch.folder());
            process::run(command.env("SPVFORGE_LIBLLVM", library).args(["in.ll", "-o", "out.spv"]))
        };
        assert_refused(&with("39")?, &["libLLVM.so.39.1 is there", "libgone.so"]);
        let by_default = with("")?;
        assert!(
            by_default.status.success() && by_default.stderr.contains("libgone.so"),
            "{}",
            by_default.stderr
        );
        Ok(())
    })
}

/// A batch blocks them in its own threads, and a stuck child would outlive Ctrl-C.
#[cfg(target_os = "linux")]
#[test]
fn the_reading_process_blocks_no_signal() -> Result<()> {
    let body: String =
        (0..100_000).map(|at| format!("%v{at} = load volatile i32, ptr addrspace(1) %out\n")).collect();
    Scratch::with("llvm/signals", |scratch| {
        scratch.write("in.ll", KERNEL.replace("  ret", &format!("{body}ret")))?;
        let mut batch =
            spvforge().current_dir(scratch.folder()).args(["in.ll", "--out-dir", "out"]).spawn()?;
        let (parent, mut was_seen) = (format!("\nPPid:\t{}\n", batch.id()), false);
        while !was_seen && batch.try_wait()?.is_none() {
            let mut states = fs::read_dir("/proc")?
                .filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("status")).ok());
            was_seen =
                states.any(|state| state.contains(&parent) && state.contains("SigBlk:\t0000000000000000"));
        }
        assert!(batch.wait()?.success() && was_seen);
        Ok(())
    })
}

#[test]
fn the_newest_library_is_the_default() -> Result<()> {
    Scratch::with("llvm/newest", |scratch| {
        let newer = KERNEL.replace("  ret", "  %sum = or disjoint i32 1, 2\n  ret");
        translate(scratch, "", "-O0", newer)?;
        assert_refused(
            &run(scratch, "15", &["in.ll", "-o", "out.spv"])?,
            &["LLVM cannot read it", "This is libLLVM 15."],
        );
        Ok(())
    })
}

#[test]
fn saved_forms_give_the_same_module() -> Result<()> {
    Scratch::with("llvm/saved", |scratch| {
        let text = format!("; A comment.\n\n@s = addrspace(2) constant [3 x i8] c\"a\nb\"\n{KERNEL}");
        let text = format!("{TRIPLE}{}", text.replace(TRIPLE, ""));
        let clean = fs::read(translate(scratch, "", "-O2", &text)?)?;
        let windows = format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [windows.as_bytes(), &utf16] {
            scratch.write("my kernel (1).txt", bytes)?;
            run(scratch, "", &["-O2", "my kernel (1).txt", "-o", "saved.spv"])?.success()?;
            assert_eq!(fs::read(scratch.path("saved.spv"))?, clean);
        }
        Ok(())
    })
}

/// A recursive or quadratic walk would overflow the stack or pass the time limit.
#[test]
fn long_chains_translate() -> Result<()> {
    const LENGTH: usize = 20_000;
    let mut text = format!("{TRIPLE}@v{LENGTH} = addrspace(1) global i32 0\n");
    for at in 0..LENGTH {
        writeln!(text, "@v{at} = addrspace(1) global ptr addrspace(1) @v{}", at + 1)?;
    }
    text += "define spir_kernel void @k(ptr addrspace(1) %p0, float %x0) {\nbr label %b0\n";
    for (at, next) in (0..LENGTH).zip(1..) {
        writeln!(text, "b{at}:\n%p{next} = load ptr addrspace(1), ptr addrspace(1) %p{at}")?;
        writeln!(text, "%x{next} = fadd nnan float %x{at}, 1.0\nbr label %b{next}")?;
    }
    write!(text, "b{LENGTH}:\nstore float %x{LENGTH}, ptr addrspace(1) %p{LENGTH}\nret void\n}}")?;
    Scratch::with("llvm/long", |scratch| {
        for library in LIBRARIES {
            let listing = tools::disassemble(&translate(scratch, library, "-O0", &text)?)?;
            assert_eq!(listing.matches("FPFastMathMode NotNaN").count(), LENGTH);
        }
        Ok(())
    })
}
