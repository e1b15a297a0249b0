//! Spells out the loads and stores that other instructions hide. `OpGroupAsyncCopy` and `printf` stay.

use spvforge_plugin_api::prelude::*;

use super::copies;
use crate::family::Family;
use crate::support::code::{Code, Style};
use crate::support::types::Types;
use crate::support::{half, walk};

pub fn expand(module: &mut Module, family: &Family, types: &Types) {
    let style = Style::new(module, family);
    let hides = |inst: &Inst<'_>| match inst.op {
        Op::ExtInst => {
            module.import_set(inst.set()) == ExtSet::OpenCl && hides_access(OpenCl(inst.instruction()))
        }
        op => op.is_memory_copy(),
    };
    let mut with_loops = IdMap::default();
    // The last goes first, so that a block that a loop splits moves only what the one before left.
    for id in walk::chosen(module, hides).into_iter().rev() {
        let inst = module.inst(id).to_owned();
        if inst.op != Op::ExtInst {
            with_loops.insert(module.parent(inst.parent), ());
        }
        match inst.op {
            Op::CopyMemory | Op::CopyMemorySized => copies::expand(module, style, types, &inst),
            _ if writes_second_result(OpenCl(inst.instruction())) => write_through_register(module, &inst),
            _ => match vector_access(&mut style.before(module, id), types, &inst) {
                Some(value) => module.replace(id, value),
                None => module.remove(id),
            },
        }
    }
    with_loops.iter().for_each(|(function, ())| module.localise_sampled_images(function));
}

fn writes_second_result(function: OpenCl) -> bool {
    matches!(
        function,
        OpenCl::fract | OpenCl::frexp | OpenCl::lgamma_r | OpenCl::modf | OpenCl::remquo | OpenCl::sincos
    )
}

fn hides_access(function: OpenCl) -> bool {
    (OpenCl::vloadn..=OpenCl::vstorea_halfn_r).contains(&function) || writes_second_result(function)
}

fn write_through_register(module: &mut Module, inst: &OwnedInst) {
    let (last, function) = (inst.args.len() - 1, module.parent(inst.parent));
    let register = module.add_variable(function, module.type_of(inst.args[last]).pointee().id, None);
    module.set_arg(inst.id, last as u32, register);
    let mut b = module.builder(At::After(inst.id), inst.id).with_decorations(0);
    let value = b.load(register);
    b.store(inst.args[last], value);
}

/// Returns what it loads.
fn vector_access(code: &mut Code<'_>, types: &Types, inst: &OwnedInst) -> Option<Id> {
    let function = OpenCl(inst.instruction());
    let (stored, offset, pointer) = match *inst.ext_operands() {
        [stored, offset, pointer] => (Some(stored), offset, pointer),
        [offset, pointer] => (None, offset, pointer),
        _ => unreachable!("vload and vstore take an offset and a pointer"),
    };
    let value_type = stored.map_or(inst.ty, |value| code.ty(value));
    let shape = code.numeric(value_type).expect("vload and vstore move numbers");
    let converts = !matches!(function, OpenCl::vloadn | OpenCl::vstoren);
    let is_aligned =
        matches!(function, OpenCl::vloada_halfn | OpenCl::vstorea_halfn | OpenCl::vstorea_halfn_r);
    let lanes_apart = if is_aligned { shape.lanes.next_power_of_two() } else { shape.lanes };
    let lane_bytes = types.target(code, pointer).size as u32;
    let operands = MemoryOperands::default().aligned(Some(if is_aligned {
        lanes_apart * lane_bytes
    } else {
        lane_bytes
    }));

    let (index, pointer_type) = (code.scale(offset, lanes_apart.into()), code.ty(pointer));
    let first = code.emit(Op::InBoundsPtrAccessChain, pointer_type, &[pointer, index], &[]);
    let held = if converts { code.unsigned_type(16, shape.lanes) } else { value_type };
    let class = code.type_of(pointer).class().unwrap_or(StorageClass::Generic);
    let pointer_type = code.pointer_type(class, held);
    let pointer = code.bitcast(pointer_type, first);
    let Some(mut value) = stored else {
        let value = operands.load(code, pointer);
        return Some(if converts {
            let bits = code.as_word(value, false);
            half::to_float(code, bits)
        } else {
            value
        });
    };
    if converts {
        let mode = inst.parameters().first().copied().map_or(FPRoundingMode::RTE, FPRoundingMode);
        let bits = half::from_float(code, value, mode);
        value = code.resize(bits, held, false);
    }
    operands.store(code, pointer, value);
    None
}
