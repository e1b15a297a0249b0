//! The text form against the real `spirv-as` and `spirv-dis`.

use std::process::Command;

use spvforge_grammar::{Enumerant, ExtSet, MAGIC, Op, OperandCursor, OperandKind, Quantifier, encode_string};
use spvforge_ir::text::{assemble, disassemble};

const HEADER_WORDS: usize = 5;

fn run(tool: &str, option: &str, input: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let run = Command::new(tool).args([option, "-o", "-"]).arg(file.path()).output();
    let run = run.unwrap_or_else(|error| panic!("cannot run {tool} ({error}): put SPIRV-Tools on PATH"));
    assert!(run.status.success(), "{tool}: {}", String::from_utf8_lossy(&run.stderr));
    run.stdout
}

fn spirv_as(text: &str) -> Vec<u32> {
    let bytes = run("spirv-as", "--preserve-numeric-ids", text.as_bytes());
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

fn spirv_dis(words: &[u32]) -> String {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_ne_bytes()).collect();
    String::from_utf8(run("spirv-dis", "--raw-id", &bytes)).unwrap()
}

#[track_caller]
fn assert_same_instructions(actual: &[u32], expected: &[u32]) {
    if actual[HEADER_WORDS..] != expected[HEADER_WORDS..] {
        let [actual, expected] = [actual, expected].map(|words| disassemble(words).unwrap());
        let difference = actual.lines().zip(expected.lines()).skip(HEADER_WORDS).find(|(a, b)| a != b);
        panic!("the modules differ: {difference:?}");
    }
}

struct Module {
    words: Vec<u32>,
}

impl Module {
    const INT: u32 = 1;
    const VALUE: u32 = 2;
    const BOUND_AT: usize = 3;

    fn new() -> Self {
        let mut module = Self { words: vec![MAGIC, 0x0001_0600, 0, 1, 0] };
        module.add(Op::TypeInt, &[32, 0]);
        module.add(Op::Undef, &[]);
        module
    }

    fn add_typed(&mut self, op: Op, type_id: u32, operands: &[u32]) -> u32 {
        let id = self.words[Self::BOUND_AT];
        self.words[Self::BOUND_AT] += 1;
        let start = self.words.len();
        self.words.push(op.0.into());
        self.words.extend(op.has_type().then_some(type_id));
        self.words.extend(op.has_result().then_some(id));
        self.words.extend(operands);
        self.words[start] |= ((self.words.len() - start) as u32) << 16;
        id
    }

    fn add(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.add_typed(op, Self::INT, operands)
    }

    fn import(&mut self, name: &str) -> u32 {
        self.add(Op::ExtInstImport, &encode_string(name))
    }

    /// Adds `op` with only its required operands and again with optional ones, preferring `choice`.
    fn add_filled(
        &mut self,
        op: Op,
        prefix: &[u32],
        cursor: &OperandCursor,
        choice: Option<(OperandKind, Enumerant)>,
    ) {
        for optional in [0, 6] {
            let (mut cursor, mut operands, mut optional) = (cursor.clone(), prefix.to_vec(), 0..optional);
            while !cursor.is_complete() || optional.next().is_some() {
                let Some(kind) = cursor.next_kind() else { break };
                match kind {
                    OperandKind::LiteralString => operands.extend(encode_string("NonSemantic.Text")),
                    // The width that the first floating-point encoding needs.
                    OperandKind::LiteralInteger => operands.push(16),
                    OperandKind::LiteralFloat => operands.push(1.5f32.to_bits()),
                    _ if kind.is_enum() => {
                        let chosen = choice.filter(|choice| choice.0 == kind).map(|choice| choice.1);
                        let value = chosen.or(kind.enumerants().next()).unwrap().value();
                        assert!(cursor.enumerant(kind, value));
                        operands.push(value);
                    }
                    _ => operands.push(Self::VALUE),
                }
            }
            self.add(op, &operands);
        }
    }

    /// Our text, after checking that both assemblers read it back.
    #[track_caller]
    fn round_trip(&self) -> String {
        let text = disassemble(&self.words).unwrap();
        assert_same_instructions(&assemble(&text, None).unwrap().words, &self.words);
        assert_same_instructions(&spirv_as(&text), &self.words);
        text
    }

    /// Also checks that everything has a spelling.
    #[track_caller]
    fn round_trip_by_name(&self) {
        let text = self.round_trip();
        assert_eq!(text.lines().find(|line| line.contains('!') || line.contains("OpUnknown")), None);
    }

    #[track_caller]
    fn read_back_from_spirv_dis(&self) {
        assert_same_instructions(&assemble(&spirv_dis(&self.words), None).unwrap().words, &self.words);
    }
}

/// An instruction whose operands are still to be filled in.
struct Form {
    op: Op,
    prefix: Vec<u32>,
    cursor: OperandCursor,
    kinds: Vec<OperandKind>,
}

