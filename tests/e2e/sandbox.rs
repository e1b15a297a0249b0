//! A scratch folder to run the command in.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

pub use spvforge_tests::binary as executable;
use spvforge_tests::target_folder;
use tempfile::TempDir;

/// A compute shader whose last globals, from line 9 on, are that many unused constants.
pub fn shader(constants: u32) -> String {
    let constants: String = (0..constants).map(|n| format!("%unused{n} = OpConstant %uint {n}\n")).collect();
    format!(
        "; Version: 1.3
OpCapability Shader
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main \"main\"
OpExecutionMode %main LocalSize 1 1 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
{constants}%main = OpFunction %void None %signature
%entry = OpLabel
OpReturn
OpFunctionEnd
"
    )
}

pub fn binary(text: &str) -> Vec<u8> {
    let words = spvforge::ir::text::assemble(text, None).unwrap().words;
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// A step that logs the text.
pub fn say(text: &str) -> String {
    format!("{{ pass = 'c/say', options = {{ text = '{text}' }} }}")
}

pub fn library_name(plugin: &str) -> String {
    format!("{DLL_PREFIX}spvforge_{}{DLL_SUFFIX}", plugin.replace('-', "_"))
}

/// Where cargo has built a plugin that the package depends on.
pub fn built_library(plugin: &str) -> PathBuf {
    target_folder().join("deps").join(library_name(plugin))
}

pub struct Sandbox {
    folder: TempDir,
    executable: PathBuf,
}

impl Sandbox {
    /// Holds `in.spv`, a shader with three unused constants. Its folder `plugins` is on the search path.
    pub fn new() -> Self {
        // On the executable's file system, so that hard links to it can be made.
        let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let sandbox = Self { folder, executable: executable() };
        sandbox.write("in.spv", binary(&shader(3)));
        sandbox
    }

    /// With the C plugin as `c`, and the Rust one as `fixture`.
    pub fn with_plugins() -> Self {
        let sandbox = Self::new();
        sandbox.build_c_plugin("plugins", "c", &[]);
        sandbox.add_built_plugin("plugins", "fixture");
        sandbox
    }

    /// Also with the example vendor's drop, in the folder `acme`.
    pub fn with_vendor() -> Self {
        let sandbox = Self::with_plugins();
        let example = in_checkout("plugin-api/examples/vendor");
        sandbox.add_built_plugin("acme", "acme");
        sandbox
            .shell(&format!("cp -R '{}'/{{grammars,pipelines,families,tests}} acme", example.display()))
            .succeeds();
        sandbox
    }

    /// Runs the command from `path` from now on. A link, because Linux will not execute a fresh copy while
    /// another test's fork still has it open for writing.
    pub fn install_command(&mut self, path: &str) {
        self.executable = self.prepare(path);
        fs::hard_link(executable(), &self.executable).unwrap();
    }

    pub fn add_built_plugin(&self, folder: &str, plugin: &str) {
        fs::hard_link(built_library(plugin), self.prepare(&format!("{folder}/{}", library_name(plugin))))
            .unwrap();
    }

    /// Builds `tests/plugins/c` under the given name, with more macros, and returns the library.
    pub fn build_c_plugin(&self, folder: &str, plugin: &str, macros: &[&str]) -> PathBuf {
        let name = format!("NAME=\"{plugin}\"");
        let flags = macros.iter().copied().chain([&*name]).map(|definition| format!("-D{definition}"));
        self.compile_plugin(folder, plugin, "tests/plugins/c/plugin.c", &flags.collect::<Vec<_>>())
    }

    /// Builds a C file of the checkout as that plugin, and returns the library.
    pub fn compile_plugin(&self, folder: &str, plugin: &str, source: &str, flags: &[String]) -> PathBuf {
        let library = self.prepare(&format!("{folder}/{}", library_name(plugin)));
        let status = Command::new(std::env::var_os("CC").unwrap_or("cc".into()))
            .args(["-shared", "-fPIC"])
            .arg(in_checkout(source))
            .args(flags)
            .arg("-o")
            .arg(&library)
            .status();
        assert!(status.expect("these tests need a C compiler").success());
        library
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The path, with its folder made.
    fn prepare(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.prepare(name), content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// All files under a folder, sorted; none if it does not exist.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().flatten();
        let files = entries.filter(|entry| !entry.file_type().is_dir());
        files.map(|file| file.path().strip_prefix(&root).unwrap().display().to_string()).collect()
    }

    /// The arguments are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(&self.executable);
        command.current_dir(self.folder.path()).env("SPVFORGE_PLUGIN_PATH", "plugins");
        command.args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    /// Runs a script in bash, with the command on the path.
    pub fn shell(&self, script: &str) -> Outcome {
        let mut path = self.executable.parent().unwrap().as_os_str().to_owned();
        path.extend([":".into(), std::env::var_os("PATH").unwrap()]);
        let mut bash = Command::new("bash");
        bash.current_dir(self.folder.path()).env("PATH", path).env("SPVFORGE_PLUGIN_PATH", "plugins");
        Outcome::of(bash.args(["-euo", "pipefail", "-c", script]))
    }

    /// What the passes of that pipeline log on `in.spv`.
    #[track_caller]
    pub fn said(&self, toml: &str) -> String {
        self.write("p.toml", toml);
        self.run("--pipeline p.toml in.spv -o out.spv").says()
    }

    pub fn run_with_stdin(&self, arguments: &str, input: &[u8]) -> Outcome {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input).and_then(|()| file.rewind()).unwrap();
        Outcome::of(self.command(arguments).stdin(file))
    }
}

#[must_use]
pub struct Outcome {
    /// None after a signal.
    pub status: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        Self { status: output.status.code(), stdout: output.stdout, stderr }
    }

    /// Asserts success without a word on standard error, and returns standard output.
    #[track_caller]
    pub fn succeeds(self) -> Vec<u8> {
        assert_eq!((self.status, self.stderr.as_str()), (Some(0), ""));
        self.stdout
    }

    #[track_caller]
    pub fn prints(self) -> String {
        String::from_utf8(self.succeeds()).unwrap()
    }

    /// Asserts success, and returns standard error.
    #[track_caller]
    pub fn logs(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stderr
    }

    /// The log records without their prefixes, joined by spaces.
    #[track_caller]
    pub fn says(self) -> String {
        self.logs().lines().filter_map(|line| line.rsplit(": ").next()).collect::<Vec<_>>().join(" ")
    }

    /// Asserts the status, that nothing is printed, and that standard error has each fragment.
    #[track_caller]
    pub fn fails(self, status: i32, fragments: &[&str]) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stdout.is_empty());
        assert_contains(&self.stderr, fragments);
    }
}

#[track_caller]
pub fn assert_contains(text: &str, fragments: &[&str]) {
    for fragment in fragments {
        assert!(text.contains(fragment), "{fragment:?} is not in:\n{text}");
    }
}
