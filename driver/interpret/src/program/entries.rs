//! What can be started: entry points, or in a library the exported functions.

use std::fmt;
use std::ops::RangeInclusive;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use spvforge_arithmetic::Rounding;
use spvforge_ir::grammar::{
    BuiltIn, Decoration, ExecutionMode, ExecutionModel, FunctionParameterAttribute, LinkageType, Op,
    Operands, StorageClass, Types as _, decode_text,
};
use spvforge_ir::{Id, Inst, section};

use super::Builder;
use super::notes::Notes;
use super::types::Field;
use crate::compute::FloatModes;
use crate::fault::Stop;

const INTERLOCKS: RangeInclusive<ExecutionMode> =
    ExecutionMode::PixelInterlockOrderedEXT..=ExecutionMode::ShadingRateInterlockUnorderedEXT;

pub struct Entry {
    /// `None` for an exported function.
    pub model: Option<ExecutionModel>,
    pub name: String,
    pub function: u32,
    pub group_size: Option<[u32; 3]>,
    /// Of a geometry shader.
    pub instances: u32,
    pub has_tiled_quads: bool,
    pub has_interlock: bool,
    pub float_modes: FloatModes,
    pub parameters: Vec<Parameter>,
    pub result: Rc<[Field]>,
    /// The numbers of the outputs that it lists.
    pub outputs: Vec<usize>,
    /// What it asks of the pipeline around it, which no run shows. Each completes "it …".
    pub requests: Vec<String>,
}

#[derive(PartialEq)]
pub enum Parameter {
    Value(Rc<[Field]>),
    Pointer { class: StorageClass, may_alias: bool },
}

impl Entry {
    pub fn is(&self, model: ExecutionModel) -> bool {
        self.model == Some(model)
    }

    pub fn is_mesh(&self) -> bool {
        self.is(ExecutionModel::MeshEXT) || self.is(ExecutionModel::MeshNV)
    }

    /// Whether all invocations write one set of outputs.
    pub fn shares_outputs(&self) -> bool {
        self.is_mesh() || self.is(ExecutionModel::TessellationControl) || self.is(ExecutionModel::TaskNV)
    }

    pub fn has_inputs_per_vertex(&self) -> bool {
        use ExecutionModel as Model;
        matches!(
            self.model,
            Some(Model::TessellationControl | Model::TessellationEvaluation | Model::Geometry)
        )
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.model {
            Some(model) => write!(f, "{model} {:?}", self.name),
            None => write!(f, "function {:?}", self.name),
        }
    }
}

