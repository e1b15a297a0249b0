//! Finds what LLVM's opaque pointers are: images, samplers, events, or pointers to data of some type.
//!
//! Pointers that flow into each other form a class, in one walk over the module. The handles must be right.
//! A pointee is only a guess that saves casts, since each use converts its pointer to what it needs.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::called_function;
use super::handles::{handle_named, mangled_handle};
use super::types::Types;
use crate::llvm::{Module, Opcode, Place, Type, TypeKind, Value, ValueKind};
use crate::mangling::{self, Base};
use crate::spirv::Ty;

/// A pointer to a pointer to a pointer is as far as pointees are followed.
const MAX_INDIRECTION: u32 = 3;

/// The later one says more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    Allocation,
    Access,
    Declaration,
}

#[derive(Clone, Copy)]
enum Pointee {
    Llvm(Type),
    Known(Ty),
}

#[derive(Clone, Copy)]
struct Class {
    parent: usize,
    size: usize,
    /// The pointers that are stored where these point.
    content: Option<usize>,
    handle: Option<Ty>,
    pointee: Option<(Evidence, Pointee)>,
}

pub struct Inference<'a> {
    types: &'a Types<'a>,
    /// A function stands for its result.
    members: FxHashMap<Value, usize>,
    classes: Vec<Class>,
    /// The parameters whose pointee is part of their function's interface.
    declared: FxHashMap<Value, Pointee>,
    called: FxHashSet<Value>,
}

impl<'a> Inference<'a> {
    pub fn of(llvm: &Module, types: &'a Types<'a>) -> Self {
        let (members, declared, called) = Default::default();
        let mut inference = Self { types, members, classes: Vec::new(), declared, called };
        for variable in llvm.variables() {
            inference.points_to(variable, Evidence::Allocation, variable.value_type());
        }
        for function in llvm.functions() {
            inference.read_signature(llvm, function);
            function.instructions().for_each(|instruction| inference.read(function, instruction));
        }
        inference
    }

    pub fn is_called(&self, function: Value) -> bool {
        self.called.contains(&function)
    }

    /// The type of `value`, or of its result if it is a function. `ty` is what LLVM says.
    pub fn value_type(&self, value: Value, ty: Type) -> Result<Ty> {
        let plain = self.types.lower(ty)?;
        let Ty::Pointer(storage, _) = plain else {
            let is_sampler = is_word_parameter(value)
                && self.class_of(value).is_some_and(|class| class.handle == Some(Ty::Sampler));
            return Ok(if is_sampler { Ty::Sampler } else { plain });
        };
        let class = self.class_of(value);
        Ok(match self.declared.get(&value) {
            Some(&pointee) => Ty::pointer(storage, self.pointee(class, pointee, 0)?),
            None => self.refine(plain, class, 0),
        })
    }

    /// The type in memory of the `ty` that lies where `pointer` points.
    pub fn held_type(&self, pointer: Value, ty: Type) -> Result<Ty> {
        self.pointee(self.class_of(pointer), Pointee::Llvm(ty), 0)
    }

    fn pointee(&self, class: Option<Class>, pointee: Pointee, indirection: u32) -> Result<Ty> {
        let content = class.and_then(|class| class.content).map(|content| self.classes[self.root(content)]);
        Ok(match pointee {
            Pointee::Llvm(ty) => self.refine(self.types.in_memory(ty)?, content, indirection + 1),
            Pointee::Known(ty) => ty,
        })
    }

    /// Gives a pointer, or those in an array, the type of the class.
    fn refine(&self, plain: Ty, class: Option<Class>, indirection: u32) -> Ty {
        match (plain, class) {
            (Ty::Array(element, length), Some(_)) => {
                Ty::array(self.refine(*element, class, indirection), length)
            }
            (Ty::Pointer(..), Some(Class { handle: Some(handle), .. })) => handle,
            (Ty::Pointer(storage, _), Some(Class { pointee: Some((_, pointee)), .. }))
                if indirection < MAX_INDIRECTION =>
            {
                self.pointee(class, pointee, indirection)
                    .map_or(plain, |pointee| Ty::pointer(storage, pointee))
            }
            _ => plain,
        }
    }

    fn class_of(&self, value: Value) -> Option<Class> {
        self.members.get(&uncast(value)).map(|&class| self.classes[self.root(class)])
    }

    /// The smaller class joins the larger, so the way is short.
    fn root(&self, mut class: usize) -> usize {
        while self.classes[class].parent != class {
            class = self.classes[class].parent;
        }
        class
    }

    fn new_class(&mut self) -> usize {
        let parent = self.classes.len();
        self.classes.push(Class { parent, size: 1, content: None, handle: None, pointee: None });
        parent
    }

