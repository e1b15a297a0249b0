//! Which execution modes each kernel's metadata asks for.

use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::decode_text;
use spvforge_plugin_api::metadata::{Metadata, Owner};
use spvforge_plugin_api::prelude::*;

use crate::modes::Modes;
use crate::nodes::{Node, word};
use crate::requirements::NAMED_SUBGROUP_SIZE;
use crate::vector_compute;

const SIZES: [(&str, ExecutionMode); 3] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint),
    ("max_work_group_size", ExecutionMode::MaxWorkgroupSizeINTEL),
];
const NUMBERS: [(&str, ExecutionMode); 3] = [
    ("max_global_work_dim", ExecutionMode::MaxWorkDimINTEL),
    ("num_simd_work_items", ExecutionMode::NumSIMDWorkitemsINTEL),
    ("scheduler_target_fmax_mhz", ExecutionMode::SchedulerTargetFmaxMhzINTEL),
];
/// Each with the option that its literal stands for.
const INTERFACES: [(&str, &str, ExecutionMode); 2] = [
    ("streaming", "stall_free_return", ExecutionMode::StreamingInterfaceINTEL),
    ("csr", "wait_for_done_write", ExecutionMode::RegisterMapInterfaceINTEL),
];
/// In the order of their codes.
const HINTED_TYPES: [&str; 7] = ["i8", "i16", "i32", "i64", "half", "float", "double"];
const PRIMARY_SUBGROUP_SIZE: u32 = 0;

pub struct Kernel {
    pub function: Id,
    pub entry_point: Id,
    pub name: String,
    pub modes: Modes,
}

impl Kernel {
    pub fn all(module: &Module) -> Vec<Kernel> {
        let kernel = |entry: Inst<'_>| Kernel {
            function: entry.entry_point(),
            entry_point: entry.id,
            name: decode_text(entry.parameters()).unwrap_or_default(),
            modes: Modes::default(),
        };
        module
            .entry_points()
            .filter(|entry| entry.execution_model() == ExecutionModel::Kernel)
            .map(kernel)
            .collect()
    }

    pub fn blame(&self, error: Error) -> Error {
        Error::new(format!("in kernel `{}`: {error}", self.name))
    }

    pub fn read_metadata(&mut self, module: &Module) -> Result<()> {
        let (modes, node) = (&mut self.modes, |name| Node::one(module, self.function, name));
        for (name, mode) in SIZES {
            if let Some(node) = node(name)? {
                let sizes = node.words().filter(|sizes| (1..=3).contains(&sizes.len()));
                let mut sizes = sizes.ok_or_else(|| node.refuse("one to three 32-bit numbers"))?;
                if mode == ExecutionMode::LocalSize && sizes.contains(&0) {
                    return Err(node.refuse("sizes above zero"));
                }
                sizes.resize(3, 1);
                modes.add(mode, &sizes)?;
            }
        }
        for (name, mode) in NUMBERS {
            if let Some(node) = node(name)? {
                modes.add(mode, &node.numbers::<1>()?)?;
            }
        }
        if let Some(node) = node("vec_type_hint")? {
            modes.add(
                ExecutionMode::VecTypeHint,
                &[type_hint(&node).ok_or_else(|| node.refuse("a value of a number's type"))?],
            )?;
        }
        if let Some(node) = node("reqd_sub_group_size")? {
            modes.add(ExecutionMode::SubgroupSize, &node.numbers::<1>()?)?;
        } else if let Some(node) = node("intel_reqd_sub_group_size")? {
            let size = node.numbers()?;
            if size == [u32::MAX] {
                modes.add(NAMED_SUBGROUP_SIZE, &[PRIMARY_SUBGROUP_SIZE])?;
            }
            modes.add(ExecutionMode::SubgroupSize, &size)?;
        }
        if node("no_global_work_offset")?.is_some() {
            modes.add(ExecutionMode::NoGlobalOffsetINTEL, &[])?;
        }
        if let Some(node) = node("ip_interface")? {
            let words = node.texts()?;
            for (_, option, mode) in INTERFACES.into_iter().filter(|(name, ..)| words.contains(name)) {
                modes.add(mode, &[words.contains(&option).into()])?;
            }
        }
        vector_compute::read_attributes(module, self.function, modes)
    }
}

fn type_hint(node: &Node) -> Option<u32> {
    let ty = match node.operands()?.first()? {
        Metadata::Constant { ty, .. } => ty.clone(),
        Metadata::Integer { width, .. } => format!("i{width}"),
        _ => return None,
    };
    let (lanes, scalar) = match ty.strip_prefix('<').and_then(|ty| ty.strip_suffix('>')?.split_once(" x ")) {
        Some((lanes, scalar)) => {
            (lanes.parse().ok().filter(|lanes| matches!(lanes, 2 | 3 | 4 | 8 | 16))?, scalar)
        }
        None => (0, &ty[..]),
    };
    Some(lanes << 16 | HINTED_TYPES.iter().position(|&known| known == scalar)? as u32)
}

/// An entry of `!spirv.ExecutionMode`.
pub struct StatedMode {
    pub function: String,
    pub mode: ExecutionMode,
    pub literals: Vec<u32>,
}

/// Returns those that name a function which is no kernel.
pub fn read_stated_modes(module: &Module, kernels: &mut [Kernel]) -> Result<Vec<StatedMode>> {
    let positions: FxHashMap<String, usize> =
        kernels.iter().map(|kernel| kernel.name.clone()).zip(0..).collect();
    let mut elsewhere = Vec::new();
    for node in Node::all(module, Owner::Module, "spirv.ExecutionMode")? {
        let refuse = || node.refuse("a function, a mode and its 32-bit operands");
        let Some([Metadata::Symbol(name), numbers @ ..]) = node.operands() else { return Err(refuse()) };
        let words: Vec<u32> = numbers.iter().map(word).collect::<Option<_>>().ok_or_else(refuse)?;
        let (&mode, literals) = words.split_first().ok_or_else(refuse)?;
        let mode = ExecutionMode(mode);
        match positions.get(name).map(|&position| &mut kernels[position]) {
            Some(kernel) => kernel.modes.add(mode, literals).map_err(|error| kernel.blame(error))?,
            None => elsewhere.push(StatedMode { function: name.clone(), mode, literals: literals.to_vec() }),
        }
    }
    Ok(elsewhere)
}
