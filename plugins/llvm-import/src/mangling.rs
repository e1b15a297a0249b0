//! Itanium names, as far as OpenCL C's builtins use them. They alone tell signed from unsigned, and with
//! opaque pointers an image from a buffer.

/// What is left of a type without its pointers, qualifiers and lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base<'a> {
    Void,
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(u32),
    /// An enumeration, a struct, or one of OpenCL's own types such as `ocl_sampler`.
    Named(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter<'a> {
    pub base: Base<'a>,
    /// 1 for a scalar.
    pub lanes: u32,
    /// How many pointers lead to it.
    pub indirection: u32,
}

/// What wraps the type that follows it. Each makes a type that a substitution can repeat.
enum Wrapper {
    Pointer,
    Vector(u32),
    Qualified,
}

/// The function's name and the rest, if the symbol is a mangled name outside any namespace.
pub fn split(symbol: &str) -> Option<(&str, &str)> {
    let mut rest = Rest(symbol.strip_prefix("_Z")?);
    Some((rest.name()?, rest.0))
}

/// Reads the second half of what [`split`] returns. `None` if it is malformed, or beyond what builtins need.
pub fn parameters(encoded: &str) -> Option<Vec<Parameter<'_>>> {
    if encoded == "v" {
        return Some(Vec::new());
    }
    let (mut rest, mut seen, mut parameters) = (Rest(encoded), Vec::new(), Vec::new());
    while !rest.0.is_empty() || parameters.is_empty() {
        let mut wrappers = Vec::new();
        while let Some(wrapper) = rest.wrapper()? {
            wrappers.push(wrapper);
        }
        let mut ty = rest.innermost(&mut seen)?;
        for wrapper in wrappers.into_iter().rev() {
            match wrapper {
                Wrapper::Pointer => ty.indirection = ty.indirection.checked_add(1)?,
                Wrapper::Vector(lanes @ 2..) if ty.lanes == 1 && ty.indirection == 0 => ty.lanes = lanes,
                Wrapper::Vector(_) => return None,
                Wrapper::Qualified => {}
            }
            seen.push(ty);
        }
        parameters.push(ty);
    }
    Some(parameters)
}

struct Rest<'a>(&'a str);

impl<'a> Rest<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    fn number(&mut self) -> Option<u32> {
        let (digits, rest) = self.0.split_at(self.0.bytes().take_while(u8::is_ascii_digit).count());
        self.0 = rest;
        digits.parse().ok()
    }

    fn name(&mut self) -> Option<&'a str> {
        let length = self.number().filter(|&length| length > 0)?;
        let (name, rest) = self.0.split_at_checked(length as usize)?;
        self.0 = rest;
        Some(name)
    }

    /// The inner `None` means that none comes.
    fn wrapper(&mut self) -> Option<Option<Wrapper>> {
        if self.eat("P") {
            return Some(Some(Wrapper::Pointer));
        }
        if self.eat("Dv") {
            let lanes = self.number()?;
            return self.eat("_").then_some(Some(Wrapper::Vector(lanes)));
        }
        // `_Atomic` makes a type of its own, while an address space, `volatile` and `const` make one together.
        if self.eat("U7_Atomic") {
            return Some(Some(Wrapper::Qualified));
        }
        let before = self.0.len();
        if self.eat("U") {
            self.name()?;
        }
        for qualifier in ["r", "V", "K"] {
            self.eat(qualifier);
        }
        Some((self.0.len() < before).then_some(Wrapper::Qualified))
    }

    fn innermost(&mut self, seen: &mut Vec<Parameter<'a>>) -> Option<Parameter<'a>> {
        let scalar = |base| Parameter { base, lanes: 1, indirection: 0 };
        if self.eat("S") {
            let (digits, rest) = self.0.split_once('_')?;
            self.0 = rest;
            let is_base_36 = digits.bytes().all(|digit| digit.is_ascii_digit() || digit.is_ascii_uppercase());
            let index = match digits {
                "" => 0,
                _ => usize::from_str_radix(digits, 36).ok().filter(|_| is_base_36)?.checked_add(1)?,
            };
            return seen.get(index).copied();
        }
        if self.0.starts_with(|first: char| first.is_ascii_digit()) {
            seen.push(scalar(Base::Named(self.name()?)));
            return seen.last().copied();
        }
        const CODES: [(&str, Base<'_>); 15] = [
            ("v", Base::Void),
            ("b", Base::Bool),
            ("c", Base::Signed(8)),
            ("a", Base::Signed(8)),
            ("h", Base::Unsigned(8)),
            ("s", Base::Signed(16)),
            ("t", Base::Unsigned(16)),
            ("i", Base::Signed(32)),
            ("j", Base::Unsigned(32)),
            ("l", Base::Signed(64)),
            ("m", Base::Unsigned(64)),
            ("Dh", Base::Float(16)),
            ("DF16_", Base::Float(16)),
            ("f", Base::Float(32)),
            ("d", Base::Float(64)),
        ];
        CODES.into_iter().find(|(code, _)| self.eat(code)).map(|(_, base)| scalar(base))
    }
}
