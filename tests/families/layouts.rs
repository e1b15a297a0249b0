//! Random block layouts and accesses. Original and lowered run on random bytes, and every byte must agree.

use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use spvforge_tests::Scratch;

use crate::support::{GLSL_HEAD, Lowered};

const INVOCATIONS: usize = 4;
/// In std140, so that an item for each invocation fits a buffer.
const MAX_ITEM_BYTES: usize = 1500;
/// Each with the prefix of its vectors. The floats come last.
const SCALARS: [(&str, &str); 10] = [
    ("uint8_t", "u8"),
    ("int8_t", "i8"),
    ("uint16_t", "u16"),
    ("int16_t", "i16"),
    ("uint8_t", "u8"),
    ("int", "i"),
    ("uint64_t", "u64"),
    ("float16_t", "f16"),
    ("float16_t", "f16"),
    ("float", ""),
];
const FIRST_FLOAT: usize = 7;
const FAMILIES: [&str; 4] = [
    "",
    "arithmetic.bitfield = false\nlocal.narrow_load = 'widen'",
    "arithmetic.int8 = 'native'\narithmetic.float16 = 'native'",
    "",
];

#[derive(Clone, PartialEq)]
enum Type {
    Vector { scalar: usize, lanes: usize },
    Matrix { scalar: usize, columns: usize, rows: usize },
    Array(Box<Type>, usize),
    Struct(usize),
}

struct Generator {
    rng: Rng,
    structs: Vec<Vec<Type>>,
}

impl Generator {
    fn ty(&mut self, depth: u32) -> Type {
        match self.rng.u32(..if depth == 0 { 6 } else { 11 }) {
            0..3 => Type::Vector { scalar: self.rng.usize(..SCALARS.len()), lanes: 1 },
            3..5 => Type::Vector { scalar: self.rng.usize(..SCALARS.len()), lanes: self.rng.usize(2..=4) },
            5 => Type::Matrix {
                scalar: self.rng.usize(FIRST_FLOAT..SCALARS.len()),
                columns: self.rng.usize(2..=4),
                rows: self.rng.usize(2..=4),
            },
            6..9 => Type::Array(Box::new(self.ty(depth - 1)), self.rng.usize(1..=5)),
            _ => self.structure(depth - 1),
        }
    }

    fn structure(&mut self, depth: u32) -> Type {
        let members = (0..self.rng.usize(2..=5)).map(|_| self.ty(depth)).collect();
        self.structs.push(members);
        Type::Struct(self.structs.len() - 1)
    }

    fn most_bytes(&self, ty: &Type) -> usize {
        match ty {
            Type::Vector { scalar: 6, .. } => 64,
            Type::Vector { .. } => 16,
            Type::Matrix { .. } => 64,
            Type::Array(element, length) => self.most_bytes(element) * length,
            Type::Struct(index) => self.structs[*index].iter().map(|member| self.most_bytes(member)).sum(),
        }
    }

    fn index(&mut self, length: usize) -> String {
        match self.rng.u32(..4) {
            0 | 1 => format!("[{}]", self.rng.usize(..length)),
            2 if length >= 4 => {
                format!("[(picks[id + {}u] & 1u) * 2u + {}u]", self.rng.u32(..32), self.rng.u32(..2))
            }
            _ => format!("[picks[id + {}u] % {length}u]", self.rng.u32(..32)),
        }
    }

    /// Two ways into the type that end at the same type, and that type.
    fn paths(&mut self, mut ty: Type, to_scalar: bool) -> ([String; 2], Type) {
        let mut paths = [String::new(), String::new()];
        while to_scalar || self.rng.u32(..5) > 0 {
            let length;
            (length, ty) = match ty {
                Type::Vector { lanes: 1, .. } => break,
                Type::Vector { .. } if !to_scalar && self.rng.bool() => break,
                Type::Vector { scalar, lanes } => (lanes, Type::Vector { scalar, lanes: 1 }),
                Type::Matrix { scalar, columns, rows } => (columns, Type::Vector { scalar, lanes: rows }),
                Type::Array(element, length) => (length, *element),
                Type::Struct(index) => {
                    let member = self.rng.usize(..self.structs[index].len());
                    paths.iter_mut().for_each(|path| *path += &format!(".m{member}"));
                    ty = self.structs[index][member].clone();
                    continue;
                }
            };
            paths.iter_mut().for_each(|path| *path += &self.index(length));
        }
        (paths, ty)
    }

    fn statement(&mut self, item: &Type) -> String {
        let neighbour = format!("[(id + {}u) % {INVOCATIONS}u]", self.rng.usize(..INVOCATIONS));
        let sources = [
            format!("stored{neighbour}"),
            format!("uniforms{neighbour}"),
            format!("common_items{neighbour}"),
            "own".into(),
            "results[id]".into(),
        ];
        let source = &sources[self.rng.usize(..sources.len())];
        let target = if self.rng.u32(..5) == 0 { "own" } else { "results[id]" };
        let to_scalar = self.rng.u32(..3) == 0;
        let ([from, to], ty) = self.paths(item.clone(), to_scalar);
        match (ty, self.paths(item.clone(), true)) {
            (
                Type::Vector { scalar: ..FIRST_FLOAT, lanes: 1 },
                ([other, _], Type::Vector { scalar: scalar @ ..FIRST_FLOAT, .. }),
            ) => {
                let pushed =
                    ["0", "pushed_bytes[picks[id] % 7u]", "pushed_short", "pushed_pairs[picks[id] % 3u].y"]
                        [self.rng.usize(..4)];
                format!("{target}{other} = {}(int({source}{from}) + int({pushed}));", SCALARS[scalar].0)
            }
            _ => format!("{target}{to} = {source}{from};"),
        }
    }

