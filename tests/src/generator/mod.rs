//! Makes random programs whose results are fully defined, to run before and after optimisation.
//!
//! Every variable is initialised, every loop bounded, every index and shift masked and every
//! division guarded. Floats hold small whole numbers, so no operation on them rounds. Where the
//! language leaves the order of side effects open, the front end fixes it for both runs.

mod control_flow;
mod expressions;
mod long_loops;
mod numbers;
mod places;
mod program;
mod statements;
mod types;

use fastrand::Rng;

use self::types::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Glsl,
    /// It must be compiled with `-fwrapv`.
    OpenCl,
}

/// The source of a compute shader or kernel. It reads and writes binding 0, and reads binding 1.
pub fn generate(language: Language, seed: u64) -> String {
    let mut generator = Generator {
        language,
        rng: Rng::with_seed(seed),
        source: String::new(),
        indent: 0,
        names_made: 0,
        structs: Vec::new(),
        functions: Vec::new(),
        variables: Vec::new(),
        repeatable: Vec::new(),
        frame: Frame::default(),
    };
    generator.program();
    generator.source
}

struct Generator {
    language: Language,
    rng: Rng,
    source: String,
    indent: usize,
    names_made: usize,
    /// The member types of each struct.
    structs: Vec<Vec<Type>>,
    functions: Vec<Function>,
    /// Those in scope, outermost first.
    variables: Vec<Variable>,
    /// Expressions in scope that may be written again, for value numbering to find.
    repeatable: Vec<(Type, String)>,
    frame: Frame,
}

#[derive(Clone)]
struct Variable {
    name: String,
    ty: Type,
    writable: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    In,
    Out,
    InOut,
}

#[derive(Clone)]
struct Function {
    name: String,
    result: Option<Type>,
    parameters: Vec<(Passing, Type)>,
    cost: Cost,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    /// Operations, once all is inlined and unrolled. It decides how long the driver compiles.
    size: usize,
    /// Loop iterations at worst. lavapipe cuts loops short after 65,535 in all.
    iterations: usize,
}

/// The function being written, and the place in it.
#[derive(Default)]
struct Frame {
    is_entry_point: bool,
    result: Option<Type>,
    /// Where the function leaves its `digest`, the hash of its local variables, when it returns.
    sink: Option<String>,
    /// It touches no memory and no global variable, and calls nothing.
    is_pure: bool,
    has_returned: bool,
    cost: Cost,
    size_limit: usize,
    place: Nesting,
}

#[derive(Clone)]
struct Nesting {
    depth: usize,
    /// How often the current statement may run in one call.
    trips: usize,
    /// How many copies of it unrolling may make.
    copies: usize,
    can_break: bool,
    can_continue: bool,
    /// The labels that follow enclosing blocks.
    labels: Vec<String>,
}

impl Default for Nesting {
    fn default() -> Self {
        Nesting { depth: 0, trips: 1, copies: 1, can_break: false, can_continue: false, labels: Vec::new() }
    }
}

impl Generator {
    fn is_glsl(&self) -> bool {
        self.language == Language::Glsl
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn fresh_name(&mut self, prefix: &str) -> String {
        self.names_made += 1;
        format!("{prefix}{}", self.names_made)
    }

    fn has_room(&self) -> bool {
        self.frame.cost.size < self.frame.size_limit
    }

    /// Braces at either end of `text` move the indentation.
    fn line(&mut self, text: impl AsRef<str>) {
        let text = text.as_ref();
        self.indent -= usize::from(text.starts_with('}'));
        self.source.extend(std::iter::repeat_n("    ", self.indent).chain([text, "\n"]));
        self.indent += usize::from(text.ends_with('{'));
    }

    /// Afterwards, forgets what `write` declared and how it changed the nesting.
    fn scope(&mut self, write: impl FnOnce(&mut Self)) {
        let (variables, repeatable, place) =
            (self.variables.len(), self.repeatable.len(), self.frame.place.clone());
        write(self);
        self.variables.truncate(variables);
        self.repeatable.truncate(repeatable);
        self.frame.place = place;
    }

    fn declare(&mut self, name: &str, ty: Type, writable: bool) {
        self.variables.push(Variable { name: name.into(), ty, writable });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_decides_the_program() {
        for language in [Language::Glsl, Language::OpenCl] {
            assert_eq!(generate(language, 7), generate(language, 7));
            assert_ne!(generate(language, 7), generate(language, 8));
        }
    }

    #[test]
    fn a_few_dozen_seeds_reach_the_hard_constructs() {
        let shaders: String = (0..30).map(|seed| generate(Language::Glsl, seed)).collect();
        let constructs = [
            "[[unroll]]",
            "while (false)",
            "continue;",
            "return;",
            "default:",
            "inout ",
            "barrier()",
            "struct ",
            "if ((SETTING(",
        ];
        for construct in constructs {
            assert!(shaders.contains(construct), "no shader has `{construct}`");
        }
        assert!((0..8).any(|seed| generate(Language::OpenCl, seed).contains("goto ")));
    }
}
