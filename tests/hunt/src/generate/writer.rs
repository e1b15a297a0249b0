//! Writes a module's words, section by section.

use rustc_hash::FxHashMap;
use spvforge::ir::grammar::{Capability, Decoration, MAGIC, Op, StorageClass, encode_string};

pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    Int { width: u32, is_signed: bool },
    Float { width: u32 },
}

impl Scalar {
    pub const UINT: Self = Self::Int { width: 32, is_signed: false };
    pub const FLOAT: Self = Self::Float { width: 32 };

    pub fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Int { width, .. } | Self::Float { width } => width,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Self::Int { .. })
    }

    pub fn is_float(self) -> bool {
        matches!(self, Self::Float { .. })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// A scalar has one lane.
    Numbers(Scalar, u32),
    /// Square, of floats.
    Matrix(u32),
    Array(Id, u32),
    Struct(Vec<Id>),
    Other,
}

/// In the order of the module.
#[derive(Clone, Copy)]
pub enum Section {
    Capabilities,
    Extensions,
    Head,
    Decorations,
    Globals,
    Functions,
    /// Of the function that is being written, as the next.
    Variables,
    Body,
}

#[derive(Default)]
pub struct Writer {
    last_id: Id,
    sections: [Vec<u32>; 8],
    interned: FxHashMap<Vec<u32>, Id>,
    shapes: FxHashMap<Id, Shape>,
}

impl Writer {
    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn put(&mut self, section: Section, op: Op, parts: &[&[u32]]) {
        let (words, count) =
            (&mut self.sections[section as usize], parts.iter().map(|part| part.len()).sum::<usize>());
        words.push((count as u32 + 1) << 16 | u32::from(op.0));
        parts.iter().for_each(|part| words.extend(*part));
    }

    /// An instruction of the body that has no result.
    pub fn act(&mut self, op: Op, operands: &[u32]) {
        self.put(Section::Body, op, &[operands]);
    }

    pub fn emit(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.put(Section::Body, op, &[&[ty, id], operands]);
        id
    }

    /// Where the body's next word will be, for [`patch`](Self::patch).
    pub fn position(&self) -> usize {
        self.sections[Section::Body as usize].len()
    }

    pub fn patch(&mut self, position: usize, word: u32) {
        self.sections[Section::Body as usize][position] = word;
    }

    pub fn end_function(&mut self) {
        for section in [Section::Variables, Section::Body] {
            let words = std::mem::take(&mut self.sections[section as usize]);
            self.sections[Section::Functions as usize].extend(words);
        }
        self.put(Section::Functions, Op::FunctionEnd, &[]);
    }

    pub fn decorate(&mut self, target: Id, decoration: Decoration, parameters: &[u32]) {
        self.put(Section::Decorations, Op::Decorate, &[&[target, decoration.0], parameters]);
    }

    pub fn decorate_member(&mut self, target: Id, member: usize, decoration: Decoration, parameters: &[u32]) {
        self.put(
            Section::Decorations,
            Op::MemberDecorate,
            &[&[target, member as u32, decoration.0], parameters],
        );
    }

    pub fn require(&mut self, capability: Capability) {
        if self.interned.insert(vec![Op::Capability.0.into(), capability.0], 0).is_none() {
            self.put(Section::Capabilities, Op::Capability, &[&[capability.0]]);
        }
    }

    pub fn extension(&mut self, name: &str) {
        let words = encode_string(name);
        if self.interned.insert(words.clone(), 0).is_none() {
            self.put(Section::Extensions, Op::Extension, &[&words]);
        }
    }

    /// A new type, or with a type a new constant or variable.
    pub fn declare(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let id = self.id();
        self.put(Section::Globals, op, &[ty.as_slice(), &[id], operands]);
        id
    }

    pub fn intern(&mut self, op: Op, ty: Option<Id>, operands: &[u32]) -> Id {
        let key = [&[op.0.into(), ty.unwrap_or(0)], operands].concat();
        if let Some(&id) = self.interned.get(&key) {
            return id;
        }
        let id = self.declare(op, ty, operands);
        self.interned.insert(key, id);
        id
    }

