//! What the rules ask of the whole module, gathered before the walk.

mod decorations;
mod features;
mod types;

use std::cell::{Cell, OnceCell, RefCell};

use spvforge_ir::grammar::{
    AddressingModel, BuiltIn, Capability, MemoryModel, Op, OpClass, Operands, StorageClass, Types,
};
use spvforge_ir::{Id, Module, flag, section};

use crate::entry_points::EntryPoints;
use crate::fault::{Check, fail, fail_as};
use crate::show::{self, alternatives};
use crate::stages::{self, Stages};
use crate::{Api, Relaxation, Rules};
pub(crate) use decorations::{Decorations, decoration_of, decorations_of};
use features::Features;
pub(crate) use types::{Type, holds, kind};

pub(crate) struct Context<'m> {
    pub module: &'m Module,
    pub rules: &'m Rules,
    pub addressing: AddressingModel,
    pub memory_model: MemoryModel,
    pub entry_points: EntryPoints,
    /// The bits of [`holds`] for the narrow numbers that a shader may only load, store and convert.
    pub storage_only: u32,
    /// Whether the verifier may have let types pass unchecked.
    pub must_recheck_types: bool,
    features: Features,
    has_workgroup_size: OnceCell<bool>,
    /// By handle: a global's place among the globals, from 1.
    places: Vec<u32>,
    /// By place.
    globals: Vec<Global>,
    types: Vec<Type>,
    /// A struct's are followed by its members'.
    decorations: Vec<Decorations>,
    /// The instruction that the walk is at.
    pub current: Cell<Id>,
    /// What the current function has ruled out so far.
    pub ruled_out: Cell<Stages>,
    pub bans: RefCell<Vec<Ban>>,
}

/// Indices into the tables, whose first rows stand for none.
#[derive(Clone, Copy, Default)]
struct Global {
    ty: u32,
    decorations: u32,
}

/// An instruction that some stages must not reach. The call graph decides whether one does.
pub(crate) struct Ban {
    pub at: Id,
    pub stages: Stages,
    pub vuid: &'static str,
    pub rule: String,
}

impl<'m> Context<'m> {
    pub fn new(module: &'m Module, rules: &'m Rules) -> Self {
        let mut models = module.children(section::MEMORY_MODEL).map(|id| module.inst(id));
        let model = models.find(|inst| inst.op == Op::MemoryModel);
        let mut cx = Self {
            module,
            rules,
            addressing: model.map_or(AddressingModel::Logical, Operands::addressing_model),
            memory_model: model.map_or(MemoryModel::Simple, Operands::memory_model),
            entry_points: EntryPoints::gather(module),
            storage_only: 0,
            must_recheck_types: rules.allows(Relaxation::StructStores)
                || rules.allows(Relaxation::LogicalPointers),
            features: Features::gather(module),
            has_workgroup_size: OnceCell::new(),
            places: vec![0; module.id_bound() as usize],
            globals: vec![Global::default()],
            types: vec![Type::NONE],
            decorations: vec![Decorations::default()],
            current: Cell::default(),
            ruled_out: Cell::default(),
            bans: RefCell::default(),
        };
        module.children(section::GLOBALS).for_each(|id| cx.add_global(id));
        let narrow = [
            (Capability::Int8, holds::INT8),
            (Capability::Int16, holds::INT16),
            (Capability::Float16, holds::FLOAT16),
        ];
        let lacking = narrow.iter().filter(|row| cx.has(Capability::Shader) && !cx.has(row.0));
        let declared = cx.types.iter().fold(0, |all, ty| all | ty.holds);
        cx.storage_only = lacking.fold(0, |all, row| all | row.1) & declared;
        cx.must_recheck_types |= cx.types.iter().any(|ty| ty.op > Op::TypeForwardPointer);
        cx
    }

    fn add_global(&mut self, id: Id) {
        let mut global = Global::default();
        if self.module.has(id, flag::OTHER_DECORATION) {
            global.decorations = self.decorations.len() as u32;
            decorations::gather(self.module, id, &mut self.decorations);
        }
        self.places[id.index()] = self.globals.len() as u32;
        self.globals.push(global);
        if self.module.op(id).is_type() && self.module.op(id).has_result()
            || self.module.has(id, flag::OPAQUE)
        {
            let ty = Type::declared_by(self, id);
            self.globals[self.places[id.index()] as usize].ty = self.types.len() as u32;
            self.types.push(ty);
        }
    }

    /// A global's place among the globals, from 1. It is 0 for anything else.
    #[inline]
    pub fn place(&self, id: Id) -> usize {
        self.places[id.index()] as usize
    }

    pub fn global_count(&self) -> usize {
        self.globals.len()
    }

    /// [`Type::NONE`] for what is no type.
    #[inline]
    pub fn ty(&self, id: Id) -> &Type {
        &self.types[self.globals[self.place(id)].ty as usize]
    }

    #[inline]
    pub fn type_of(&self, value: Id) -> &Type {
        self.ty(self.module.ty(value))
    }

    /// Those of a global.
    pub fn decorations(&self, id: Id) -> &Decorations {
        &self.decorations[self.globals[self.place(id)].decorations as usize]
    }

    /// Whether the module has something decorated as the built-in `WorkgroupSize`.
    pub fn has_workgroup_size(&self) -> bool {
        let is_size = |row: &Decorations| row.built_in == Some(BuiltIn::WorkgroupSize);
        *self.has_workgroup_size.get_or_init(|| self.decorations.iter().any(is_size))
    }

