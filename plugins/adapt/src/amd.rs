//! AMD's extensions for ballots, cube maps, time and three-way minima, in terms that any driver has.

use spvforge_plugin_api::prelude::*;

use crate::support::{remove_extension, require_all_editable, require_version};

const BALLOT: &str = "SPV_AMD_shader_ballot";
const SETS: [ExtSet; 3] = [ExtSet::AmdShaderBallot, ExtSet::AmdGcnShader, ExtSet::AmdShaderTrinaryMinmax];
const GROUP_OPERATIONS: [(Op, Op); 8] = [
    (Op::GroupIAddNonUniformAMD, Op::GroupNonUniformIAdd),
    (Op::GroupFAddNonUniformAMD, Op::GroupNonUniformFAdd),
    (Op::GroupFMinNonUniformAMD, Op::GroupNonUniformFMin),
    (Op::GroupUMinNonUniformAMD, Op::GroupNonUniformUMin),
    (Op::GroupSMinNonUniformAMD, Op::GroupNonUniformSMin),
    (Op::GroupFMaxNonUniformAMD, Op::GroupNonUniformFMax),
    (Op::GroupUMaxNonUniformAMD, Op::GroupNonUniformUMax),
    (Op::GroupSMaxNonUniformAMD, Op::GroupNonUniformSMax),
];

/// Replaces `SPV_AMD_shader_ballot`, `SPV_AMD_gcn_shader` and `SPV_AMD_shader_trinary_minmax` by Khronos' instructions.
#[pass(preserves = ControlFlow, changes_results, sees_everything)]
pub fn replace_amd(module: &mut Module) -> Result<()> {
    let names = SETS.map(|set| set.import_name().unwrap_or_default());
    // glslang may import a set without declaring its extension.
    let is_imported =
        module.insts(section::IMPORTS).any(|import| SETS.contains(&module.import_set(import.id)));
    if !is_imported && !names.iter().any(|name| module.has_extension(name)) {
        return Ok(());
    }
    require_all_editable(module)?;
    module.rewrite(GROUP_OPERATIONS.map(|(amd, _)| amd), |b, inst| {
        need_subgroups(b, &[Capability::GroupNonUniformArithmetic])?;
        let op = GROUP_OPERATIONS.iter().find(|(amd, _)| *amd == inst.op).map_or(inst.op, |&(_, core)| core);
        b.update(inst.id, op, inst.ty, &inst.args, &inst.literals);
        Ok(Rewrite::Keep)
    })?;
    module.rewrite([Op::ExtInst], |b, inst| {
        let (set, operands) = (b.import_set(inst.set()), inst.ext_operands());
        let Some(name) =
            set.instruction(inst.instruction()).filter(|_| SETS.contains(&set)).map(|known| known.name())
        else {
            return Ok(Rewrite::Keep);
        };
        Ok(Rewrite::Replace(match (name, operands) {
            ("TimeAMD", []) => read_clock(b, inst.ty),
            ("CubeFaceIndexAMD", &[direction]) => Cube::of(b, direction).face(b),
            ("CubeFaceCoordAMD", &[direction]) => Cube::of(b, direction).coordinates(b, inst.ty),
            ("MbcntAMD", &[mask]) => count_below(b, inst.ty, mask)?,
            ("WriteInvocationAMD", &[input, written, invocation]) => {
                let own = own_invocation(b, &[])?;
                let is_chosen = b.compare(Op::IEqual, own, invocation);
                b.select(is_chosen, written, input)
            }
            ("SwizzleInvocationsAMD", &[data, offsets]) => {
                swizzle(b, data, |b, own| in_quad(b, own, offsets))?
            }
            ("SwizzleInvocationsMaskedAMD", &[data, masks]) => {
                swizzle(b, data, |b, own| masked(b, own, masks))?
            }
            (_, &[x, y, z]) if set == ExtSet::AmdShaderTrinaryMinmax => of_three(b, inst.ty, name, [x, y, z]),
            _ => {
                return Err(Error::at(inst.id, format!("{name} has other operands than its extension says")));
            }
        }))
    })?;

    for import in module.children(section::IMPORTS) {
        if SETS.contains(&module.import_set(import)) && module.use_count(import) == 0 {
            module.remove(import);
        }
    }
    // The extension is also what allows a shader the instructions of `Groups`.
    let keeps_groups = module.code().any(|inst| inst.op.capabilities() == [Capability::Groups]);
    names
        .into_iter()
        .filter(|&name| name != BALLOT || !keeps_groups)
        .for_each(|name| remove_extension(module, name));
    for id in module.children(section::CAPABILITIES) {
        if module.literals(id) == [Capability::Groups.0] && !keeps_groups && module.is_shader() {
            module.remove(id);
        }
    }
    Ok(())
}

