//! Compiles and validates a sandbox's modules with Khronos' tools.

use spvforge_tests::tools;

use crate::sandbox::{Outcome, Sandbox};

const ENV: &str = "vulkan1.2";

impl Sandbox {
    /// Makes `module` of GLSL for a stage such as `frag`.
    #[track_caller]
    pub fn compile(&self, module: &str, stage: &str, source: &str, flags: &[&str]) {
        let name = format!("source.{stage}");
        self.write(&name, format!("#version 460\n{source}"));
        let flags: Vec<String> = flags.iter().map(|&flag| flag.to_owned()).collect();
        tools::compile_glsl(&self.path(&name), ENV, &flags, &self.path(module)).unwrap();
    }

    /// Takes `in.spv` to `out.spv`, which spirv-val must accept, and returns that as spirv-dis prints it.
    #[track_caller]
    pub fn listing(&self, flags: &str) -> String {
        self.listing_with(flags, &[])
    }

    /// The same, with more arguments that may hold blanks.
    #[track_caller]
    pub fn listing_with(&self, flags: &str, first: &[&str]) -> String {
        let mut command = self.command("in.spv -o out.spv");
        Outcome::of(command.args(first).args(flags.split_whitespace())).succeeds();
        tools::validate(&self.path("out.spv"), ENV, &[]).unwrap();
        tools::disassemble(&self.path("out.spv")).unwrap()
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, fragments: &[&str]) {
    for fragment in fragments {
        assert!(!text.contains(fragment), "{fragment:?} is in:\n{text}");
    }
}