    /// The type and the decorations of a member that the struct has.
    pub fn member(&self, ty: Id, at: u32) -> (&Type, &Decorations) {
        let first = self.globals[self.place(ty)].decorations as usize;
        let decorations = &self.decorations[if first == 0 { 0 } else { first + 1 + at as usize }];
        (self.ty(self.module.args(ty)[at as usize]), decorations)
    }

    /// None unless it is a struct.
    pub fn members(&self, ty: Id) -> impl Iterator<Item = (&Type, &Decorations)> {
        let count = if self.module.op(ty) == Op::TypeStruct { self.module.args(ty).len() } else { 0 };
        (0..count as u32).map(move |at| self.member(ty, at))
    }

    #[inline]
    pub fn has(&self, capability: Capability) -> bool {
        self.features.has(capability)
    }

    pub fn has_extension(&self, name: &str) -> bool {
        self.features.has_extension(name)
    }

    /// Whether the module declares an extension that the grammar does not know, which may allow anything.
    pub fn is_newer_than_grammar(&self) -> bool {
        self.features.is_newer
    }

    /// Any one of the capabilities will do.
    #[inline]
    pub fn need(&self, capabilities: &[Capability], what: impl std::fmt::Display) -> Check {
        if capabilities.is_empty() || capabilities.iter().any(|&capability| self.has(capability)) {
            return Ok(());
        }
        fail(format!("{what} needs the capability {}", alternatives(capabilities)))
    }

    /// Whether the module's version is below 1.`minor`.
    pub fn is_before(&self, minor: u32) -> bool {
        self.module.version() >> 8 & 0xFF < minor
    }

    #[inline]
    pub fn is_vulkan(&self) -> bool {
        matches!(self.rules.api, Api::Vulkan { .. })
    }

    pub fn is_opencl(&self) -> bool {
        matches!(self.rules.api, Api::OpenCl { .. })
    }

    pub fn is_before_legalisation(&self) -> bool {
        self.rules.allows(Relaxation::BeforeLegalisation)
    }

    /// A rule that only Vulkan has.
    #[inline]
    pub fn vulkan(&self, holds: bool, vuid: &'static str, rule: &'static str) -> Check {
        if holds || !self.is_vulkan() { Ok(()) } else { fail_as(vuid, rule) }
    }

    /// A rule of SPIR-V for which Vulkan has a name.
    #[inline]
    pub fn everywhere(&self, holds: bool, vuid: &'static str, rule: &'static str) -> Check {
        if holds { Ok(()) } else { fail_as(if self.is_vulkan() { vuid } else { "" }, rule) }
    }

    /// Whether pointers of the class have no address.
    pub fn is_logical(&self, class: StorageClass) -> bool {
        matches!(self.addressing, AddressingModel::Logical | AddressingModel::PhysicalStorageBuffer64)
            && class != StorageClass::PhysicalStorageBuffer
    }

    /// Whether it is a constant, specializable or not.
    pub fn is_constant(&self, id: Id) -> bool {
        self.module.op(id).class() == OpClass::ConstantCreation
            || matches!(self.module.op(id), Op::ConstantFunctionPointerINTEL | Op::ConstantSizeOfEXT)
    }

    /// The value of a plain integer constant.
    pub fn integer(&self, id: Id) -> Option<u64> {
        self.module.integer(id)
    }

    /// Whether it is a plain constant of a signed type, and below zero.
    pub fn is_negative(&self, id: Id) -> bool {
        let ty = self.type_of(id);
        let top = self.module.literals(id).last().filter(|_| self.module.op(id) == Op::Constant);
        ty.kind == kind::SIGNED && top.is_some_and(|top| top >> ((ty.width - 1) % 32) & 1 == 1)
    }

    pub fn name(&self, id: Id) -> String {
        show::name(self.module, id)
    }

    /// No entry point of those stages may reach the current instruction.
    #[inline]
    pub fn forbid(&self, stages: Stages, vuid: &'static str, rule: &str) {
        self.ban(stages, vuid, || rule.to_owned());
    }

    #[inline]
    pub fn only_in(&self, allowed: Stages, vuid: &'static str, what: &str) {
        let rule = || format!("{what} is only for the execution model {}", stages::names(allowed));
        self.ban(stages::ALL & !allowed, vuid, rule);
    }

    #[inline]
    fn ban(&self, stages: Stages, vuid: &'static str, rule: impl FnOnce() -> String) {
        if stages & self.entry_points.stages & !self.ruled_out.get() != 0 {
            self.ruled_out.set(self.ruled_out.get() | stages);
            let vuid = if self.is_vulkan() { vuid } else { "" };
            self.bans.borrow_mut().push(Ban { at: self.current.get(), stages, vuid, rule: rule() });
        }
    }

    /// Whether the instruction deals in something that we know only in part, so that no rule is certain.
    pub fn touches_unknown(&self, id: Id) -> bool {
        let is_unknown_type =
            |ty: &Type| ty.holds(holds::UNKNOWN) || self.ty(ty.pointee).holds(holds::UNKNOWN);
        let is_unknown = |&id: &Id| {
            self.module.has(id, flag::OPAQUE)
                || is_unknown_type(self.ty(id))
                || is_unknown_type(self.type_of(id))
        };
        let is_continued = matches!(
            self.module.op(self.module.next(id)),
            Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
                | Op::CompositeConstructContinuedINTEL
        );
        is_continued || is_unknown(&id) || self.module.args(id).iter().any(is_unknown)
    }
}
