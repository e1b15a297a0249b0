//! Makes a failure small, and writes it as a file test.

use spvforge::ir::grammar::Op;
use spvforge::ir::{Id, Module, text};

use crate::edits;
use crate::settings::Setting;
use crate::trial::{Failure, Finding, Judge};

/// Passes that remove what an edit has made useless. One that hides the failure is not applied.
const TIDYING: [&str; 8] = [
    "dead-code",
    "simplify-cfg",
    "dead-globals",
    "ssa",
    "inline",
    "split-aggregates",
    "simplify",
    "trim-capabilities",
];

pub struct Case<'a> {
    pub judge: &'a Judge,
    pub bytes: Vec<u8>,
    pub setting: Setting,
    pub seed: u64,
    pub failure: Failure,
}

type Edit = fn(&mut Module, Id) -> Option<()>;

const EDITS: [Edit; 5] = [
    |module, id| {
        (!module.op(id).is_terminator() && !module.op(id).is_merge() && module.use_count(id) == 0)
            .then(|| module.remove(id).ok())?
    },
    |module, id| decide(module, id, 0),
    |module, id| decide(module, id, 1),
    |module, id| {
        let constant = edits::constant(module, module.ty(id).some()?, 0)?;
        replace(module, id, constant)
    },
    |module, id| {
        let operand = *module
            .args(id)
            .iter()
            .find(|&&arg| module.ty(arg) == module.ty(id) && module.op(arg) != Op::Function)?;
        replace(module, module.ty(id).some().map(|_| id)?, operand)
    },
];

fn replace(module: &mut Module, id: Id, value: Id) -> Option<()> {
    module.replace_uses(id, value).and_then(|()| module.remove(id)).ok()
}

/// Gives a branch a constant to decide by.
fn decide(module: &mut Module, id: Id, bits: u32) -> Option<()> {
    let decider =
        *module.args(id).first().filter(|_| matches!(module.op(id), Op::BranchConditional | Op::Switch))?;
    module.function_of(decider)?;
    let constant = edits::constant(module, module.ty(decider), bits)?;
    module.set_arg(id, 0, constant).ok()
}

impl Case<'_> {
    /// Takes the candidate if it fails in the same way.
    fn accept(&mut self, bytes: Vec<u8>, setting: Setting) -> bool {
        match self.judge.try_setting(&bytes, &setting, self.seed) {
            Finding::Failure(failure) if failure.kind == self.failure.kind => {
                (self.bytes, self.setting, self.failure) = (bytes, setting, failure);
                true
            }
            _ => false,
        }
    }

    pub fn reduce(&mut self) {
        loop {
            let before = (self.bytes.len(), self.setting.clone());
            self.reduce_setting();
            for edit in EDITS {
                self.tidy();
                self.apply_everywhere(edit);
            }
            if self.bytes.len() >= before.0 && self.setting == before.1 {
                return self.tidy();
            }
        }
    }

    fn reduce_setting(&mut self) {
        // The first pass may run once and for all.
        while let [first, rest @ ..] = &self.setting.passes[..]
            && self.setting.level.is_none()
            && let Some(bytes) = self
                .judge
                .optimise(&self.bytes, &Setting { passes: vec![first.clone()], ..Setting::default() })
            && self.accept(bytes, Setting { passes: rest.into(), ..self.setting.clone() })
        {}
        let blamed = self
            .failure
            .kind
            .split('`')
            .nth(1)
            .filter(|pass| pass.starts_with("opt-levels/"))
            .map(String::from);
        let own = self.setting.clone();
        let mut simpler =
            Vec::from_iter(blamed.map(|pass| Setting { passes: vec![pass], ..Setting::default() }));
        simpler.extend([
            Setting { level: None, ..own.clone() },
            Setting { family: None, unsafe_math: false, ..own.clone() },
        ]);
        simpler.push(Setting { is_for_cpu: false, ..own.clone() });
        simpler.extend(
            (0..own.passes.len()).map(|kept| Setting { passes: own.passes[..kept].into(), ..own.clone() }),
        );
        _ = simpler.into_iter().any(|setting| setting != own && self.accept(self.bytes.clone(), setting));
    }

    fn tidy(&mut self) {
        for pass in TIDYING {
            let tidied = self.judge.optimise(
                &self.bytes,
                &Setting { passes: vec![format!("opt-levels/{pass}")], ..Setting::default() },
            );
            if let Some(bytes) = tidied.filter(|bytes| bytes.len() < self.bytes.len()) {
                self.accept(bytes, self.setting.clone());
            }
        }
    }

    /// From the last instruction to the first, in runs that grow while the failure stays.
    fn apply_everywhere(&mut self, edit: Edit) {
        let Ok(mut module) = self.judge.read(&self.bytes) else { return };
        let (mut code, mut run) = (edits::code(&module), 1);
        while !code.is_empty() {
            let (mut copy, start) = (module.clone(), code.len().saturating_sub(run));
            let edited = code[start..]
                .iter()
                .rev()
                .filter(|&&id| copy.is_live(id) && edit(&mut copy, id).is_some())
                .count();
            let bytes = (edited > 0).then(|| edits::bytes(&mut copy.clone())).flatten();
            if bytes.is_some_and(|bytes| self.accept(bytes, self.setting.clone())) {
                (module, run) = (copy, 2 * run);
            } else if edited > 0 && run > 1 {
                run /= 2;
                continue;
            }
            code.truncate(start);
        }
    }

    pub fn as_file_test(&self) -> String {
        let words = spvforge::ir::words_from_bytes(&self.bytes).unwrap_or_default();
        let text = text::disassemble(&words).unwrap_or_default();
        let code = text.lines().skip_while(|line| line.starts_with(';')).flat_map(|line| [line.trim(), "\n"]);
        let message: String =
            self.failure.message.lines().map(|line| format!("; > {}\n", line.trim())).collect();
        let minor = words.get(1).map_or(0, |version| version >> 8 & 0xff);
        format!(
            "{message}; env: spv1.{minor}\n; flags: {}\n; run: interpreter\n{}",
            self.setting,
            String::from_iter(code)
        )
    }
}
