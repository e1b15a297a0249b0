//! Who uses each instruction: a linked list through the argument pool, so that every edit takes
//! constant time.

use spvforge_abi::{Id, Use, flag};

use crate::Module;

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Head {
    first: u32,
    strong: u32,
    weak: u32,
}

#[derive(Clone, Copy)]
struct Link {
    previous: u32,
    next: u32,
    user: Id,
}

const NO_USES: Head = Head { first: END, strong: 0, weak: 0 };
const UNLINKED: Link = Link { previous: END, next: END, user: Id::NONE };

#[derive(Clone)]
pub(crate) struct DefUse {
    /// By handle.
    heads: Vec<Head>,
    /// By slot in the argument pool.
    links: Vec<Link>,
}

impl DefUse {
    #[cold]
    fn build(module: &Module) -> Self {
        // The room that the arenas have, so that the first edits copy nothing.
        let (mut heads, mut links) =
            (Vec::with_capacity(module.nodes.capacity()), Vec::with_capacity(module.args.capacity()));
        heads.resize(module.nodes.len(), NO_USES);
        links.resize(module.args.len(), UNLINKED);
        let mut def_use = Self { heads, links };
        for (index, node) in module.nodes.iter().enumerate() {
            for slot in node.arg_range() {
                def_use.link(slot as u32, module.args[slot], Id(index as u32), node.has(flag::WEAK));
            }
        }
        def_use
    }

    #[inline]
    pub fn link(&mut self, slot: u32, used: Id, user: Id, is_weak: bool) {
        let head = &mut self.heads[used.index()];
        *(if is_weak { &mut head.weak } else { &mut head.strong }) += 1;
        let next = std::mem::replace(&mut head.first, slot);
        if next != END {
            self.links[next as usize].previous = slot;
        }
        self.links[slot as usize] = Link { previous: END, next, user };
    }

    #[inline]
    pub fn unlink(&mut self, slot: u32, used: Id, is_weak: bool) {
        let Link { previous, next, .. } = self.links[slot as usize];
        let head = &mut self.heads[used.index()];
        *(if is_weak { &mut head.weak } else { &mut head.strong }) -= 1;
        match previous {
            END => head.first = next,
            _ => self.links[previous as usize].next = next,
        }
        if next != END {
            self.links[next as usize].previous = previous;
        }
    }

    #[inline]
    pub fn first(&self, used: Id) -> Option<u32> {
        Some(self.heads[used.index()].first).filter(|&slot| slot != END)
    }

    #[inline]
    pub fn next(&self, slot: u32) -> Option<u32> {
        Some(self.links[slot as usize].next).filter(|&slot| slot != END)
    }

    #[inline]
    pub fn user(&self, slot: u32) -> Id {
        self.links[slot as usize].user
    }

    #[inline]
    pub fn has_weak_users(&self, used: Id) -> bool {
        self.heads[used.index()].weak != 0
    }
}

impl Module {
    #[inline]
    pub(crate) fn def_use(&mut self) -> &mut DefUse {
        match self.def_use {
            Some(ref mut def_use) => def_use,
            None => {
                let def_use = DefUse::build(self);
                self.def_use.insert(def_use)
            }
        }
    }

    /// Where `id` is an argument: of entry points and debug information if `weak`, else of anything else.
    pub fn uses(&mut self, id: Id, weak: bool) -> impl Iterator<Item = Use> + '_ {
        let head = self.def_use().heads[id.index()];
        let (module, count) = (&*self, if weak { head.weak } else { head.strong });
        let (links, mut slot) =
            (module.def_use.as_ref().map_or(&[][..], |def_use| &def_use.links), head.first);
        (0..count).map(move |_| {
            loop {
                let Link { next, user, .. } = links[slot as usize];
                let (at, node) = (std::mem::replace(&mut slot, next), module.node(user));
                if node.has(flag::WEAK) == weak {
                    break Use { user, index: at - node.args_start };
                }
            }
        })
    }

    /// The number of uses that are not weak.
    #[inline]
    pub fn use_count(&mut self, id: Id) -> u32 {
        self.def_use().heads[id.index()].strong
    }

    #[inline]
    pub(crate) fn record_uses(&mut self, user: Id) {
        let Some(def_use) = &mut self.def_use else { return };
        def_use.heads.resize(self.nodes.len(), NO_USES);
        def_use.links.resize(self.args.len(), UNLINKED);
        let node = &self.nodes[user.index()];
        for slot in node.arg_range() {
            def_use.link(slot as u32, self.args[slot], user, node.has(flag::WEAK));
        }
    }

    #[inline(always)]
    pub(crate) fn forget_uses(&mut self, user: Id) {
        let Some(def_use) = &mut self.def_use else { return };
        let node = &self.nodes[user.index()];
        for slot in node.arg_range() {
            def_use.unlink(slot as u32, self.args[slot], node.has(flag::WEAK));
        }
    }
}
