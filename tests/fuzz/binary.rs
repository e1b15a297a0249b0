//! Damage to a binary. Most of it keeps the instructions whole, so that it gets past the reader.

use fastrand::Rng;
use spvforge::ir::grammar::Op;

const HEADER_WORDS: usize = 5;
const EDGES: [u32; 14] = [0, 1, 2, 3, 4, 8, 16, 31, 32, 64, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];

type Instruction = Vec<u32>;

pub fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn damage(words: &[u32], random: &mut Rng) -> Vec<u8> {
    let (mut header, mut rest) = (words[..HEADER_WORDS].to_vec(), &words[HEADER_WORDS..]);
    let mut instructions = Vec::new();
    while let Some(first) = rest.first() {
        instructions.extend(rest.split_off(..(first >> 16) as usize).map(<[u32]>::to_vec));
    }
    for _ in 0..[1, 1, 1, 2, 2, 4][random.usize(..6)] {
        change(&mut instructions, &mut header[3], random);
    }
    for instruction in &mut instructions {
        instruction[0] = (instruction.len() as u32) << 16 | instruction[0] & 0xFFFF;
    }
    let mut bytes = bytes(&[header, instructions.concat()].concat());
    let place = random.usize(..bytes.len());
    match random.u8(..40) {
        0 => bytes.truncate(place),
        1 => bytes[place % (4 * HEADER_WORDS)] = random.u8(..),
        2 | 3 => bytes[place] ^= 1 << random.u8(..8),
        _ => {}
    }
    bytes
}

fn op(instruction: &[u32]) -> Op {
    Op(instruction[0] as u16)
}

fn result_place(instruction: &[u32]) -> Option<usize> {
    let place = 1 + usize::from(op(instruction).has_type());
    (op(instruction).has_result() && place < instruction.len()).then_some(place)
}

/// A value of the same type as `id`, or else something with the same opcode.
fn look_alike(instructions: &[Instruction], id: u32, random: &mut Rng) -> Option<u32> {
    let kind =
        |inst: &Instruction| if op(inst).has_type() { (true, inst[1]) } else { (false, op(inst).0.into()) };
    let defined = || instructions.iter().filter_map(|inst| Some((inst[result_place(inst)?], kind(inst))));
    let wanted = defined().find(|&(other, _)| other == id)?.1;
    random.choice(defined().filter(|&(_, kind)| kind == wanted).map(|(id, _)| id).collect::<Vec<_>>())
}

fn change(instructions: &mut Vec<Instruction>, bound: &mut u32, random: &mut Rng) {
    let [at, other] = [(); 2].map(|()| random.usize(..instructions.len()));
    let mut instruction = instructions[at].clone();
    let word = random.usize(1..instruction.len().max(2));
    match (random.u8(..16), instruction.get(word).copied()) {
        (0..=4, Some(old)) => instruction[word] = look_alike(instructions, old, random).unwrap_or(old ^ 1),
        (5 | 6, Some(_)) => instruction[word] = random.u32(..*bound),
        (7, Some(_)) => instruction[word] = EDGES[random.usize(..EDGES.len())],
        (8, Some(old)) => instruction[word] = old.wrapping_add_signed(random.i32(-4..=4)),
        (9, Some(_)) => drop(instruction.remove(word)),
        (10, Some(old)) => instruction.push(old),
        (11, _) => instruction[0] = instruction[0].wrapping_add_signed(random.i32(-6..=6)),
        (12, _) => instruction[0] = if random.bool() { instructions[other][0] } else { random.u32(..420) },
        (13, _) if instructions.len() > 1 => return drop(instructions.remove(at)),
        (14, _) => {
            if let Some(place) = result_place(&instruction) {
                instruction[place] = std::mem::replace(bound, *bound + 1);
            }
            return instructions.insert(if random.bool() { at + 1 } else { other }, instruction);
        }
        _ => return instructions.swap(at, if random.bool() { at.saturating_sub(1) } else { other }),
    }
    instructions[at] = instruction;
}
