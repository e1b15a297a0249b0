//! Checks one grammar's instructions and enumerants, and looks up the names in them.

use std::collections::HashMap;

use serde_json::Value as Json;
use spvforge_grammar::{Capability, Category, ExtSet, Op, OpClass, OperandKind, OperandSpec, Quantifier};
use spvforge_ir::flag::{CONVERGENT, GUARDED, READS, WRITES};
use spvforge_ir::{Declared, DeclaredEnumerant, Meaning, Needs};

use super::json::{self, Effect, Grammar, Instruction};
use crate::suggest;

/// Khronos keeps the lower ones for the core, and the last stands for all that are unknown.
const OPCODES: std::ops::RangeInclusive<u32> = 4096..=0xFFFE;

type Outcome<T> = Result<T, String>;

/// Those that the grammars declare. One grammar may need another's.
pub fn capabilities<'g>(grammars: impl Iterator<Item = &'g Grammar>) -> HashMap<&'g str, Capability> {
    let kinds = grammars.flat_map(|grammar| &grammar.operand_kinds).filter(|kind| kind.kind == "Capability");
    let values = kinds.flat_map(|kind| &kind.enumerants);
    values.filter_map(|value| Some((&*value.enumerant, Capability(value.number()?)))).collect()
}

pub struct Reader<'g> {
    pub grammar: &'g Grammar,
    pub capabilities: &'g HashMap<&'g str, Capability>,
}

/// What the built-in grammar has under the same name and number is passed over, so a drop outlives our learning it.
impl Reader<'_> {
    pub fn instructions(&self) -> Outcome<Vec<Declared>> {
        let set = self.grammar.import.as_deref().map(ExtSet::from_import_name);
        let is_built_in = |inst: &&Instruction| match set {
            Some(set) => {
                set.instruction_named(&inst.opname).is_some_and(|known| known.number() == inst.opcode)
            }
            None => Op::from_name(without_op(&inst.opname)).is_some_and(|op| u32::from(op.0) == inst.opcode),
        };
        let own = self.grammar.instructions.iter().filter(|inst| !is_built_in(inst));
        own.map(|inst| self.instruction(inst, set).map_err(|cause| format!("`{}`: {cause}", inst.opname)))
            .collect()
    }

    fn instruction(&self, inst: &Instruction, set: Option<ExtSet>) -> Outcome<Declared> {
        let name = check_name(if set.is_some() { &inst.opname } else { without_op(&inst.opname) })?;
        check_number(inst, name, set)?;
        let (has_result, written) = match &inst.operands[..] {
            all if set.is_some() => (true, all),
            [ty, result, rest @ ..] if ty.kind == "IdResultType" && result.kind == "IdResult" => (true, rest),
            all => (false, all),
        };
        let is_for_functions =
            !matches!(inst.class.as_deref(), Some("Type-Declaration" | "Constant-Creation"));
        require(
            is_for_functions && written.iter().all(|operand| !operand.kind.starts_with("IdResult")),
            "it must be for use in functions, and begin with `IdResultType` and `IdResult` or have neither",
        )?;
        let operands = self.operands(written)?;
        let is_commutative =
            inst.effects.as_ref().is_some_and(|effects| effects.contains(&Effect::Commutative));
        let ids =
            operands.iter().take_while(|it| it.kind.is_id() && it.quantifier == Quantifier::One).count();
        require(!is_commutative || ids >= 2, "to be commutative it must begin with two ids")?;
        let effects = inst.effects.as_deref().map_or(Ok(READS | WRITES | CONVERGENT | GUARDED), effects)?;
        require(has_result || effects & WRITES != 0, "without a result it does nothing, unless it `writes`")?;
        let mut meaning = Vec::new();
        if let Some(expression) = &inst.meaning {
            require(
                effects & !GUARDED == 0 && ids == operands.len(),
                "to have a meaning it must be pure, and take only ids",
            )?;
            let names =
                written.iter().map(|operand| operand.name.as_deref().unwrap_or_default().trim_matches('\''));
            add_meaning(expression, &Vec::from_iter(names), &mut meaning)?;
        }
        Ok(Declared {
            name: name.to_owned(),
            set: self.grammar.import.clone(),
            number: inst.opcode,
            has_result,
            operands,
            effects,
            is_commutative,
            needs: self.needs(&inst.capabilities, &inst.extensions)?,
            meaning,
        })
    }

    pub fn enumerants(&self) -> Outcome<Vec<DeclaredEnumerant>> {
        let mut all = Vec::new();
        for written in &self.grammar.operand_kinds {
            let kind = built_in_kind(&written.kind);
            for value in &written.enumerants {
                all.extend(
                    self.enumerant(kind, value).map_err(|cause| format!("`{}`: {cause}", value.enumerant))?,
                );
            }
        }
        Ok(all)
    }

    fn enumerant(
        &self,
        kind: Option<OperandKind>,
        written: &json::Enumerant,
    ) -> Outcome<Option<DeclaredEnumerant>> {
        let value = written.number().ok_or("its value must be a number of 32 bits")?;
        let Some(kind) = kind else {
            return require(written.parameters.is_empty(), "a value of a new kind cannot have parameters")
                .map(|()| None);
        };
        match (kind.enumerant_named(&written.enumerant), kind.enumerant(value)) {
            (Some(named), _) if named.value() == value => return Ok(None),
            (Some(known), _) | (_, Some(known)) => {
                return Err(format!("SPIR-V has {kind} {} as `{}`", known.value(), known.name()));
            }
            _ => {
                require(kind.category() == Category::ValueEnum, "a mask of SPIR-V cannot be given more bits")?
            }
        }
        Ok(Some(DeclaredEnumerant {
            kind,
            name: check_name(&written.enumerant)?.to_owned(),
            value,
            parameters: self.operands(&written.parameters)?,
            needs: self.needs(&written.capabilities, &written.extensions)?,
        }))
    }

    /// A kind of the grammar's own is a plain number.
    fn operands(&self, written: &[json::Operand]) -> Outcome<Vec<OperandSpec>> {
        use OperandKind as K;
        let operand = |written: &json::Operand| {
            let is_own = self.grammar.operand_kinds.iter().any(|own| own.kind == written.kind);
            let kind =
                built_in_kind(&written.kind).or(is_own.then_some(K::LiteralInteger)).ok_or_else(|| {
                    format!(
                        "unknown kind of operand `{}`; {}",
                        written.kind,
                        suggest::hint(&written.kind, K::ALL.map(K::name))
                    )
                })?;
            let needs_context = [
                K::LiteralContextDependentNumber,
                K::LiteralExtInstInteger,
                K::LiteralSpecConstantOpInteger,
                K::PairLiteralIntegerIdRef,
            ];
            require(!needs_context.contains(&kind), &format!("only a core instruction can take a {kind}"))?;
            let quantifier = written.quantifier.map_or(Quantifier::One, |quantifier| match quantifier {
                json::Quantifier::Optional => Quantifier::Optional,
                json::Quantifier::Many => Quantifier::Many,
            });
            Ok(OperandSpec { kind, quantifier })
        };
        let operands: Vec<OperandSpec> = written.iter().map(operand).collect::<Outcome<_>>()?;
        let is_in_order = operands.is_sorted_by(|one, next| {
            one.quantifier == Quantifier::One
                || one.quantifier == Quantifier::Optional && next.quantifier != Quantifier::One
        });
        require(is_in_order, "optional operands must come last, and one that repeats after those")
            .map(|()| operands)
    }

    fn needs(&self, capabilities: &[String], extensions: &[String]) -> Outcome<Needs> {
        let find = |name: &String| {
            let found = Capability::from_name(name).or(self.capabilities.get(&**name).copied());
            found.ok_or_else(|| format!("no grammar declares the capability `{name}`"))
        };
        Ok(Needs {
            capabilities: capabilities.iter().map(find).collect::<Outcome<_>>()?,
            extensions: extensions.to_vec(),
        })
    }
}