impl Builder<'_> {
    pub(super) fn list_entries(&self) -> Result<Vec<Entry>, Stop> {
        let module = self.module;
        let insts = |section| module.children(section).map(|id| module.inst(id));
        let mut modes: FxHashMap<Id, Vec<Inst<'_>>> = FxHashMap::default();
        for mode in insts(section::EXECUTION_MODES)
            .filter(|mode| matches!(mode.op, Op::ExecutionMode | Op::ExecutionModeId))
        {
            modes.entry(mode.entry_point()).or_default().push(mode);
        }
        let fixed_size = self.size_constant().and_then(|size| self.constant_cells(size)?.first_chunk());
        let fixed_size = fixed_size.map(|cells| cells.map(|cell| cell.bits as u32));
        let mut entries = Vec::new();
        for point in insts(section::ENTRY_POINTS).filter(|point| point.op == Op::EntryPoint) {
            let name = decode_text(point.parameters()).unwrap_or_default();
            let mut entry = self.entry(Some(point.execution_model()), name, point.entry_point())?;
            modes
                .get(&point.entry_point())
                .into_iter()
                .flatten()
                .for_each(|&mode| self.learn_mode(&mut entry, mode));
            if !entry.is(ExecutionModel::TessellationControl) && entry.group_size.is_some()
                || entry.is(ExecutionModel::GLCompute)
            {
                entry.group_size = fixed_size.or(entry.group_size);
            }
            let listed =
                point.interface().iter().filter_map(|variable| self.global_numbers.get(variable).copied());
            entry.outputs =
                listed.filter(|&number| self.program.globals[number].class == StorageClass::Output).collect();
            let per_sample = entry.is(ExecutionModel::Fragment)
                && point.interface().iter().any(|&variable| self.is_per_sample(variable));
            entry.requests.extend(per_sample.then(|| "runs for each sample".into()));
            entries.push(entry);
        }
        if entries.is_empty() {
            for function in
                module.children(section::FUNCTIONS).filter(|id| self.function_numbers.contains_key(id))
            {
                if let Some((name, LinkageType::Export)) = module.linkage(function) {
                    entries.push(self.entry(None, name, function)?);
                }
            }
        }
        Ok(entries)
    }

    fn is_per_sample(&self, variable: Id) -> bool {
        let module = self.module;
        let notes =
            module.notes(variable).chain(module.notes(module.without_arrays(self.data_type(variable))));
        module.inst(variable).storage_class() == StorageClass::Input
            && notes.into_iter().any(|note| match (note.decoration(), note.parameters()) {
                (Decoration::BuiltIn, &[which]) => {
                    matches!(BuiltIn(which), BuiltIn::SampleId | BuiltIn::SamplePosition)
                }
                (decoration, _) => decoration == Decoration::Sample,
            })
    }

    /// The constant that overrides each entry point's size.
    fn size_constant(&self) -> Option<Id> {
        let is_size = |&id: &Id| {
            !self.module.op(id).is_variable()
                && self.module.number(id, Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize.0)
        };
        self.module.children(section::GLOBALS).find(is_size)
    }

    pub(super) fn group_widths(&self) -> Vec<Id> {
        let modes = self.module.children(section::EXECUTION_MODES).map(|id| self.module.inst(id));
        let stated = modes.filter_map(|mode| match (mode.op, mode.args) {
            (Op::ExecutionModeId, &[_, width, _, _])
                if mode.execution_mode() == ExecutionMode::LocalSizeId =>
            {
                Some(width)
            }
            _ => None,
        });
        stated.chain(self.size_constant().and_then(|size| self.module.args(size).first().copied())).collect()
    }

    fn entry(&self, model: Option<ExecutionModel>, name: String, function: Id) -> Result<Entry, Stop> {
        let module = self.module;
        let parameter = |id: Id| match module.storage_class(module.ty(id)) {
            Some(class) => {
                let is_alone = module.has_attribute(id, FunctionParameterAttribute::NoAlias)
                    || module.is_decorated(id, Decoration::Restrict);
                Ok(Parameter::Pointer {
                    class,
                    may_alias: class == StorageClass::CrossWorkgroup && !is_alone,
                })
            }
            None => self.fields_of(id).map(Parameter::Value),
        };
        let parameters = module.children(function).filter(|&id| module.op(id) == Op::FunctionParameter);
        Ok(Entry {
            model,
            name,
            function: *self
                .function_numbers
                .get(&function)
                .ok_or(Stop::Unsupported("an entry point without a body"))?,
            group_size: None,
            instances: 1,
            has_tiled_quads: false,
            has_interlock: false,
            float_modes: FloatModes::default(),
            parameters: parameters.map(parameter).collect::<Result<_, _>>()?,
            result: self.fields_of(function)?,
            outputs: Vec::new(),
            requests: Vec::new(),
        })
    }

    fn learn_mode(&self, entry: &mut Entry, mode: Inst<'_>) {
        let integer = |id| self.integer(id).unwrap_or(0) as u32;
        let floats = &mut entry.float_modes;
        match (mode.execution_mode(), mode.parameters(), mode.args) {
            (ExecutionMode::LocalSize, &[x, y, z], _) => entry.group_size = Some([x, y, z]),
            (ExecutionMode::LocalSizeId, _, &[_, x, y, z]) => entry.group_size = Some([x, y, z].map(integer)),
            (ExecutionMode::OutputVertices, &[count], _)
                if entry.model == Some(ExecutionModel::TessellationControl) =>
            {
                entry.group_size = Some([count, 1, 1]);
            }
            (ExecutionMode::Invocations, &[count], _) => entry.instances = count.max(1),
            (ExecutionMode::DerivativeGroupQuadsKHR, ..) => entry.has_tiled_quads = true,
            (ExecutionMode::DenormFlushToZero, &[width], _) => {
                floats.flushes[FloatModes::place(width)] = true
            }
            (ExecutionMode::RoundingModeRTZ, &[width], _) => {
                floats.rounding[FloatModes::place(width)] = Rounding::TowardZero
            }
            (ExecutionMode::RoundingModeRTPINTEL, &[width], _) => {
                floats.rounding[FloatModes::place(width)] = Rounding::Up
            }
            (ExecutionMode::RoundingModeRTNINTEL, &[width], _) => {
                floats.rounding[FloatModes::place(width)] = Rounding::Down
            }
            (ExecutionMode::FPFastMathDefault, _, &[_, ty, bits]) => {
                let scalar = self.program.types.scalar(self.program.types.of(self.module, ty));
                floats.fast_math[FloatModes::place(scalar.map_or(0, |scalar| scalar.width.into()))] =
                    integer(bits);
            }
            (which, ..) if INTERLOCKS.contains(&which) => {
                entry.has_interlock = true;
                entry.requests.push(format!("has the mode {which}"));
            }
            // These modes of the core say how primitives and fragments are made and tested.
            (which, parameters, _)
                if which.0 <= ExecutionMode::OutputTriangleStrip.0 && !entry.is(ExecutionModel::Kernel) =>
            {
                let numbers = String::from_iter(parameters.iter().map(|number| format!(" {number}")));
                entry.requests.push(format!("has the mode {which}{numbers}"));
            }
            _ => {}
        }
    }
}
