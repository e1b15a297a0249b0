//! Writes a rule's pattern as SPIR-V.

use std::fmt::Write;

use spvforge_plugin_api::grammar::{ExtSet, Op};
use spvforge_plugin_api::rules::{Head, Term};
use spvforge_plugin_api::{Kind, Math, Scalar};
use spvforge_rule_check::Typed;

/// One copy of a pattern.
pub struct Instance<'a> {
    pub typed: &'a Typed,
    /// By variable.
    pub constants: Vec<Scalar>,
    pub width: u32,
    pub lanes: u32,
    /// Whether what must be used once gets a second use.
    pub shares: bool,
    /// For each float instruction.
    pub decoration: Option<&'a str>,
}

/// A shader or kernel whose line `n` is the `n`th instance, counting from 1.
pub struct Assembler {
    set: ExtSet,
    annotations: String,
    globals: String,
    variables: String,
    body: String,
    next_id: u32,
    pub line: usize,
}

impl Assembler {
    pub fn new(set: ExtSet) -> Self {
        let mut globals = String::new();
        let mut declare = |name: String, declaration: String| {
            _ = writeln!(globals, "%{name}x1 = {declaration}\n%{name}x3 = OpTypeVector %{name}x1 3");
            for lanes in [1, 3] {
                _ = writeln!(globals, "%to_{name}x{lanes} = OpTypePointer Function %{name}x{lanes}");
            }
        };
        declare("Bool".into(), "OpTypeBool".into());
        for width in [16, 32, 64] {
            declare(format!("Int{width}"), format!("OpTypeInt {width} 0"));
            declare(format!("Float{width}"), format!("OpTypeFloat {width}"));
        }
        let [annotations, variables, body] = Default::default();
        Self { set, annotations, globals, variables, body, next_id: 0, line: 0 }
    }

    /// Whether the set has every function of the rule, at that width.
    pub fn can_write(&self, typed: &Typed, width: u32) -> bool {
        let lacks = |function: Math| {
            let is_transcendental =
                matches!(function, Math::Pow | Math::Powr | Math::Exp | Math::Exp2 | Math::Log | Math::Log2);
            self.number(function).is_none() || self.set == ExtSet::Glsl && width == 64 && is_transcendental
        };
        !typed
            .has(|term, _| matches!(term, Term::Apply { head: Head::Math(function), .. } if lacks(function)))
    }

    fn number(&self, function: Math) -> Option<u32> {
        if (function, self.set) == (Math::Powr, ExtSet::Glsl) { Math::Pow } else { function }.number(self.set)
    }

    pub fn add(&mut self, instance: &Instance<'_>) {
        self.line += 1;
        _ = writeln!(self.body, "OpLine %file {} 0", self.line);
        let mut writer = Writer { assembler: self, instance, made: Vec::new() };
        let (value, ty) = writer.tree(&mut &*instance.typed.pattern, instance.lanes);
        self.keep(&value, &ty);
    }

    fn id(&mut self) -> String {
        self.next_id += 1;
        format!("%v{}", self.next_id)
    }

    fn instruction(&mut self, op: &str, ty: &str, operands: &str) -> String {
        let id = self.id();
        _ = writeln!(self.body, "{id} = {op} %{ty} {operands}");
        id
    }

    fn variable(&mut self, ty: &str) -> String {
        let id = self.id();
        _ = writeln!(self.variables, "{id} = OpVariable %to_{ty} Function");
        id
    }

    fn keep(&mut self, value: &str, ty: &str) {
        let variable = self.variable(ty);
        _ = writeln!(self.body, "OpStore {variable} {value}");
    }

    pub fn finish(self) -> String {
        let head = match self.set {
            ExtSet::Glsl => {
                "OpCapability Shader\n%set = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n\
                 OpEntryPoint Vertex %main \"main\""
            }
            _ => {
                "OpCapability Kernel\nOpCapability Addresses\n%set = OpExtInstImport \"OpenCL.std\"\n\
                 OpMemoryModel Physical64 OpenCL\nOpEntryPoint Kernel %main \"main\""
            }
        };
        let Self { annotations, globals, variables, body, .. } = self;
        format!(
            "OpCapability Float16\nOpCapability Float64\nOpCapability Int16\nOpCapability Int64\n{head}\n\
             %file = OpString \"forms\"\n{annotations}{globals}%void = OpTypeVoid\n%signature = OpTypeFunction %void\n\
             %main = OpFunction %void None %signature\n%entry = OpLabel\n{variables}{body}OpReturn\nOpFunctionEnd\n"
        )
    }
}

struct Writer<'a> {
    assembler: &'a mut Assembler,
    instance: &'a Instance<'a>,
    /// Equal subtrees are one value.
    made: Vec<(String, String)>,
}

