//! Random modules, valid and almost everywhere defined, with the shapes that passes look for.

mod control;
mod interface;
mod numbers;
mod places;
mod statements;
mod values;
mod writer;

use fastrand::Rng;
use spvforge::ir::grammar::{ExecutionModel, FunctionControl, Op, StorageClass};

use places::Place;
use writer::{Id, Scalar, Section, Writer};

/// What a module may have. Its seed chooses.
#[derive(Clone, Copy, Debug)]
pub struct Features {
    pub model: ExecutionModel,
    /// The minor version of SPIR-V.
    pub minor: u32,
    pub narrow_types: bool,
    pub wide_types: bool,
    pub images: bool,
    pub addresses: bool,
    pub subgroups: bool,
    pub barriers: bool,
    pub spec_constants: bool,
    /// Whether a pointer may be chosen at run time.
    pub variable_pointers: bool,
}

impl Features {
    fn choose(rng: &mut Rng) -> Self {
        use ExecutionModel as Model;
        let model = [
            Model::GLCompute,
            Model::GLCompute,
            Model::Fragment,
            Model::Fragment,
            Model::Vertex,
            Model::Kernel,
            Model::Kernel,
        ][rng.usize(..7)];
        let (is_kernel, mut one_in) = (model == Model::Kernel, |count| rng.u32(..count) == 0);
        let (subgroups, addresses) = (!is_kernel && one_in(4), !is_kernel && one_in(5));
        Self {
            model,
            narrow_types: one_in(3),
            wide_types: one_in(3),
            images: !is_kernel && one_in(3),
            barriers: matches!(model, Model::GLCompute | Model::Kernel) && one_in(4),
            spec_constants: !is_kernel && one_in(6),
            variable_pointers: is_kernel || one_in(8),
            subgroups,
            addresses,
            minor: if is_kernel { 2 * rng.u32(..2) } else { rng.u32(if addresses { 5 } else { 3 }..=6) },
        }
    }

    /// The environment that such a module is valid in.
    pub fn env(&self) -> &'static str {
        match self.minor {
            0 => "spv1.0",
            2 => "spv1.2",
            3 => "vulkan1.1",
            4 => "vulkan1.1spv1.4",
            5 => "vulkan1.2",
            _ => "vulkan1.3",
        }
    }
}

#[derive(Clone, Copy)]
struct Value {
    id: Id,
    ty: Id,
}

#[derive(Clone)]
struct Function {
    id: Id,
    result: Option<Id>,
    /// Each type, and whether a pointer to it is passed.
    parameters: Vec<(Id, bool)>,
}

/// Where a `break` and a `continue` lead.
#[derive(Clone, Copy, Default)]
struct Exits {
    merge: Option<Id>,
    continuing: Option<Id>,
}

struct Generator {
    rng: Rng,
    w: Writer,
    features: Features,
    interface: interface::Interface,
    scalars: Vec<Scalar>,
    /// Those without a layout, which any variable may have.
    aggregates: Vec<Id>,
    /// The values and the variables that the present block may use.
    scope: Vec<Value>,
    places: Vec<Place>,
    functions: Vec<Function>,
    label: Id,
    /// Of the present function.
    result: Option<Id>,
    /// Its invocation's number, which tells its own part of the memory.
    own: Id,
    exits: Exits,
    loop_depth: u32,
    /// Whether every invocation of the group comes here.
    is_uniform: bool,
    may_return: bool,
    /// The statements that may still be made.
    budget: u32,
}

/// The words of the seed's module.
pub fn generate(seed: u64) -> (Vec<u32>, Features) {
    let mut rng = Rng::with_seed(seed);
    let features = Features::choose(&mut rng);
    let mut generator = Generator {
        rng,
        w: Writer::default(),
        features,
        interface: Default::default(),
        scalars: Vec::new(),
        aggregates: Vec::new(),
        scope: Vec::new(),
        places: Vec::new(),
        functions: Vec::new(),
        label: 0,
        result: None,
        own: 0,
        exits: Exits::default(),
        loop_depth: 0,
        is_uniform: false,
        may_return: true,
        budget: 0,
    };
    generator.declare_interface();
    for _ in 0..generator.rng.usize(..3) {
        generator.function();
    }
    let main = generator.main();
    generator.declare_entry_point(main);
    (generator.w.finish(0x1_0000 | features.minor << 8), features)
}