fn need_subgroups(module: &mut Module, capabilities: &[Capability]) -> Result<()> {
    capabilities
        .iter()
        .chain([&Capability::GroupNonUniform])
        .for_each(|&capability| module.add_capability(capability));
    require_version(module, 3, "a subgroup operation")
}

/// As unsigned words.
fn load_built_in(b: &mut Builder<'_>, built_in: BuiltIn, lanes: u32) -> Id {
    let word = b.int_type(32, false);
    let ty = b.vector_type(word, lanes);
    let variable = b.add_built_in(built_in, ty);
    if b.entry_points().all(|entry| entry.execution_model() == ExecutionModel::Fragment)
        && !b.has_decoration(variable, Decoration::Flat)
    {
        b.decorate(variable, Decoration::Flat, &[]);
    }
    b.load(variable)
}

fn own_invocation(b: &mut Builder<'_>, capabilities: &[Capability]) -> Result<Id> {
    need_subgroups(b, capabilities)?;
    let (own, word) = (load_built_in(b, BuiltIn::SubgroupLocalInvocationId, 1), b.int_type(32, false));
    Ok(b.bitcast(word, own))
}

fn with(b: &mut Builder<'_>, op: Op, value: Id, constant: u32) -> Id {
    let constant = b.uint(constant);
    b.binary(op, value, constant)
}

fn in_quad(b: &mut Builder<'_>, own: Id, offsets: Id) -> Id {
    let (place, first) = (with(b, Op::BitwiseAnd, own, 3), with(b, Op::BitwiseAnd, own, !3));
    let lane = b.type_of(offsets).component_type();
    let offset = b.emit(Op::VectorExtractDynamic, lane, &[offsets, place], &[]);
    b.binary(Op::IAdd, first, offset)
}

/// The masks act within each 32 invocations.
fn masked(b: &mut Builder<'_>, own: Id, masks: Id) -> Id {
    let [and, or, xor] = [0, 1, 2].map(|lane| b.extract(masks, &[lane]));
    let and = with(b, Op::BitwiseOr, and, !31);
    [(Op::BitwiseAnd, and), (Op::BitwiseOr, or), (Op::BitwiseXor, xor)]
        .into_iter()
        .fold(own, |id, (op, mask)| b.binary(op, id, mask))
}

/// The data of another invocation, or zero if that is not active.
fn swizzle(b: &mut Builder<'_>, data: Id, choose: impl FnOnce(&mut Builder<'_>, Id) -> Id) -> Result<Id> {
    let own = own_invocation(b, &[Capability::GroupNonUniformBallot, Capability::GroupNonUniformShuffle])?;
    let (source, scope, yes) = (choose(b, own), b.uint(Scope::Subgroup.0), b.boolean(true));
    let (ty, word, boolean) = (b.ty(data), b.ty(own), b.ty(yes));
    let ballot = b.vector_type(word, 4);
    let active = b.emit(Op::GroupNonUniformBallot, ballot, &[scope, yes], &[]);
    let is_active = b.emit(Op::GroupNonUniformBallotBitExtract, boolean, &[scope, active, source], &[]);
    let (value, zero) = (b.emit(Op::GroupNonUniformShuffle, ty, &[scope, data, source], &[]), b.zero(ty));
    Ok(b.select(is_active, value, zero))
}

fn count_below(b: &mut Builder<'_>, ty: Id, mask: Id) -> Result<Id> {
    need_subgroups(b, &[Capability::GroupNonUniformBallot])?;
    let (below, word) = (load_built_in(b, BuiltIn::SubgroupLtMask, 4), b.int_type(32, false));
    let words = b.type_of(mask).numeric().map_or(1, |numeric| numeric.width / 32);
    let split = b.vector_type(word, words);
    let (mask, zero) = (b.bitcast(split, mask), b.zero(ty));
    Ok((0..words).fold(zero, |sum, lane| {
        let (bits, below) =
            (if words == 1 { mask } else { b.extract(mask, &[lane]) }, b.extract(below, &[lane]));
        let both = b.binary(Op::BitwiseAnd, bits, below);
        let count = b.emit(Op::BitCount, ty, &[both], &[]);
        b.binary(Op::IAdd, sum, count)
    }))
}

