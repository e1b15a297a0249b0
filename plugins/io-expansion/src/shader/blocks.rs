//! The variables that become arrays of words, and their new types.

use spvforge_plugin_api::prelude::*;

use super::cooperative;
use crate::access::place::{Memory, Shape, Sharing};
use crate::family::Family;
use crate::support::pointers::{self, Tree};
use crate::support::types::{Laid, Types, holds};

pub struct Block<'a> {
    pub memory: Memory<'a>,
    pub shape: Shape,
    /// The arrays that stay around the words, from the outside in.
    pub outer: Vec<Id>,
    /// What those hold.
    pub inner: Id,
    /// Its offset in a work-group's share of the scratch buffer, if it moves there.
    pub in_scratch: Option<u32>,
    /// Whether the host rounds up the range that it binds, which then no longer shows the true size.
    pub is_rounded_up: bool,
}

impl<'a> Block<'a> {
    pub fn new(memory: Memory<'a>, shape: Shape, outer: Vec<Id>, inner: Id) -> Self {
        Self { memory, shape, outer, inner, in_scratch: None, is_rounded_up: false }
    }
}

#[derive(Default)]
pub struct Blocks<'a>(pub IdMap<Block<'a>>);

impl<'a> Blocks<'a> {
    pub fn add(
        &mut self,
        module: &Module,
        family: &Family,
        types: &Types,
        variable: Id,
        mut block: Block<'a>,
    ) -> Result<()> {
        let is_understood = |op: Op| {
            op.is_inner_chain()
                || matches!(op, Op::Load | Op::Store | Op::CopyMemory | Op::CopyObject | Op::ArrayLength)
                || op.class() == OpClass::Atomic
                || cooperative::handles(op)
        };
        let escapes = |found: &Use| {
            !is_understood(module.op(found.user))
                || module.op(found.user) == Op::Store
                    && module.inst(found.user).has_at(found.index, Operand::Object)
        };
        if let Some(found) = module.uses(variable).into_iter().find(escapes) {
            return Err(escaped(module, family, &block.memory, found.user));
        }
        block.memory.demands = types.demands(module, variable);
        self.0.insert(variable, block);
        Ok(())
    }

    /// Packs the narrow `Workgroup` variables, but for those that are left to be widened or kept.
    pub fn plan_shared(
        &mut self,
        module: &Module,
        family: &'a Family,
        types: &Types,
        variables: &[Id],
        may_widen: bool,
    ) -> Result<()> {
        // With explicit layout the variables overlay each other, so their bytes must stay where they are.
        let is_explicit = module.has_capability(Capability::WorkgroupMemoryExplicitLayoutKHR);
        for &variable in variables {
            let narrow = types.target(module, variable).holds & holds::NARROW;
            if module.type_of(variable).class() != Some(StorageClass::Workgroup) || narrow == 0 {
                continue;
            }
            // A cooperative instruction sees the bytes, whatever their type.
            let is_seen_as_bytes = |found: &Use| {
                cooperative::handles(module.op(found.user))
                    && types.target(module, module.args(found.user)[found.index as usize]).holds
                        & holds::NARROW
                        != 0
            };
            let may_widen = may_widen && !Tree::of(module, variable).ends.iter().any(is_seen_as_bytes);
            let (is_all_widened, is_all_kept) = (narrow & !family.widened == 0, narrow & family.widened == 0);
            let stays_native = family.local.is_native() && (is_all_kept || may_widen && !is_explicit);
            if stays_native || may_widen && is_all_widened && !is_explicit {
                continue;
            }
            // Only the innermost array whose length the host may choose can become words.
            let (mut outer, mut inner) = (Vec::new(), module.type_of(variable).pointee().id);
            while module.op(inner).is_array()
                && types.holds(module, module.inst(inner).element_type()) & holds::UNSIZED != 0
            {
                outer.push(inner);
                inner = module.inst(inner).element_type();
            }
            if !is_explicit
                && !module.op(inner).is_array()
                && types.holds(module, inner) & holds::UNSIZED != 0
            {
                if is_all_widened {
                    continue;
                }
                let cause = "a struct cannot be packed if specialization decides its layout";
                return Err(family.refusal(
                    pointers::first_user(module, variable),
                    "local.narrow_load",
                    cause,
                ));
            }
            let sharing = if is_explicit { Sharing::Any } else { Sharing::Variable(variable) };
            let memory = Memory {
                sharing,
                ..Memory::of_words(module, family, &family.local, StorageClass::Workgroup)
            };
            let is_block = module.has_decoration(inner, Decoration::Block);
            let shape = if is_block { Shape::Words } else { Shape::Bare };
            self.add(module, family, types, variable, Block::new(memory, shape, outer, inner))?;
        }
        Ok(())
    }