    fn class(&mut self, value: Value) -> usize {
        let value = uncast(value);
        if let Some(&class) = self.members.get(&value) {
            return self.root(class);
        }
        let class = self.new_class();
        // One `null` serves unrelated pointers.
        if !matches!(value.kind(), ValueKind::Data | ValueKind::Undefined) {
            self.members.insert(value, class);
        }
        class
    }

    fn content(&mut self, pointer: Value) -> usize {
        let class = self.class(pointer);
        let content = self.classes[class].content.unwrap_or_else(|| self.new_class());
        self.classes[class].content = Some(content);
        self.root(content)
    }

    fn join(&mut self, a: usize, b: usize) {
        let mut next = Some((a, b));
        while let Some((a, b)) = next {
            let (a, b) = (self.classes[self.root(a)], self.classes[self.root(b)]);
            if a.parent == b.parent {
                return;
            }
            let (root, other) = if a.size < b.size { (b.parent, a.parent) } else { (a.parent, b.parent) };
            self.classes[other].parent = root;
            self.classes[root] = Class {
                parent: root,
                size: a.size + b.size,
                content: a.content.or(b.content),
                handle: a.handle.or(b.handle),
                pointee: stronger(a.pointee, b.pointee),
            };
            next = a.content.zip(b.content);
        }
    }

    fn flows(&mut self, from: Value, to: Value) {
        if from.ty().is_pointer() || is_word_parameter(from) && is_word_parameter(to) {
            let (from, to) = (self.class(from), self.class(to));
            self.join(from, to);
        }
    }

    fn note(&mut self, pointer: Value, evidence: Evidence, pointee: Pointee) {
        let class = self.class(pointer);
        self.classes[class].pointee = stronger(self.classes[class].pointee, Some((evidence, pointee)));
    }

    fn points_to(&mut self, pointer: Value, evidence: Evidence, ty: Type) {
        self.note(pointer, evidence, Pointee::Llvm(ty));
    }

    fn accesses(&mut self, pointer: Value, value: Value) {
        self.points_to(pointer, Evidence::Access, value.ty());
        if value.ty().is_pointer() {
            let (content, value) = (self.content(pointer), self.class(value));
            self.join(content, value);
        }
    }

    fn read(&mut self, function: Value, instruction: Value) {
        let operand = |index| instruction.operand(index);
        match instruction.opcode() {
            Opcode::Alloca => self.points_to(instruction, Evidence::Allocation, instruction.element_type()),
            Opcode::Load => self.accesses(operand(0), instruction),
            Opcode::Store => self.accesses(operand(1), operand(0)),
            Opcode::GetElementPtr => {
                // A step in bytes says nothing of what lies there.
                if !matches!(instruction.element_type().kind(), TypeKind::Integer(8)) {
                    self.points_to(operand(0), Evidence::Access, instruction.element_type());
                }
                let (whole, part) = (self.content(operand(0)), self.content(instruction));
                self.join(whole, part);
            }
            Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Freeze | Opcode::Phi | Opcode::Select
                if instruction.ty().is_pointer() =>
            {
                instruction.operands().for_each(|operand| self.flows(operand, instruction));
            }
            Opcode::Ret => instruction.operands().for_each(|operand| self.flows(operand, function)),
            Opcode::Call => self.read_call(instruction),
            _ => {}
        }
    }

    fn read_call(&mut self, call: Value) {
        let Ok(callee) = called_function(call) else { return };
        self.called.insert(callee);
        let name = callee.name();
        let is_users = !callee.is_declaration() || crate::builtins::is_import(&name);
        if is_users {
            call.arguments()
                .zip(callee.parameters())
                .for_each(|(argument, parameter)| self.flows(argument, parameter));
            self.flows(call, callee);
        }
        if !callee.is_declaration() {
            return;
        }
        let returned = match mangling::split(&name).map_or(&name[..], |(name, _)| name) {
            _ if is_users => None,
            "__translate_sampler_initializer" => Some(Ty::Sampler),
            "async_work_group_copy" | "async_work_group_strided_copy" => Some(Ty::Event),
            "get_default_queue" => Some(Ty::QUEUE),
            "create_user_event" => Some(Ty::DEVICE_EVENT),
            name if name.contains("_reserve_") && name.ends_with("_pipe") => Some(Ty::RESERVE_ID),
            _ => None,
        };
        if returned.is_some() {
            let class = self.class(call);
            self.classes[class].handle = returned;
        }
        if name.contains("ocl_sampler") || call.arguments().any(|argument| argument.ty().is_pointer()) {
            self.read_mangling(&name, call.arguments());
        }
    }

