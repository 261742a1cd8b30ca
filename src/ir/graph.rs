//! The value graph: an edge leads from each value to what reads it.
//!
//! The graph only grows. A value or an edge that goes is flagged, since petgraph takes time in
//! proportion to a value's uses to remove one of them. That also makes an edit easy to take back.

use std::num::NonZeroU32;

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};

use crate::algebra::Term;
use crate::cfg::{BlockId, InstId};
use crate::isa::Unit;

/// A build numbers the values in reverse post-order, and edits add theirs after those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(NonZeroU32);

impl ValueId {
    fn new(index: usize) -> ValueId {
        ValueId(NonZeroU32::MIN.saturating_add(index as u32))
    }

    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Entry,
    Phi(BlockId),
    Result(InstId),
    /// What a call or unknown code leaves in a register that it may or may not write.
    MayDef(InstId),
}

#[derive(Clone, Copy, Debug)]
pub struct Def {
    pub unit: Unit,
    pub origin: Origin,
    pub term: Term,
    pub use_count: u32,
    pub is_removed: bool,
    /// The result that its instruction was given before this one.
    earlier_result: Option<ValueId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    Inst(InstId),
    /// A phi or a may-def.
    Value(ValueId),
    /// The end of the text.
    Exit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Operand(u8),
    /// It is read without being named, so it must be in this very register.
    Implicit,
    /// A vector write keeps it in the inactive lanes, or a may-def may keep all of it.
    Kept,
    /// A phi takes it from this block.
    Incoming(BlockId),
}

#[derive(Clone, Copy, Debug)]
pub struct Use {
    pub value: ValueId,
    pub user: User,
    pub role: Role,
    edge: EdgeIndex,
}

impl Use {
    /// Whether the value is looked at, and not only left in some lanes.
    pub fn is_read(self) -> bool {
        self.role != Role::Kept
    }

    /// The instruction that reads the value, and the operand that names it, if there are such.
    pub fn operand(self) -> Option<(InstId, usize)> {
        match (self.user, self.role) {
            (User::Inst(id), Role::Operand(index)) => Some((id, index.into())),
            _ => None,
        }
    }

    pub fn inst(self) -> Option<InstId> {
        match self.user {
            User::Inst(id) => Some(id),
            _ => None,
        }
    }
}

struct Edge {
    role: Role,
    is_removed: bool,
}

/// How to take back one step.
enum GraphUndo {
    RemoveValue(ValueId),
    RestoreValue(ValueId),
    RestoreTerm(ValueId, Term),
    RemoveEdge(EdgeIndex),
    RestoreEdge(EdgeIndex),
}

#[derive(Default)]
pub struct ValueGraph {
    /// Node 0 is the exit. Instructions and values take turns after it, so that both can grow.
    graph: DiGraph<(), Edge>,
    defs: Vec<Def>,
    /// By instruction.
    latest_result: Vec<Option<ValueId>>,
    /// `None` while the graph is being built, which is never taken back.
    journal: Option<Vec<GraphUndo>>,
}

fn node(user: User) -> NodeIndex {
    NodeIndex::new(match user {
        User::Exit => 0,
        User::Inst(id) => 2 * id.index() + 1,
        User::Value(value) => 2 * value.index() + 2,
    })
}

fn user(node: NodeIndex) -> User {
    match node.index() {
        0 => User::Exit,
        odd if odd % 2 == 1 => User::Inst(InstId::new(odd / 2)),
        even => User::Value(ValueId::new(even / 2 - 1)),
    }
}

impl ValueGraph {
    pub(super) fn with_capacity(insts: usize, values: usize, uses: usize) -> ValueGraph {
        ValueGraph {
            graph: DiGraph::with_capacity(2 * insts.max(values) + 1, uses),
            defs: Vec::with_capacity(values),
            latest_result: vec![None; insts],
            journal: None,
        }
    }

    /// How many ids there are, those of removed values included.
    pub fn id_count(&self) -> usize {
        self.defs.len()
    }