fn require(holds: bool, rule: &str) -> Outcome<()> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn without_op(name: &str) -> &str {
    name.strip_prefix("Op").unwrap_or(name)
}

fn built_in_kind(name: &str) -> Option<OperandKind> {
    OperandKind::ALL.into_iter().find(|kind| kind.name() == name)
}

fn check_name(name: &str) -> Outcome<&str> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    require(is_word, "a name is a letter, and then letters, digits and `_`").map(|()| name)
}

fn check_number(inst: &Instruction, name: &str, set: Option<ExtSet>) -> Outcome<()> {
    let Some(set) = set else {
        let known =
            Op::from_name(name).or(u16::try_from(inst.opcode).ok().map(Op).filter(|op| op.is_known()));
        let hint = "an extended set needs the key `import`";
        return match known {
            Some(op) => Err(format!("SPIR-V has opcode {} as `{op}`; {hint}", op.0)),
            None => {
                require(OPCODES.contains(&inst.opcode), &format!("an opcode is from 4096 to 65534; {hint}"))
            }
        };
    };
    require(
        matches!(set, ExtSet::Unknown | ExtSet::OtherNonSemantic),
        "a built-in set cannot be given more instructions",
    )
}

fn effects(written: &[Effect]) -> Outcome<u32> {
    let flags = written.iter().fold(0, |flags, effect| {
        flags
            | match effect {
                Effect::Pure | Effect::Commutative => 0,
                Effect::Guarded => GUARDED,
                Effect::Reads => READS | GUARDED,
                Effect::Writes => READS | WRITES | GUARDED,
                // The active set can shrink inside a block, at a demote.
                Effect::Convergent => READS | CONVERGENT | GUARDED,
            }
    });
    let is_clear = written.contains(&Effect::Pure) == (flags & READS == 0);
    require(is_clear, "its effects are either `pure`, or some of `reads`, `writes` and `convergent`")
        .map(|()| flags)
}

/// The JSON reader bounds the depth.
fn add_meaning(expression: &Json, operands: &[&str], steps: &mut Vec<Meaning>) -> Outcome<()> {
    let unclear =
        || format!("in its meaning, {expression} is no operand, no integer and no core arithmetic on those");
    let step = match expression {
        Json::String(name) => operands.iter().position(|operand| operand == name).map(Meaning::Operand),
        Json::Number(number) => number.as_i64().map(Meaning::Integer),
        Json::Array(parts) => {
            let (head, args) = parts.split_first().ok_or_else(unclear)?;
            args.iter().try_for_each(|arg| add_meaning(arg, operands, steps))?;
            let computes = |op: &Op| {
                matches!(op.class(), OpClass::Arithmetic | OpClass::Bit | OpClass::RelationalAndLogical)
                    && op.operands().len() == args.len()
                    && op.operands().iter().all(|operand| operand.kind.is_id())
            };
            head.as_str()
                .map(without_op)
                .and_then(Op::from_name)
                .filter(computes)
                .map(|op| Meaning::Apply(op, args.len()))
        }
        _ => None,
    };
    steps.push(step.ok_or_else(unclear)?);
    Ok(())
}
