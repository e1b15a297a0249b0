//! Writes a SPIR-V kernel module. It knows nothing of LLVM.
//!
//! Methods take `&self`, so that the operands of an instruction can be made inside the call that makes it.

mod atomics;
mod built_ins;
mod constants;
mod features;
mod functions;
mod operations;
mod pointers;
mod routines;
mod split;
mod target;
mod types;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionModel, LinkageType, MAGIC, MemoryModel, Op,
    StorageClass, encode_string,
};

pub use self::atomics::{Atomic, SHARED_MEMORY, Update};
pub use self::built_ins::BUILT_IN_PREFIX;
pub use self::constants::{Origin, Val};
pub use self::functions::{Made, OPENCL_SET};
pub use self::routines::Routine;
pub use self::target::{Target, extension};
pub use self::types::{Image, Kind, Number, Ty, TypeOperand};

const VERSION_1_0: u32 = 0x0001_0000;
pub const VERSION_1_2: u32 = 0x0001_0200;
const VERSION_1_3: u32 = 0x0001_0300;
pub const VERSION_1_4: u32 = 0x0001_0400;
pub const VERSION_1_5: u32 = 0x0001_0500;
pub const VERSION_1_6: u32 = 0x0001_0600;
/// The length of an instruction has 16 bits.
pub const MAX_WORDS: usize = 0xFFFF;

/// In the order of the file, after the capabilities and extensions.
#[derive(Clone, Copy)]
pub enum Section {
    Imports,
    Model,
    EntryPoints,
    Strings,
    Names,
    Processes,
    Decorations,
    Globals,
    /// After the other globals, which it may name.
    DebugInfo,
    Declarations,
    Definitions,
}

#[derive(Default)]
pub struct Writer {
    pub target: Target,
    /// Whether zeros stand for undefined values, which may differ at each use.
    pub avoids_undefined: bool,
    address_width: u32,
    last_id: Cell<u32>,
    version: Cell<u32>,
    capabilities: RefCell<BTreeSet<Capability>>,
    extensions: RefCell<BTreeSet<&'static str>>,
    sections: [RefCell<Vec<u32>>; Section::Definitions as usize + 1],
    types: RefCell<FxHashMap<Ty, u32>>,
    /// What is declared only once, by its opcode, type and operands.
    unique: RefCell<FxHashMap<Vec<u32>, u32>>,
    /// By target: each decoration, followed by its literals.
    decorations: RefCell<BTreeMap<u32, Vec<Vec<u32>>>>,
    /// What the result of an operation on a split vector is made of.
    lanes_of: RefCell<FxHashMap<u32, Vec<Val>>>,
    built_ins: RefCell<Vec<(BuiltIn, Val)>>,
    kernels: RefCell<Vec<(u32, String)>>,
    routines: RefCell<Vec<(Routine, u32)>>,
    body: RefCell<functions::Body>,
    is_in_constant: Cell<bool>,
    /// The first thing that SPIR-V could not express.
    fault: RefCell<Option<String>>,
}

impl Writer {
    pub fn new(target: Target, address_width: u32) -> Self {
        let writer = Self { target, address_width, version: VERSION_1_0.into(), ..Self::default() };
        let model =
            if address_width == 32 { AddressingModel::Physical32 } else { AddressingModel::Physical64 };
        writer.add(Section::Model, Op::MemoryModel, &[model.0, MemoryModel::OpenCL.0]);
        writer.require(Capability::Addresses);
        writer.require(Capability::Kernel);
        writer
    }

    pub fn new_id(&self) -> u32 {
        self.last_id.set(self.last_id.get() + 1);
        self.last_id.get()
    }

    pub fn require(&self, capability: Capability) {
        self.capabilities.borrow_mut().insert(capability);
    }

    /// Declares the extension if the user allows it.
    pub fn try_extension(&self, name: &'static str) -> bool {
        self.target.allows(name) && {
            self.add_extension(name);
            true
        }
    }

    /// For one that follows from what the user has asked for.
    pub fn add_extension(&self, name: &'static str) {
        self.extensions.borrow_mut().insert(name);
    }

    /// For what the module can do without: raises the version only if `--target-env` has asked for as much.
    pub fn try_version(&self, version: u32) -> bool {
        self.target.asks_for(version) && {
            self.raise_version(version);
            true
        }
    }

    pub fn raise_version(&self, version: u32) {
        self.version.set(self.version.get().max(version));
    }

    fn fail(&self, message: String) {
        self.fault.borrow_mut().get_or_insert(message);
    }

    /// Fails if anything written since the last check is not SPIR-V.
    pub fn check(&self) -> Result<()> {
        match self.fault.take() {
            Some(message) => bail!(message),
            None => Ok(()),
        }
    }

    fn encode(&self, words: &mut Vec<u32>, op: Op, head: &[u32], rest: &[u32]) {
        let length = 1 + head.len() + rest.len();
        if length > MAX_WORDS {
            return self.fail(format!("it needs an {op} of {length} words, and SPIR-V allows {MAX_WORDS}"));
        }
        words.push((length as u32) << 16 | u32::from(op.0));
        words.extend_from_slice(head);
        words.extend_from_slice(rest);
    }

