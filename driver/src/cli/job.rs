//! One input file on its way to one output file.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use spvforge::ir::{Module, analysis};
use spvforge::{Pipeline, Settings};

use super::{Failure, logger, output};

/// The reader's limit, applied here too so that an endless stream is refused before memory runs out.
const MAX_INPUT_BYTES: u64 = 1 << 30;

/// In both paths `-` stands for the standard stream.
pub struct Job {
    pub input: PathBuf,
    pub output: PathBuf,
}

impl Job {
    /// Reports its own failure.
    pub fn run(&self, pipeline: &Pipeline, settings: &Settings) -> Result<(), Failure> {
        self.run_with(
            pipeline,
            settings,
            |_| {},
            |bytes| {
                if is_standard_stream(&self.output) {
                    output::write_stdout(bytes)
                } else {
                    output::write_file(&self.output, bytes)
                }
            },
        )
    }

    /// Like [`Job::run`], but makes the output's folder once there is something to put in it.
    pub fn run_in_batch(&self, pipeline: &Pipeline, settings: &Settings) -> Result<(), Failure> {
        self.run_with(
            pipeline,
            settings,
            |_| {},
            |bytes| {
                if let Some(folder) = self.output.parent().filter(|folder| !folder.is_dir()) {
                    std::fs::create_dir_all(folder)?;
                }
                output::write_file(&self.output, bytes)
            },
        )
    }

    /// Returns the analyses of the result as text. The module is written only if the output is a file.
    pub fn analyse(
        &self,
        pipeline: &Pipeline,
        settings: &Settings,
        names: &[String],
    ) -> Result<String, Failure> {
        let mut text = String::new();
        let inspect =
            |module: &mut Module| text.extend(names.iter().filter_map(|name| analysis::print(module, name)));
        self.run_with(pipeline, settings, inspect, |bytes| {
            if is_standard_stream(&self.output) { Ok(()) } else { output::write_file(&self.output, bytes) }
        })?;
        Ok(text)
    }

    fn run_with(
        &self,
        pipeline: &Pipeline,
        settings: &Settings,
        inspect: impl FnOnce(&mut Module),
        write: impl FnOnce(&[u8]) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let name = shown(&self.input, "<stdin>");
        let work = || {
            let input = read(&self.input).map_err(|error| format!("cannot read {name}: {error}"))?;
            let result = logger::about_file(&name, || pipeline.run_and_inspect(&input, settings, inspect));
            write(&result.map_err(|error| error.in_file(&name))?)
                .map_err(|error| format!("cannot write {}: {error}", shown(&self.output, "<stdout>")))
        };
        work().map_err(|message| {
            logger::error(message);
            Failure::Work
        })
    }
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn shown(path: &Path, stream: &str) -> String {
    if is_standard_stream(path) { stream.to_owned() } else { path.display().to_string() }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("it is larger than the limit of 1 GiB");
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        io::stdin().lock().take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(io::Error::other("it is a folder; use --out-dir for those"));
        }
        if metadata.len() > MAX_INPUT_BYTES {
            return Err(too_large());
        }
        bytes.try_reserve_exact(metadata.len() as usize)?;
        file.take(MAX_INPUT_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if bytes.len() as u64 > MAX_INPUT_BYTES { Err(too_large()) } else { Ok(bytes) }
}
