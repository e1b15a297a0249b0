//! Functions, their blocks and their instructions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvforge_plugin_api::grammar::{FunctionControl, Op, OpenCl, StorageClass};

use super::{Origin, Section, Ty, Val, Writer};

/// The function that is being written. Its variables and phis are complete only at its end.
#[derive(Default)]
pub(super) struct Body {
    head: Vec<u32>,
    code: Vec<u32>,
    variables: Vec<u32>,
    /// Each with its place in `code`.
    phis: Vec<(usize, Val)>,
    incoming: FxHashMap<u32, Vec<u32>>,
    block: u32,
    line: Option<[u32; 3]>,
    latest: Option<Made>,
}

/// An instruction that has been written.
#[derive(Clone, Copy)]
pub struct Made {
    pub id: u32,
    pub op: Op,
    /// Of an `OpExtInst`.
    pub function: Option<OpenCl>,
}

pub const OPENCL_SET: &str = "OpenCL.std";
const LABEL_WORDS: usize = 2;

impl Writer {
    /// A value whose instruction comes later.
    pub fn reserve(&self, ty: Ty) -> Val {
        Val { id: self.new_id(), ty, origin: Origin::Computed }
    }

    fn function_head(
        &self,
        id: u32,
        control: FunctionControl,
        result: Ty,
        types: &[Ty],
    ) -> (Vec<u32>, Vec<Val>) {
        let signature: Vec<u32> = [result].iter().chain(types).map(|&ty| self.value_ty(ty)).collect();
        let function_type = self.unique(Section::Globals, Op::TypeFunction, None, &signature);
        let mut head = Vec::new();
        self.encode(&mut head, Op::Function, &[signature[0], id, control.0, function_type], &[]);
        let parameters: Vec<Val> = types.iter().map(|&ty| self.reserve(ty)).collect();
        for (parameter, &ty) in parameters.iter().zip(&signature[1..]) {
            self.encode(&mut head, Op::FunctionParameter, &[ty, parameter.id], &[]);
        }
        (head, parameters)
    }

    /// A function without a body. Returns its parameters.
    pub fn declare_function(&self, id: u32, result: Ty, types: &[Ty]) -> Vec<Val> {
        let (head, parameters) = self.function_head(id, FunctionControl::None, result, types);
        self.sections[Section::Declarations as usize].borrow_mut().extend(head);
        self.add(Section::Declarations, Op::FunctionEnd, &[]);
        parameters
    }

    /// Returns its parameters. A block comes next.
    pub fn begin_function(&self, id: u32, control: FunctionControl, result: Ty, types: &[Ty]) -> Vec<Val> {
        let (head, parameters) = self.function_head(id, control, result, types);
        self.body.replace(Body { head, ..Body::default() });
        parameters
    }

    pub fn end_function(&self) {
        let mut body = self.body.take();
        let mut words = body.head;
        words.extend(&body.code[..LABEL_WORDS]);
        words.extend(body.variables);
        let mut written = LABEL_WORDS;
        for (place, phi) in body.phis {
            words.extend(&body.code[written..place]);
            written = place;
            let incoming = body.incoming.remove(&phi.id).unwrap_or_default();
            self.encode(&mut words, Op::Phi, &[self.value_ty(phi.ty), phi.id], &incoming);
        }
        words.extend(&body.code[written..]);
        self.sections[Section::Definitions as usize].borrow_mut().extend(words);
        self.add(Section::Definitions, Op::FunctionEnd, &[]);
    }

    pub fn begin_block(&self, label: u32) {
        self.effect(Op::Label, &[label]);
        let mut body = self.body.borrow_mut();
        (body.block, body.line) = (label, None);
    }

    pub fn current_block(&self) -> u32 {
        self.body.borrow().block
    }

    /// Puts a reserved value here, as a phi.
    pub fn place_phi(&self, phi: Val) {
        let mut body = self.body.borrow_mut();
        let place = body.code.len();
        body.phis.push((place, phi));
    }

