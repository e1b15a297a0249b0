//! The top level: memory, structs, globals, functions and the entry point.

use super::places::{Access, SHARED_WORDS, WORDS_PER_INVOCATION, WORKING_WORDS};
use super::types::{INT, Type, UINT};
use super::{Frame, Function, Generator, Passing};

const INVOCATIONS: usize = 16;

impl Generator {
    pub(super) fn program(&mut self) {
        self.source = self.preamble();
        for _ in 0..self.rng.usize(..3) {
            self.struct_type();
        }
        for _ in 0..self.rng.usize(..3) {
            self.constant_table();
        }
        let tables = self.variables.len();
        if self.is_glsl() {
            for _ in 0..self.rng.usize(..4) {
                self.global_variable();
            }
        }
        for _ in 0..self.rng.usize(..5) {
            self.function(tables);
        }
        self.entry_point(tables);
    }

    fn preamble(&self) -> String {
        let shared_words = INVOCATIONS * SHARED_WORDS;
        if self.is_glsl() {
            format!(
                "#version 450\n\
                 #extension GL_EXT_control_flow_attributes : require\n\
                 layout(local_size_x = {INVOCATIONS}) in;\n\
                 layout(binding = 0) buffer Data {{ uint data[]; }};\n\
                 layout(binding = 1) uniform Settings {{ uvec4 settings; }};\n\
                 shared uint tile[{shared_words}];\n\
                 #define uint_of(x) uint(x)\n\
                 #define ID gl_LocalInvocationIndex\n\
                 #define DATA(i) data[ID * {WORDS_PER_INVOCATION}u + (i)]\n\
                 #define SHARED(i) tile[ID * {SHARED_WORDS}u + (i)]\n\
                 #define SETTING(i) settings[i]\n"
            )
        } else {
            format!(
                "#define ID ((uint)get_local_id(0))\n\
                 #define uint_of(x) ((uint)(x))\n\
                 #define DATA(i) data[ID * {WORDS_PER_INVOCATION}u + (i)]\n\
                 #define SHARED(i) tile[ID * {SHARED_WORDS}u + (i)]\n\
                 #define SETTING(i) settings[i]\n\
                 #define MEMORY data, settings, tile\n\
                 #define TAKE_MEMORY global uint *data, constant uint *settings, local uint *tile\n"
            )
        }
    }

    fn struct_type(&mut self) {
        let members: Vec<_> = (0..self.rng.usize(1..=3)).map(|_| self.random_type()).collect();
        let name = self.type_name(&Type::Struct(self.structs.len()));
        self.line(if self.is_glsl() { format!("struct {name} {{") } else { "typedef struct {".into() });
        for (index, member) in members.iter().enumerate() {
            self.line(format!("{};", self.declarator(member, &format!("m{index}"))));
        }
        self.line(if self.is_glsl() { "};".into() } else { format!("}} {name};") });
        self.structs.push(members);
    }

    fn constant_table(&mut self) {
        let ty = Type::Array(Box::new(self.random_value_type().into()), self.rng.usize(2..=8));
        let (name, contents) = (self.fresh_name("table"), self.constant(&ty));
        let qualifier = if self.is_glsl() { "const" } else { "constant" };
        self.line(format!("{qualifier} {} = {contents};", self.declarator(&ty, &name)));
        self.declare(&name, ty, false);
    }

    fn global_variable(&mut self) {
        let (name, ty) = (self.fresh_name("g"), self.random_type());
        let initial = self.constant(&ty);
        self.line(format!("{} = {initial};", self.declarator(&ty, &name)));
        self.declare(&name, ty, true);
    }

    /// The first `tables` variables are constants, which are all that a pure function sees.
    fn function(&mut self, tables: usize) {
        // The suffix keeps one name from being the start of another.
        let name = self.fresh_name("f") + "_";
        let result = self.chance(80).then(|| self.random_copyable_type());
        let parameters: Vec<_> = (0..self.rng.usize(..4))
            .map(|_| {
                (
                    self.pick(&[Passing::In, Passing::In, Passing::Out, Passing::InOut]),
                    self.random_copyable_type(),
                )
            })
            .collect();
        let (is_pure, size_limit) = (self.chance(30), self.pick(&[5, 30, 60, 100]));
        self.frame = Frame { result: result.clone(), is_pure, size_limit, ..Frame::default() };
        let hidden = if is_pure { self.variables.split_off(tables) } else { Vec::new() };
        self.scope(|generator| {
            let first_local = generator.variables.len();
            generator.function_head(&name, &parameters);
            generator.line("uint digest = 1u;");
            generator.frame.sink = (!is_pure).then(|| generator.memory_place(Access::Write, 0));
            generator.body(first_local);
            generator.digest_variables(first_local);
            generator.leave_function();
        });
        self.line("}");
        self.variables.extend(hidden);
        self.functions.push(Function { name, result, parameters, cost: self.frame.cost });
    }

