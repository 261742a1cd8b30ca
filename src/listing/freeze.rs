//! Marks the code whose size or place is part of its meaning.

use std::ops::RangeInclusive;

use super::body::Draft;
use super::link::{Edge, Labels, landing};
use super::vocabulary::last_operand;
use crate::isa::{Class, Generation, Inst, Marks, Reg, Unit, UnitSet, Value};

/// How far after `s_getpc_b64` its adds are looked for.
const ADDRESS_WINDOW: usize = 64;
/// Where firmware that preloads arguments enters a kernel.
const SECOND_ENTRY: usize = 256;
/// How far into a gfx1250 kernel its entry sequence may reach.
const ENTRY_WINDOW: usize = 8;

/// `s_getpc_b64` and the adds that make an address of it, by their indices.
struct Address {
    getpc: usize,
    pair: Reg,
    adds: Vec<usize>,
}

impl Draft<'_> {
    fn freeze(&mut self, span: RangeInclusive<usize>) {
        let code = self.insts[span].iter_mut().filter(|inst| inst.class() != Class::Label);
        code.for_each(|inst| inst.marks |= Marks::FROZEN);
    }

    /// Freezes what computes an address from the program counter. Gives the long branches, whose
    /// mentions of labels are then accounted for.
    pub fn freeze_addresses(&mut self, labels: &Labels) -> Vec<Edge> {
        let (mut edges, mut explained) = (Vec::new(), Vec::new());
        for at in 0..self.insts.len() {
            if !matches!(self.insts[at].class(), Class::Effect | Class::Jump) {
                continue;
            }
            let (adds, edge) = match self.insts[at].op.name {
                "s_getpc_b64" => {
                    let Some(address) = self.address(at) else { continue };
                    let edge = self.long_branch(&address, labels);
                    self.freeze(
                        at..=edge.map_or(address.adds.last().copied().unwrap_or(at), |edge| edge.0),
                    );
                    (address.adds, edge)
                }
                "s_add_pc_i64" => {
                    let landing = self.distance(at, at, "", labels);
                    if landing.is_none() {
                        self.refuse(self.insts[at].line, "it has a branch to a computed place");
                    }
                    self.freeze(at..=at);
                    (vec![at], landing.map(|landing| (at, landing)))
                }
                _ => continue,
            };
            explained.extend(adds.into_iter().filter(|_| edge.is_some()));
            edges.extend(edge);
        }
        explained.sort_unstable();
        self.mentions.retain(|mention| explained.binary_search(&mention.user).is_err());

        let is_loose = |at: usize| {
            let inst = &self.insts[at];
            let is_relative = |text: &str| text.contains("@rel") || text.contains("@gotpcrel");
            inst.class() != Class::Unknown
                && !inst.marks.contains(Marks::FROZEN)
                && is_relative(self.source(at))
        };
        let loose = self.mentions.iter().find(|mention| is_loose(mention.user));
        if let Some(line) = loose.map(|mention| self.insts[mention.user].line)
            && !self.function.is_derived
        {
            self.refuse(line, "it has a relative address away from its `s_getpc_b64`");
        }
        edges
    }

    /// Follows the halves of the program counter until each is added to or overwritten. The high
    /// half alone, which shaders use to complete a pointer, does not depend on the layout.
    fn address(&mut self, getpc: usize) -> Option<Address> {
        let pair = self.insts[getpc].operands.first()?.reg().filter(|reg| reg.is_scalar())?;
        let (low, mut pending) = (UnitSet::of(pair.first), pair.set());
        let mut adds = Vec::new();
        for at in getpc + 1..self.insts.len().min(getpc + ADDRESS_WINDOW) {
            let inst = &self.insts[at];
            if pending.is_empty()
                || matches!(inst.class(), Class::Branch | Class::End | Class::Unknown)
            {
                break;
            }
            let is_read = inst.reads.intersects(pending);
            let is_add =
                is_read && ["s_add", "s_sub"].iter().any(|name| inst.op.name.starts_with(name));
            let is_symbolic =
                inst.operands.iter().any(|operand| matches!(operand.value, Value::Text(_)));
            let is_counted = inst.reads.intersects(pending & low) && !(is_add && is_symbolic);
            if is_add && (is_counted || is_symbolic || !adds.is_empty()) {
                adds.push(at);
            }
            if is_add || !is_read {
                pending -= inst.writes;
            }
            if is_counted && !self.function.is_read_only {
                let reason = "it uses the program counter in a way that depends on where code lies";
                self.refuse(inst.line, reason);
            }
        }
        Some(Address { getpc, pair, adds })
    }

    fn long_branch(&self, address: &Address, labels: &Labels) -> Option<Edge> {
        let distance = |add: usize, suffix| self.distance(add, address.getpc, suffix, labels);
        let writes = |add: usize, name, units| {
            self.insts[add].op.name == name && self.insts[add].writes.covers(units)
        };
        let half = |part| UnitSet::of(address.pair.unit(part));
        let landing = match address.adds[..] {
            [both]
                if self.insts[both].op.name.starts_with("s_add")
                    && self.insts[both].writes.covers(address.pair.set()) =>
            {
                distance(both, "")?
            }
            [low, high]
                if writes(low, "s_add_u32", half(0)) && writes(high, "s_addc_u32", half(1)) =>
            {
                let landing = distance(low, "&4294967295").or_else(|| distance(low, "&0xffffffff"));
                landing.filter(|_| landing == distance(high, ">>32"))?
            }
            _ => return None,
        };
        let is_filler = |inst: &Inst| {
            matches!(inst.class(), Class::Label | Class::Padding | Class::Delay | Class::Wait)
        };
        let jump =
            (address.adds.last()? + 1..self.insts.len()).find(|&at| !is_filler(&self.insts[at]))?;
        let inst = &self.insts[jump];
        (inst.op.name == "s_setpc_b64" && inst.operands.first()?.reg() == Some(address.pair))
            .then_some((jump, landing))
    }

    /// Reads the last operand of `user` as `(target-anchor)` and a suffix, where the anchor is a
    /// label right after instruction `after`. Gives the target's index.
    fn distance(&self, user: usize, after: usize, suffix: &str, labels: &Labels) -> Option<usize> {
        let operand = last_operand(self.source(user).split_once([' ', '\t'])?.1);
        let bare: String =
            operand.chars().filter(|c| !matches!(c, ' ' | '\t' | '(' | ')')).collect();
        let (target, anchor) = bare.strip_suffix(suffix)?.split_once('-')?;
        let find = |name: &str| {
            labels
                .get(&(name, 0))
                .map(|&index| &self.labels[index])
                .filter(|it| it.asm.is_none())
                .map(|it| it.at)
        };
        let follows = self
            .insts
            .get(after + 1..find(anchor)?)?
            .iter()
            .take(ADDRESS_WINDOW)
            .all(|inst| inst.class() == Class::Label);
        find(target).filter(|_| follows)
    }

    /// Freezes what must open the function. Gives the index of its second entry, if it has one.
    pub fn freeze_opening(&mut self) -> Option<usize> {
        let code =
            || self.insts.iter().enumerate().filter(|(_, inst)| inst.class() != Class::Label);
        let generation = self.function.target.generation;
        let waits = code()
            .take_while(|(_, inst)| !self.function.kernel && inst.class() == Class::Wait)
            .last();
        let prefetch = code().take(ENTRY_WINDOW).find(|(_, inst)| {
            generation == Generation::Gfx125
                && inst.op.name.starts_with("global_prefetch")
                && inst.reads.contains(Unit(64))
        });
        if let Some(last) = prefetch.or(waits).map(|(at, _)| at) {
            self.freeze(0..=last);
        }

        // With the descriptor filtered out, the header still shows by its alignment.
        let has_header = match self.function.kernel {
            true => self.function.declared.preloaded_arguments > 0,
            false => self.alignments.first().is_some_and(|&(at, boundary)| {
                boundary == SECOND_ENTRY
                    && self.insts[..at].iter().any(|inst| inst.class() == Class::Branch)
            }),
        };
        if !has_header || !self.function.target.has_unified_vgprs() {
            return None;
        }
        let offsets = self.offsets();
        let Some(entry) = landing(&offsets, SECOND_ENTRY) else {
            let reason = "it preloads arguments, but no instruction starts 256 bytes in";
            self.refuse(self.function.first_line, reason);
            return None;
        };
        self.freeze(0..=entry - 1);
        Some(entry)
    }
}
