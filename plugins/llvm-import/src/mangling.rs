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
    BFloat,
    /// An enumeration, a struct, or one of OpenCL's own types such as `ocl_sampler`. In a namespace it has no name.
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
    let mut rest = Rest::new(symbol.strip_prefix("_Z")?);
    Some((rest.name()?, rest.text))
}

/// Reads the second half of what [`split`] returns. `None` if it is malformed, or beyond what builtins need.
pub fn parameters(encoded: &str) -> Option<Vec<Parameter<'_>>> {
    Rest::new(encoded).list()
}

/// Like [`parameters`], but the function may be a template's.
pub fn parameters_of_any(encoded: &str) -> Option<Vec<Parameter<'_>>> {
    let mut rest = Rest::new(encoded);
    if rest.eat("I") {
        // The template's name can be repeated, and the result comes before the parameters.
        rest.seen.push(UNNAMED);
        rest.arguments = rest.template_arguments(0)?;
        rest.ty(0)?;
    }
    rest.list()
}

/// Of templates within templates.
const MAX_DEPTH: u32 = 16;
const UNNAMED: Parameter<'_> = Parameter { base: Base::Named(""), lanes: 1, indirection: 0 };

struct Rest<'a> {
    text: &'a str,
    /// What a substitution can repeat.
    seen: Vec<Parameter<'a>>,
    /// Those of the function's template.
    arguments: Vec<Parameter<'a>>,
}

impl<'a> Rest<'a> {
    fn new(text: &'a str) -> Self {
        Self { text, seen: Vec::new(), arguments: Vec::new() }
    }

    fn list(mut self) -> Option<Vec<Parameter<'a>>> {
        let mut parameters = Vec::new();
        while self.text != "v" && parameters.is_empty() || !self.text.is_empty() && !parameters.is_empty() {
            parameters.push(self.ty(0)?);
        }
        Some(parameters)
    }

    fn ty(&mut self, depth: u32) -> Option<Parameter<'a>> {
        let mut wrappers = Vec::new();
        while let Some(wrapper) = self.wrapper()? {
            wrappers.push(wrapper);
        }
        let mut ty = self.innermost(depth)?;
        for wrapper in wrappers.into_iter().rev() {
            match wrapper {
                Wrapper::Pointer => ty.indirection = ty.indirection.checked_add(1)?,
                Wrapper::Vector(lanes @ 2..) if ty.lanes == 1 && ty.indirection == 0 => ty.lanes = lanes,
                Wrapper::Vector(_) => return None,
                Wrapper::Qualified => {}
            }
            self.seen.push(ty);
        }
        Some(ty)
    }

    /// After their `I`. A value stands as its type.
    fn template_arguments(&mut self, depth: u32) -> Option<Vec<Parameter<'a>>> {
        let mut arguments = Vec::new();
        while !self.eat("E") {
            let is_value = self.eat("L");
            arguments.push((depth < MAX_DEPTH).then(|| self.ty(depth + 1))??);
            if is_value {
                self.text = self.text.split_once('E')?.1;
            }
        }
        Some(arguments)
    }

    /// After the `S` of a substitution, or the `T` of a template's parameter.
    fn index(&mut self) -> Option<usize> {
        let (digits, rest) = self.text.split_once('_')?;
        self.text = rest;
        let is_base_36 = digits.bytes().all(|digit| digit.is_ascii_digit() || digit.is_ascii_uppercase());
        match digits {
            "" => Some(0),
            _ => usize::from_str_radix(digits, 36).ok().filter(|_| is_base_36)?.checked_add(1),
        }
    }

    /// A name or a substitution, with any arguments of a template.
    fn component(&mut self, depth: u32) -> Option<Parameter<'a>> {
        let mut ty = if self.eat("S") {
            self.index().and_then(|index| self.seen.get(index).copied())?
        } else {
            let named = Parameter { base: Base::Named(self.name()?), ..UNNAMED };
            self.seen.push(named);
            named
        };
        if self.eat("I") {
            self.template_arguments(depth)?;
            self.seen.push(UNNAMED);
            ty = UNNAMED;
        }
        Some(ty)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.text.strip_prefix(token).map(|rest| self.text = rest).is_some()
    }

    fn number(&mut self) -> Option<u32> {
        let (digits, rest) = self.text.split_at(self.text.bytes().take_while(u8::is_ascii_digit).count());
        self.text = rest;
        digits.parse().ok()
    }

    fn name(&mut self) -> Option<&'a str> {
        let length = self.number().filter(|&length| length > 0)?;
        let (name, rest) = self.text.split_at_checked(length as usize)?;
        self.text = rest;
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
        let before = self.text.len();
        if self.eat("U") {
            self.name()?;
        }
        for qualifier in ["r", "V", "K"] {
            self.eat(qualifier);
        }
        Some((self.text.len() < before).then_some(Wrapper::Qualified))
    }

    fn innermost(&mut self, depth: u32) -> Option<Parameter<'a>> {
        let scalar = |base| Parameter { base, ..UNNAMED };
        if self.eat("T") {
            let ty = self.index().and_then(|index| self.arguments.get(index).copied())?;
            self.seen.push(ty);
            return Some(ty);
        }
        if self.eat("N") {
            let before = self.seen.len();
            while !self.eat("E") {
                self.component(depth)?;
            }
            self.seen[before..]
                .iter_mut()
                .filter(|one| matches!(one.base, Base::Named(_)))
                .for_each(|one| one.base = UNNAMED.base);
            return Some(UNNAMED);
        }
        if self.text.starts_with(|first: char| first == 'S' || first.is_ascii_digit()) {
            return self.component(depth);
        }
        const CODES: [(&str, Base<'_>); 18] = [
            ("x", Base::Signed(64)),
            ("y", Base::Unsigned(64)),
            ("DF16b", Base::BFloat),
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
