//! Handles that know what they name: a type, a block or a function.
//!
//! Each borrows the module, reads as its [`Inst`], and answers the questions that suit its kind. To edit, keep its `id`.

use std::ops::Deref;

use spvforge_grammar::{Decoration, Op, Operands, StorageClass, Types};

use crate::{Id, Inst, Kind, Module, Numeric, OwnedInst, flag};

macro_rules! handles {
    ($($(#[$doc:meta])* $kind:ident from $make:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $kind<'m>(&'m Module, Inst<'m>);

        impl<'m> Deref for $kind<'m> {
            type Target = Inst<'m>;

            #[inline(always)]
            fn deref(&self) -> &Inst<'m> {
                &self.1
            }
        }

        impl $kind<'_> {
            /// A copy of its instruction that outlives edits.
            pub fn to_owned(self) -> OwnedInst {
                self.1.to_owned()
            }
        }

        impl Module {
            #[doc = concat!("The [`", stringify!($kind), "`] that `id` names.")]
            #[inline(always)]
            pub fn $make(&self, id: Id) -> $kind<'_> {
                $kind(self, self.inst(id))
            }
        }
    )*};
}

handles! {
    /// A type, or none, which is nothing and holds nothing. So steps chain: `module.type_of(pointer).pointee().numeric()`.
    Type from as_type;
    /// A block, by its `OpLabel`. A [`Block`](crate::Block) is its place in a snapshot of the control flow.
    Label from label;
    /// An `OpFunction`, with or without a body.
    Function from function;
}

impl Module {
    /// The type of a value.
    #[inline(always)]
    pub fn type_of(&self, value: Id) -> Type<'_> {
        self.as_type(self.ty(value))
    }
}

impl Type<'_> {
    /// See [`Module::numeric`].
    #[inline]
    pub fn numeric(self) -> Option<Numeric> {
        self.0.numeric(self.id)
    }

    /// Whether it is a float that has a [`numeric`](Self::numeric), or a vector of them.
    #[inline]
    pub fn is_float(self) -> bool {
        self.numeric().is_some_and(|numeric| numeric.kind == Kind::Float)
    }

    /// See [`Module::is_plain_data`].
    pub fn is_plain_data(self) -> bool {
        self.0.is_plain_data(self.id)
    }

    /// Where it points, if it is a pointer.
    #[inline]
    pub fn class(self) -> Option<StorageClass> {
        self.0.storage_class(self.id)
    }

    /// What it points to.
    #[inline]
    pub fn pointee(self) -> Self {
        self.0.as_type(self.0.pointee(self.id).unwrap_or_default())
    }

    /// What it holds, if it is an array or an array of arrays; else itself.
    pub fn without_arrays(self) -> Self {
        self.0.as_type(self.0.without_arrays(self.id))
    }

    /// The part that an access chain's indexes select.
    pub fn indexed_by(self, indexes: &[Id]) -> Self {
        let step = |ty: Id, &index: &Id| self.0.part_type(ty, self.0.index(index).unwrap_or(0));
        self.0.as_type(indexes.iter().try_fold(self.id, step).unwrap_or_default())
    }

    /// Whether it is a `Block` or a `BufferBlock`.
    pub fn is_block(self) -> bool {
        self.0
            .decorations(self.id)
            .any(|found| matches!(found.0, Decoration::Block | Decoration::BufferBlock))
    }
}

impl<'m> Label<'m> {
    /// Its instructions but for debug information.
    #[inline]
    pub fn code(self) -> impl Iterator<Item = Inst<'m>> {
        self.0.insts(self.id).filter(|inst| !inst.has(flag::DEBUG))
    }

    /// Its `OpLoopMerge` or `OpLoopControlINTEL`.
    pub fn loop_hint(self) -> Option<Inst<'m>> {
        Some(self.0.inst(self.0.terminator(self.id).previous))
            .filter(|inst| matches!(inst.op, Op::LoopMerge | Op::LoopControlINTEL))
    }

    /// Whether it has an `OpLoopMerge`.
    pub fn is_loop_header(self) -> bool {
        self.loop_hint().is_some_and(|hint| hint.op == Op::LoopMerge)
    }

    /// Whether its phis are all of plain data, so that an edge with undefined values can be added.
    pub fn has_plain_phis(self) -> bool {
        self.0.phis(self.id).iter().all(|&phi| self.0.type_of(phi).is_plain_data())
    }
}

impl<'m> Function<'m> {
    /// False if it is only declared.
    pub fn has_body(self) -> bool {
        self.0.op(self.last_child) == Op::Label
    }

    /// Its `OpTypeFunction`.
    pub fn signature(self) -> Type<'m> {
        self.0.as_type(self.function_type())
    }

    /// Its blocks, in no particular order but that the entry comes first.
    #[inline]
    pub fn labels(self) -> impl Iterator<Item = Label<'m>> {
        self.0.insts(self.id).filter(|inst| inst.op == Op::Label).map(move |inst| Label(self.0, inst))
    }

    /// The instructions of those blocks.
    #[inline]
    pub fn body(self) -> impl Iterator<Item = Inst<'m>> {
        // Many passes scan all code this way, and `flat_map` takes twice as long.
        let (mut labels, mut next) = (self.labels(), Id::NONE);
        std::iter::from_fn(move || {
            while next.is_none() {
                next = labels.next()?.first_child;
            }
            let inst = self.0.inst(next);
            next = inst.next;
            Some(inst)
        })
    }

    /// The same, each after its operands but for phis.
    pub fn body_in_order(self) -> Vec<Id> {
        let (cfg, mut insts) = (self.0.cfg(self.id), Vec::new());
        cfg.blocks().for_each(|block| self.0.children_into(cfg.label(block), &mut insts));
        insts
    }

    /// Its `OpVariable`s.
    pub fn variables(self) -> Vec<Id> {
        let head = self.0.label(self.0.entry_block(self.id)).code().take_while(|inst| inst.op.is_variable());
        head.filter(|inst| inst.op == Op::Variable).map(|inst| inst.id).collect()
    }
}
