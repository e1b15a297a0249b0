//! The source language and the extensions.

use std::collections::BTreeSet;

use spvforge_plugin_api::grammar::SourceLanguage;
use spvforge_plugin_api::metadata::Owner;
use spvforge_plugin_api::prelude::*;

use crate::nodes::{Node, word};

pub fn describe(module: &mut Module) -> Result<()> {
    let derived = language(module)?;
    let mut sources: Vec<[u32; 2]> = derived.into_iter().collect();
    for node in Node::all(module, Owner::Module, "spirv.Source")? {
        // A file's name may follow.
        let source = match node.operands() {
            Some([language, version] | [language, version, _]) => word(language).zip(word(version)),
            _ => None,
        };
        let source = source.filter(|&(language, _)| SourceLanguage(language).name().is_some());
        let source = source.ok_or_else(|| node.refuse("a source language and its version"))?.into();
        if !sources.contains(&source) {
            sources.push(source);
        }
    }
    // SPIR-V input has its own.
    if sources.is_empty() && module.insts(section::SOURCES).all(|inst| inst.op != Op::Source) {
        sources.push([SourceLanguage::Unknown.0, 0]);
    }
    for source in sources {
        module.insert(At::EndOf(section::SOURCES), Id::NONE, Op::Source, Id::NONE, &[], &source);
    }

    let mut used = texts(module, "spirv.SourceExtension")?;
    if derived.is_some() {
        used.extend(texts(module, "opencl.used.extensions")?);
    }
    for name in used {
        module.insert(
            At::EndOf(section::SOURCES),
            Id::NONE,
            Op::SourceExtension,
            Id::NONE,
            &[],
            &encode_string(&name),
        );
    }
    for name in texts(module, "spirv.Extension")? {
        if !module.allows_extension(&name) {
            return Err(Error::new(format!(
                "`!spirv.Extension` names {name}, which needs `--spirv-ext +{name}`"
            )));
        }
        module.add_extension(&name);
    }
    refuse_unknown_lists(module)
}

fn texts(module: &Module, name: &'static str) -> Result<BTreeSet<String>> {
    let mut found = BTreeSet::new();
    for node in Node::all(module, Owner::Module, name)? {
        found.extend(node.texts()?.into_iter().map(str::to_owned));
    }
    Ok(found)
}

/// The operands of `OpSource`.
fn language(module: &Module) -> Result<Option<[u32; 2]>> {
    let Some(node) = Node::one(module, Owner::Module, "opencl.ocl.version")? else { return Ok(None) };
    let [major @ 0..100, minor @ 0..100] = node.numbers()? else {
        return Err(node.refuse("a version of OpenCL"));
    };
    let Some(cxx) = Node::one(module, Owner::Module, "opencl.cxx.version")? else {
        return Ok(Some([SourceLanguage::OpenCL_C.0, 100_000 * major + 1000 * minor]));
    };
    match (cxx.numbers()?, [major, minor]) {
        ([version @ 1, 0], [2, 0]) | ([version @ 2021, 0], [3, 0]) => {
            Ok(Some([SourceLanguage::CPP_for_OpenCL.0, 100_000 * version]))
        }
        _ => Err(cxx.refuse(&format!("a version of C++ for OpenCL that goes with OpenCL {major}.{minor}"))),
    }
}

/// What is named for SPIR-V is meant to be in it.
fn refuse_unknown_lists(module: &Module) -> Result<()> {
    const KNOWN: [&str; 7] =
        ["ExecutionMode", "Extension", "Generator", "MemoryModel", "Source", "SourceExtension", "String"];
    let is_unknown = |name: &String| name.strip_prefix("spirv.").is_some_and(|rest| !KNOWN.contains(&rest));
    let unknown = module.all_metadata(Owner::Module)?.into_iter().find(|(name, _)| is_unknown(name));
    unknown.map_or(Ok(()), |(name, node)| {
        Err(Error::new(format!("`!{name}` is not translated, and holds `{node}`")))
    })
}