    pub fn add_incoming(&self, phi: Val, value: Val, predecessor: u32) {
        self.body.borrow_mut().incoming.entry(phi.id).or_default().extend([value.id, predecessor]);
    }

    pub fn local_variable(&self, held: Ty, initializer: Option<Val>) -> Val {
        let variable = self.reserve(Ty::pointer(StorageClass::Function, held));
        let operands = [self.ty(variable.ty), variable.id, StorageClass::Function.0];
        let initializer = initializer.map(|value| value.id);
        self.encode(&mut self.body.borrow_mut().variables, Op::Variable, &operands, initializer.as_slice());
        variable
    }

    /// The file, line and column of what follows.
    pub fn locate(&self, location: Option<(String, u32, u32)>) {
        let line = location.map(|(file, line, column)| [self.text(&file), line, column]);
        if std::mem::replace(&mut self.body.borrow_mut().line, line) == line {
            return;
        }
        match line {
            Some(operands) => self.effect(Op::Line, &operands),
            None => self.effect(Op::NoLine, &[]),
        };
    }

    /// An instruction without a result.
    pub fn effect(&self, op: Op, operands: &[u32]) -> Val {
        self.encode(&mut self.body.borrow_mut().code, op, operands, &[]);
        Val::VOID
    }

    pub fn emit(&self, op: Op, ty: Ty, operands: &[u32]) -> Val {
        if self.is_in_constant() {
            return self.specialized(op, ty, operands);
        }
        let (type_id, result) = (self.value_ty(ty), self.reserve(ty));
        self.encode(&mut self.body.borrow_mut().code, op, &[type_id, result.id], operands);
        let function = (op == Op::ExtInst).then(|| OpenCl(operands[1]));
        self.body.borrow_mut().latest = Some(Made { id: result.id, op, function });
        result
    }

    /// The instruction that gives `value`, if it is the latest and has been written since the last such question.
    pub fn take_made(&self, value: Val) -> Option<Made> {
        self.body.borrow_mut().latest.take().filter(|made| made.id == value.id)
    }

    pub(super) fn set_made(&self, made: Option<Made>) {
        self.body.borrow_mut().latest = made;
    }

    /// An instruction that ends its block where LLVM's goes on. What follows cannot be reached.
    pub fn stop(&self, op: Op, operands: &[u32]) -> Val {
        self.effect(op, operands);
        self.begin_block(self.new_id());
        Val::VOID
    }

    /// An instruction whose operands are `before`, the ids of `values`, and `after`.
    pub fn emit_around(&self, op: Op, ty: Ty, before: &[u32], values: &[Val], after: &[u32]) -> Val {
        if ty.is_split() && super::split::is_lanewise(op) {
            return self
                .by_lanes(ty, values, |lanes| self.emit_around(op, ty.scalar(), before, lanes, after));
        }
        let mut operands = SmallVec::<[u32; 8]>::from_slice(before);
        operands.extend(values.iter().map(|value| value.id));
        operands.extend_from_slice(after);
        self.emit(op, ty, &operands)
    }

    pub fn op(&self, op: Op, ty: Ty, values: &[Val]) -> Val {
        self.emit_around(op, ty, &[], values, &[])
    }

    pub fn call(&self, function: u32, result: Ty, arguments: &[Val]) -> Val {
        self.emit_around(Op::FunctionCall, result, &[function], arguments, &[])
    }

    /// An instruction of `OpenCL.std`.
    pub fn extended(&self, function: OpenCl, ty: Ty, values: &[Val]) -> Val {
        self.extended_with(function, ty, values, &[])
    }

    pub fn extended_with(&self, function: OpenCl, ty: Ty, values: &[Val], literals: &[u32]) -> Val {
        self.emit_around(Op::ExtInst, ty, &[self.import(OPENCL_SET), function.0], values, literals)
    }
}