    /// Follows the rewriting of their accesses.
    pub fn retype(&self, module: &mut Module, types: &Types) {
        for (variable, block) in self.0.iter() {
            if block.in_scratch.is_some() {
                module.remove(variable);
                continue;
            }
            let class = block.memory.class;
            let words = word_type(module, types, block);
            let held = block.outer.iter().rev().fold(words, |element, &array| {
                let mut array = module.inst(array).to_owned();
                array.put(Operand::ElementType, element);
                module.intern(array.op, Id::NONE, &array.args, &[])
            });
            // Only zeros can initialise shared memory.
            let initializer = module.inst(variable).initializer().map(|_| module.zero(held));
            let ty = module.pointer_type(class, held);
            module.update(variable, Op::Variable, ty, initializer.as_slice(), &[class.0]);
            for Use { user, .. } in module.uses(variable) {
                let chain = module.inst(user).to_owned();
                // Those that stop short of a word had to wait for these types.
                let pointee =
                    match (chain.op, chain.args.len().checked_sub(1 + block.outer.len()), &block.shape) {
                        (Op::AccessChain, Some(0), _) => words,
                        (Op::AccessChain, Some(1), Shape::Words) => module.inst(words).member_types()[0],
                        _ => continue,
                    };
                let ty = module.pointer_type(class, pointee);
                module.update(user, chain.op, ty, &chain.args, &[]);
            }
            // Atomics read.
            module.undecorate(variable, Decoration::NonReadable);
        }
    }
}

/// The refusal of an instruction that does more with a pointer into a retyped variable than access it.
pub fn escaped(module: &Module, family: &Family, memory: &Memory<'_>, user: Id) -> Error {
    let cause = match module.op(user) {
        Op::FunctionCall => {
            "a call that cannot be inlined takes a pointer into memory that is retyped as words"
        }
        Op::Phi
        | Op::Select
        | Op::Store
        | Op::PtrAccessChain
        | Op::ReturnValue
        | Op::PtrEqual
        | Op::PtrNotEqual
        | Op::PtrDiff => "a variable pointer cannot point into memory that is retyped as words",
        _ => "only loads, stores and 32-bit integer atomics can reach memory that is retyped as words",
    };
    family.refusal(user, format!("{}.narrow_load", memory.space.table), cause)
}

fn word_type(module: &mut Module, types: &Types, block: &Block<'_>) -> Id {
    let (word, cell_bytes) = (module.int_type(32, false), block.shape.cell_bytes());
    let members = match &block.shape {
        Shape::Members(words) => words.iter().map(|index| (word, index * 4)).collect(),
        Shape::Bare => {
            let length = cell_count(module, types, block.inner, cell_bytes);
            return module.intern(Op::TypeArray, Id::NONE, &[word, length], &[]);
        }
        shape => {
            // Only a storage buffer may always end in a runtime array.
            let is_open = matches!(shape, Shape::Words)
                && matches!(block.memory.class, StorageClass::StorageBuffer | StorageClass::Uniform);
            let is_sized =
                !is_open && module.op(last_part(module, types, block.inner).0.ty) != Op::TypeRuntimeArray;
            let length = is_sized.then(|| cell_count(module, types, block.inner, cell_bytes));
            let cell = module.vector_type(word, cell_bytes / 4);
            vec![(module.add_array_type(cell, length, cell_bytes), 0)]
        }
    };
    // A promise holds for the words only if every member made it.
    let promises = [Decoration::NonWritable, Decoration::Restrict].into_iter().filter(|&promise| {
        let mut makers: Vec<u32> = module
            .member_decorations(block.inner)
            .filter(|found| found.1 == promise)
            .map(|found| found.0)
            .collect();
        makers.sort_unstable();
        makers.dedup();
        makers.len() == module.args(block.inner).len()
    });
    let shared: Vec<Decoration> =
        promises.chain(types.facts(module, block.inner).demands.decorations()).collect();
    let is_old_style = module.has_decoration(block.inner, Decoration::BufferBlock);
    let new = module.add_block_type(
        if is_old_style { Decoration::BufferBlock } else { Decoration::Block },
        &members,
        &shared,
    );
    if let Some(name) = module.name(block.inner) {
        module.set_name(new, &name);
    }
    new
}

/// The innermost member at the type's end, and its offset.
fn last_part(module: &Module, types: &Types, ty: Id) -> (Laid, u64) {
    let (mut last, mut start) = (Laid::from(ty), 0);
    while let Some(member) = types.members(module, last.ty).iter().max_by_key(|member| member.offset) {
        (last, start) = (member.laid, start + member.offset);
    }
    (last, start)
}

/// How many cells hold the type, also when the host specializes the length of the array at its end.
fn cell_count(module: &mut Module, types: &Types, ty: Id, cell_bytes: u32) -> Id {
    let (last, start) = last_part(module, types, ty);
    if module.op(last.ty) != Op::TypeArray || module.part_count(last.ty).is_some() {
        let cells = types.facts(module, ty).size.div_ceil(cell_bytes.into());
        return module.uint(cells.clamp(1, u32::MAX.into()) as u32);
    }
    let (word, stride) = (module.int_type(32, false), types.element(module, last).0);
    let steps = [
        (Op::IMul, stride as u32),
        (Op::IAdd, (start as u32).wrapping_add(cell_bytes - 1)),
        (Op::UDiv, cell_bytes),
    ];
    steps.into_iter().fold(module.inst(last.ty).length(), |value, (op, constant)| {
        let args = [value, module.uint(constant)];
        module.add_global(Op::SpecConstantOp, word, &args, &[op.0.into()])
    })
}
