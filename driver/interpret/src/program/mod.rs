//! A module with its specialization constants set, in the form that the machine runs.

mod entries;
mod functions;
mod globals;
mod notes;
mod order;
mod ports;
pub mod steps;
mod translate;
mod types;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use spvforge_ir::grammar::{AddressingModel, Capability, Op, Operands};
use spvforge_ir::{Id, Module, section};

use crate::address::AddressSpace;
use crate::cell::{Cell, Scalar};
use crate::fault::Stop;
use crate::inputs::{Declared, Pool, ResourceName};
pub use entries::{Entry, Parameter};
use functions::Frame;
pub use globals::{Global, Initial, SpecConstant};
use order::Order;
pub use ports::Port;
use steps::{Action, Block, Function, Slot, Step};
pub use types::{Field, MATRIX_HOLDERS};
use types::{TypeId, Types};

/// Of the constants, and of one invocation's frame.
const MOST_CELLS: u32 = 1 << 22;

/// The bits of specialization constants, by `SpecId`.
pub type Specialization = BTreeMap<u32, u64>;

/// What a module does anywhere, which decides how it is launched.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub takes_derivatives: bool,
    pub has_group_operations: bool,
    pub has_barriers: bool,
    pub has_cooperative_matrices: bool,
    pub asks_lengths: bool,
    pub has_buffer_addresses: bool,
    pub has_halves: bool,
}

pub struct Program {
    pub is_kernel: bool,
    pub addresses: AddressSpace,
    pub traits: Traits,
    pub types: Types,
    pub constants: Vec<Cell>,
    pub pool: Pool,
    pub spec_constants: Vec<SpecConstant>,
    /// Each `SpecId` with the values that the module tests it for.
    pub spec_cases: BTreeSet<(u32, u64)>,
    pub globals: Vec<Global>,
    pub resources: FxHashMap<ResourceName, Declared>,
    pub volatile_images: Vec<ResourceName>,
    pub functions: Vec<Function>,
    pub blocks: Vec<Block>,
    pub steps: Vec<Step>,
    pub entries: Vec<Entry>,
    /// The constants and then the frames, kept from run to run.
    pub cells: RefCell<Vec<Cell>>,
}

/// Why there is no program.
pub struct Refusal {
    pub stop: Stop,
    /// Those that came before the fault, which other values may mend.
    pub spec_constants: Vec<SpecConstant>,
}

/// What is known of a pointer beyond its type.
#[derive(Clone, Copy)]
struct View {
    /// With the layout that the enclosing struct gives its matrices.
    ty: TypeId,
    is_volatile: bool,
    is_coherent: bool,
    uniform_bits: u64,
}

impl View {
    fn of(ty: TypeId) -> Self {
        Self { ty, is_volatile: false, is_coherent: false, uniform_bits: 0 }
    }
}

struct Builder<'m> {
    module: &'m Module,
    program: Program,
    /// By handle.
    slots: Vec<Option<Slot>>,
    last_users: Vec<Id>,
    /// By pointer, or else by its type.
    views: FxHashMap<Id, View>,
    /// The constants that give work-groups their width.
    widths: Vec<Id>,
    global_numbers: FxHashMap<Id, usize>,
    /// Of those that have a body.
    function_numbers: FxHashMap<Id, u32>,
    /// Those that instructions may reach without naming them.
    ray_variables: Vec<Id>,
    /// `None` among the globals.
    frame: Option<Frame>,
    current: Id,
}

impl Program {
    /// The module must be verified. Only its cached analyses change.
    pub fn new(module: &mut Module, specialization: &Specialization) -> Result<Self, Refusal> {
        let is_defined = |&id: &Id| module.op(id) == Op::Function && module.blocks(id).next().is_some();
        let functions: Vec<Id> = module.children(section::FUNCTIONS).filter(is_defined).collect();
        let orders: Vec<Order> = functions.iter().map(|&function| Order::of(module, function)).collect();
        let is_kernel = !module.has_capability(Capability::Shader);
        let model = module
            .children(section::MEMORY_MODEL)
            .map(|id| module.inst(id))
            .find(|inst| inst.op == Op::MemoryModel);
        let model = model.map_or(AddressingModel::Logical, |model| model.addressing_model());
        let addresses = AddressSpace::of(model);
        let program = Self {
            is_kernel,
            addresses,
            traits: Traits {
                has_buffer_addresses: model == AddressingModel::PhysicalStorageBuffer64,
                has_halves: module.has_capability(Capability::Float16),
                ..Traits::default()
            },
            types: Types::new(addresses.width),
            constants: Vec::new(),
            pool: Pool::default(),
            spec_constants: Vec::new(),
            spec_cases: BTreeSet::new(),
            globals: Vec::new(),
            resources: FxHashMap::default(),
            volatile_images: Vec::new(),
            functions: Vec::new(),
            blocks: Vec::new(),
            steps: Vec::new(),
            entries: Vec::new(),
            cells: RefCell::default(),
        };
        let mut builder = Builder {
            module,
            program,
            slots: vec![None; module.id_bound() as usize],
            last_users: vec![Id::NONE; module.id_bound() as usize],
            views: FxHashMap::default(),
            widths: Vec::new(),
            global_numbers: FxHashMap::default(),
            function_numbers: functions.iter().copied().zip(0..).collect(),
            ray_variables: Vec::new(),
            frame: None,
            current: Id::NONE,
        };
        builder.declare_globals(specialization).map_err(|stop| builder.refusal(stop))?;
        for (&function, order) in functions.iter().zip(&orders) {
            let translated = builder.translate_function(function, order);
            builder.program.functions.push(translated);
        }
        let entries = builder.list_entries().map_err(|stop| builder.refusal(stop))?;
        Ok(Self { entries, cells: builder.program.constants.clone().into(), ..builder.program })
    }