    fn function_head(&mut self, name: &str, parameters: &[(Passing, Type)]) {
        let mut declarations = if self.is_glsl() { Vec::new() } else { vec!["TAKE_MEMORY".to_owned()] };
        let mut outputs = Vec::new();
        for (passing, ty) in parameters {
            let parameter = self.fresh_name("p");
            let (declaration, access) = match passing {
                Passing::In => (self.declarator(ty, &parameter), parameter),
                _ if !self.is_glsl() => {
                    (self.declarator(ty, &format!("*{parameter}")), format!("(*{parameter})"))
                }
                Passing::Out => (format!("out {}", self.declarator(ty, &parameter)), parameter),
                Passing::InOut => (format!("inout {}", self.declarator(ty, &parameter)), parameter),
            };
            declarations.push(declaration);
            if *passing == Passing::Out {
                outputs.push((access, ty.clone()));
            } else {
                self.declare(&access, ty.clone(), true);
            }
        }
        let result = self.frame.result.as_ref().map_or("void".into(), |ty| self.type_name(ty));
        let linkage = if !self.is_glsl() && self.chance(70) { "static " } else { "" };
        self.line(format!("\n{linkage}{result} {name}({}) {{", declarations.join(", ")));
        for (access, ty) in outputs {
            let initial = self.expression(&ty, 1);
            self.line(format!("{access} = {initial};"));
            self.declare(&access, ty, true);
        }
    }

    fn body(&mut self, first_local: usize) {
        // `side_effect` needs something to assign to.
        let ty = self.pick(&[UINT, INT]);
        self.local_variable_of(ty.into());
        while self.has_room() {
            self.statement();
            // An early return would otherwise hide all that came before it.
            if self.chance(15) {
                let first = self.rng.usize(first_local..self.variables.len());
                self.digest_variables(first.max(self.variables.len().saturating_sub(3)));
            }
        }
    }

    fn entry_point(&mut self, tables: usize) {
        let sink = Some(format!("DATA({WORKING_WORDS}u)"));
        self.frame = Frame { is_entry_point: true, sink, ..Frame::default() };
        if self.is_glsl() {
            self.line("\nvoid main() {");
        } else {
            self.line("\nkernel void entry(global uint *data, constant uint *settings) {");
            self.line(format!("local uint tile[{}];", INVOCATIONS * SHARED_WORDS));
        }
        for index in 0..SHARED_WORDS {
            self.line(format!("SHARED({index}u) = DATA({index}u) + ID;"));
        }
        self.line("uint digest = ID;");
        self.declare("ID", UINT.into(), false);
        let first_local = self.variables.len();
        for _ in 0..3 {
            self.local_variable();
        }
        let mut uncalled: Vec<_> = (0..self.functions.len()).filter(|_| self.chance(80)).collect();
        for part in 1..=3 {
            for index in uncalled.split_off(uncalled.len().saturating_sub(2)) {
                self.call_and_keep(index);
            }
            self.frame.size_limit = self.frame.cost.size + self.pick(&[30, 70, 120]);
            self.body(first_local);
            self.line(format!("DATA({}u) = digest;", WORKING_WORDS + part));
            if self.is_glsl() && !self.frame.has_returned && self.chance(40) {
                self.exchange_with_neighbour();
            }
        }
        self.digest_variables(tables);
        self.line("digest = digest * 31u + SHARED(0u) * 3u + SHARED(1u);");
        self.leave_function();
        self.line("}");
    }

    fn exchange_with_neighbour(&mut self) {
        self.line("barrier();");
        self.line(format!("digest += tile[(ID * {SHARED_WORDS}u + 3u) % {}u];", INVOCATIONS * SHARED_WORDS));
        self.line("barrier();");
    }
}
