//! What is cached equals what is rebuilt, edits drop no more than they must, and nothing recurses on input.

use std::fmt::Write;
use std::sync::Arc;

use fastrand::Rng;
use spvforge_ir::analysis::{NAMES, print};
use spvforge_ir::grammar::{BuiltIn, Capability, Decoration, Op};
use spvforge_ir::{Id, Inst, Module, Position, place, section, text};

const START: &str = r#"OpCapability Kernel
OpCapability Addresses
OpMemoryModel Physical32 OpenCL
OpEntryPoint Kernel %0f "f" %input
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 0
%one = OpConstant %int 1
%nine = OpConstant %int 9
%pointer = OpTypePointer Input %int
%input = OpVariable %pointer Input
%signature = OpTypeFunction %void %int
"#;

/// A function of `depth` nested counting loops.
fn nest(name: &str, depth: usize) -> String {
    let mut text =
        "%@f = OpFunction %void None %signature\n%@n = OpFunctionParameter %int\n%@h0 = OpLabel\n".to_owned();
    for level in 1..=depth {
        let outer = level - 1;
        let _ = writeln!(
            text,
            "OpBranch %@h{level}\n%@h{level} = OpLabel\n%@i{level} = OpPhi %int %one %@h{outer} %@j{level} %@l{level}
            %@x{level} = OpLoad %int %input\n%@y{level} = OpIAdd %int %@x{level} %@n"
        );
    }
    let _ = writeln!(text, "OpBranch %@l{depth}");
    for level in (1..=depth).rev() {
        let outer = level - 1;
        let _ = writeln!(
            text,
            "%@l{level} = OpLabel\n%@j{level} = OpIAdd %int %@i{level} %one\n%@z{level} = OpLoad %int %input
            %@c{level} = OpULessThan %bool %@j{level} %nine\nOpBranchConditional %@c{level} %@h{level} %@l{outer}"
        );
    }
    (text + "%@l0 = OpLabel\nOpReturn\nOpFunctionEnd\n").replace('@', name)
}

fn module(functions: usize, depth: usize) -> Module {
    let bodies: String = (0..functions).map(|number| nest(&number.to_string(), depth)).collect();
    spvforge_ir::read(&text::assemble(&(START.to_owned() + &bodies), None).unwrap().words).unwrap()
}

fn all(module: &Module, op: Op) -> Vec<Id> {
    (0..module.id_bound()).map(Id).filter(|&id| module.op(id) == op).collect()
}

fn decorate(module: &mut Module, anchor: Id, literals: &[u32]) {
    let note = Inst { op: Op::Decorate, ty: Id::NONE, args: &[], literals };
    module.insert(note, Position { place: place::NOTE_ON, anchor }, Id::NONE).unwrap();
}

fn random_edit(module: &mut Module, rng: &mut Rng) {
    let kind = rng.u32(..11);
    let mut any = |op| rng.choice(all(module, op));
    let [constant, other, sum, load, branch, function, input] =
        [Op::Constant, Op::Constant, Op::IAdd, Op::Load, Op::BranchConditional, Op::Function, Op::Variable]
            .map(|op| any(op).unwrap());
    let (note, call) = (any(Op::Decorate), any(Op::FunctionCall));
    let before = Position { place: place::BEFORE, anchor: branch };
    match kind {
        0 => module.set_arg(sum, 1, constant).unwrap(),
        1 => module.replace_uses(constant, other).unwrap(),
        2 => module
            .update(
                constant,
                Inst { op: Op::Constant, ty: module.ty(constant), args: &[], literals: &[rng.u32(..20)] },
            )
            .unwrap(),
        3 => module.set_arg(branch, rng.u32(1..3), module.parent(branch)).unwrap(),
        4 => decorate(module, [input, load][rng.usize(..2)], &[Decoration::Volatile.0]),
        5 => decorate(module, input, &[Decoration::BuiltIn.0, BuiltIn::WorkDim.0]),
        6 => note.or(call).into_iter().for_each(|id| module.remove(id).unwrap()),
        7 => {
            let call = Inst {
                op: Op::FunctionCall,
                ty: module.ty(function),
                args: &[function, constant],
                literals: &[],
            };
            module.insert(call, before, Id::NONE).unwrap();
        }
        8 => module.duplicate(&[load], &[], before, &mut Vec::new()).unwrap(),
        9 => module.set_arg(module.first_child(section::ENTRY_POINTS), 0, function).unwrap(),
        _ => {
            _ = module
                .intern(Inst {
                    op: Op::Capability,
                    ty: Id::NONE,
                    args: &[],
                    literals: &[Capability::Shader.0],
                })
                .unwrap()
        }
    }
}

fn everything(module: &mut Module) -> String {
    NAMES.iter().map(|name| print(module, name).unwrap()).collect()
}

#[test]
fn cached_results_equal_rebuilt_ones() {
    for seed in 0..40 {
        let (mut asked, mut never_asked) = (module(2, 2), module(2, 2));
        let mut rng = Rng::with_seed(seed);
        for step in 0..12 {
            assert_eq!(
                everything(&mut asked),
                everything(&mut never_asked.clone()),
                "seed {seed}, step {step}"
            );
            random_edit(&mut asked, &mut rng.clone());
            random_edit(&mut never_asked, &mut rng);
        }
    }
}

#[test]
fn an_edit_keeps_what_it_cannot_outdate() {
    let mut module = module(2, 1);
    let [first, second] = all(&module, Op::Function)[..] else { panic!("there are two functions") };
    let (loops, own, other) = (module.loops(first), module.evolution(first), module.evolution(second));

    let ty = module.ty(all(&module, Op::Constant)[0]);
    let seven = module.intern(Inst { op: Op::Constant, ty, args: &[], literals: &[7] }).unwrap();
    assert!(Arc::ptr_eq(&own, &module.evolution(first)));

    module.set_arg(all(&module, Op::ULessThan)[0], 1, seven).unwrap();
    assert!(Arc::ptr_eq(&loops, &module.loops(first)) && Arc::ptr_eq(&other, &module.evolution(second)));
    assert_eq!([own.trips[0].back_edges, module.evolution(first).trips[0].back_edges], [7, 5]);
}

#[test]
fn a_deep_nest_needs_little_stack_and_text() {
    const DEPTH: usize = 5000;
    let mut module = module(1, DEPTH);
    let work = move || {
        let function = module.first_child(section::FUNCTIONS);
        assert_eq!(module.loops(function).loops.last().map(|node| node.depth as usize), Some(DEPTH));
        assert!(module.evolution(function).trips.iter().all(|trip| trip.back_edges == 7 && trip.is_exact));
        assert!(everything(&mut module).len() < DEPTH * 3000);
    };
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn an_unknown_name_prints_nothing() {
    assert_eq!(print(&mut module(1, 1), "lops"), None);
}
