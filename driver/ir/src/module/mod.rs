//! The module: one arena of instructions, with the analyses that are kept beside it.
//!
//! Everything is an instruction with a handle. Sections, functions and blocks hold their children in a
//! linked list, and names and decorations hang from their target in another.

mod changes;
mod declared;
mod describe;
mod duplicate;
mod edit;
mod freezing;
mod intern;
mod notes;
mod records;
mod view;
mod weak;

use spvforge_abi::{Id, InstView, Location, Slice, flag, section};
use spvforge_grammar::{ExtSet, Op, Operands};

use crate::analysis::{CfgScratch, DefUse, Features, FunctionAnalyses, ModuleAnalyses};
use crate::effects;
use crate::vocabulary::{Set, Vocabulary};
pub(crate) use edit::Edit;
pub use edit::EditError;

/// What an instruction that the grammar does not wholly know shows as its opcode.
pub const OPAQUE_OP: Op = Op(0xFFFF);

/// An instruction's contents, as given to an edit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Inst<'a> {
    pub op: Op,
    pub ty: Id,
    pub args: &'a [Id],
    pub literals: &'a [u32],
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Node {
    pub op: Op,
    pub flags: u16,
    pub ty: Id,
    pub parent: Id,
    pub previous: Id,
    pub next: Id,
    pub first_child: Id,
    pub last_child: Id,
    pub args_start: u32,
    pub literals_start: u32,
    pub arg_count: u16,
    pub literal_count: u16,
    /// Notes are linked backwards, so that adding one is quick.
    pub last_note: Id,
    /// A function's index in `functions`, an import's in `import_sets`, or a block's in its function's CFG.
    pub slot: u32,
}

impl Node {
    pub const EMPTY: Self = Self {
        op: Op::Nop,
        flags: 0,
        ty: Id::NONE,
        parent: Id::NONE,
        previous: Id::NONE,
        next: Id::NONE,
        first_child: Id::NONE,
        last_child: Id::NONE,
        last_note: Id::NONE,
        args_start: 0,
        literals_start: 0,
        arg_count: 0,
        literal_count: 0,
        slot: 0,
    };

    #[inline]
    pub fn has(&self, flags: u32) -> bool {
        u32::from(self.flags) & flags != 0
    }

    #[inline]
    pub fn arg_range(&self) -> std::ops::Range<usize> {
        self.args_start as usize..self.args_start as usize + usize::from(self.arg_count)
    }

    #[inline]
    pub fn literal_range(&self) -> std::ops::Range<usize> {
        self.literals_start as usize..self.literals_start as usize + usize::from(self.literal_count)
    }
}

/// Where an instruction stood in the input.
#[derive(Clone, Copy, Default)]
pub(crate) struct Origin {
    pub id: u32,
    pub word_offset: u32,
}

#[derive(Clone, Default)]
pub struct Module {
    pub(crate) version: u32,
    pub(crate) generator: u32,
    /// The length of the input.
    pub(crate) words_read: usize,
    /// The input's id bound, if an opaque instruction forces the writer to keep the input's ids.
    pub(crate) kept_id_bound: Option<u32>,
    /// The functions that are frozen only until [`Module::thaw`].
    pub(crate) set_aside: Vec<Id>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) args: Vec<Id>,
    pub(crate) literals: Vec<u32>,
    /// By handle; both may be shorter than `nodes`.
    pub(crate) locations: Vec<Location>,
    pub(crate) origins: Vec<Origin>,
    pub(crate) import_sets: Vec<Set>,
    pub(crate) vocabulary: Vocabulary,
    pub(crate) decorations_used: rustc_hash::FxHashSet<u32>,

    pub(crate) def_use: Option<DefUse>,
    pub(crate) interned: Option<hashbrown::HashTable<Id>>,
    pub(crate) features: Option<Features>,
    pub(crate) functions: Vec<FunctionAnalyses>,
    pub(crate) analyses: ModuleAnalyses,
    pub(crate) clock: u64,
    /// The clock at the last edit outside the functions that can change what their code means.
    pub(crate) globals_clock: u64,
    pub(crate) control_flow_clock: u64,
    /// The globals whose users have yet to count as changed, each with the clock at its edit.
    pub(crate) edited_globals: Vec<(Id, u64)>,
    /// By handle, for any one edit or analysis; all none in between.
    pub(crate) scratch: Vec<Id>,
    pub(crate) cfg_scratch: CfgScratch,
    pub(crate) debug_none: Id,
}

impl Module {
    /// A module with nothing in it. `version` is as in the header: `0x0001_0300` for 1.3.
    pub fn new(version: u32) -> Self {
        Self { version, nodes: vec![Node::EMPTY; section::LOCATIONS.index() + 1], ..Self::default() }
    }

    pub fn version(&self) -> u32 {
        self.version
    }

