//! The binary reader. It checks what it needs to build a module; [`verify`](crate::verify) checks the rest.

mod decode;
mod groups;
mod ids;
mod layout;
mod resolve;
mod strays;

use rustc_hash::FxHashMap;
use spvforge_abi::{Id, Location};
use spvforge_grammar::{MAGIC, Op, OperandCursor};

use crate::Vocabulary;
use crate::{Error, Module, Result};
use ids::IdMap;

const HEADER_WORDS: usize = 5;
const NEWEST_VERSION: u32 = 0x0001_0600;
/// The size of the largest module that is read.
pub const MAX_BYTES: usize = 256 << 20;

/// Whether the bytes start with SPIR-V's magic number, in either byte order.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.first_chunk().is_some_and(|&first| [MAGIC, MAGIC.swap_bytes()].contains(&u32::from_le_bytes(first)))
}

/// The words of a binary module, in this machine's byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>> {
    if !is_binary(bytes) {
        return Err(Error::at(
            0,
            if bytes.is_empty() { "the input is empty" } else { "not SPIR-V: wrong magic number" },
        ));
    }
    let (chunks, rest) = bytes.as_chunks();
    if !rest.is_empty() {
        return Err(Error::at(chunks.len(), "the module is cut short: it ends inside a word"));
    }
    Ok(if u32::from_le_bytes(chunks[0]) == MAGIC {
        chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect()
    } else {
        chunks.iter().map(|&chunk| u32::from_be_bytes(chunk)).collect()
    })
}

/// With the built-in grammar alone.
pub fn read(words: &[u32]) -> Result<Module> {
    read_with(words, &Vocabulary::default())
}

pub fn read_with(words: &[u32], vocabulary: &Vocabulary) -> Result<Module> {
    let &[magic, version, generator, bound, _, ..] = words else {
        return Err(Error::at(words.len(), "the module is cut short: its header is incomplete"));
    };
    if magic != MAGIC {
        return Err(Error::at(0, "not SPIR-V: wrong magic number"));
    }
    if !(0x0001_0000..=NEWEST_VERSION).contains(&version) || version & 0xFF != 0 {
        return Err(Error::at(1, format!("version word {version:#010x} is none of SPIR-V 1.0 to 1.6")));
    }
    if size_of_val(words) > MAX_BYTES {
        return Err(Error::whole(format!("the module is larger than the limit of {} MiB", MAX_BYTES >> 20)));
    }

    let mut reader = Reader::new(words, version, bound);
    reader.module.vocabulary = vocabulary.clone();
    (reader.module.generator, reader.module.words_read) = (generator, words.len());
    let mut at = HEADER_WORDS;
    while let Some(&first) = words.get(at) {
        let (op, length) = (Op(first as u16), (first >> 16) as usize);
        if length == 0 {
            return Err(Error::at(at, format!("{op} has a length of zero words")));
        }
        let Some(instruction) = words.get(at..at + length) else {
            let left = words.len() - at;
            return Err(Error::at(
                at,
                format!("the module is cut short: {op} has {left} of its {length} words"),
            ));
        };
        reader
            .read_instruction(op, instruction, at)
            .map_err(|cause| Error::at(at, format!("{}: {cause}", vocabulary.name_of(op))))?;
        at += length;
    }
    if !reader.function.is_none() {
        return Err(Error::at(at, "the module is cut short: the last function has no OpFunctionEnd"));
    }
    reader.finish()
}

/// Until `finish`, the module's arguments and types hold the file's ids, not handles.
struct Reader<'a> {
    module: Module,
    ids: IdMap,
    bound: u32,
    cursor: OperandCursor,

    section: Id,
    function: Id,
    block: Id,
    in_graph: bool,
    location: Location,
    known_locations: FxHashMap<(Op, &'a [u32]), Id>,
    /// The ids of the debug lines and scopes, which the writer makes anew.
    location_results: Vec<u32>,

    /// Names, decorations and group applications. Each still has its target as its first argument.
    notes: Vec<Id>,
    opaque: Vec<Id>,
    /// Annotations that stood in a function but in no block.
    strays: Vec<Id>,
    has_continuations: bool,
}

impl<'a> Reader<'a> {
    fn new(words: &'a [u32], version: u32, bound: u32) -> Self {
        let mut module = Module::new(version);
        // Room for the input and for what the passes usually add. Untouched pages cost nothing.
        module.nodes.reserve(words.len() / 2);
        module.args.reserve(words.len());
        module.literals.reserve(words.len() / 2);
        module.origins.reserve(words.len() / 3);
        module.origins.resize(module.nodes.len(), Default::default());
        Self {
            module,
            ids: IdMap::new(bound, words.len()),
            bound,
            cursor: OperandCursor::default(),
            section: spvforge_abi::section::CAPABILITIES,
            function: Id::NONE,
            block: Id::NONE,
            in_graph: false,
            location: Location::default(),
            known_locations: FxHashMap::default(),
            location_results: Vec::new(),
            notes: Vec::new(),
            opaque: Vec::new(),
            strays: Vec::new(),
            has_continuations: false,
        }
    }
}
