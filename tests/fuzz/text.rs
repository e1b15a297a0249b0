//! Damage to assembly text.

use fastrand::Rng;

const AWKWARD: [&str; 24] = [
    "",
    "=",
    "%",
    "%0",
    "%4294967295",
    "\"",
    "\"\\",
    "\"é\0\"",
    ";",
    "|",
    "None|",
    "!0",
    "!0xffff0001",
    "!0x00030011",
    "-",
    "-0x8000000000000000",
    "18446744073709551616",
    "0x",
    "0x1p-99999999999",
    "0x1.fffffffffffffffffp+1024",
    "1e999",
    "nan",
    "\r",
    "\n; Version: 1.255\n",
];

pub fn damage(text: &str, random: &mut Rng) -> Vec<u8> {
    let mut tokens: Vec<&str> = text.split(' ').filter(|token| !token.is_empty()).collect();
    for _ in 0..random.u8(1..=3) {
        let [at, other] = [(); 2].map(|()| random.usize(..tokens.len()));
        let is_alike = |token: &&&str| token.chars().next() == tokens[at].chars().next();
        match random.u8(..8) {
            0 | 1 => tokens[at] = AWKWARD[random.usize(..AWKWARD.len())],
            2 => tokens.insert(at, AWKWARD[random.usize(..AWKWARD.len())]),
            3 => tokens.swap(at, other),
            _ => tokens[at] = tokens[other..].iter().find(is_alike).unwrap_or(&""),
        }
    }
    let mut bytes = tokens.join(" ").into_bytes();
    let place = random.usize(..bytes.len());
    match random.u8(..12) {
        0 => bytes.truncate(place),
        1 => bytes[place] = random.u8(..),
        2 => drop(bytes.remove(place)),
        _ => {}
    }
    bytes
}