    /// Every handle is less than this.
    #[inline]
    pub fn id_bound(&self) -> u32 {
        self.nodes.len() as u32
    }

    /// Counts edits, so equal readings mean that nothing changed in between. It is 0 after reading.
    pub fn clock(&self) -> u64 {
        self.clock
    }

    /// The clock at the last edit to any function's blocks, edges or merges.
    pub fn control_flow_changed_at(&self) -> u64 {
        self.control_flow_clock
    }

    /// The clock at the last edit to the function.
    pub fn changed_at(&self, function: Id) -> u64 {
        self.functions[self.node(function).slot as usize].changed_at
    }

    #[inline]
    pub(crate) fn node(&self, id: Id) -> &Node {
        &self.nodes[id.index()]
    }

    #[inline]
    pub(crate) fn node_mut(&mut self, id: Id) -> &mut Node {
        &mut self.nodes[id.index()]
    }

    /// Whether the handle names an instruction or section that has not been removed.
    #[inline]
    pub fn is_live(&self, id: Id) -> bool {
        !id.is_none() && self.nodes.get(id.index()).is_some_and(|node| !node.has(flag::REMOVED))
    }

    #[inline]
    pub fn op(&self, id: Id) -> Op {
        self.node(id).op
    }

    #[inline]
    pub fn ty(&self, id: Id) -> Id {
        self.node(id).ty
    }

    /// Bits of [`flag`].
    #[inline]
    pub fn flags(&self, id: Id) -> u32 {
        self.node(id).flags.into()
    }

    #[inline]
    pub fn has(&self, id: Id, flags: u32) -> bool {
        self.node(id).has(flags)
    }

    #[inline]
    pub fn args(&self, id: Id) -> &[Id] {
        &self.args[self.node(id).arg_range()]
    }

    #[inline]
    pub fn literals(&self, id: Id) -> &[u32] {
        &self.literals[self.node(id).literal_range()]
    }

