//! From the memory model of GLSL, where variables say how they are shared, to Vulkan's, where each access does.

mod marks;
mod ordering;

use spvforge_plugin_api::grammar::{Glsl, ImageOperands, MemoryAccess, MemoryModel};
use spvforge_plugin_api::prelude::*;

use self::marks::{COHERENT, Marks, VOLATILE};
use crate::support::{code_in_order, require_all_editable, require_version};

/// Moves a module from the GLSL450 memory model to Vulkan's.
#[pass(preserves = ControlFlow, changes_results, sees_everything)]
pub fn upgrade_memory_model(module: &mut Module) -> Result<()> {
    let model = module
        .insts(section::MEMORY_MODEL)
        .find(|inst| inst.op == Op::MemoryModel && inst.memory_model() == MemoryModel::GLSL450);
    let Some(model) = model.map(|inst| inst.to_owned()).filter(|_| !module.has_physical_addressing()) else {
        return Ok(());
    };
    require_all_editable(module)?;
    require_version(module, 3, "the Vulkan memory model")?;
    module.update(model.id, model.op, Id::NONE, &[], &[model.addressing_model().0, MemoryModel::Vulkan.0]);
    module.add_capability(Capability::VulkanMemoryModel);
    if module.version() < (1, 5) {
        module.add_extension("SPV_KHR_vulkan_memory_model");
    }

    let mut code = code_in_order(module);
    let upgrader = Upgrader { marks: Marks::find(module, &code) };
    let sharing_outputs = ordering::functions_that_share_outputs(module);
    code.reverse();
    while let Some(id) = code.pop() {
        code.extend(upgrader.upgrade(module, id)?);
        if module.inst(id).get(Operand::Memory).is_some() {
            let is_volatile = module
                .inst(id)
                .get(Operand::Pointer)
                .is_some_and(|pointer| upgrader.marks.of(module, pointer) & VOLATILE != 0);
            let shares_outputs =
                module.function_of(id).is_some_and(|function| sharing_outputs.contains(function));
            ordering::upgrade(module, id, is_volatile, shares_outputs)?;
        }
    }

    let parameters = module
        .children(section::FUNCTIONS)
        .into_iter()
        .flat_map(|function| module.parameters(function))
        .collect();
    for id in [module.children(section::GLOBALS), parameters, code_in_order(module)].concat() {
        for note in module.notes(id) {
            if !module.op(note).is_name() && marks::bits_of(module.inst(note).decoration()) != 0 {
                module.remove(note);
            }
        }
    }
    Ok(())
}

struct Upgrader {
    marks: Marks,
}

impl Upgrader {
    /// The scope at which an access through it must be seen, and whether that is volatile.
    fn needs(&self, module: &Module, value: Id) -> (Option<Scope>, bool) {
        use StorageClass as C;
        let bits = self.marks.of(module, value);
        let scope = match module.type_of(value).class() {
            Some(C::Workgroup) => Some(Scope::Workgroup),
            // The decorations of an image's variable are about its texels.
            Some(C::UniformConstant) => return (None, false),
            None | Some(C::Uniform | C::StorageBuffer | C::PhysicalStorageBuffer | C::Image) => {
                Some(Scope::QueueFamily).filter(|_| bits & COHERENT != 0)
            }
            Some(_) => None,
        };
        (scope, bits & VOLATILE != 0)
    }

    /// Returns the accesses that it has made, which are yet to be upgraded.
    fn upgrade(&self, module: &mut Module, id: Id) -> Result<Args> {
        let inst = module.inst(id).to_owned();
        let is_marked =
            |&arg: &Id| module.type_of(arg).op.is_pointer() && self.needs(module, arg) != (None, false);
        match inst.op {
            Op::Load | Op::Store if is_marked(&inst.pointer()) => {
                let (scope, is_volatile) = self.needs(module, inst.pointer());
                let mut operands = MemoryOperands::of(&inst);
                if let Some(scope) = scope {
                    operands = operands.coherent(module.uint(scope.0), inst.op == Op::Store);
                }
                if is_volatile { operands.volatile() } else { operands }.set_on(module, id);
            }
            Op::ImageRead | Op::ImageSparseRead | Op::ImageWrite => self.upgrade_texel_access(module, inst),
            _ if !inst.args.iter().any(is_marked) || inst.has(flag::DEBUG) => {}
            Op::CopyMemory => return Ok(Args::from_slice(&module.expand_copy(id))),
            Op::ExtInst
                if module.import_set(inst.set()) == ExtSet::Glsl
                    && matches!(Glsl(inst.instruction()), Glsl::Modf | Glsl::Frexp) =>
            {
                return Ok(Args::from_elem(store_second_result(module, &inst), 1));
            }
            op if op.operands().iter().any(|operand| operand.kind == MemoryAccess::KIND)
                && !matches!(op, Op::Load | Op::Store) =>
            {
                return Err(Error::at(id, "this access to shared or volatile memory cannot be upgraded"));
            }
            _ => {}
        }
        Ok(Args::new())
    }

    fn upgrade_texel_access(&self, module: &mut Module, mut inst: OwnedInst) {
        use ImageOperands as I;
        let ((scope, is_volatile), mut mask) = (self.needs(module, inst.image()), inst.image_operands());
        if let Some(scope) = scope {
            mask = mask
                | I::NonPrivateTexel
                | if inst.op == Op::ImageWrite { I::MakeTexelAvailable } else { I::MakeTexelVisible };
            inst.args.push(module.uint(scope.0));
            mask = if is_volatile { mask | I::VolatileTexel } else { mask };
            module.update(inst.id, inst.op, inst.ty, &inst.args, &[mask.0]);
        }
    }
}

/// `modf` and `frexp` write through a pointer, and have no memory operands. Returns the store that now does that.
fn store_second_result(module: &mut Module, call: &OwnedInst) -> Id {
    let [set, value, pointer] = call.operands();
    let function = if Glsl(call.instruction()) == Glsl::Modf { Glsl::ModfStruct } else { Glsl::FrexpStruct };
    let pair = module.intern(Op::TypeStruct, Id::NONE, &[call.ty, module.type_of(pointer).pointee().id], &[]);
    let mut b = module.before(call.id);
    let both = b.emit(Op::ExtInst, pair, &[set, value], &[function.0]);
    let second = b.extract(both, &[1]);
    let store = b.store(pointer, second);
    module.update(call.id, Op::CompositeExtract, call.ty, &[both], &[0]);
    store
}
