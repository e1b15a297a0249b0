//! Links the given stages at `-O2`, and holds the picture and the interfaces against those of `-O2` alone.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use spvforge_tests::linking::Trial;

fn main() -> Result<()> {
    let stages = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let folder = tempfile::tempdir()?;
    let trial = Trial::new(&stages, &["-O2"], folder.path())?;
    let ([before, after], [old, new]) = (trial.locations()?, trial.instructions()?);
    print!("locations\t{before}\t{after}\tinstructions\t{old}\t{new}\t");
    match trial.pictures()? {
        Err(cause) => println!("undrawn\t{}", format!("{cause:#}").replace('\n', " ")),
        Ok([apart, linked]) => {
            let (differences, complaints) =
                (apart.differences(&linked), &linked.complaints - &apart.complaints);
            ensure!(
                differences == 0 && complaints.is_empty(),
                "{differences} channels differ; {complaints:?}"
            );
            println!("{}", if apart.colours() > 1 { "same" } else { "blank" });
        }
    }
    Ok(())
}