impl Writer<'_> {
    fn ty(&self, kind: Kind, lanes: u32) -> String {
        if kind == Kind::Bool {
            format!("Boolx{lanes}")
        } else {
            format!("{kind:?}{}x{lanes}", self.instance.width)
        }
    }

    fn once(&mut self, key: String, make: impl FnOnce(&mut Assembler) -> String) -> String {
        if let Some((_, value)) = self.made.iter().find(|(other, _)| *other == key) {
            return value.clone();
        }
        let value = make(self.assembler);
        self.made.push((key, value.clone()));
        value
    }

    fn constant(&mut self, kind: Kind, width: u32, lanes: u32, literal: String) -> String {
        self.once(format!("{kind:?} {lanes} {literal}"), |assembler| {
            let (scalar, vector, globals) = (assembler.id(), assembler.id(), &mut assembler.globals);
            _ = writeln!(globals, "{scalar} = OpConstant %{kind:?}{width}x1 {literal}");
            _ = writeln!(
                globals,
                "{vector} = OpConstantComposite %{kind:?}{width}x3 {scalar} {scalar} {scalar}"
            );
            if lanes == 1 { scalar } else { vector }
        })
    }

    /// The value and its type.
    fn tree(&mut self, terms: &mut &[(Term, Kind)], lanes: u32) -> (String, String) {
        let &(term, kind) = terms.split_off_first().expect("the tree is whole");
        let (ty, width) = (self.ty(kind, lanes), self.instance.width);
        let value = match term {
            Term::Float(value) => self.constant(kind, width, lanes, format!("{value:?}")),
            // Only `pown` has one.
            Term::Int(value) => self.constant(kind, 32, lanes, value.to_string()),
            Term::Variable(slot) | Term::Constant(slot) | Term::Scalar(slot) | Term::ScalarConstant(slot) => {
                self.variable(slot.into(), kind, lanes)
            }
            Term::Apply { head, arity, is_once, .. } => {
                let inner = if head.mixes_lanes() {
                    self.instance.lanes.max(if head == Head::Core(Op::Dot) { 3 } else { 1 })
                } else {
                    lanes
                };
                let operands: Vec<String> = (0..arity).map(|_| self.tree(terms, inner).0).collect();
                let reduces = head.mixes_lanes() && head != Head::Math(Math::Normalize);
                let own_type = self.ty(kind, if reduces { 1 } else { lanes });
                let value = self.apply(head, &own_type, operands.join(" "));
                if is_once && self.instance.shares {
                    self.assembler.keep(&value, &own_type);
                }
                if reduces { self.spread(value, kind, lanes) } else { value }
            }
            other => panic!("{other:?} cannot be written"),
        };
        (value, ty)
    }

    fn apply(&mut self, head: Head, ty: &str, operands: String) -> String {
        let (op, operands) = match head {
            Head::Math(function) => {
                let number = self.assembler.number(function).expect("the set has the function");
                let known = self.assembler.set.instruction(number).expect("the grammar has the function");
                ("OpExtInst".to_owned(), format!("%set {} {operands}", known.name()))
            }
            Head::Core(op) => (format!("Op{}", format!("{op:?}").trim_start_matches("Op")), operands),
            Head::Compare { .. } | Head::Declared { .. } => {
                unreachable!("a reading has a definite comparison")
            }
        };
        let decoration = self.instance.decoration;
        self.once(format!("{op} {operands}"), |assembler| {
            let id = assembler.instruction(&op, ty, &operands);
            assembler
                .annotations
                .extend(decoration.map(|decoration| format!("OpDecorate {id} {decoration}\n")));
            id
        })
    }

    fn spread(&mut self, scalar: String, kind: Kind, lanes: u32) -> String {
        let ty = self.ty(kind, lanes);
        match lanes {
            1 => scalar,
            _ => self.once(format!("spread {scalar}"), |assembler| {
                assembler.instruction("OpCompositeConstruct", &ty, &[&*scalar; 3].join(" "))
            }),
        }
    }

    fn variable(&mut self, slot: usize, kind: Kind, lanes: u32) -> String {
        let variable = self.instance.typed.variables[slot].expect("names have become their instructions");
        if variable.is_constant {
            let value = self.instance.constants[slot];
            let literal =
                if kind == Kind::Float { format!("{:?}", value.float()) } else { value.bits.to_string() };
            return self.constant(kind, self.instance.width, lanes, literal);
        }
        let ty = self.ty(kind, if variable.is_same_in_all_lanes { 1 } else { lanes });
        let value = self.once(format!("load {slot} {ty}"), |assembler| {
            let pointer = assembler.variable(&ty);
            assembler.instruction("OpLoad", &ty, &pointer)
        });
        if variable.is_same_in_all_lanes { self.spread(value, kind, lanes) } else { value }
    }
}
