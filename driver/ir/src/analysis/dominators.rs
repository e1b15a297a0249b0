//! The dominator tree, by Lengauer and Tarjan's algorithm with simple path compression.

use smallvec::{SmallVec, smallvec};
use spvforge_abi::{Dominance, NO_BLOCK};

use super::Cfg;

const UNREACHABLE: Dominance = Dominance { immediate: NO_BLOCK, first: NO_BLOCK, end: 0 };

/// Whether `a` dominates `b`. A reachable block dominates itself.
#[inline]
pub fn dominates(tree: &[Dominance], a: u32, b: u32) -> bool {
    (tree[a as usize].first..tree[a as usize].end).contains(&tree[b as usize].first)
}

/// Indexed by depth-first number, as are all its fields but `block`.
#[derive(Clone, Copy)]
struct Vertex {
    block: u32,
    parent: u32,
    ancestor: u32,
    semi: u32,
    /// The vertex with the least `semi` on the path up to `ancestor`.
    best: u32,
    dominator: u32,
    bucket: u32,
    next_in_bucket: u32,
}

/// A graph whose root is node 0.
pub(super) trait Graph {
    fn node_count(&self) -> usize;
    fn successors(&self, node: u32) -> &[u32];
    fn predecessors(&self, node: u32) -> &[u32];
}

impl Graph for Cfg {
    fn node_count(&self) -> usize {
        self.blocks.len()
    }

    fn successors(&self, node: u32) -> &[u32] {
        self.successors(node)
    }

    fn predecessors(&self, node: u32) -> &[u32] {
        self.predecessors(node)
    }
}

pub(super) fn build(graph: &impl Graph) -> Vec<Dominance> {
    let mut tree = vec![UNREACHABLE; graph.node_count()];
    if tree.is_empty() {
        return tree;
    }
    if let [only] = &mut tree[..] {
        *only = Dominance { immediate: NO_BLOCK, first: 0, end: 1 };
        return tree;
    }
    let (mut vertices, numbers) = depth_first(graph);
    find_dominators(graph, &mut vertices, &numbers);

    // Sizes go into `end` for now. A dominator has the lower depth-first number.
    vertices.iter().for_each(|vertex| tree[vertex.block as usize].end = 1);
    for vertex in vertices[1..].iter().rev() {
        let dominator = vertices[vertex.dominator as usize].block;
        tree[vertex.block as usize].immediate = dominator;
        tree[dominator as usize].end += tree[vertex.block as usize].end;
    }

    // Each block's offset among its siblings, in block order; then the offsets are added up from the root.
    let mut taken = numbers;
    taken.fill(1);
    for node in tree.iter_mut().filter(|node| node.immediate != NO_BLOCK) {
        node.first = taken[node.immediate as usize];
        taken[node.immediate as usize] += node.end;
    }
    tree[0].first = 0;
    for vertex in &vertices[1..] {
        let Dominance { immediate, first, end: size } = tree[vertex.block as usize];
        let first = tree[immediate as usize].first + first;
        tree[vertex.block as usize] = Dominance { immediate, first, end: first + size };
    }
    tree
}

/// The vertices, and each block's number.
fn depth_first(graph: &impl Graph) -> (Vec<Vertex>, Vec<u32>) {
    let mut numbers = vec![NO_BLOCK; graph.node_count()];
    let mut vertices = Vec::with_capacity(graph.node_count());
    let mut stack: SmallVec<[(u32, u32); 32]> = smallvec![(0, 0)];
    while let Some((block, parent)) = stack.pop() {
        if numbers[block as usize] == NO_BLOCK {
            let number = vertices.len() as u32;
            numbers[block as usize] = number;
            vertices.push(Vertex {
                block,
                parent,
                ancestor: NO_BLOCK,
                semi: number,
                best: number,
                dominator: 0,
                bucket: NO_BLOCK,
                next_in_bucket: NO_BLOCK,
            });
            graph.successors(block).iter().for_each(|&successor| stack.push((successor, number)));
        }
    }
    (vertices, numbers)
}

fn find_dominators(graph: &impl Graph, vertices: &mut [Vertex], numbers: &[u32]) {
    let mut path = Vec::new();
    for w in (1..vertices.len()).rev() {
        for &predecessor in graph.predecessors(vertices[w].block) {
            if numbers[predecessor as usize] != NO_BLOCK {
                let best = evaluate(vertices, numbers[predecessor as usize], &mut path);
                vertices[w].semi = vertices[w].semi.min(vertices[best as usize].semi);
            }
        }
        let Vertex { semi, parent, .. } = vertices[w];
        vertices[w].next_in_bucket = std::mem::replace(&mut vertices[semi as usize].bucket, w as u32);
        vertices[w].ancestor = parent;

        let mut v = std::mem::replace(&mut vertices[parent as usize].bucket, NO_BLOCK);
        while v != NO_BLOCK {
            let best = evaluate(vertices, v, &mut path);
            let is_lower = vertices[best as usize].semi < vertices[v as usize].semi;
            vertices[v as usize].dominator = if is_lower { best } else { parent };
            v = vertices[v as usize].next_in_bucket;
        }
    }
    for w in 1..vertices.len() {
        if vertices[w].dominator != vertices[w].semi {
            vertices[w].dominator = vertices[vertices[w].dominator as usize].dominator;
        }
    }
}

/// The vertex with the least semi-dominator between `v` and the root of its tree in the forest.
#[inline]
fn evaluate(vertices: &mut [Vertex], v: u32, path: &mut Vec<u32>) -> u32 {
    let mut at = v;
    while vertices[at as usize].ancestor != NO_BLOCK
        && vertices[vertices[at as usize].ancestor as usize].ancestor != NO_BLOCK
    {
        path.push(at);
        at = vertices[at as usize].ancestor;
    }
    while let Some(at) = path.pop() {
        let above = vertices[vertices[at as usize].ancestor as usize];
        if vertices[above.best as usize].semi < vertices[vertices[at as usize].best as usize].semi {
            vertices[at as usize].best = above.best;
        }
        vertices[at as usize].ancestor = above.ancestor;
    }
    vertices[v as usize].best
}
