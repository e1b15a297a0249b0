//! The types of the source language.

use spvforge_plugin_api::grammar::{Capability, DebugOp, StorageClass};

use super::{Debug, IS_FORWARD, Node, Set};
use crate::translate::storage_class;

/// In the order of their numbers in both sets, from 1.
const ENCODINGS: [&str; 7] =
    ["address", "boolean", "float", "signed", "signed_char", "unsigned", "unsigned_char"];
/// These two from 0.
const QUALIFIERS: [&str; 4] = ["const_type", "volatile_type", "restrict_type", "atomic_type"];
const COMPOSITES: [&str; 3] = ["class_type", "structure_type", "union_type"];
/// The length of an instruction is limited.
const MAX_PARTS: usize = 16_000;

fn tag<'a>(node: &Node<'a>) -> &'a str {
    node.field("tag").unwrap_or_default().trim_start_matches("DW_TAG_")
}

fn number_among(names: &[&str], name: &str) -> Option<u32> {
    names.iter().position(|&known| known == name).map(|place| place as u32)
}

pub(super) fn composite_tag(node: &Node<'_>) -> Option<u32> {
    number_among(&COMPOSITES, tag(node))
}

impl<'a> Debug<'a> {
    /// `void` stands for a type that is missing, or that the sets lack.
    pub(super) fn ty(&self, reference: Option<&'a str>) -> u32 {
        let known = reference
            .and_then(|reference| self.ahead_of_itself(reference).or_else(|| self.entity(reference)));
        known.unwrap_or_else(|| self.basic("void", 0, 0))
    }

    /// The set for shaders cannot look ahead, so a composite is only declared among its own members.
    fn ahead_of_itself(&self, reference: &'a str) -> Option<u32> {
        let is_open = self.open.borrow().contains(&reference);
        is_open.then(|| {
            self.shared(
                DebugOp::DebugTypeComposite,
                &self.composite_head(reference, self.none(), self.word(IS_FORWARD)),
            )
        })
    }

    fn basic(&self, name: &str, bits: u32, encoding: u32) -> u32 {
        let flags = (self.set == Set::Shader).then(|| self.word(0));
        let operands = [self.w.text(name), self.w.int(bits).id, self.word(encoding)];
        self.shared(DebugOp::DebugTypeBasic, &[&operands[..], flags.as_slice()].concat())
    }

    fn constant(&self, node: &Node<'_>, key: &str) -> u32 {
        self.w.int(node.number(key)).id
    }

