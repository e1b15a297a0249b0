//! A rule as the identity that it states, for remarks and tables.

use std::fmt::{self, Display, Formatter};

use spvforge_grammar::Op;

use super::{Head, Rule, Term};

/// Such as `(x * c1) * c2 → x * (c1 * c2)`. Guards and conditions are left out.
impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write_tree(f, &mut &*self.patterns[0], false)?;
        f.write_str(" → ")?;
        self.write_tree(f, &mut &*self.result, false)
    }
}

/// What stands before each operand but the first.
fn infix(head: Head) -> Option<[&'static str; 2]> {
    let sign = match head {
        Head::Core(Op::Select) => return Some([" ? ", " : "]),
        Head::Core(Op::FAdd) => " + ",
        Head::Core(Op::FSub) => " - ",
        Head::Core(Op::FMul) => " * ",
        Head::Core(Op::FDiv) => " / ",
        Head::Core(Op::FOrdEqual) => " == ",
        Head::Core(Op::FOrdLessThan) => " < ",
        Head::Core(Op::FOrdGreaterThan) => " > ",
        Head::Compare { .. } => " cmp ",
        _ => return None,
    };
    Some([sign; 2])
}

impl Rule {
    fn write_tree(&self, f: &mut Formatter<'_>, terms: &mut &[Term], is_operand: bool) -> fmt::Result {
        let name_of = |slot: u8| self.names.get(usize::from(slot)).copied().unwrap_or("?");
        let (head, arity, name) = match *terms.split_off_first().ok_or(fmt::Error)? {
            Term::Apply { head, arity, name, .. } => (head, usize::from(arity), name),
            Term::Variable(slot) | Term::Constant(slot) | Term::Scalar(slot) | Term::ScalarConstant(slot) => {
                return f.write_str(name_of(slot));
            }
            Term::Any => return f.write_str("_"),
            Term::Int(value) => return value.fmt(f),
            Term::Float(value) => return value.fmt(f),
            Term::Bool(value) => return value.fmt(f),
            Term::Computed(_) => return f.write_str("constant"),
        };
        let has_brackets = is_operand && (name.is_some() || infix(head).is_some());
        f.write_str(if has_brackets { "(" } else { "" })?;
        name.map_or(Ok(()), |slot| write!(f, "{} = ", name_of(slot)))?;
        let (separators, end) = match (head, infix(head)) {
            (_, Some(signs)) => (signs, ""),
            (Head::Core(Op::FNegate), _) => f.write_str("-").map(|()| ([""; 2], ""))?,
            (Head::Core(op), _) => {
                write!(f, "{}(", format!("{op:?}").trim_start_matches("Op")).map(|()| ([", "; 2], ")"))?
            }
            (Head::Math(function), _) => write!(f, "{function:?}(").map(|()| ([", "; 2], ")"))?,
            (Head::Declared { name, .. }, _) => write!(f, "{name}(").map(|()| ([", "; 2], ")"))?,
            (Head::Compare { .. }, None) => return Err(fmt::Error),
        };
        for at in 0..arity {
            f.write_str(if at == 0 { "" } else { separators[usize::from(at > 1)] })?;
            self.write_tree(f, terms, end.is_empty())?;
        }
        write!(f, "{end}{}", if has_brackets { ")" } else { "" })
    }
}