    #[inline]
    pub fn inst(&self, id: Id) -> Inst<'_> {
        let node = self.node(id);
        Inst { op: node.op, ty: node.ty, args: self.args(id), literals: self.literals(id) }
    }

    /// The instruction as a plugin sees it. The arrays are valid until the next edit.
    #[inline]
    pub fn view(&self, id: Id) -> InstView {
        let &Node { op, flags, ty, parent, previous, next, first_child, last_child, .. } = self.node(id);
        let (args, literals) = (Slice::new(self.args(id)), Slice::new(self.literals(id)));
        InstView {
            args,
            literals,
            op: op.0.into(),
            flags: flags.into(),
            ty,
            parent,
            previous,
            next,
            first_child,
            last_child,
        }
    }

    #[inline]
    pub fn parent(&self, id: Id) -> Id {
        self.node(id).parent
    }

    #[inline]
    pub fn previous(&self, id: Id) -> Id {
        self.node(id).previous
    }

    #[inline]
    pub fn next(&self, id: Id) -> Id {
        self.node(id).next
    }

    #[inline]
    pub fn first_child(&self, id: Id) -> Id {
        self.node(id).first_child
    }

    #[inline]
    pub fn last_child(&self, id: Id) -> Id {
        self.node(id).last_child
    }

    pub fn children(&self, container: Id) -> impl Iterator<Item = Id> + '_ {
        std::iter::successors(self.first_child(container).some(), |&id| self.next(id).some())
    }

    pub fn blocks(&self, function: Id) -> impl Iterator<Item = Id> + '_ {
        self.children(function).filter(|&id| self.op(id) == Op::Label)
    }

    /// The instructions in the function's blocks.
    pub fn body(&self, function: Id) -> impl Iterator<Item = Id> + '_ {
        self.blocks(function).flat_map(|block| self.children(block))
    }

    /// The instructions of every function that may be edited.
    pub(crate) fn editable_code(&self) -> impl Iterator<Item = Id> + '_ {
        self.children(section::FUNCTIONS)
            .filter(|&id| !self.has(id, flag::FROZEN))
            .flat_map(|id| self.body(id))
    }

    /// The function that the instruction is in, or is.
    #[inline]
    pub fn function_of(&self, mut id: Id) -> Option<Id> {
        while !is_section(id) {
            let node = self.node(id);
            if node.op == Op::Function {
                return Some(id);
            }
            id = node.parent;
        }
        None
    }

    /// The block's `OpSelectionMerge` or `OpLoopMerge`.
    #[inline]
    pub fn merge_inst(&self, block: Id) -> Option<Id> {
        let candidate = self.previous(self.last_child(block));
        self.op(candidate).is_merge().then_some(candidate)
    }

    /// The blocks that a terminator names, repeats included.
    #[inline]
    pub fn targets(&self, terminator: Id) -> &[Id] {
        self.inst(terminator).branch_targets()
    }

    #[inline]
    pub fn location(&self, id: Id) -> Location {
        self.locations.get(id.index()).copied().unwrap_or_default()
    }

    /// The set that an `OpExtInstImport` names.
    #[inline]
    pub fn import_set(&self, import: Id) -> ExtSet {
        self.set_of(import).built_in
    }

    #[inline]
    pub(crate) fn set_of(&self, import: Id) -> Set {
        match self.nodes.get(import.index()) {
            Some(node) if node.op == Op::ExtInstImport => self.import_sets[node.slot as usize],
            _ => Set::UNKNOWN,
        }
    }

    /// Adds an instruction that is in no container yet, and has no flags.
    #[inline]
    pub(crate) fn allocate(&mut self, inst: Inst<'_>) -> Id {
        let node = Node {
            op: inst.op,
            ty: inst.ty,
            args_start: self.args.len() as u32,
            literals_start: self.literals.len() as u32,
            arg_count: inst.args.len() as u16,
            literal_count: inst.literals.len() as u16,
            ..Node::EMPTY
        };
        self.args.extend_from_slice(inst.args);
        self.literals.extend_from_slice(inst.literals);
        self.push_node(node)
    }

    #[inline(always)]
    pub(crate) fn push_node(&mut self, mut node: Node) -> Id {
        if matches!(node.op, Op::Function | Op::ExtInstImport) {
            node.slot = self.new_slot(node.op, node.literal_range());
        }
        self.nodes.push(node);
        Id(self.nodes.len() as u32 - 1)
    }

    #[cold]
    fn new_slot(&mut self, op: Op, literals: std::ops::Range<usize>) -> u32 {
        if op == Op::Function {
            self.functions.push(FunctionAnalyses::default());
            return self.functions.len() as u32 - 1;
        }
        self.import_sets.push(self.vocabulary.set(&literal_text(&self.literals[literals])));
        self.import_sets.len() as u32 - 1
    }

    /// The flags that follow from the opcode and operands.
    #[inline(always)]
    pub(crate) fn class_of(&self, node: &Node) -> u32 {
        let (args, literals) = (|| &self.args[node.arg_range()], &self.literals[node.literal_range()]);
        match node.op {
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => match (args().first(), literals.first()) {
                (Some(&set), Some(&number)) => match self.vocabulary.extended(self.set_of(set), number) {
                    Some(declared) => declared.effects,
                    None => effects::of_extended(self.import_set(set), number),
                },
                _ => effects::WORST,
            },
            Op::Constant | Op::ConstantTrue | Op::ConstantFalse | Op::ConstantNull => flag::CONSTANT,
            Op::ConstantComposite if args().iter().all(|&part| self.has(part, flag::CONSTANT)) => {
                flag::CONSTANT
            }
            op if !op.is_known() => {
                self.vocabulary.opcode(op).map_or(effects::WORST, |declared| declared.effects)
            }
            op => effects::of_core(op, literals),
        }
    }

    pub(crate) fn classify(&mut self, id: Id) {
        let flags = self.class_of(self.node(id));
        let node = self.node_mut(id);
        node.flags = node.flags & !(effects::MASK | flag::CONSTANT) as u16 | flags as u16;
    }

    /// Puts an unlinked instruction into `parent` after `previous`, or first.
    #[inline]
    pub(crate) fn link(&mut self, id: Id, parent: Id, previous: Id) {
        let next = match previous.some() {
            Some(previous) => std::mem::replace(&mut self.node_mut(previous).next, id),
            None => std::mem::replace(&mut self.node_mut(parent).first_child, id),
        };
        match next.some() {
            Some(next) => self.node_mut(next).previous = id,
            None => self.node_mut(parent).last_child = id,
        }
        let node = self.node_mut(id);
        (node.parent, node.previous, node.next) = (parent, previous, next);
    }

    #[inline]
    pub(crate) fn append(&mut self, id: Id, parent: Id) {
        self.link(id, parent, self.last_child(parent));
    }

    pub(crate) fn unlink(&mut self, id: Id) {
        let Node { parent, previous, next, .. } = *self.node(id);
        match previous.some() {
            Some(previous) => self.node_mut(previous).next = next,
            None => self.node_mut(parent).first_child = next,
        }
        match next.some() {
            Some(next) => self.node_mut(next).previous = previous,
            None => self.node_mut(parent).last_child = previous,
        }
    }

    #[inline]
    pub(crate) fn store_location(&mut self, id: Id, location: Location) {
        if id.index() >= self.locations.len() {
            if location == Location::default() {
                return;
            }
            self.locations.resize(id.index() + 1, Location::default());
        }
        self.locations[id.index()] = location;
    }
}

/// True for none as well.
#[inline]
pub(crate) fn is_section(id: Id) -> bool {
    id <= section::LOCATIONS
}

/// The string that the words start with.
pub(crate) fn literal_text(words: &[u32]) -> String {
    spvforge_grammar::decode_text(words).unwrap_or_default()
}