    fn parts(&self, node: &Node<'a>, key: &str) -> impl Iterator<Item = &'a str> {
        self.node(node.field(key).unwrap_or_default()).items.into_iter().take(MAX_PARTS)
    }

    pub(super) fn new_type(&self, reference: &'a str, node: &Node<'a>) -> Option<u32> {
        use DebugOp as D;
        let base = || self.ty(node.field("baseType"));
        Some(match (node.kind, tag(node)) {
            ("DIBasicType", _) => {
                let encoding = node.field("encoding").unwrap_or_default().trim_start_matches("DW_ATE_");
                self.basic(
                    &node.text("name"),
                    node.number("size"),
                    number_among(&ENCODINGS, encoding).map_or(0, |one| one + 1),
                )
            }
            ("DISubroutineType", _) => self.function_type(node),
            (_, "pointer_type" | "reference_type" | "rvalue_reference_type") => {
                let storage =
                    storage_class(node.number("dwarfAddressSpace")).unwrap_or(StorageClass::CrossWorkgroup);
                if storage == StorageClass::Generic {
                    self.w.require(Capability::GenericPointer);
                }
                let flags = number_among(&["reference_type", "rvalue_reference_type"], tag(node))
                    .map_or(0, |bit| 0x800 << bit);
                self.add(D::DebugTypePointer, &[base(), self.word(storage.0), self.word(flags)])
            }
            // spirv-val lets only a basic type have another name. A struct that has none takes this one.
            (_, "typedef")
                if node.field("baseType").is_some_and(|one| self.node(one).kind != "DIBasicType") =>
            {
                self.aliases.borrow_mut().entry(node.field("baseType")?).or_insert_with(|| node.text("name"));
                base()
            }
            (_, "typedef") => self.add(
                D::DebugTypedef,
                &[&self.typed_head(node, "baseType")[..], &[self.parent(node)]].concat(),
            ),
            (_, "array_type") => self.array(node)?,
            (_, "enumeration_type") => self.enumeration(reference, node),
            _ if composite_tag(node).is_some() => self.composite(reference, node),
            (_, other) => {
                let qualifier = self.word(number_among(&QUALIFIERS, other)?);
                self.add(D::DebugTypeQualifier, &[base(), qualifier])
            }
        })
    }

    pub(super) fn function_type(&self, node: &Node<'a>) -> u32 {
        let mut types = self.parts(node, "types");
        let result = types.next().filter(|&one| one != "null");
        let result = result.map_or_else(|| self.w.ty(crate::spirv::Ty::Void), |one| self.ty(Some(one)));
        let operands: Vec<u32> =
            [self.flags(node), result].into_iter().chain(types.map(|one| self.ty(Some(one)))).collect();
        self.shared(DebugOp::DebugTypeFunction, &operands)
    }

    /// The sets have no arrays without a length, and no vectors of more than four lanes.
    fn array(&self, node: &Node<'a>) -> Option<u32> {
        let counts: Vec<u32> =
            self.parts(node, "elements").map(|range| self.node(range).number("count")).collect();
        let is_of_scalars = self.node(node.field("baseType")?).kind == "DIBasicType";
        let base = self.ty(node.field("baseType"));
        match counts[..] {
            _ if counts.is_empty() || counts.contains(&0) => None,
            [lanes @ ..=4] if is_of_scalars && node.has_flag("DIFlagVector") => {
                Some(self.add(DebugOp::DebugTypeVector, &[base, self.word(lanes)]))
            }
            _ => {
                let operands: Vec<u32> =
                    [base].into_iter().chain(counts.iter().map(|&count| self.w.int(count).id)).collect();
                Some(self.add(DebugOp::DebugTypeArray, &operands))
            }
        }
    }

    fn enumeration(&self, reference: &str, node: &Node<'a>) -> u32 {
        let underlying = node.field("baseType").map_or_else(|| self.none(), |base| self.ty(Some(base)));
        let size = self.w.int(Some(node.number("size")).filter(|&bits| bits != 0).unwrap_or(32)).id;
        let mut operands = vec![self.name(reference, node), underlying];
        operands.extend(self.place(node).into_iter().chain([self.parent(node), size, self.flags(node)]));
        for enumerator in self.parts(node, "elements").map(|one| self.node(one)) {
            let value = enumerator.field("value").and_then(|digits| digits.parse::<i64>().ok());
            if let Some(value) = value.filter(|value| (i32::MIN.into()..=u32::MAX.into()).contains(value)) {
                operands.extend([self.w.int(value as u32).id, self.text(&enumerator, "name")]);
            }
        }
        self.add(DebugOp::DebugTypeEnum, &operands)
    }

    fn name(&self, reference: &str, node: &Node<'a>) -> u32 {
        let alias = self
            .aliases
            .borrow()
            .get(reference)
            .filter(|_| node.field("name").is_none())
            .map(|alias| self.w.text(alias));
        alias.unwrap_or_else(|| self.text(node, "name"))
    }

    fn composite_head(&self, reference: &'a str, size: u32, flags: u32) -> Vec<u32> {
        let node = &self.node(reference);
        let start = [self.name(reference, node), self.word(composite_tag(node).unwrap_or(0))];
        [&start[..], &self.place(node), &[self.parent(node), self.text(node, "identifier"), size, flags]]
            .concat()
    }

    /// A base class is a member without a name.
    fn composite(&self, reference: &'a str, node: &Node<'a>) -> u32 {
        let is_held = |part: &Node<'_>| {
            matches!(tag(part), "member" | "inheritance") && !part.has_flag("DIFlagStaticMember")
        };
        let members = self.parts(node, "elements").map(|part| self.node(part)).filter(is_held);
        let members: Vec<(u32, Node<'a>)> = members.map(|member| (self.w.new_id(), member)).collect();
        let (id, mut operands) =
            (self.w.new_id(), self.composite_head(reference, self.constant(node, "size"), self.flags(node)));
        operands.extend(members.iter().map(|member| member.0));
        let add_members = |parent: &[u32]| {
            for (id, member) in &members {
                let rest =
                    [self.constant(member, "offset"), self.constant(member, "size"), self.flags(member)];
                self.add_as(
                    *id,
                    DebugOp::DebugTypeMember,
                    &[&self.typed_head(member, "baseType")[..], parent, &rest].concat(),
                );
            }
        };
        if self.set == Set::Shader {
            self.open.borrow_mut().push(reference);
            add_members(&[]);
            self.open.borrow_mut().pop();
            return self.add_as(id, DebugOp::DebugTypeComposite, &operands);
        }
        self.made.borrow_mut().insert(reference, self.add_as(id, DebugOp::DebugTypeComposite, &operands));
        add_members(&[id]);
        id
    }
}
