//! Puts each instruction into its section, function or block, and turns line and scope instructions into
//! locations.

use spvforge_abi::{Id, Location, section};
use spvforge_grammar::{DebugOp, ExtSet, Op, OpClass};

use super::Reader;
use super::decode::Outcome;
use super::strays::only_annotates;
use crate::module::OPAQUE_OP;

impl<'a> Reader<'a> {
    #[inline]
    pub(super) fn read_instruction(&mut self, op: Op, words: &'a [u32], at: usize) -> Outcome<()> {
        match op {
            Op::Line => self.location.line = self.intern_location(op, words, &words[1..], at)?,
            Op::NoLine => self.location.line = Id::NONE,
            Op::Nop => {}
            Op::FunctionEnd => self.end_function()?,
            Op::ExtInst if self.read_debug_location(words, at)? => {}
            _ => {
                let id = self.decode(op, words, at)?;
                self.module.store_location(id, self.location);
                if self.function.is_none() { self.place_outside(op, id)? } else { self.place_inside(op, id)? }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn intern_location(&mut self, op: Op, words: &[u32], key: &'a [u32], at: usize) -> Outcome<Id> {
        if let Some(&id) = self.known_locations.get(&(op, key)) {
            return Ok(id);
        }
        let id = self.decode(op, words, at)?;
        self.module.append(id, section::LOCATIONS);
        self.known_locations.insert((op, key), id);
        Ok(id)
    }

    /// Takes the instruction if it sets the debug line or scope.
    #[inline]
    fn read_debug_location(&mut self, words: &'a [u32], at: usize) -> Outcome<bool> {
        let &[_, _, result, set, number, ..] = words else { return Ok(false) };
        let Some(import) = self.ids.get(set).filter(|_| !self.function.is_none()) else { return Ok(false) };
        let set = self.module.import_set(import);
        if !matches!(set, ExtSet::ShaderDebugInfo | ExtSet::OpenClDebugInfo | ExtSet::DebugInfo) {
            return Ok(false);
        }
        let has_lines = set == ExtSet::ShaderDebugInfo;
        let intern = |reader: &mut Self| {
            let id = reader.intern_location(Op::ExtInst, words, &words[3..], at)?;
            if reader.module.op(id) != Op::ExtInst {
                return Err("it is not a valid location".to_owned());
            }
            Ok(id)
        };
        match DebugOp(number) {
            DebugOp::DebugScope => self.location.scope = intern(self)?,
            DebugOp::DebugNoScope => self.location.scope = Id::NONE,
            DebugOp::DebugLine if has_lines => self.location.debug_line = intern(self)?,
            DebugOp::DebugNoLine if has_lines => self.location.debug_line = Id::NONE,
            _ => return Ok(false),
        }
        self.location_results.push(result);
        Ok(true)
    }

    fn end_function(&mut self) -> Outcome<()> {
        if self.function.is_none() {
            return Err("no function is open".to_owned());
        }
        self.close_block()?;
        (self.function, self.location) = Default::default();
        Ok(())
    }

    /// Only an unknown instruction can end a block without our noticing.
    fn close_block(&mut self) -> Outcome<()> {
        if !self.block.is_none() && self.module.op(self.module.last_child(self.block)) != OPAQUE_OP {
            return Err("the block before it has no terminator".to_owned());
        }
        self.block = Id::NONE;
        Ok(())
    }

    #[inline]
    fn place_inside(&mut self, op: Op, id: Id) -> Outcome<()> {
        match op {
            Op::Label => {
                self.close_block()?;
                self.module.append(id, self.function);
                self.block = id;
            }
            Op::FunctionParameter if self.module.op(self.module.last_child(self.function)) != Op::Label => {
                self.module.append(id, self.function);
            }
            Op::FunctionParameter => return Err("it comes after a block".to_owned()),
            Op::Function => return Err("the function before it has no OpFunctionEnd".to_owned()),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if self.block.is_none() && self.is_annotation(id) => {
                self.module.append(id, section::TRAILER);
                self.strays.push(id);
            }
            _ if self.block.is_none() => return Err("it is outside any block".to_owned()),
            _ => {
                self.module.append(id, self.block);
                self.has_continuations |= matches!(op, Op::CompositeConstructContinuedINTEL);
                if op.is_terminator() {
                    (self.block, self.location) = (Id::NONE, Location::default());
                }
            }
        }
        Ok(())
    }

    fn is_annotation(&self, id: Id) -> bool {
        let import = self.module.args(id).first().and_then(|set| self.ids.get(set.0));
        import.is_some_and(|import| only_annotates(self.module.import_set(import)))
    }

    fn place_outside(&mut self, op: Op, id: Id) -> Outcome<()> {
        self.has_continuations |= matches!(
            op,
            Op::TypeStructContinuedINTEL
                | Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
                | Op::ConditionalEntryPointINTEL
                | Op::ConditionalCapabilityINTEL
                | Op::ConditionalExtensionINTEL
        );
        self.section = match op {
            Op::Capability | Op::ConditionalCapabilityINTEL => section::CAPABILITIES,
            Op::Extension | Op::ConditionalExtensionINTEL => section::EXTENSIONS,
            Op::ExtInstImport => section::IMPORTS,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV => section::MEMORY_MODEL,
            Op::EntryPoint | Op::ConditionalEntryPointINTEL => section::ENTRY_POINTS,
            Op::ExecutionMode | Op::ExecutionModeId => section::EXECUTION_MODES,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => section::SOURCES,
            Op::ModuleProcessed => section::PROCESSES,
            Op::Function => {
                self.function = id;
                self.module.append(id, section::FUNCTIONS);
                self.section = section::TRAILER;
                return Ok(());
            }
            _ if matches!(op, Op::Name | Op::MemberName) || op.class() == OpClass::Annotation => {
                self.section = section::GLOBALS;
                if self.module.op(id) != OPAQUE_OP {
                    self.notes.push(id);
                    return Ok(());
                }
                section::GLOBALS
            }
            Op::GraphARM | Op::GraphEntryPointARM | Op::GraphEndARM => {
                self.in_graph = op == Op::GraphARM;
                section::TRAILER
            }
            _ if self.module.vocabulary.opcode(op).is_some() => {
                return Err("it is outside any function".to_owned());
            }
            _ if self.in_graph || !op.is_known() => self.section,
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR if self.section == section::TRAILER => {
                section::TRAILER
            }
            _ if self.section == section::TRAILER => return Err("it is outside any function".to_owned()),
            _ => section::GLOBALS,
        };
        self.module.append(id, self.section);
        Ok(())
    }
}