    fn layout(&mut self) -> String {
        let [packing, order] = [self.rng.usize(..4), self.rng.usize(..2)];
        format!(
            "{}, {}",
            ["std140", "std430", "scalar", "scalar"][packing],
            ["column_major", "row_major"][order]
        )
    }

    fn shader(seed: u64) -> Result<String> {
        let mut generator = Self { rng: Rng::with_seed(seed), structs: Vec::new() };
        let item = loop {
            generator.structs.clear();
            let item = generator.structure(2);
            if generator.most_bytes(&item) <= MAX_ITEM_BYTES {
                break item;
            }
        };
        let mut text = format!("{GLSL_HEAD}layout(local_size_x = {INVOCATIONS}) in;\n");
        for (index, members) in generator.structs.iter().enumerate() {
            let members: String =
                (0..).zip(members).map(|(at, member)| format!("{} m{at}; ", name(member))).collect();
            writeln!(text, "struct S{index} {{ {members}}};")?;
        }
        let item_name = name(&item);
        let blocks = [("buffer", "results[]"), ("readonly buffer", "stored[]"), ("uniform", "uniforms[4]")];
        for (binding, (storage, items)) in blocks.into_iter().enumerate() {
            let layout = generator.layout();
            writeln!(
                text,
                "layout(binding = {binding}, {layout}) {storage} B{binding} {{ uint8_t head{binding}; {item_name} {items}; }};"
            )?;
        }
        writeln!(
            text,
            "layout(binding = 3) readonly buffer Picks {{ uint picks[]; }};
            layout(push_constant) uniform Pushed {{ layout(offset = 9) int8_t pushed_bytes[7]; int16_t pushed_short; u8vec2 pushed_pairs[3]; }};
            shared {item_name} common_items[{INVOCATIONS}];
            void main() {{
            uint id = gl_LocalInvocationID.x;
            {item_name} own = stored[id];
            common_items[id] = uniforms[id];
            barrier();"
        )?;
        for _ in 0..10 {
            writeln!(text, "{}", generator.statement(&item))?;
        }
        Ok(text + "if (id == 0u) head0 = head1 + head2;\n}\n")
    }
}

fn name(ty: &Type) -> String {
    match *ty {
        Type::Vector { scalar, lanes: 1 } => SCALARS[scalar].0.to_owned(),
        Type::Vector { scalar, lanes } => format!("{}vec{lanes}", SCALARS[scalar].1),
        Type::Matrix { scalar, columns, rows } => format!("{}mat{columns}x{rows}", SCALARS[scalar].1),
        Type::Struct(index) => format!("S{index}"),
        Type::Array(ref element, length) => {
            let inner = name(element);
            let (base, dimensions) = inner.split_at(inner.find('[').unwrap_or(inner.len()));
            format!("{base}[{length}]{dimensions}")
        }
    }
}

fn check(seed: u64) -> Result<()> {
    let changes = FAMILIES[seed as usize / 2 % FAMILIES.len()];
    let family = format!("inherits = 'vulkan-core'\narithmetic.int64 = true\n{changes}");
    Scratch::with(&format!("families/layout-{seed}"), |scratch| {
        let level = ["-O0", "-O2"][seed as usize % 2];
        let lowered = Lowered::new(scratch, "layout.comp", &Generator::shader(seed)?, level, &family)?;
        let forbidden =
            if changes.contains("native") { ["Bit", "Int16", "Constant8"] } else { ["8", "16", "Bit"] };
        let mut capabilities = lowered.listing.lines().filter(|line| line.contains("OpCapability"));
        ensure!(
            capabilities.all(|line| !forbidden.iter().any(|word| line.contains(word))),
            "a narrow capability stays"
        );
        let (mut launch, mut rng) = (lowered.launch()?, Rng::with_seed(seed));
        launch.rounds.iter_mut().flatten().flatten().for_each(|word| *word = rng.u32(..));
        let before = launch.run(&lowered.input)?;
        ensure!(before.wrote_something(), "the shader writes nothing");
        launch.run(&lowered.output)?.expect_same_as(&before)
    })
}

#[test]
fn random_layouts_keep_every_byte() -> Result<()> {
    let range = std::env::var("SPVFORGE_SEEDS").unwrap_or_else(|_| "0..16".to_owned());
    let (start, end) = range.split_once("..").context("SPVFORGE_SEEDS must be like 0..16")?;
    let seeds = start.parse::<u64>()?..end.parse()?;
    let faults: Vec<String> =
        seeds.filter_map(|seed| Some(format!("seed {seed}: {:#}", check(seed).err()?))).collect();
    ensure!(faults.is_empty(), "{}", faults.join("\n\n"));
    Ok(())
}
