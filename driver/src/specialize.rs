//! Many specialised modules from one that is parsed once.

use std::borrow::Cow;
use std::collections::HashMap;

use spvforge_ir::grammar::{Decoration, Op};
use spvforge_ir::{Id, Inst, Module, section};

use crate::{ConfigError, ModuleError, Pipeline, PipelinePart, Plugins, Settings, Tuning};

/// A pipeline that first makes a module's specialization constants plain ones. Threads may share one.
///
/// ```
/// use spvforge::{PipelinePart, Plugins, Settings, Specializer, Tuning, ir};
///
/// # let text = "OpCapability Shader\nOpCapability Linkage\nOpMemoryModel Logical GLSL450
/// #     OpDecorate %count SpecId 3\n%uint = OpTypeInt 32 0\n%count = OpSpecConstant %uint 1";
/// # let words = ir::text::assemble(text, None)?.words;
/// let parts = [PipelinePart::Stock("O2".into())];
/// let specializer = Specializer::resolve(&Plugins::from_environment([]), &parts, &Tuning::default())?;
/// let module = ir::read(&words)?;
/// for count in [16u32, 64] {
///     let mut variant = specializer.run(&module, &[(3, &count.to_ne_bytes())], &Settings::default())?;
///     let words = ir::write(&mut variant)?;
/// #   assert!(!ir::text::disassemble(&words)?.contains("SpecId"));
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Specializer {
    pipeline: Pipeline,
}

impl Specializer {
    /// As [`Pipeline::resolve_tuned`]; the parts run after the constants are frozen and folded.
    pub fn resolve(plugins: &Plugins, parts: &[PipelinePart], tuning: &Tuning) -> Result<Self, ConfigError> {
        let first = ["opt-levels/freeze-spec-constants", "opt-levels/fold-spec-constants"];
        let first = first.map(|pass| PipelinePart::Pass(pass.to_owned()));
        Ok(Self { pipeline: Pipeline::resolve_tuned(plugins, &[&first, parts].concat(), tuning)? })
    }

    /// Specialises a copy of `module`.
    ///
    /// Each value is a `SpecId` and its bytes, as in a `VkSpecializationInfo`: in this machine's order, as many as
    /// its type has, and four or one for a bool. An id that the module lacks has no effect, and a constant
    /// that is given no value keeps its default.
    pub fn run(
        &self,
        module: &Module,
        values: &[(u32, &[u8])],
        settings: &Settings,
    ) -> Result<Module, ModuleError> {
        let mut by_id = HashMap::new();
        if let Some((id, _)) = values.iter().find(|&&(id, bytes)| by_id.insert(id, bytes).is_some()) {
            return Err(ModuleError::new(None, format!("SpecId {id} is given two values")));
        }
        self.pipeline.run_on_loaded(|| with_defaults(module.clone(), &by_id), settings)
    }

    /// The same, written with the ids that the settings ask for.
    pub fn run_to_words(
        &self,
        module: &Module,
        values: &[(u32, &[u8])],
        settings: &Settings,
    ) -> Result<Vec<u32>, ModuleError> {
        crate::run::write(self.run(module, values, settings)?, None, settings).map(Cow::into_owned)
    }
}

fn with_defaults(mut module: Module, values: &HashMap<u32, &[u8]>) -> Result<Module, ModuleError> {
    for id in module.children(section::GLOBALS).collect::<Vec<_>>() {
        if let Some((spec_id, bytes)) =
            spec_id(&module, id).and_then(|spec_id| values.get_key_value(&spec_id))
        {
            set_default(&mut module, id, bytes)
                .map_err(|cause| ModuleError::new(None, format!("cannot set SpecId {spec_id}: {cause}")))?;
        }
    }
    Ok(module)
}

fn spec_id(module: &Module, id: Id) -> Option<u32> {
    module.notes_newest_first(id).find_map(|note| match (module.op(note), module.literals(note)) {
        (Op::Decorate, &[decoration, spec_id]) if decoration == Decoration::SpecId.0 => Some(spec_id),
        _ => None,
    })
}

fn set_default(module: &mut Module, id: Id, bytes: &[u8]) -> Result<(), String> {
    let (ty, given) = (module.ty(id), bytes.len());
    let (op, literals) = match (module.op(id), module.inst(ty)) {
        (Op::SpecConstantTrue | Op::SpecConstantFalse, _) if !matches!(given, 1 | 4) => {
            return Err(format!("a bool takes 4 bytes or 1, not {given}"));
        }
        (Op::SpecConstantTrue | Op::SpecConstantFalse, _) => (
            if bytes.iter().any(|&byte| byte != 0) { Op::SpecConstantTrue } else { Op::SpecConstantFalse },
            Vec::new(),
        ),
        (Op::SpecConstant, Inst { op, literals: &[width @ (8 | 16 | 32 | 64), ref rest @ ..], .. }) => {
            if given != width as usize / 8 {
                return Err(format!("it takes {} bytes, not {given}", width / 8));
            }
            (Op::SpecConstant, literal_words(bytes, op == Op::TypeInt && rest == [1]))
        }
        _ => return Err("it is no scalar of 8, 16, 32 or 64 bits".to_owned()),
    };
    module.update(id, Inst { op, ty, args: &[], literals: &literals }).map_err(|error| error.to_string())
}

fn literal_words(native_bytes: &[u8], is_signed: bool) -> Vec<u32> {
    let mut bytes = native_bytes.to_vec();
    if cfg!(target_endian = "big") {
        bytes.reverse();
    }
    let is_negative = is_signed && bytes.last().is_some_and(|&top| top >= 0x80);
    bytes.resize(bytes.len().max(4), if is_negative { 0xFF } else { 0 });
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}
