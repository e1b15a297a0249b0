//! Whether the second run refines the first: it does the same wherever the first is defined, and nothing undefined
//! that the first did not.

use spvforge_ir::Module;

use crate::address::Owner;
use crate::cell::{Cell, Scalar};
use crate::fault::{Lane, Site, Stop};
use crate::inputs::Inputs;
use crate::memory::Word;
use crate::program::Port;
use crate::trace::{Deed, Event, Trace};

pub struct Mismatch {
    /// `None` for what the invocations share.
    pub lane: Option<Lane>,
    pub place: String,
    pub values: [String; 2],
}

pub struct Refinement<'a, 'i> {
    pub modules: [&'a Module; 2],
    pub traces: [&'a Trace; 2],
    pub inputs: &'a mut Inputs<'i>,
}

/// The scalars of that type that overlap a word, each with its address. `words` gives any word.
pub fn scalars(
    address: u64,
    scalar: Scalar,
    mut words: impl FnMut(u64) -> Word,
) -> impl Iterator<Item = (u64, Cell)> {
    let (bytes, start) = (scalar.bytes(), address & !(scalar.bytes() - 1));
    let (low, high) = (words(start), if bytes == 8 { words(start + 4) } else { Word::ZERO });
    let join = |low: u32, high: u32| u64::from(high) << 32 | u64::from(low);
    let (bits, undefined) = (join(low.bits, high.bits), join(low.undefined, high.undefined));
    (0..4).step_by(bytes as usize).map(move |at: u64| {
        let part = |bits: u64| bits >> (8 * at) & scalar.mask();
        (
            start + at,
            Cell { bits: part(bits), undefined: part(undefined), slack: low.slack, origin: low.origin },
        )
    })
}

/// What a word is compared as, after a write of that scalar.
pub fn compared_as(scalar: Scalar, word: Word) -> Scalar {
    match scalar.format() {
        Some(_) => scalar,
        None if word.slack > 0.0 => Scalar::FLOAT,
        None => Scalar::WORD,
    }
}

impl Trace {
    /// What the host's word holds at the end.
    pub fn word(&self, inputs: &mut Inputs<'_>, address: u64) -> Word {
        let written = self.written.binary_search_by_key(&address, |&(address, ..)| address);
        written.map_or_else(|_| inputs.word(address, Scalar::WORD), |at| self.written[at].1)
    }
}

impl Refinement<'_, '_> {
    /// Returns how many defined effects were compared. The first run must have ended, and the second may have stopped
    /// only for undefined behaviour.
    pub fn check(&mut self) -> Result<u64, Mismatch> {
        let [first, second] = self.traces;
        let undefined = |deed: &str, site: Site| Mismatch {
            lane: Some(site.lane),
            place: self.modules[1].describe(site.inst),
            values: ["is defined".into(), deed.into()],
        };
        if let Some((Stop::Undefined(deed), site)) = second.stop {
            return Err(undefined(deed, site));
        }
        // One kind of hazard may become another, as a load does a choice of component.
        let [of_values, of_divergence] = first.hazards.map(|hazard| hazard.is_some());
        for (hazard, is_excused) in second.hazards.into_iter().zip([of_values, of_values || of_divergence]) {
            if let Some((hazard, site)) = hazard.filter(|_| !is_excused) {
                return Err(undefined(hazard.deed(), site));
            }
        }
        let mut effects = self.check_writes(0)? + self.check_writes(1)?;
        for (owner, (before, after)) in first.events.iter().zip(&second.events).enumerate() {
            let lane = (owner + 1 < first.events.len()).then_some(owner as Lane);
            for number in 0..before.len().max(after.len()) {
                let compared = self.check_event(number, [before.get(number), after.get(number)]);
                effects += compared.map_err(|(place, values)| Mismatch { lane, place, values })?;
            }
        }
        Ok(effects)
    }

    /// The words that the first module wrote, or for `side` 1 those that only the second did. Those count even if it
    /// has not ended.
    pub fn check_writes(&mut self, side: usize) -> Result<u64, Mismatch> {
        let ([first, second], mut effects) = (self.traces, 0);
        for &(address, word, write) in &self.traces[side].written {
            let owner = self.inputs.addresses.split(address).0;
            if matches!(owner, Owner::Host(number) if self.inputs.resources[number].is_scratch)
                || side == 1 && first.written.binary_search_by_key(&address, |&(address, ..)| address).is_ok()
            {
                continue;
            }
            effects += u64::from(side == 0 && write.reached & !word.undefined != 0);
            let scalar = compared_as(write.scalar, word);
            let [before, after] = [first, second].map(|trace| {
                scalars(address, scalar, |address| trace.word(self.inputs, address))
                    .collect::<smallvec::SmallVec<[_; 4]>>()
            });
            let mut pairs = before.into_iter().zip(after);
            if let Some(((address, before), (_, after))) =
                pairs.find(|&((_, before), (_, after))| !before.admits(after, scalar))
            {
                let writer = self.modules[side].describe(write.site.inst);
                return Err(Mismatch {
                    lane: Some(write.site.lane),
                    place: format!(
                        "{}, written by {writer} of {}",
                        self.inputs.describe(address),
                        ["the first", "the second"][side]
                    ),
                    values: [before, after].map(|cell| format!("leaves {}", scalar.show(cell))),
                });
            }
        }
        Ok(effects)
    }

    fn check_event(&self, number: usize, events: [Option<&Event>; 2]) -> Result<u64, (String, [String; 2])> {
        let (Some(before), Some(after)) = events
            .map(|event| event.filter(|_| events[0].map(|e| e.deed) == events[1].map(|e| e.deed)))
            .into()
        else {
            let deeds =
                [0, 1].map(|side| events[side].map_or("does no more".into(), |event| self.deed(side, event)));
            return Err((format!("effect {}", number + 1), deeds));
        };
        let mut effects = u64::from(before.deed != Deed::End);
        for value in &before.values {
            let other =
                after.values.binary_search_by_key(&value.port, |other| other.port).map(|at| after.values[at]);
            let cell = match other {
                // A variable that an instruction only implies goes when nothing else uses it.
                Err(_) if matches!(value.port, Port::Operand(_)) && before.deed != Deed::End => continue,
                Err(_) => Cell::UNDEFINED,
                Ok(other) => other.scalar.convert(other.cell, value.scalar),
            };
            if !value.cell.admits(cell, value.scalar) {
                let place = match before.deed {
                    Deed::End => value.port.to_string(),
                    _ => format!(
                        "{} of effect {}, where the first {}",
                        value.port,
                        number + 1,
                        self.deed(0, before)
                    ),
                };
                return Err((
                    place,
                    [value.cell, cell].map(|cell| format!("gives {}", value.scalar.show(cell))),
                ));
            }
            effects += u64::from(!value.cell.undefined & value.scalar.mask() != 0);
        }
        Ok(effects)
    }

    fn deed(&self, side: usize, event: &Event) -> String {
        let memory =
            |address| if address == 0 { "its own memory".into() } else { self.inputs.describe(address) };
        match event.deed {
            Deed::End => "ends".into(),
            Deed::Discard => "is discarded".into(),
            Deed::Vertex => "emits a vertex".into(),
            Deed::VolatileRead(address) => format!("makes a volatile read of {}", memory(address)),
            Deed::VolatileWrite(address) => format!("makes a volatile write to {}", memory(address)),
            Deed::VolatileTexel(address) => format!("makes a volatile access to {}", memory(address)),
            Deed::Device(_) => format!("runs {}", self.modules[side].describe(event.inst)),
        }
    }
}