    fn read_mangling(&mut self, name: &str, arguments: impl Iterator<Item = Value>) {
        let parameters = mangling::split(name).and_then(|(_, rest)| mangling::parameters(rest));
        for (argument, parameter) in arguments.zip(parameters.unwrap_or_default()) {
            if let Base::Named(name) = parameter.base
                && let Some(handle) = mangled_handle(name).filter(|_| parameter.indirection == 1)
            {
                let class = self.class(argument);
                self.classes[class].handle = Some(handle);
            }
            let handle = match parameter.base {
                Base::Named(name) => name.strip_prefix("ocl_").and_then(handle_named),
                _ => None,
            };
            match (parameter.indirection, handle, crate::builtins::number_type(parameter)) {
                (0 | 1, Some(_), _) => {
                    let class = if parameter.indirection == 0 {
                        self.class(argument)
                    } else {
                        self.content(argument)
                    };
                    self.classes[class].handle = handle;
                }
                (1, _, Some(ty)) => self.note(argument, Evidence::Access, Pointee::Known(ty)),
                _ => {}
            }
        }
    }

    fn read_signature(&mut self, llvm: &Module, function: Value) {
        let attachments = if function.is_kernel() { llvm.attachments(function) } else { Vec::new() };
        let texts = |name: &str| {
            let node = attachments.iter().find(|(found, _)| found == name).map(|&(_, node)| node);
            node.into_iter()
                .flat_map(Value::tuple)
                .map(|one| one.and_then(Value::metadata_text).unwrap_or_default())
                .collect::<Vec<_>>()
        };
        let [type_names, accesses, qualifiers] =
            ["kernel_arg_base_type", "kernel_arg_access_qual", "kernel_arg_type_qual"].map(texts);
        // SPIR-V wants the kernel of a block to take bytes.
        let is_block = function.is_kernel() && function.name().contains("_block_invoke");
        for (index, parameter) in function
            .parameters()
            .enumerate()
            .filter(|&(_, one)| one.ty().is_pointer() || is_word_parameter(one))
        {
            let [type_name, access, qualifier] = [&type_names, &accesses, &qualifiers]
                .map(|texts| texts.get(index).map_or("", String::as_str));
            let type_name = match qualifier {
                _ if is_block => "char*",
                "pipe" => "pipe_t",
                _ => type_name,
            };
            let copied = ["byval", "sret"]
                .iter()
                .find_map(|name| function.type_attribute(Place::Parameter(index), name));
            if let Some(pointee) = copied.map(Pointee::Llvm).or(pointee_named(type_name).map(Pointee::Known))
            {
                self.declared.insert(parameter, pointee);
                self.note(parameter, Evidence::Declaration, pointee);
            }
            let class = self.class(parameter);
            // A struct that is passed by value may have any name.
            let handle = argument_handle(type_name, access).filter(|_| copied.is_none());
            self.classes[class].handle = self.classes[class].handle.or(handle);
        }
    }
}

fn stronger(a: Option<(Evidence, Pointee)>, b: Option<(Evidence, Pointee)>) -> Option<(Evidence, Pointee)> {
    let evidence = |found: Option<(Evidence, Pointee)>| found.map(|(evidence, _)| evidence);
    if evidence(b) > evidence(a) { b } else { a }
}

/// What a constant expression only casts. LLVM folds casts of casts, so there are few.
pub fn uncast(mut value: Value) -> Value {
    while value.kind() == ValueKind::Expression
        && matches!(value.opcode(), Opcode::BitCast | Opcode::AddrSpaceCast)
    {
        value = value.operand(0);
    }
    value
}

/// SPIR 1.2 passes a sampler so.
fn is_word_parameter(value: Value) -> bool {
    value.kind() == ValueKind::Argument && matches!(value.ty().kind(), TypeKind::Integer(32))
}

/// What a pointer is the address of, through casts and steps of nothing.
pub fn pointed_at(pointer: Value) -> Value {
    let same = |value: &Value| match value.opcode() {
        Opcode::BitCast | Opcode::AddrSpaceCast => Some(value.operand(0)),
        Opcode::GetElementPtr => value.operands().skip(1).all(Value::is_zero).then(|| value.operand(0)),
        _ => None,
    };
    std::iter::successors(Some(pointer), same).take(super::MAX_DEPTH).last().unwrap_or(pointer)
}

fn argument_handle(type_name: &str, access: &str) -> Option<Ty> {
    let name = type_name.strip_suffix("_t")?;
    let suffix = match access {
        _ if !name.starts_with("image") && name != "pipe" => "",
        "write_only" => "_wo",
        "read_write" => "_rw",
        _ => "_ro",
    };
    handle_named(&format!("{name}{suffix}"))
}

/// Of a kernel's argument such as `float*`, `float4*` or `float __attribute__((ext_vector_type(4)))*`.
fn pointee_named(type_name: &str) -> Option<Ty> {
    let name = type_name.strip_suffix('*')?.replace(" __attribute__((ext_vector_type(", "");
    crate::builtins::type_named(name.trim_end_matches(')')).map(|(ty, _)| ty)
}
