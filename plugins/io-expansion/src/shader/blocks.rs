//! The variables that become arrays of words, and their new types.

use spvforge_plugin_api::grammar::OpClass;
use spvforge_plugin_api::prelude::*;

use crate::access::place::{Memory, Shape, Sharing};
use crate::family::Family;
use crate::support::pointers::{self, class_of, pointee_of};
use crate::support::types::{Laid, Types, holds, is_array, part_types};
use crate::support::walk;

pub struct Block<'a> {
    pub memory: Memory<'a>,
    pub shape: Shape,
    /// The arrays that stay around the words, from the outside in.
    pub outer: Vec<Id>,
    /// What those hold.
    pub inner: Id,
    /// Its offset in a work-group's share of the scratch buffer, if it moves there.
    pub in_scratch: Option<u32>,
    /// What any member at any depth says of how it must be accessed.
    demands: Vec<Decoration>,
}

impl<'a> Block<'a> {
    pub fn new(module: &Module, memory: Memory<'a>, shape: Shape, outer: Vec<Id>, inner: Id) -> Self {
        let mut demands = vec![Decoration::Coherent, Decoration::Volatile];
        demands.retain(|&demand| {
            let contained = || walk::parts_first(inner, |ty| Args::from_slice(part_types(&module.inst(ty))));
            module.uses_decoration(demand)
                && contained()
                    .into_iter()
                    .any(|ty| module.member_decorations(ty).any(|found| found.1 == demand))
        });
        let is_volatile = demands.contains(&Decoration::Volatile);
        Self { memory: Memory { is_volatile, ..memory }, shape, outer, inner, in_scratch: None, demands }
    }
}

#[derive(Default)]
pub struct Blocks<'a>(pub IdMap<Block<'a>>);

impl<'a> Blocks<'a> {
    pub fn add(
        &mut self,
        module: &Module,
        family: &Family,
        variable: Id,
        mut block: Block<'a>,
    ) -> Result<()> {
        let is_understood = |op| {
            pointers::is_chain(op)
                || matches!(op, Op::Load | Op::Store | Op::CopyMemory | Op::CopyObject | Op::ArrayLength)
                || op.class() == OpClass::Atomic
        };
        let escapes = |found: &Use| {
            !is_understood(module.op(found.user)) || module.op(found.user) == Op::Store && found.index == 1
        };
        if let Some(found) = module.uses(variable).into_iter().find(escapes) {
            return Err(escaped(module, family, &block.memory, found.user));
        }
        block.memory.is_volatile |= module.has_decoration(variable, Decoration::Volatile);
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
            if class_of(module, variable) != Some(StorageClass::Workgroup) || narrow == 0 {
                continue;
            }
            let (is_all_widened, is_all_kept) = (narrow & !family.widened == 0, narrow & family.widened == 0);
            let stays_native = family.local.is_native() && (is_all_kept || may_widen && !is_explicit);
            if stays_native || may_widen && is_all_widened && !is_explicit {
                continue;
            }
            // Only the innermost array whose length the host may choose can become words.
            let (mut outer, mut inner) = (Vec::new(), pointee_of(module, variable));
            while is_array(module, inner) && types.holds(module, module.args(inner)[0]) & holds::UNSIZED != 0
            {
                outer.push(inner);
                inner = module.args(inner)[0];
            }
            if !is_explicit && !is_array(module, inner) && types.holds(module, inner) & holds::UNSIZED != 0 {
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
            self.add(module, family, variable, Block::new(module, memory, shape, outer, inner))?;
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
                let array = module.inst(array).to_owned();
                module.intern(array.op, Id::NONE, &[&[element], &array.args[1..]].concat(), &[])
            });
            // Only zeros can initialise shared memory.
            let initializer = (!module.args(variable).is_empty()).then(|| module.zero(held));
            let ty = module.pointer_type(class, held);
            module.update(variable, Op::Variable, ty, initializer.as_slice(), &[class.0]);
            for Use { user, .. } in module.uses(variable) {
                let chain = module.inst(user).to_owned();
                if chain.op == Op::AccessChain && chain.args.len() == 1 + block.outer.len() {
                    let ty = module.pointer_type(class, words);
                    module.update(user, chain.op, ty, &chain.args, &[]);
                }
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
        _ => {
            "only loads, stores and 32-bit integer atomics can reach memory that is retyped as words; cooperative \
              matrices and other atomics cannot"
        }
    };
    family.refusal(user, format!("{}.narrow_load", memory.space.table), cause)
}

/// An array with this stride. It has no length if `length` is none.
pub fn strided_array(module: &mut Module, element: Id, length: Option<Id>, stride: u32) -> Id {
    let op = if length.is_some() { Op::TypeArray } else { Op::TypeRuntimeArray };
    let array = module.insert(
        At::EndOf(section::GLOBALS),
        Id::NONE,
        op,
        Id::NONE,
        &[&[element], length.as_slice()].concat(),
        &[],
    );
    module.decorate(array, Decoration::ArrayStride, &[stride]);
    array
}

/// A `Block` or `BufferBlock` of members at these offsets, each with all of `shared`.
pub fn block_type(module: &mut Module, kind: Decoration, members: &[(Id, u32)], shared: &[Decoration]) -> Id {
    let member_types: Vec<Id> = members.iter().map(|member| member.0).collect();
    let block =
        module.insert(At::EndOf(section::GLOBALS), Id::NONE, Op::TypeStruct, Id::NONE, &member_types, &[]);
    module.decorate(block, kind, &[]);
    let mut decorate = |literals: &[u32]| {
        module.insert(At::NoteOn(block), Id::NONE, Op::MemberDecorate, Id::NONE, &[], literals)
    };
    for (index, &(_, offset)) in (0..).zip(members) {
        decorate(&[index, Decoration::Offset.0, offset]);
        shared.iter().for_each(|decoration| _ = decorate(&[index, decoration.0]));
    }
    block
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
            let is_sized = matches!(shape, Shape::Slots) || block.memory.class == StorageClass::Workgroup;
            let length = is_sized.then(|| cell_count(module, types, block.inner, cell_bytes));
            let cell = module.vector_type(word, cell_bytes / 4);
            vec![(strided_array(module, cell, length, cell_bytes), 0)]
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
    let shared: Vec<Decoration> = promises.chain(block.demands.iter().copied()).collect();
    let is_old_style = module.has_decoration(block.inner, Decoration::BufferBlock);
    let new = block_type(
        module,
        if is_old_style { Decoration::BufferBlock } else { Decoration::Block },
        &members,
        &shared,
    );
    if let Some(name) = module.name(block.inner) {
        module.set_name(new, &name);
    }
    new
}

/// How many cells hold the type, also when the host specializes the length of the array at its end.
fn cell_count(module: &mut Module, types: &Types, ty: Id, cell_bytes: u32) -> Id {
    let (mut last, mut start) = (Laid::from(ty), 0);
    while let Some(member) = types.members(module, last.ty).iter().max_by_key(|member| member.offset) {
        (last, start) = (member.laid, start + member.offset);
    }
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
    steps.into_iter().fold(module.args(last.ty)[1], |value, (op, constant)| {
        let args = [value, module.uint(constant)];
        module.insert(At::EndOf(section::GLOBALS), Id::NONE, Op::SpecConstantOp, word, &args, &[op.0.into()])
    })
}
