//! Adds built-in inputs.

use spvforge_grammar::{BuiltIn, Decoration, ExecutionModel, Op, StorageClass};

use crate::{At, Id, Module, section};

impl Module {
    /// The `Input` variable of a built-in, listed in every entry point. If there is none it is made, to hold
    /// a `ty`; one that exists keeps its type. The caller adds any capability that the built-in needs.
    pub fn add_built_in(&mut self, built_in: BuiltIn, ty: Id) -> Id {
        let variable = self.built_in(built_in).unwrap_or_else(|| self.declare_built_in(built_in, ty));
        for entry_point in self.children(section::ENTRY_POINTS) {
            let inst = self.inst(entry_point);
            if inst.op == Op::EntryPoint && !inst.args.contains(&variable) {
                self.set_args(entry_point, &[inst.args, &[variable]].concat());
            }
        }
        variable
    }

    fn declare_built_in(&mut self, built_in: BuiltIn, ty: Id) -> Id {
        let (pointer, class) = (self.pointer_type(StorageClass::Input, ty), [StorageClass::Input.0]);
        let variable = self.insert(At::EndOf(section::GLOBALS), Id::NONE, Op::Variable, pointer, &[], &class);
        self.decorate(variable, Decoration::BuiltIn, &[built_in.0]);
        // Vulkan wants a fragment shader's integer inputs flat, built-in or not.
        let scalar = if matches!(self.op(ty), Op::TypeVector | Op::TypeArray) {
            self.part_type(ty, 0).unwrap_or(ty)
        } else {
            ty
        };
        let fragment = Some(&ExecutionModel::Fragment.0);
        if self.op(scalar) == Op::TypeInt
            && self.insts(section::ENTRY_POINTS).any(|entry| entry.literals.first() == fragment)
        {
            self.decorate(variable, Decoration::Flat, &[]);
        }
        variable
    }
}
