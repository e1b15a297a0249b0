//! Runs the job on standard input and writes its results to standard output, both as JSON.
//!
//! It is a process of its own because wrong code crashes drivers and loops for ever.

use std::io::{self, Write};

use anyhow::Result;
use spvforge_tests::execute::Job;

fn main() -> Result<()> {
    let job: Job = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let results = serde_json::to_vec(&job.run_in_this_process()?)?;
    let mut stdout = io::stdout();
    stdout.write_all(&results)?;
    Ok(stdout.flush()?)
}