impl Generator {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn is(&self, model: ExecutionModel) -> bool {
        self.features.model == model
    }

    fn is_kernel(&self) -> bool {
        self.is(ExecutionModel::Kernel)
    }

    /// Runs `make`, and then forgets the values and variables that it made.
    fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let lengths = (self.scope.len(), self.places.len());
        let made = make(self);
        self.scope.truncate(lengths.0);
        self.places.truncate(lengths.1);
        made
    }

    /// Returns the function and its parameters.
    fn begin_function(
        &mut self,
        result: Option<Id>,
        parameters: &[Id],
        control: FunctionControl,
    ) -> (Id, Vec<Id>) {
        let returned = result.unwrap_or_else(|| self.w.intern(Op::TypeVoid, None, &[]));
        let (signature, id) =
            (self.w.intern(Op::TypeFunction, None, &[&[returned], parameters].concat()), self.w.id());
        self.w.put(Section::Functions, Op::Function, &[&[returned, id, control.0, signature]]);
        let mut ids = Vec::new();
        for &ty in parameters {
            ids.push(self.w.id());
            self.w.put(Section::Functions, Op::FunctionParameter, &[&[ty, ids[ids.len() - 1]]]);
        }
        (self.label, self.result) = (self.w.id(), result);
        self.w.put(Section::Functions, Op::Label, &[&[self.label]]);
        (id, ids)
    }

    fn function(&mut self) {
        let result = (!self.one_in(4)).then(|| self.any_type());
        let parameters: Vec<_> =
            (0..self.rng.usize(..4)).map(|_| (self.any_type(), self.one_in(3))).collect();
        let types: Vec<Id> = parameters
            .iter()
            .map(|&(ty, is_pointer)| if is_pointer { self.w.pointer(StorageClass::Function, ty) } else { ty })
            .collect();
        // Now and then one is made twice, to be merged.
        let twin = (self.rng.clone(), self.interface.next_log_word);
        self.define(result, &parameters, &types);
        if self.one_in(10) {
            (self.rng, self.interface.next_log_word) = twin;
            self.define(result, &parameters, &types);
        }
    }

    fn define(&mut self, result: Option<Id>, parameters: &[(Id, bool)], types: &[Id]) {
        let control = self.pick(&[
            FunctionControl::None,
            FunctionControl::None,
            FunctionControl::Inline,
            FunctionControl::DontInline,
        ]);
        let (id, ids) = self.begin_function(result, types, control);
        self.scoped(|this| {
            for (&id, &(ty, is_pointer)) in ids.iter().zip(parameters) {
                if is_pointer {
                    this.places.push(Place::variable(id, ty, StorageClass::Function))
                } else {
                    this.scope.push(Value { id, ty })
                }
            }
            (this.is_uniform, this.may_return, this.budget) = (false, true, this.rng.u32(1..6));
            this.find_own_number();
            this.statements(u32::MAX, 0);
            this.leave();
        });
        self.w.end_function();
        self.functions.push(Function { id, result, parameters: parameters.into() });
    }

    fn main(&mut self) -> Id {
        let types = self.argument_types();
        let (id, arguments) = self.begin_function(None, &types, FunctionControl::None);
        self.find_own_number();
        self.take_arguments(&arguments);
        self.clear_tile();
        (self.is_uniform, self.may_return, self.budget) =
            (true, !self.features.barriers, self.rng.u32(3..16));
        for _ in 0..self.rng.usize(1..4) {
            self.local_variable();
        }
        self.statements(u32::MAX, 0);
        self.show_state();
        self.leave();
        self.w.end_function();
        id
    }
}
