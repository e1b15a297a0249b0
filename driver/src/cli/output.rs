//! Writes an output whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::{Failure, interrupts};

/// As many as Linux follows.
pub const MAX_LINKS: usize = 40;

pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn print(bytes: &[u8]) -> Result<(), Failure> {
    write_stream(io::stdout().lock(), bytes)
        .map_err(|error| Failure::report(format_args!("cannot write <stdout>: {error}")))
}

/// `-` is standard output. It reports its own failure.
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Failure> {
    if is_standard_stream(path) {
        return print(bytes);
    }
    write_all(&[(path, bytes)])
}

/// No file is replaced until all are ready.
pub fn write_all(files: &[(&Path, &[u8])]) -> Result<(), Failure> {
    let mut replaced = Vec::new();
    for &(path, bytes) in files {
        match destination(path).map_err(unwritable(path))? {
            Destination::Stream(file) => write_stream(file, bytes).map_err(unwritable(path))?,
            Destination::File(real, permissions) => replaced.push((path, bytes, real, permissions)),
        }
    }
    interrupts::defer(|| {
        let mut ready = Vec::new();
        for (path, bytes, real, permissions) in replaced {
            ready.push((path, prepare(&real, permissions, bytes).map_err(unwritable(path))?, real));
        }
        ready.into_iter().try_for_each(|(path, temporary, real)| {
            temporary.persist(real).map(drop).map_err(|error| unwritable(path)(error.error))
        })
    })
}

pub fn make_folder_for(path: &Path) -> Result<(), Failure> {
    path.parent()
        .filter(|folder| !folder.is_dir())
        .map_or(Ok(()), fs::create_dir_all)
        .map_err(unwritable(path))
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::report(format_args!("cannot write {}: {error}", path.display()))
}

enum Destination {
    /// With its permissions, if it exists.
    File(PathBuf, Option<Permissions>),
    Stream(File),
}

fn destination(path: &Path) -> io::Result<Destination> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let metadata = match path.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Destination::File(path, None)),
            other => other?,
        };
        if metadata.is_symlink() && !is_open_descriptor(&path) {
            path = folder_of(&path).join(fs::read_link(&path)?);
            continue;
        }
        // Opening a file too: a rename would replace even one that is read-only.
        let file = File::options().write(true).append(metadata.is_symlink()).open(&path)?;
        return Ok(if metadata.is_file() {
            Destination::File(path, Some(metadata.permissions()))
        } else {
            Destination::Stream(file)
        });
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Whether the link is one such as `/dev/stdout` leads to. Its target is held open by whoever started
/// us, and must not be replaced.
fn is_open_descriptor(link: &Path) -> bool {
    folder_of(link).canonicalize().is_ok_and(|folder| folder.starts_with("/proc") && folder.ends_with("fd"))
}

/// A reader that has seen enough is no failure.
fn write_stream(mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}

pub fn folder_of(path: &Path) -> PathBuf {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new(".")).to_owned()
}

/// There is no `fsync`: an output can be made again, and a build makes thousands.
fn prepare(
    path: &Path,
    permissions: Option<Permissions>,
    bytes: &[u8],
) -> io::Result<tempfile::NamedTempFile> {
    // Made by hand, so that it has the permissions of any new file and errors do not name it.
    let create = |temporary: &Path| File::create_new(temporary);
    let made = tempfile::Builder::new().prefix(".spvforge-").make_in(folder_of(path), create);
    let mut temporary = made.map_err(|error| match permissions {
        // The file itself may well be writable.
        Some(_) => io::Error::other(format!("no file can be made in its folder to replace it: {error}")),
        None => error,
    })?;
    if let Some(permissions) = permissions {
        temporary.as_file().set_permissions(permissions)?;
    }
    temporary.as_file_mut().write_all(bytes)?;
    Ok(temporary)
}
