//! Runs the job on standard input and writes its results to standard output, both as JSON. Given a file, it draws
//! a picture into that.
//!
//! It is a process of its own because wrong code crashes drivers and loops for ever.

use std::io::{self, Write};

use anyhow::Result;
use spvforge_tests::execute::{Job, Scene};

fn main() -> Result<()> {
    let job = io::read_to_string(io::stdin())?;
    if let Some(picture) = std::env::args_os().nth(1) {
        return Scene::draw_in_this_process(&job, picture.as_ref());
    }
    let job: Job = serde_json::from_str(&job)?;
    let results = serde_json::to_vec(&job.run_in_this_process()?)?;
    let mut stdout = io::stdout();
    stdout.write_all(&results)?;
    Ok(stdout.flush()?)
}