    pub fn shape(&self, ty: Id) -> &Shape {
        self.shapes.get(&ty).unwrap_or(&Shape::Other)
    }

    pub fn shaped(&mut self, ty: Id, shape: Shape) -> Id {
        self.shapes.insert(ty, shape);
        ty
    }

    pub fn numbers(&mut self, scalar: Scalar, lanes: u32) -> Id {
        let lane = match scalar {
            Scalar::Bool => self.intern(Op::TypeBool, None, &[]),
            Scalar::Int { width, is_signed } => self.intern(Op::TypeInt, None, &[width, is_signed.into()]),
            Scalar::Float { width } => self.intern(Op::TypeFloat, None, &[width]),
        };
        self.shaped(lane, Shape::Numbers(scalar, 1));
        let ty = if lanes == 1 { lane } else { self.intern(Op::TypeVector, None, &[lane, lanes]) };
        self.shaped(ty, Shape::Numbers(scalar, lanes))
    }

    pub fn matrix(&mut self, size: u32) -> Id {
        let column = self.numbers(Scalar::FLOAT, size);
        let ty = self.intern(Op::TypeMatrix, None, &[column, size]);
        self.shaped(ty, Shape::Matrix(size))
    }

    pub fn array(&mut self, element: Id, count: u32) -> Id {
        let length = self.uint(count);
        let ty = self.declare(Op::TypeArray, None, &[element, length]);
        self.shaped(ty, Shape::Array(element, count))
    }

    pub fn structure(&mut self, members: Vec<Id>) -> Id {
        let ty = self.declare(Op::TypeStruct, None, &members);
        self.shaped(ty, Shape::Struct(members))
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.intern(Op::TypePointer, None, &[class.0, pointee])
    }

    /// The types of a composite's parts.
    pub fn parts(&mut self, ty: Id) -> Vec<Id> {
        match self.shape(ty).clone() {
            Shape::Numbers(_, 1) | Shape::Other => Vec::new(),
            Shape::Numbers(scalar, lanes) => vec![self.numbers(scalar, 1); lanes as usize],
            Shape::Matrix(size) => vec![self.numbers(Scalar::FLOAT, size); size as usize],
            Shape::Array(element, count) => vec![element; count as usize],
            Shape::Struct(members) => members,
        }
    }

    /// The words of a number. A narrow signed one is extended with its sign.
    pub fn literal(scalar: Scalar, bits: u64) -> Vec<u32> {
        let spare = 64 - scalar.width();
        let bits = match scalar {
            Scalar::Int { is_signed: true, .. } => ((bits << spare) as i64 >> spare) as u64,
            _ => bits << spare >> spare,
        };
        [bits as u32, (bits >> 32) as u32][..scalar.width().div_ceil(32) as usize].into()
    }

    /// With those bits in every lane.
    pub fn splat(&mut self, scalar: Scalar, lanes: u32, bits: u64) -> Id {
        let ty = Some(self.numbers(scalar, 1));
        let lane = match scalar {
            Scalar::Bool => {
                self.intern(if bits & 1 == 1 { Op::ConstantTrue } else { Op::ConstantFalse }, ty, &[])
            }
            _ => self.intern(Op::Constant, ty, &Self::literal(scalar, bits)),
        };
        let ty = Some(self.numbers(scalar, lanes));
        if lanes == 1 { lane } else { self.intern(Op::ConstantComposite, ty, &vec![lane; lanes as usize]) }
    }

    pub fn uint(&mut self, value: u32) -> Id {
        self.splat(Scalar::UINT, 1, value.into())
    }

    pub fn finish(self, version: u32) -> Vec<u32> {
        [MAGIC, version, 0, self.last_id + 1, 0]
            .into_iter()
            .chain(self.sections.into_iter().flatten())
            .collect()
    }
}
