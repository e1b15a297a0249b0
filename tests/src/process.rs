//! Runs programs under a time limit, so that a hang fails one test instead of stalling all.

use std::fs::File;
use std::io::{Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The advice that goes with every missing program or library.
pub(crate) const USE_TESTS_RUN: &str = "use tests/run, which installs and builds what the tests need";

#[derive(Debug)]
pub struct Finished {
    pub command_line: String,
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Finished {
    /// The standard output, or an error with all that the program said if it failed.
    pub fn success(self) -> Result<String> {
        let stdout = String::from_utf8_lossy(&self.stdout);
        ensure!(
            self.status.success(),
            "`{}` failed ({}):\n{stdout}{}",
            self.command_line,
            self.status,
            self.stderr
        );
        Ok(stdout.into_owned())
    }
}

/// Runs `command` to its end. Its exit status is for the caller to judge.
pub fn run(command: &mut Command) -> Result<Finished> {
    run_with_input(command, &[])
}

pub fn run_with_input(command: &mut Command, input: &[u8]) -> Result<Finished> {
    let command_line = command_line(command);
    // Files never fill up as pipes do, so nothing has to drain them during the wait.
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input)?;
    stdin.rewind()?;
    let mut child = command
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()
        .with_context(|| format!("cannot start `{command_line}`: {USE_TESTS_RUN}"))?;
    let Some(status) = child.wait_timeout(TIME_LIMIT)? else {
        child.kill()?;
        child.wait()?;
        bail!("`{command_line}` did not end within {TIME_LIMIT:?}");
    };
    let stderr = String::from_utf8_lossy(&contents(stderr)?).into_owned();
    Ok(Finished { command_line, status, stdout: contents(stdout)?, stderr })
}

fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}

fn contents(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