    pub fn add(&self, section: Section, op: Op, operands: &[u32]) {
        self.add_parts(section, op, operands, &[]);
    }

    pub fn add_once(&self, section: Section, op: Op, operands: &[u32]) {
        if self.unique.borrow_mut().insert([&[op.0.into()], operands].concat(), 0).is_none() {
            self.add(section, op, operands);
        }
    }

    fn add_parts(&self, section: Section, op: Op, head: &[u32], rest: &[u32]) {
        self.encode(&mut self.sections[section as usize].borrow_mut(), op, head, rest);
    }

    /// Finds or makes a declaration.
    pub fn unique(&self, section: Section, op: Op, ty: Option<u32>, operands: &[u32]) -> u32 {
        let key: smallvec::SmallVec<[u32; 8]> =
            [op.0.into()].iter().chain(&ty).chain(operands).copied().collect();
        if let Some(&id) = self.unique.borrow().get(&key[..]) {
            return id;
        }
        let id = self.new_id();
        self.add_parts(section, op, &[ty.as_slice(), &[id]].concat(), operands);
        self.unique.borrow_mut().insert(key.into_vec(), id);
        id
    }

    pub fn name(&self, id: u32, name: &str) {
        if !name.is_empty() {
            self.add_parts(Section::Names, Op::Name, &[id], &self.string(name));
        }
    }

    pub fn string(&self, text: &str) -> Vec<u32> {
        if text.contains('\0') {
            self.fail(format!("SPIR-V cannot hold the NUL in {text:?}"));
        }
        encode_string(text)
    }

    /// The id of an `OpString`.
    pub fn text(&self, text: &str) -> u32 {
        self.unique(Section::Strings, Op::String, None, &self.string(text))
    }

    /// The id of an extended instruction set.
    pub fn import(&self, set: &str) -> u32 {
        self.unique(Section::Imports, Op::ExtInstImport, None, &encode_string(set))
    }

    /// It replaces an earlier one of its kind. Of two alignments the greater stays, and attributes and annotations add up.
    pub fn decorate(&self, id: u32, decoration: Decoration, literals: &[u32]) {
        if let Some(lanes) = self.lanes_of.borrow().get(&id) {
            return lanes.iter().for_each(|lane| self.decorate(lane.id, decoration, literals));
        }
        let (mut all, new) = (self.decorations.borrow_mut(), [&[decoration.0], literals].concat());
        let own = all.entry(id).or_default();
        let compared = match decoration {
            Decoration::FuncParamAttr => 2,
            Decoration::UserSemantic => new.len(),
            _ => 1,
        };
        match own.iter_mut().find(|old| old.starts_with(&new[..compared])) {
            Some(old) if decoration == Decoration::Alignment && *old > new => {}
            Some(old) => *old = new,
            None => own.push(new),
        }
    }

    /// Whether it has this decoration with other literals.
    pub fn contradicts(&self, id: u32, decoration: Decoration, literals: &[u32]) -> bool {
        self.decorations
            .borrow()
            .get(&id)
            .is_some_and(|own| own.iter().any(|old| old[0] == decoration.0 && old[1..] != *literals))
    }

    pub fn link(&self, id: u32, name: &str, linkage: LinkageType) {
        self.require(Capability::Linkage);
        self.decorate(id, Decoration::LinkageAttributes, &[self.string(name), vec![linkage.0]].concat());
    }

    pub fn add_kernel(&self, function: u32, name: String) {
        self.kernels.borrow_mut().push((function, name));
    }

    pub fn global_variable(&self, storage: StorageClass, held: Ty, initializer: Option<Val>) -> Val {
        let (id, ty) = (self.new_id(), Ty::pointer(storage, held));
        let initializer = initializer.map(|value| value.id);
        self.add_parts(Section::Globals, Op::Variable, &[self.ty(ty), id, storage.0], initializer.as_slice());
        Val { id, ty, origin: Origin::Variable }
    }

    pub fn finish(self) -> Result<Vec<u32>> {
        self.define_routines();
        for (id, decorations) in self.decorations.take() {
            decorations
                .iter()
                .for_each(|words| self.add_parts(Section::Decorations, Op::Decorate, &[id], words));
        }
        // An interface may list more than its kernel uses.
        let interface: Vec<u32> = self.built_ins.borrow().iter().map(|(_, variable)| variable.id).collect();
        for (function, name) in self.kernels.borrow().iter() {
            let head = [&[ExecutionModel::Kernel.0, *function][..], &self.string(name)].concat();
            self.add_parts(Section::EntryPoints, Op::EntryPoint, &head, &interface);
        }
        if self.kernels.borrow().is_empty() {
            self.require(Capability::Linkage);
        }
        let mut words = vec![MAGIC, self.version.get(), 0, self.last_id.get() + 1, 0];
        for capability in self.capabilities.take() {
            self.encode(&mut words, Op::Capability, &[capability.0], &[]);
        }
        for name in self.extensions.take() {
            self.encode(&mut words, Op::Extension, &encode_string(name), &[]);
        }
        self.sections.iter().for_each(|section| words.append(&mut section.take()));
        self.check().map(|()| words)
    }
}
