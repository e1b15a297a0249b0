//! The length of a runtime array, from that of the words that replace it.

use rustc_hash::{FxHashMap, FxHashSet};
use spvforge_plugin_api::prelude::*;

use super::buffers::{binding_of, binding_remark};
use crate::access::Accesses;
use crate::access::place::{InBlock, Place};
use crate::family::Family;

const NO_CONSTANT: &str = "the length would count the bytes that round the buffer up, so the host must state its size in a constant";
const NO_SINGLE_BUFFER: &str = "the length would count the bytes that round the buffer up, and no constant can state the size of a buffer that is \
     chosen at run time";

/// A set and binding, and the element if it is one of an array.
type Buffer = (Option<(u32, u32)>, Option<u32>);

pub struct Lengths {
    /// Where to go on looking for a free `SpecId`, if the host states sizes.
    next_id: Option<u32>,
    taken: FxHashSet<u32>,
    /// The constants with the true sizes.
    sizes: FxHashMap<Buffer, Id>,
}

impl Lengths {
    pub fn new(module: &Module, family: &Family) -> Self {
        let constants = module.insts(section::GLOBALS).filter(|_| family.host.first_size_id.is_some());
        let taken =
            constants.filter_map(|inst| module.decoration_value(inst.id, Decoration::SpecId)).collect();
        Self { next_id: family.host.first_size_id, taken, sizes: FxHashMap::default() }
    }

    pub fn lower(
        &mut self,
        module: &mut Module,
        accesses: &Accesses<'_>,
        place: &Place<'_>,
        block: &InBlock,
        is_rounded_up: bool,
        query: &OwnedInst,
    ) -> Result<()> {
        let member = accesses.types.members(module, place.laid.ty)[query.array_member() as usize];
        let (offset, stride) =
            (member.offset as u32, accesses.types.element(module, member.laid).0.max(1) as u32);
        let stated = is_rounded_up.then(|| self.stated_size(module, block)).transpose();
        let stated = stated.map_err(|cause| accesses.family.refusal(query.id, "host.size_spec_id", cause))?;
        let mut code = accesses.style.before(module, query.id);
        let mut pointer = block.variable;
        if !block.outer.is_empty() {
            // `Blocks::retype` gives the chain its type, once that exists.
            let ty = code.ty(query.structure());
            pointer = code.emit(Op::AccessChain, ty, &[&[pointer], &block.outer[..]].concat(), &[]);
            if block.is_non_uniform {
                code.inherit_decorations(pointer, flag::NON_UNIFORM);
            }
        }
        let word = code.word_type(1);
        let cells = code.emit(Op::ArrayLength, word, &[pointer], &[0]);
        let mut bytes = code.scale(cells, block.shape.cell_bytes().into());
        if let Some(stated) = stated {
            let is_unset = code.test(Op::IEqual, stated, 0_u32);
            bytes = code.select(is_unset, bytes, stated);
        }
        if offset > 0 {
            let start = code.uint(offset);
            let end = code.umax(bytes, start);
            bytes = code.binary(Op::ISub, end, start);
        }
        let length = if stride.is_power_of_two() {
            code.shr(bytes, stride.ilog2())
        } else {
            code.with(Op::UDiv, bytes, stride)
        };
        let length = code.resize(length, query.ty, false);
        module.replace(query.id, length);
        Ok(())
    }

    /// The constant by which the host states the size before rounding. The error says why there is none.
    fn stated_size(&mut self, module: &mut Module, block: &InBlock) -> Result<Id, &'static str> {
        let element = match block.outer[..] {
            [] => None,
            [index] => Some(module.index(index).ok_or(NO_SINGLE_BUFFER)?),
            _ => return Err(NO_SINGLE_BUFFER),
        };
        let buffer = (binding_of(module, block.variable), element);
        if let Some(&size) = self.sizes.get(&buffer) {
            return Ok(size);
        }
        let free = self.next_id.and_then(|next| (next..=u32::MAX).find(|id| !self.taken.contains(id)));
        let id = free.ok_or(NO_CONSTANT)?;
        self.next_id = id.checked_add(1);
        let word = module.int_type(32, false);
        let size = module.add_global(Op::SpecConstant, word, &[], &[0]);
        module.decorate(size, Decoration::SpecId, &[id]);
        let whose = element.map_or("the".to_owned(), |element| format!("element {element}'s"));
        let duty = format!(
            "set specialization constant {id} to the size of {whose} range in bytes, before rounding"
        );
        let remark = binding_remark(module, block.variable, "state-buffer-size", &duty).with("spec_id", id);
        module.remark(element.into_iter().fold(remark, |remark, element| remark.with("element", element)));
        self.sizes.insert(buffer, size);
        Ok(size)
    }
}