/// Every opcode and every extended instruction.
fn all_forms(module: &mut Module) -> Vec<Form> {
    let mut forms = Vec::new();
    for op in Op::all() {
        let mut cursor = OperandCursor::default();
        cursor.start(op);
        let prefix = match op {
            Op::ExtInst => continue,
            Op::ExtInstWithForwardRefsKHR => {
                cursor.ext_inst(ExtSet::OtherNonSemantic, 1);
                vec![module.import("NonSemantic.Acme"), 1]
            }
            Op::SpecConstantOp => {
                cursor.spec_op(Op::VectorShuffle);
                vec![Op::VectorShuffle.0.into()]
            }
            _ => Vec::new(),
        };
        forms.push(Form { op, prefix, cursor, kinds: op.operands().iter().map(|spec| spec.kind).collect() });
    }
    for set in ExtSet::ALL {
        let Some(name) = set.import_name() else { continue };
        let set_id = module.import(&if name.ends_with('.') { format!("{name}100") } else { name.into() });
        for instruction in set.instructions() {
            let mut cursor = OperandCursor::default();
            assert!(cursor.ext_inst(set, instruction.number()));
            let mut prefix = vec![set_id, instruction.number()];
            if set.is_non_semantic() {
                let required =
                    instruction.operands().iter().filter(|spec| spec.quantifier == Quantifier::One);
                prefix.extend(required.map(|_| Module::VALUE));
            }
            let kinds = instruction.operands().iter().map(|spec| spec.kind).collect();
            forms.push(Form { op: Op::ExtInst, prefix, cursor, kinds });
        }
    }
    forms
}

#[test]
fn every_opcode_and_extended_instruction() {
    let mut module = Module::new();
    for form in all_forms(&mut module) {
        module.add_filled(form.op, &form.prefix, &form.cursor, None);
    }
    module.round_trip_by_name();
    module.read_back_from_spirv_dis();
}

#[test]
fn every_enumerant() {
    let mut module = Module::new();
    let forms = all_forms(&mut module);
    let form_with = |kind| forms.iter().find(|form| form.kinds.contains(&kind));
    for kind in OperandKind::ALL {
        // Kinds that are neither an operand nor a parameter are values of constants, and have no syntax.
        for enumerant in kind.enumerants() {
            if kind == OperandKind::FPEncoding {
                let width = if enumerant.name().starts_with("Float8") { 8 } else { 16 };
                module.add(Op::TypeFloat, &[width, enumerant.value()]);
            } else if let Some(form) = form_with(kind) {
                module.add_filled(form.op, &form.prefix, &form.cursor, Some((kind, enumerant)));
            }
        }
    }
    for (op, outer_kind) in
        [(Op::Decorate, OperandKind::Decoration), (Op::ExecutionMode, OperandKind::ExecutionMode)]
    {
        for outer in outer_kind.enumerants() {
            let mut cursor = OperandCursor::default();
            cursor.enumerant(outer_kind, outer.value());
            for kind in outer.parameters().iter().map(|spec| spec.kind) {
                for inner in kind.enumerants() {
                    module.add_filled(op, &[Module::VALUE, outer.value()], &cursor, Some((kind, inner)));
                }
            }
        }
    }
    // spirv-dis 2026.2 stops with an internal error on some of these, so only spirv-as is asked.
    module.round_trip_by_name();
}

#[test]
fn every_opcode_inside_spec_constant_op() {
    let mut module = Module::new();
    for op in Op::all() {
        let mut cursor = OperandCursor::default();
        cursor.spec_op(op);
        module.add_filled(Op::SpecConstantOp, &[op.0.into()], &cursor, None);
    }
    assert!(module.round_trip().contains("OpSpecConstantOp %1 IAdd %2 %2\n"));
}

#[test]
fn every_narrow_float_and_a_sample_of_wide_ones() {
    let mut module = Module::new();
    for declaration in [&[16][..], &[16, 0], &[8, 4214], &[8, 4215]] {
        let float = module.add(Op::TypeFloat, declaration);
        for bits in 0..1 << declaration[0] {
            module.add_typed(Op::Constant, float, &[bits]);
        }
    }
    let [single, double] = [32, 64].map(|width| module.add(Op::TypeFloat, &[width]));
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let (low, high) = (random.u32(..) >> random.u32(..32), random.u32(..));
        // Any exponent, then the lowest and the highest.
        for high in [high, high & 0x800f_ffff, high | 0x7ff0_0000, 0] {
            module.add_typed(Op::Constant, single, &[high]);
            module.add_typed(Op::Constant, double, &[low, high]);
        }
    }
    module.round_trip_by_name();
    module.read_back_from_spirv_dis();
}

#[test]
fn what_the_grammar_lacks_survives() {
    let mut module = Module::new();
    let [unknown, glsl] = ["Acme.Math.1", "GLSL.std.450"].map(|name| module.import(name));
    module.add(Op::ExtInst, &[unknown, 1, 2, 3]);
    module.add(Op::ExtInst, &[glsl, 999, 2]);
    module.add(Op::Store, &[1, 2]);
    module.add(Op(1234), &[1, u32::MAX]);
    module.add(Op::Store, &[1, 2, 1 << 10, 4]);
    module.add(Op::Store, &[1]);
    module.add(Op::Capability, &[9999]);
    module.add(Op::Name, &[1, 0xfffe]);
    module.add(Op::Switch, &[glsl, 1, 2, 3]);
    let wide = module.add(Op::TypeInt, &[128, 0]);
    module.add_typed(Op::Constant, wide, &[1, 2, 3, 4]);
    module.add(Op::SourceExtension, &encode_string("a\r\n\\\r\n\"\r"));
    assert!(module.round_trip().contains("OpUnknown(1234, 3) !1 !0xffffffff\n"));
}

#[test]
fn the_sample_means_the_same_to_both_assemblers() {
    let text = include_str!("text_sample.spvasm").replace("\r\n", "\n");
    let words = assemble(&text, None).unwrap().words;
    assert_same_instructions(&words, &spirv_as(&text));
    Module { words }.round_trip();
}