    /// The numbers of the blocks in the functions that the entries may call.
    pub fn blocks_in_reach(&self) -> Vec<u32> {
        let (mut is_seen, mut blocks) = (vec![false; self.functions.len()], Vec::new());
        let mut pending: Vec<u32> = self.entries.iter().map(|entry| entry.function).collect();
        while let Some(number) = pending.pop() {
            if !std::mem::replace(&mut is_seen[number as usize], true) {
                let own = self.functions[number as usize].blocks.clone();
                let step_of = |block: u32| {
                    self.blocks
                        .get(block as usize)
                        .map_or(self.steps.len(), |block| block.first_step as usize)
                };
                for step in &self.steps[step_of(own.start)..step_of(own.end)] {
                    if let Action::Call(callee) = step.action {
                        pending.push(callee);
                    }
                }
                blocks.extend(own);
            }
        }
        blocks
    }
}

impl Builder<'_> {
    fn refusal(&self, stop: Stop) -> Refusal {
        Refusal { stop, spec_constants: self.program.spec_constants.clone() }
    }

    fn type_of(&self, value: Id) -> TypeId {
        self.program.types.of(self.module, self.module.ty(value))
    }

    fn scalar_of(&self, value: Id) -> Result<Scalar, Stop> {
        self.program.types.scalar(self.type_of(value)).ok_or(translate::MISTYPED)
    }

    fn fields_of(&self, value: Id) -> Result<Rc<[Field]>, Stop> {
        self.program.types.fields(self.type_of(value))
    }

    fn constant_cells(&self, id: Id) -> Option<&[Cell]> {
        let slot = self.slots[id.index()].filter(|slot| slot.is_constant)?;
        Some(&self.program.constants[slot.at as usize..][..slot.len as usize])
    }

    fn integer(&self, constant: Id) -> Option<u64> {
        self.constant_cells(constant)?.first()?.known()
    }

    fn constant(&mut self, bits: u64) -> Slot {
        self.program.constants.push(Cell::constant(bits));
        Slot { at: self.program.constants.len() as u32 - 1, len: 1, is_constant: true }
    }

    /// Cells that no other value has had.
    fn fresh(&mut self, len: u32) -> Result<Slot, Stop> {
        let at = self.frame.as_ref().map_or(self.program.constants.len() as u32, |frame| frame.cells);
        let end = Some(at + len).filter(|&end| end <= MOST_CELLS).ok_or(Stop::Memory)?;
        match &mut self.frame {
            Some(frame) => frame.cells = end,
            None => self.program.constants.resize(end as usize, Cell::UNDEFINED),
        }
        Ok(Slot { at, len, is_constant: self.frame.is_none() })
    }

    /// Cells that an earlier value of the block, or of any other block, may have had.
    fn reused(&mut self, len: u32) -> Result<Slot, Stop> {
        match self.frame.as_mut().and_then(|frame| frame.free.get_mut(&len)?.pop()) {
            Some(at) => Ok(Slot { at, len, is_constant: false }),
            None => self.fresh(len),
        }
    }

    fn temporary(&mut self, len: u32) -> Result<Slot, Stop> {
        let slot = self.reused(len)?;
        self.frame.iter_mut().for_each(|frame| frame.temporaries.push(slot));
        Ok(slot)
    }

    fn slot(&mut self, value: Id) -> Result<Slot, Stop> {
        if let Some(slot) = self.slots[value.index()] {
            return Ok(slot);
        }
        let len = self.program.types.cells(self.type_of(value))?;
        let slot = match self.module.op(value) {
            _ if self.module.parent(value) == section::GLOBALS && len > 0 => {
                return Err(Stop::Unsupported("a constant of an unknown kind"));
            }
            Op::FunctionParameter => self.fresh(len)?,
            _ if self.last_users[value.index()] == functions::ESCAPES => self.fresh(len)?,
            _ => self.reused(len)?,
        };
        self.slots[value.index()] = Some(slot);
        Ok(slot)
    }

    fn emit(&mut self, action: Action, result: Slot, args: impl IntoIterator<Item = Slot>) {
        self.program.steps.push(Step {
            inst: self.current,
            action,
            result,
            args: args.into_iter().collect(),
        });
    }
}
