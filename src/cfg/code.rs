//! A function's instructions, with ids that stay the same while it is edited.
//!
//! The table only grows. Each block is a linked list, and the blocks never change. Their edges do
//! only on request. Edits take effect at once, and can be taken back until they are committed.

use std::num::NonZeroU32;

use smallvec::SmallVec;

use super::{BlockId, Flow};
use crate::isa::{Class, Inst};

/// The input's instructions keep their indices as ids, and new ones are numbered after them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstId(NonZeroU32);

impl InstId {
    pub fn new(index: usize) -> InstId {
        InstId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// A moment in the order of the text. An instruction reads at its position and writes just after.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(u64);

impl Position {
    /// How far apart neighbours are at first, which leaves room to insert between them.
    const SPACING: u64 = 1 << 36;
    /// How near they may come: an instruction takes two positions.
    const LEAST_GAP: u64 = 4;

    pub fn next(self) -> Position {
        Position(self.0 + 1)
    }

    pub fn previous(self) -> Position {
        Position(self.0 - 1)
    }
}

/// Where an instruction can be inserted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Before(InstId),
    /// After the last instruction of a block.
    End(BlockId),
}

/// An edit that is not yet committed.
#[derive(Clone, Copy, Debug)]
pub enum CodeEdit<'a> {
    Removed(InstId),
    Replaced { id: InstId, old: &'a Inst },
    Inserted(InstId),
}

impl CodeEdit<'_> {
    pub fn id(self) -> InstId {
        let (CodeEdit::Removed(id) | CodeEdit::Replaced { id, .. } | CodeEdit::Inserted(id)) = self;
        id
    }
}

/// One instruction. When it is removed it keeps its links, to the neighbours that it had then.
struct Link<'a> {
    inst: &'a Inst,
    position: Position,
    block: BlockId,
    previous: Option<InstId>,
    next: Option<InstId>,
    is_removed: bool,
}

#[derive(Clone, Copy)]
struct BlockEnds {
    first: Option<InstId>,
    last: Option<InstId>,
}

pub struct Code<'a> {
    /// Its ranges are those of the input.
    pub flow: Flow,
    /// The instructions as they were before any edit.
    pub input: &'a [Inst],
    links: Vec<Link<'a>>,
    ends: Vec<BlockEnds>,
    /// Where each block starts, and where one more would.
    starts: Vec<Position>,
    pending: Vec<CodeEdit<'a>>,
    /// The blocks whose edges the pending edits have changed, with the successors that they had.
    redirected: Vec<(BlockId, SmallVec<[BlockId; 2]>)>,
}

impl<'a> Code<'a> {
    pub fn new(input: &'a [Inst]) -> Code<'a> {
        let flow = Flow::new(input);
        // Edits add few instructions, and doubling a large table for them would be wasteful.
        let mut links = Vec::with_capacity(input.len() + input.len() / 8);
        let mut ends = Vec::with_capacity(flow.len());
        for block in flow.blocks() {
            let range = flow.range(block);
            let id = |index: usize| range.contains(&index).then(|| InstId::new(index));
            links.extend(range.clone().map(|index| Link {
                inst: &input[index],
                position: Position(0),
                block,
                previous: index.checked_sub(1).and_then(id),
                next: id(index + 1),
                is_removed: false,
            }));
            ends.push(BlockEnds {
                first: id(range.start),
                last: range.clone().last().and_then(id),
            });
        }
        let (starts, pending, redirected) = Default::default();
        let mut code = Code { flow, input, links, ends, starts, pending, redirected };
        code.renumber();
        code
    }

    /// Spaces the positions evenly again. Any that were kept elsewhere lose their meaning.
    pub fn renumber(&mut self) {
        self.starts.clear();
        let mut position = Position::SPACING;
        for ends in &self.ends {
            self.starts.push(Position(position));
            position += Position::SPACING;
            let mut next = ends.first;
            while let Some(id) = next {
                self.links[id.index()].position = Position(position);
                position += Position::SPACING;
                next = self.links[id.index()].next;
            }
        }
        self.starts.push(Position(position));
    }

    /// How many ids there are, those of removed instructions included.
    pub fn id_count(&self) -> usize {
        self.links.len()
    }

    /// Of a removed instruction, what it last was.
    pub fn inst(&self, id: InstId) -> &'a Inst {
        self.links[id.index()].inst
    }

