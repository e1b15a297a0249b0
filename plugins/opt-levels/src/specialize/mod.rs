//! Gives specialization constants their values, and turns them into constants.

mod fold;
mod types;

pub use fold::fold_spec_constants;
use rustc_hash::FxHashMap;
use spvforge_plugin_api::grammar::NumberType;
use spvforge_plugin_api::prelude::*;

/// Sets the default values of specialization constants. Ids that the module lacks are passed over.
#[pass(preserves = ControlFlow, changes_results)]
pub fn set_spec_defaults(
    module: &mut Module,
    /// Pairs of a `SpecId` and a value, as in "0:7 1:true 2:-0.5".
    values: String,
    /// Each value is the constant's bits, as an unsigned number. For a bool, any but 0 is true.
    as_bits: bool,
) -> Result<()> {
    let values = parse_pairs(&values)?;
    for id in module.children(section::GLOBALS) {
        let Some(&[spec_id]) = module.decoration(id, Decoration::SpecId) else { continue };
        let Some(&text) = values.get(&spec_id) else { continue };
        let refuse = |cause: &str| Error::at(id, format!("SpecId {spec_id} cannot be `{text}`: {cause}"));
        let ty = module.ty(id);
        let word = if as_bits { if text == "0" { "false" } else { "true" } } else { text };
        match (module.op(id), word) {
            (Op::SpecConstant, _) => {
                let words = encode(&module.inst(ty), text, as_bits).map_err(|cause| refuse(&cause))?;
                module.update(id, Op::SpecConstant, ty, &[], &words);
            }
            (Op::SpecConstantTrue | Op::SpecConstantFalse, "true") => {
                module.update(id, Op::SpecConstantTrue, ty, &[], &[])
            }
            (Op::SpecConstantTrue | Op::SpecConstantFalse, "false") => {
                module.update(id, Op::SpecConstantFalse, ty, &[], &[])
            }
            (Op::SpecConstantTrue | Op::SpecConstantFalse, _) => {
                return Err(refuse("it is `true` or `false`"));
            }
            _ => return Err(refuse("it is no scalar")),
        }
    }
    Ok(())
}

fn encode(ty: &Inst<'_>, text: &str, as_bits: bool) -> Result<Literals, String> {
    let ty =
        NumberType::declared(ty.op, ty.literals).ok_or("its type is no known number of at most 64 bits")?;
    if as_bits {
        let bits = text.parse::<u64>().map_err(|_| "bits are a decimal number")?;
        let bits = bits & u64::MAX >> (64 - ty.width());
        // Reading it as hexadecimal extends the sign.
        let extended = ty.parse(&format!("{bits:#x}")).ok().filter(|_| !matches!(ty, NumberType::Float(_)));
        return Ok(ty.to_words(extended.unwrap_or(bits)).collect());
    }
    match (ty.parse(text), ty) {
        (Ok(bits), _) if ty.is_finite(bits) => Ok(ty.to_words(bits).collect()),
        (_, NumberType::Float(_)) => Err(format!("it is a finite float of {} bits", ty.width())),
        _ => Err(format!("it is {ty}")),
    }
}

fn parse_pairs(text: &str) -> Result<FxHashMap<u32, &str>> {
    let mut values = FxHashMap::default();
    for pair in text.split_whitespace() {
        let parsed = pair.split_once(':').filter(|(_, value)| !value.is_empty());
        let parsed = parsed.and_then(|(id, value)| Some((NumberType::U32.parse(id).ok()? as u32, value)));
        let (id, value) = parsed
            .ok_or_else(|| Error::new(format!("`{pair}` is not of the form `id:value`, as in `0:7`")))?;
        if values.insert(id, value).is_some() {
            return Err(Error::new(format!("SpecId {id} is given two values")));
        }
    }
    Ok(values)
}

/// Makes each scalar specialization constant a constant of its default value.
#[pass(preserves = ControlFlow, changes_results)]
pub fn freeze_spec_constants(module: &mut Module) -> Result<()> {
    for id in module.children(section::GLOBALS) {
        let inst = module.inst(id).to_owned();
        let op = match inst.op {
            Op::SpecConstant => Op::Constant,
            Op::SpecConstantTrue => Op::ConstantTrue,
            Op::SpecConstantFalse => Op::ConstantFalse,
            // Old front ends put specialization constants into these. Only a change renews the flag.
            Op::ConstantComposite
                if !inst.has(flag::CONSTANT) && inst.args.iter().all(|&part| module.is_constant(part)) =>
            {
                module.update(id, Op::SpecConstantComposite, inst.ty, &inst.args, &[]);
                Op::ConstantComposite
            }
            _ => continue,
        };
        module.update(id, op, inst.ty, &inst.args, &inst.literals);
        module.undecorate(id, Decoration::SpecId);
    }
    types::merge_equal(module);
    Ok(())
}
