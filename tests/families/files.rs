//! Family files.

use anyhow::Result;
use spvforge_tests::{Scratch, process, spvforge};

use crate::support::{GLSL_HEAD, Lowered};

fn resolved(family: &str) -> Result<String> {
    process::run(spvforge().args(["--family", family, "--print-pipeline"]))?.success()
}

#[test]
fn northern_islands_is_evergreen_by_another_name() -> Result<()> {
    assert_eq!(
        resolved("northern-islands")?.replace("northern-islands", "evergreen"),
        resolved("evergreen")?
    );
    Ok(())
}

#[test]
fn no_level_device_or_option_changes_what_prepares_for_the_lowering() -> Result<()> {
    Scratch::with("families/preparation", |scratch| {
        let own = scratch.write("own.toml", "extends = 'O2'\n[options.'opt-levels/inline']\nbudget = 1")?;
        let last_inlining = |flags: &[&str]| -> Result<_> {
            let printed =
                process::run(spvforge().args(flags).args(["--family", "r700", "--print-pipeline"]))?
                    .success()?;
            Ok(printed.lines().rfind(|line| line.contains("opt-levels/inline")).map(str::to_owned))
        };
        let usual = last_inlining(&["-O2"])?;
        assert!(usual.as_ref().is_some_and(|step| step.contains("force = true")), "{usual:?}");
        for flags in [
            &["-Os"][..],
            &["-O1", "--device", "cpu"],
            &["-O2", "--option", "opt-levels/inline:force=false,threshold=0"],
            &["--pipeline", &own.display().to_string()],
        ] {
            assert_eq!(last_inlining(flags)?, usual, "{flags:?}");
        }
        Ok(())
    })
}

#[test]
fn a_bad_file_is_refused_with_its_line() -> Result<()> {
    let faults = [
        ("[global]\nmax_acess = 16", "max_access"),
        ("[global]\nnarrow_store = 'rmw'", "rmw"),
        ("[constant]\nnarrow_load = 'widen'", "widen"),
        ("[constant]\nnarrow_store = 'atomic'", "narrow_store"),
        ("[global]\nmode = 'emulated'", "emulated"),
        ("[local]\nunit = 3", "4 or 16"),
        ("[private]\nmax_access = 8", "at least `unit`"),
        ("[local]\nmax_bytes = -1", "max_bytes"),
        ("[global]\nnarrow_store = 'atomic'", "atomics = false"),
        ("[arithmetic]\nint64 = 'yes'", "int64"),
    ];
    Scratch::with("families/bad-files", |scratch| {
        for (text, hint) in faults {
            let file = scratch.write("chip.toml", format!("inherits = 'r700'\n{text}\n"))?;
            let finished = process::run(spvforge().arg("--family").arg(file).arg("--print-pipeline"))?;
            let said = &finished.stderr;
            assert_eq!(finished.status.code(), Some(2), "{text}: {said}");
            assert!(said.contains("chip.toml:3") && said.contains(hint), "{text}: {said}");
        }
        Ok(())
    })
}

#[test]
fn a_file_that_says_nothing_lowers_nothing() -> Result<()> {
    let source = format!(
        "{GLSL_HEAD}
        layout(binding = 0) buffer Data {{ uint8_t small; float16_t half_size; double large; }};
        void main() {{ small += uint8_t(3); half_size *= half_size; large += 1.0; }}"
    );
    Scratch::with("families/empty-file", |scratch| {
        let listing = Lowered::new(scratch, "s.comp", &source, "-O0", "version = 1")?.listing;
        for kept in ["OpIAdd %uchar", "OpFMul %half", "OpFAdd %double", "StorageBuffer8BitAccess"] {
            assert!(listing.contains(kept), "{kept} is not in\n{listing}");
        }
        Ok(())
    })
}