    pub fn is_removed(&self, id: InstId) -> bool {
        self.links[id.index()].is_removed
    }

    pub fn block(&self, id: InstId) -> BlockId {
        self.links[id.index()].block
    }

    pub fn position(&self, id: InstId) -> Position {
        self.links[id.index()].position
    }

    /// Before the block's first instruction.
    pub fn start(&self, block: BlockId) -> Position {
        self.starts[block.index()]
    }

    /// After its last, and just before the start of the next block in the text.
    pub fn end(&self, block: BlockId) -> Position {
        self.starts[block.index() + 1].previous()
    }

    pub fn first(&self, block: BlockId) -> Option<InstId> {
        self.ends[block.index()].first
    }

    pub fn last(&self, block: BlockId) -> Option<InstId> {
        self.ends[block.index()].last
    }

    /// In the same block.
    pub fn previous(&self, id: InstId) -> Option<InstId> {
        self.links[id.index()].previous
    }

    /// In the same block.
    pub fn next(&self, id: InstId) -> Option<InstId> {
        self.links[id.index()].next
    }

    /// The instructions of a block, in order.
    pub fn ids_in(&self, block: BlockId) -> impl Iterator<Item = InstId> + Clone + use<'_, 'a> {
        std::iter::successors(self.first(block), |&id| self.next(id))
    }

    /// The rest of the block after an instruction.
    pub fn after(&self, id: InstId) -> impl Iterator<Item = InstId> + Clone + use<'_, 'a> {
        std::iter::successors(self.next(id), |&id| self.next(id))
    }

    /// The part of the block before an instruction, the nearest first.
    pub fn before(&self, id: InstId) -> impl Iterator<Item = InstId> + Clone + use<'_, 'a> {
        std::iter::successors(self.previous(id), |&id| self.previous(id))
    }

    /// Every instruction, reachable or not, in the order of the text.
    pub fn ids(&self) -> impl Iterator<Item = InstId> + Clone + use<'_, 'a> {
        self.flow.blocks().flat_map(|block| self.ids_in(block))
    }

