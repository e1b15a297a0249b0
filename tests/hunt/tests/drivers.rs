//! The generated modules beside the independent judges: spirv-val, lavapipe and PoCL.

use anyhow::{Context, Result, bail, ensure};
use spvforge::ir::grammar::ExecutionModel;
use spvforge_hunt::generate::generate;
use spvforge_tests::execute::{Agreement, Launch};
use spvforge_tests::{Scratch, tools};

fn agree(model: ExecutionModel, count: usize) -> Result<()> {
    let runnable =
        (0..).map(|seed| (seed, generate(seed))).filter(|(_, (_, has))| has.model == model && !has.images);
    let mut agreed = 0;
    for (seed, (words, features)) in runnable.take(count) {
        Scratch::with(&format!("hunt/{seed}"), |scratch| {
            let module =
                scratch.write("in.spv", Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())))?;
            tools::validate(&module, features.env(), &[])?;
            let launch = Launch::all(&module, seed)?.pop().context("there is no entry point")?;
            match launch.run(&module)?.beside_interpreter(&module)? {
                Agreement::Differs(how) => bail!("seed {seed}: {how}"),
                agreement => agreed += usize::from(matches!(agreement, Agreement::Agrees(_))),
            }
            Ok(())
        })?;
    }
    ensure!(agreed * 4 >= count * 3, "only {agreed} of {count} modules gave a verdict");
    Ok(())
}

#[test]
fn the_interpreter_agrees_with_lavapipe() -> Result<()> {
    agree(ExecutionModel::GLCompute, 20)
}

#[test]
fn the_interpreter_agrees_with_pocl() -> Result<()> {
    agree(ExecutionModel::Kernel, 5)
}