    pub fn values(&self) -> impl Iterator<Item = ValueId> + use<'_> {
        self.values_since(0)
    }

    /// The values that have been made since there were `id_count` ids.
    pub fn values_since(&self, id_count: usize) -> impl Iterator<Item = ValueId> + use<'_> {
        (id_count..self.defs.len()).map(ValueId::new).filter(|&value| !self.def(value).is_removed)
    }

    pub fn def(&self, value: ValueId) -> &Def {
        &self.defs[value.index()]
    }

    /// What an instruction writes or may write, in no particular order.
    pub fn results(&self, id: InstId) -> impl Iterator<Item = ValueId> + Clone + use<'_> {
        let latest = self.latest_result.get(id.index()).copied().flatten();
        std::iter::successors(latest, |&value| self.def(value).earlier_result)
            .filter(|&value| !self.def(value).is_removed)
    }

    /// What an instruction reads, in no particular order.
    pub fn inputs(&self, id: InstId) -> impl Iterator<Item = Use> + use<'_> {
        self.inputs_of(User::Inst(id))
    }

    pub fn inputs_of(&self, user: User) -> impl Iterator<Item = Use> + use<'_> {
        self.edges(user, Incoming).filter(|&found| self.has_use(found))
    }

    /// What a phi takes from each block, or took before it was removed.
    pub(super) fn past_inputs(&self, phi: ValueId) -> impl Iterator<Item = Use> + use<'_> {
        self.edges(User::Value(phi), Incoming)
    }

    /// In no particular order.
    pub fn uses(&self, value: ValueId) -> impl Iterator<Item = Use> + use<'_> {
        let count = self.def(value).use_count as usize;
        self.edges(User::Value(value), Outgoing).filter(|&found| self.has_use(found)).take(count)
    }

    pub(super) fn has_use(&self, found: Use) -> bool {
        !self.graph[found.edge].is_removed
    }

    fn edges(&self, end: User, direction: Direction) -> impl Iterator<Item = Use> + use<'_> {
        let mut next = self.graph.first_edge(node(end), direction).unwrap_or(EdgeIndex::end());
        std::iter::from_fn(move || {
            let raw = self.graph.raw_edges().get(next.index())?;
            let edge = std::mem::replace(&mut next, raw.next_edge(direction));
            let value = ValueId::new(raw.source().index() / 2 - 1);
            Some(Use { value, user: user(raw.target()), role: raw.weight.role, edge })
        })
    }

    pub(super) fn add_value(&mut self, unit: Unit, origin: Origin, term: Term) -> ValueId {
        let value = ValueId::new(self.defs.len());
        let mut earlier_result = None;
        if let Origin::Result(id) | Origin::MayDef(id) = origin {
            if self.latest_result.len() <= id.index() {
                self.latest_result.resize(id.index() + 1, None);
            }
            earlier_result = self.latest_result[id.index()].replace(value);
        }
        self.defs.push(Def { unit, origin, term, use_count: 0, is_removed: false, earlier_result });
        self.note(GraphUndo::RemoveValue(value));
        value
    }

    /// Its uses stay until they are given other values.
    pub(super) fn remove_value(&mut self, value: ValueId) {
        self.defs[value.index()].is_removed = true;
        self.note(GraphUndo::RestoreValue(value));
    }

    pub(super) fn set_term(&mut self, value: ValueId, term: Term) {
        let old = std::mem::replace(&mut self.defs[value.index()].term, term);
        self.note(GraphUndo::RestoreTerm(value, old));
    }

    #[inline]
    pub(super) fn add_use(&mut self, value: ValueId, user: User, role: Role) {
        let (from, to) = (node(User::Value(value)), node(user));
        while self.graph.node_count() <= from.max(to).index() {
            self.graph.add_node(());
        }
        let edge = self.graph.add_edge(from, to, Edge { role, is_removed: false });
        self.defs[value.index()].use_count += 1;
        self.note(GraphUndo::RemoveEdge(edge));
    }

    pub(super) fn remove_use(&mut self, found: Use) {
        self.flag_edge(found.edge, true);
        self.note(GraphUndo::RestoreEdge(found.edge));
    }

    fn flag_edge(&mut self, edge: EdgeIndex, is_removed: bool) {
        self.graph[edge].is_removed = is_removed;
        let value = self.graph.raw_edges()[edge.index()].source().index() / 2 - 1;
        let count = &mut self.defs[value].use_count;
        *count = if is_removed { *count - 1 } else { *count + 1 };
    }

    #[inline]
    fn note(&mut self, undo: GraphUndo) {
        if let Some(journal) = &mut self.journal {
            journal.push(undo);
        }
    }

    /// Makes what has been done so far final.
    pub(super) fn commit(&mut self) {
        self.journal.get_or_insert_default().clear();
    }

    pub(super) fn roll_back(&mut self) {
        while let Some(undo) = self.journal.as_mut().and_then(Vec::pop) {
            match undo {
                GraphUndo::RemoveValue(value) => self.defs[value.index()].is_removed = true,
                GraphUndo::RestoreValue(value) => self.defs[value.index()].is_removed = false,
                GraphUndo::RestoreTerm(value, term) => self.defs[value.index()].term = term,
                GraphUndo::RemoveEdge(edge) => self.flag_edge(edge, true),
                GraphUndo::RestoreEdge(edge) => self.flag_edge(edge, false),
            }
        }
    }
}
