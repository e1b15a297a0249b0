//! `--link`: the stages match, as the validation layer says, and draw what they drew apart.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use spvforge_tests::execute::Scene;
use spvforge_tests::linking::Trial;
use spvforge_tests::{Scratch, process, spvforge, tools};

/// Each file of `stages/` holds a pipeline. A line `#stage KIND` begins a stage.
fn compile(name: &str, scratch: &Scratch) -> Result<Vec<PathBuf>> {
    let text = std::fs::read_to_string(format!("{}/linking/stages/{name}.glsl", env!("CARGO_MANIFEST_DIR")))?;
    let stage = |part: &str| {
        let (kind, code) = part.split_once('\n').unwrap_or_default();
        let source = scratch.write(format!("shader.{}", kind.trim()), format!("#version 460\n{code}"))?;
        let module = scratch.path(format!("{}.spv", kind.trim()));
        tools::build(&source, "vulkan1.3", &[], &module).map(|()| module)
    };
    text.split("#stage ").skip(1).map(stage).collect()
}

/// Returns the text of the linked stages at `-O2`. Fails unless they use that many locations, apart and linked.
fn link(name: &str, locations: [usize; 2]) -> Result<Vec<String>> {
    Scratch::with(&format!("linking/{name}"), |scratch| {
        let (stages, mut texts) = (compile(name, scratch)?, Vec::new());
        for flags in [&["-O0"][..], &["-Os"], &["-O2", "--check-results"]] {
            let trial = Trial::new(&stages, flags, scratch.folder())?;
            ensure!(
                flags[0] != "-O2" || trial.locations()? == locations,
                "the locations are {:?}",
                trial.locations()?
            );
            texts = trial.linked.iter().map(|stage| tools::disassemble(stage)).collect::<Result<_>>()?;
            let [apart, linked] = trial.pictures()??;
            ensure!(apart.colours() > 50, "the picture has only {} colours", apart.colours());
            ensure!(
                apart.differences(&linked) == 0,
                "{flags:?}: {} channels differ",
                apart.differences(&linked)
            );
            ensure!(linked.complaints.is_empty(), "{flags:?}: the layer finds {:?}", linked.complaints);
        }
        Ok(texts)
    })
}

#[test]
fn unread_constant_and_duplicate_outputs_go_and_the_rest_is_packed() -> Result<()> {
    let texts = link("plain", [9, 4])?;
    ensure!(
        !texts[0].contains(" Sin ") && !texts[0].contains("Binding 1"),
        "the code behind the outputs stays:\n{}",
        texts[0]
    );
    ensure!(
        texts[0].contains("BuiltIn PointSize") && texts[0].matches("OpStore").count() == 6,
        "{}",
        texts[0]
    );
    Ok(())
}

#[test]
fn what_cannot_move_stays_in_its_place() -> Result<()> {
    let texts = link("fixed", [8, 6])?;
    for kept in ["%captured Location 0", "%table Location 1", "%sampled Location 3", "%nudged Location 4"] {
        ensure!(texts[0].contains(kept), "no {kept} in\n{}", texts[0]);
    }
    Ok(())
}

#[test]
fn findings_pass_through_tessellation_and_geometry() -> Result<()> {
    let texts = link("long", [18, 6])?;
    ensure!(
        !texts[0].contains(" Sin "),
        "the vertex stage computes what only dead outputs carry:\n{}",
        texts[0]
    );
    Ok(())
}

#[test]
fn a_mesh_keeps_its_vertices_and_primitives_apart() -> Result<()> {
    link("mesh", [6, 2]).map(drop)
}

#[test]
fn the_judges_notice_stages_that_do_not_match() -> Result<()> {
    Scratch::with("linking/mismatch", |scratch| {
        let stages = compile("plain", scratch)?;
        let (scene, trial) = (Scene::of(&stages)?, Trial::new(&stages, &["-O2"], scratch.folder())?);
        let mixed = scene.draw(&[trial.linked[0].clone(), trial.apart[1].clone()])?;
        ensure!(!mixed.complaints.is_empty() && mixed.differences(&scene.draw(&stages)?) > 0);
        Ok(())
    })
}

#[test]
fn the_order_of_the_inputs_does_not_matter_and_a_bad_chain_writes_nothing() -> Result<()> {
    Scratch::with("linking/chains", |scratch| {
        compile("long", scratch)?;
        let link = |stages: &str, folder: &str| {
            let inputs = stages.split(' ').map(|kind| format!("{kind}.spv"));
            process::run(
                spvforge()
                    .current_dir(scratch.folder())
                    .args(["-O2", "--link", "--out-dir", folder])
                    .args(inputs),
            )
        };
        link("vert tesc tese geom frag", "forward")?.success()?;
        link("frag tese vert geom tesc", "shuffled")?.success()?;
        ensure!(
            std::fs::read(scratch.path("forward/tese.spv"))?
                == std::fs::read(scratch.path("shuffled/tese.spv"))?
        );
        for (stages, status, cause) in [
            (
                "vert tesc frag",
                1,
                "frag.spv: a Fragment stage cannot directly follow a TessellationControl stage",
            ),
            ("vert missing", 1, "cannot read missing.spv"),
            ("vert", 2, "two or more stages"),
        ] {
            let refused = link(stages, "refused")?;
            ensure!(
                refused.status.code() == Some(status) && refused.stderr.contains(cause),
                "{stages}: {}",
                refused.stderr
            );
            ensure!(!scratch.path("refused").exists());
        }
        Ok(())
    })
}