fn read_clock(b: &mut Builder<'_>, ty: Id) -> Id {
    b.add_extension("SPV_KHR_shader_clock");
    b.add_capability(Capability::ShaderClockKHR);
    let scope = b.uint(Scope::Subgroup.0);
    b.emit(Op::ReadClockKHR, ty, &[scope], &[])
}

fn call(b: &mut Builder<'_>, function: Math, ty: Id, operands: &[Id]) -> Id {
    b.call_math(function, ty, operands).expect("GLSL has minima, maxima and magnitudes")
}

/// `name` is such as `UMid3AMD`.
fn of_three(b: &mut Builder<'_>, ty: Id, name: &str, [x, y, z]: [Id; 3]) -> Id {
    let (min, max) = match &name[..1] {
        "F" => (Math::FMin, Math::FMax),
        "U" => (Math::UMin, Math::UMax),
        _ => (Math::SMin, Math::SMax),
    };
    if name.contains("Mid") {
        let (low, high) = (call(b, min, ty, &[y, z]), call(b, max, ty, &[y, z]));
        let raised = call(b, max, ty, &[x, low]);
        return call(b, min, ty, &[raised, high]);
    }
    let function = if name.contains("Min") { min } else { max };
    [y, z].into_iter().fold(x, |so_far, next| call(b, function, ty, &[so_far, next]))
}

/// A direction, and the face of a cube that it points to. A tie goes to z, then to y.
struct Cube {
    lanes: [Id; 3],
    is_negative: [Id; 3],
    is_z: Id,
    y_beats_x: Id,
    major: Id,
}

impl Cube {
    fn of(b: &mut Builder<'_>, direction: Id) -> Self {
        let lanes = [0, 1, 2].map(|lane| b.extract(direction, &[lane]));
        let float = b.ty(lanes[0]);
        let ([x, y, z], zero) = (lanes.map(|lane| call(b, Math::FAbs, float, &[lane])), b.zero(float));
        let across = call(b, Math::FMax, float, &[x, y]);
        Self {
            lanes,
            is_negative: lanes.map(|lane| b.compare(Op::FOrdLessThan, lane, zero)),
            is_z: b.compare(Op::FOrdGreaterThanEqual, z, across),
            y_beats_x: b.compare(Op::FOrdGreaterThanEqual, y, x),
            major: call(b, Math::FMax, float, &[z, across]),
        }
    }

    fn by_axis(&self, b: &mut Builder<'_>, [x, y, z]: [Id; 3]) -> Id {
        let across = b.select(self.y_beats_x, y, x);
        b.select(self.is_z, z, across)
    }

    fn face(&self, b: &mut Builder<'_>) -> Id {
        let float = b.ty(self.major);
        let faces = [0, 1, 2].map(|axis| {
            let [positive, negative] = [0, 1].map(|side| b.splat(float, 2 * axis as i64 + side));
            b.select(self.is_negative[axis], negative, positive)
        });
        self.by_axis(b, faces)
    }

    fn coordinates(&self, b: &mut Builder<'_>, ty: Id) -> Id {
        let ([x, _, z], [below_x, below_y, below_z]) = (self.lanes, self.is_negative);
        let [minus_x, minus_y, minus_z] = self.lanes.map(|lane| b.unary(Op::FNegate, lane));
        let across = [b.select(below_x, z, minus_z), x, b.select(below_z, minus_x, x)];
        let down = [minus_y, b.select(below_y, minus_z, z), minus_y];
        let parts = [across, down].map(|choices| self.by_axis(b, choices));
        let (point, edge) = (b.construct(ty, &parts), b.binary(Op::FAdd, self.major, self.major));
        let (edge, half) = (b.broadcast(edge, 2), b.splat_float(ty, 0.5));
        let centred = b.binary(Op::FDiv, point, edge);
        b.binary(Op::FAdd, centred, half)
    }
}