    pub fn insts(&self) -> impl Iterator<Item = &'a Inst> + Clone + use<'_, 'a> {
        self.ids().map(|id| self.inst(id))
    }

    pub fn block_at(&self, place: Place) -> BlockId {
        match place {
            Place::Before(id) => self.block(id),
            Place::End(block) => block,
        }
    }

    /// The instruction that comes just before a place, in its block.
    pub fn above(&self, place: Place) -> Option<InstId> {
        match place {
            Place::Before(id) => self.previous(id),
            Place::End(block) => self.last(block),
        }
    }

    /// The position of what comes just after a place.
    pub fn position_at(&self, place: Place) -> Position {
        match place {
            Place::Before(id) => self.position(id),
            Place::End(block) => self.end(block),
        }
    }

    pub fn remove(&mut self, id: InstId) {
        self.unlink(id);
        self.pending.push(CodeEdit::Removed(id));
    }

    /// The new instruction takes over the id and the position.
    pub fn replace(&mut self, id: InstId, inst: &'a Inst) {
        let old = std::mem::replace(&mut self.links[id.index()].inst, inst);
        self.pending.push(CodeEdit::Replaced { id, old });
    }

    /// Inserts an instruction, and leaves room after it for `followers` more. `None` if the
    /// positions there have run out, until the next [`Code::renumber`].
    pub fn insert(&mut self, place: Place, inst: &'a Inst, followers: usize) -> Option<InstId> {
        let (block, previous) = (self.block_at(place), self.above(place));
        let low = previous.map_or(self.start(block), |id| self.position(id));
        let gap = (self.position_at(place).0 - low.0) / (followers as u64 + 2);
        if gap < Position::LEAST_GAP {
            return None;
        }
        let next = match place {
            Place::Before(id) => Some(id),
            Place::End(_) => None,
        };
        let id = InstId::new(self.links.len());
        let position = Position(low.0 + gap);
        self.links.push(Link { inst, position, block, previous, next, is_removed: true });
        self.link(id);
        self.pending.push(CodeEdit::Inserted(id));
        Some(id)
    }

    /// Where control may go from a block as it now ends, whatever its edges say.
    pub fn exits(&self, block: BlockId) -> SmallVec<[BlockId; 2]> {
        let end = self.last(block).map(|id| self.inst(id)).filter(|inst| inst.ends_block());
        let mut exits = SmallVec::new();
        if end.is_none_or(|inst| inst.class() == Class::CondBranch) && block != self.flow.last() {
            exits.push(BlockId::new(block.index() + 1));
        }
        exits.extend(end.and_then(|inst| self.flow.aim(inst)));
        exits
    }

    /// Whether nothing but labels lies in a block.
    pub fn is_empty(&self, block: BlockId) -> bool {
        self.last(block).is_none_or(|last| self.inst(last).class() == Class::Label)
    }

    /// Whether a branch aims below a block, with no instruction between the two. Nor may there be a
    /// label that is reached from below: without the branch, that would become the head of a loop.
    pub fn adjoins(&self, block: BlockId, branch: &Inst) -> bool {
        let is_nothing = |it: BlockId| {
            self.is_empty(it)
                && !self.flow.is_head(it)
                && self.flow.predecessors(it).all(|from| from < it)
        };
        self.flow.aim(branch).is_some_and(|aim| {
            aim > block && (block.index() + 1..aim.index()).map(BlockId::new).all(is_nothing)
        })
    }

    pub fn leads_to_next_line(&self, id: InstId) -> bool {
        self.inst(id).ends_block() && self.adjoins(self.block(id), self.inst(id))
    }

    /// Makes the edges follow the branches that the pending edits have changed.
    pub fn redirect_edges(&mut self) {
        for index in 0..self.pending.len() {
            let id = self.pending[index].id();
            if self.inst(id).ends_block() {
                let (block, exits) = (self.block(id), self.exits(self.block(id)));
                self.redirected.push((block, self.flow.redirect(block, &exits)));
            }
        }
    }

    /// The blocks that have been given other edges since the last commit.
    pub fn redirected(&self) -> impl Iterator<Item = BlockId> {
        self.redirected.iter().map(|&(block, _)| block)
    }

    /// The edits since the last commit, in order.
    pub fn pending(&self) -> &[CodeEdit<'a>] {
        &self.pending
    }

    pub fn commit(&mut self) {
        self.pending.clear();
        self.redirected.clear();
    }

    /// Takes back the pending edits. The ids of the instructions that they inserted are used again.
    pub fn roll_back(&mut self) {
        while let Some((block, successors)) = self.redirected.pop() {
            self.flow.redirect(block, &successors);
        }
        while let Some(edit) = self.pending.pop() {
            match edit {
                CodeEdit::Removed(id) => self.link(id),
                CodeEdit::Replaced { id, old } => self.links[id.index()].inst = old,
                CodeEdit::Inserted(id) => {
                    self.unlink(id);
                    self.links.pop();
                }
            }
        }
    }

    fn link(&mut self, id: InstId) {
        let Link { block, previous, next, .. } = self.links[id.index()];
        self.join(block, previous, Some(id));
        self.join(block, Some(id), next);
        self.links[id.index()].is_removed = false;
    }

    fn unlink(&mut self, id: InstId) {
        let Link { block, previous, next, .. } = self.links[id.index()];
        self.join(block, previous, next);
        self.links[id.index()].is_removed = true;
    }

    /// Makes two instructions neighbours. `None` is an end of the block.
    fn join(&mut self, block: BlockId, upper: Option<InstId>, lower: Option<InstId>) {
        match upper {
            Some(id) => self.links[id.index()].next = lower,
            None => self.ends[block.index()].first = lower,
        }
        match lower {
            Some(id) => self.links[id.index()].previous = upper,
            None => self.ends[block.index()].last = upper,
        }
    }
}
