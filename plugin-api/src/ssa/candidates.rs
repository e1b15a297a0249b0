//! Which variables can be promoted, and what each pointer into them points to.

use crate::grammar::DebugOp;
use crate::prelude::*;
use smallvec::SmallVec;

/// A larger array that is written piecemeal is better off in memory than in phis.
const MAX_UPDATED_PARTS: u32 = 16;

pub(super) struct Variable {
    pub id: Id,
    /// Of its value.
    pub ty: Id,
    pub is_plain: bool,
    pub has_initializer: bool,
    /// Its access chains and lifetime markers, as a range of [`Candidates::extras`].
    pub extras: std::ops::Range<usize>,
    pub declarations: SmallVec<[Id; 1]>,

    pub is_accessed: bool,
    pub is_read: bool,
    pub is_given_up: bool,
    /// The block of a whole store that dominates every read.
    pub first_store: Option<Block>,
    pub stored_in: SmallVec<[Block; 4]>,
    /// The blocks that read it before they overwrite it.
    pub read_first_in: SmallVec<[Block; 4]>,
    pub last_accessed_in: Option<Block>,
}

#[derive(Clone)]
pub(super) struct Place {
    pub variable: u32,
    pub path: Literals,
    /// The index of a lane of the vector at `path`, or none.
    pub lane: Id,
}

impl Place {
    pub fn is_whole(&self) -> bool {
        self.path.is_empty() && self.lane.is_none()
    }
}

#[derive(Default)]
pub(super) struct Candidates {
    pub variables: Vec<Variable>,
    pub places: IdMap<Place>,
    pub extras: Vec<Id>,
    found: Vec<(Id, Place)>,
    uses: Vec<Use>,
}

impl Candidates {
    pub fn collect(&mut self, module: &Module, variables: &[Id]) {
        self.variables.clear();
        self.variables.reserve(variables.len());
        self.places.clear();
        self.extras.clear();
        for &id in variables {
            let (start, Some(ty)) = (self.extras.len(), module.pointee(module.ty(id))) else { continue };
            let is_plain = module.is_plain_data(ty);
            if self.follow(module, id, ty, is_plain).is_none() {
                self.extras.truncate(start);
                continue;
            }
            self.found.drain(..).for_each(|(pointer, place)| _ = self.places.insert(pointer, place));
            let is_declaration = |&user: &Id| {
                module.has(user, flag::DEBUG) && module.inst(user).instruction() == DebugOp::DebugDeclare.0
            };
            self.variables.push(Variable {
                id,
                ty,
                is_plain,
                has_initializer: !module.args(id).is_empty(),
                extras: start..self.extras.len(),
                declarations: module
                    .weak_uses(id)
                    .iter()
                    .map(|found| found.user)
                    .filter(is_declaration)
                    .collect(),
                is_accessed: false,
                is_read: false,
                is_given_up: false,
                first_store: None,
                stored_in: SmallVec::new(),
                read_first_in: SmallVec::new(),
                last_accessed_in: None,
            });
        }
    }

    /// Fills `found` with every pointer into the variable, unless one is used in a way that needs memory.
    fn follow(&mut self, module: &Module, variable: Id, ty: Id, is_plain: bool) -> Option<()> {
        self.found.clear();
        self.found.push((
            variable,
            Place { variable: self.variables.len() as u32, path: Literals::new(), lane: Id::NONE },
        ));
        let mut next = 0;
        while let Some((pointer, place)) = self.found.get(next) {
            let (pointer, is_whole, current) = (*pointer, place.is_whole(), next);
            next += 1;
            self.uses.clear();
            module.uses_into(pointer, &mut self.uses);
            for found in &self.uses {
                let user = module.inst(found.user);
                if user.is_plain_use(found.index) {
                    let can_update =
                        || is_plain && module.part_count(ty).is_some_and(|count| count <= MAX_UPDATED_PARTS);
                    if user.op == Op::Store && !is_whole && !can_update() {
                        return None;
                    }
                    continue;
                }
                self.extras.push(user.id);
                if !user.op.is_lifetime_marker() {
                    let indices =
                        module.inner_indexes(&user).filter(|_| user.has_at(found.index, Operand::Base))?;
                    let place = extend(module, ty, self.found[current].1.clone(), indices)?;
                    self.found.push((user.id, place));
                }
            }
        }
        Some(())
    }
}

fn extend(module: &Module, whole: Id, mut place: Place, indices: &[Id]) -> Option<Place> {
    let mut ty = module.type_at(whole, &place.path)?;
    for &index in indices {
        let count = module.part_count(ty).filter(|_| place.lane.is_none())?;
        match module.index(index) {
            Some(index) if index < count => {
                place.path.push(index);
                ty = module.part_type(ty, index)?;
            }
            // A kernel's vector of three has room for a fourth lane, which a pointer may reach and a value lacks.
            None if count == 3 && !module.is_shader() => return None,
            None if module.op(ty) == Op::TypeVector && !module.is_constant(index) => place.lane = index,
            _ => return None,
        }
    }
    Some(place)
}
