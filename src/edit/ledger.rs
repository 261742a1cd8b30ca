//! Keeps the edits of one batch from undoing each other.
//!
//! A pass that looks values up in the graph must not use one that an earlier edit took away, nor
//! take away one that an earlier edit began to use.

use smallvec::SmallVec;

use super::{Batch, Change};
use crate::analysis::View;
use crate::ir::ValueId;

/// How many instructions one edit may take with it. The dead-code pass gets any others.
const MAX_FREED: usize = 8;

#[derive(Clone, Copy, Default)]
struct Account {
    /// Reads that edits added, less those that they removed.
    change: i32,
    /// An edit reads it somewhere new.
    revived: bool,
    /// It is no longer sure to be in its register.
    gone: bool,
}

pub struct Ledger<'a> {
    view: &'a View<'a>,
    accounts: Vec<Account>,
}

impl<'a> Ledger<'a> {
    pub fn new(view: &'a View<'a>) -> Ledger<'a> {
        Ledger { view, accounts: vec![Account::default(); view.graph.len()] }
    }

    pub fn reads(&self, value: ValueId) -> i32 {
        self.view.graph.def(value).reads as i32 + self.accounts[value.index()].change
    }

    pub fn is_there(&self, value: ValueId) -> bool {
        !self.accounts[value.index()].gone
    }

    pub fn is_revived(&self, value: ValueId) -> bool {
        self.accounts[value.index()].revived
    }

    pub fn acquire(&mut self, value: ValueId) {
        self.accounts[value.index()].change += 1;
        self.accounts[value.index()].revived = true;
    }

    pub fn release(&mut self, value: ValueId) {
        self.accounts[value.index()].change -= 1;
    }

    pub fn forget(&mut self, value: ValueId) {
        self.accounts[value.index()].gone = true;
    }

    /// The instructions that would have no reader left if those at `dropped` no longer read their
    /// inputs, and `acquired` were read instead.
    pub fn freed(
        &self,
        batch: &Batch,
        dropped: &[usize],
        acquired: &[ValueId],
    ) -> SmallVec<[usize; 4]> {
        let graph = &self.view.graph;
        let mut released: SmallVec<[ValueId; 16]> =
            dropped.iter().flat_map(|&at| graph.inputs(at)).map(|input| input.0).collect();
        let mut freed = SmallVec::new();
        let mut next = 0;
        while let Some(&value) = released.get(next).filter(|_| freed.len() < MAX_FREED) {
            next += 1;
            let Some(at) = graph.writer(value) else { continue };
            let unread = |result| {
                self.reads(result)
                    == released.iter().filter(|&&other| other == result).count() as i32
                    && !acquired.contains(&result)
            };
            if graph.results(at).all(unread)
                && !freed.contains(&at)
                && !dropped.contains(&at)
                && self.view.is_pure(at)
                && !batch.is_touched(at)
            {
                freed.push(at);
                released.extend(graph.inputs(at).map(|input| input.0));
            }
        }
        freed
    }

    /// Proposes the changes, along with deleting the `freed` instructions, and records that. The
    /// instructions that are changed stop reading their inputs, and `acquired` are read instead.
    pub fn propose(
        &mut self,
        batch: &mut Batch,
        key: usize,
        mut changes: Vec<Change>,
        acquired: &[ValueId],
        freed: &[usize],
    ) -> bool {
        let graph = &self.view.graph;
        changes.extend(freed.iter().map(|&at| Change::Delete(at)));
        let dropped: SmallVec<[usize; 8]> =
            changes.iter().filter(|change| change.order().1).map(Change::at).collect();
        if !batch.propose(key, changes) {
            return false;
        }
        dropped.iter().flat_map(|&at| graph.inputs(at)).for_each(|input| self.release(input.0));
        acquired.iter().for_each(|&value| self.acquire(value));
        for result in dropped.iter().flat_map(|&at| graph.results(at)) {
            if self.reads(result) == 0 {
                self.forget(result);
            }
        }
        true
    }
}
