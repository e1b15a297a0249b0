//! Adds built-in inputs.

use spvforge_grammar::{BuiltIn, Decoration, ExecutionModel, Op, Operands, StorageClass};

use crate::{Id, Module, section};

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
        let variable = self.add_global(Op::Variable, pointer, &[], &class);
        self.decorate(variable, Decoration::BuiltIn, &[built_in.0]);
        // Vulkan wants a fragment shader's integer inputs flat, built-in or not.
        let scalar = self
            .part_type(ty, 0)
            .filter(|_| matches!(self.op(ty), Op::TypeVector | Op::TypeArray))
            .unwrap_or(ty);
        if self.op(scalar) == Op::TypeInt
            && self.entry_points().any(|entry| entry.execution_model() == ExecutionModel::Fragment)
        {
            self.decorate(variable, Decoration::Flat, &[]);
        }
        variable
    }
}
