//! Marks the code whose size or place is part of its meaning.

use std::ops::RangeInclusive;

use super::link::{BranchEdge, Labels, UnlinkedBody, instruction_at};
use crate::asm::text::last_operand;
use crate::isa::{Class, Generation, Inst, Marks, Reg, Unit, UnitSet, mnemonic};

/// How far after `s_getpc_b64` its adds are looked for.
const ADDRESS_WINDOW: usize = 64;
/// Where firmware that preloads arguments enters a kernel, in bytes.
const SECOND_ENTRY: usize = 256;
/// How far into a gfx1250 kernel its entry sequence may reach.
const ENTRY_WINDOW: usize = 8;
/// The first of the pair that the entry sequence prefetches through.
const ENTRY_ADDRESS: Unit = Unit(64);

/// `s_getpc_b64` and the adds that make an address of it, by their indices.
struct PcRelative {
    getpc: usize,
    pair: Reg,
    adds: Vec<usize>,
}

impl UnlinkedBody<'_> {
    fn freeze(&mut self, span: RangeInclusive<usize>) {
        let code = self.insts[span].iter_mut().filter(|inst| inst.class() != Class::Label);
        code.for_each(|inst| inst.marks |= Marks::FROZEN);
    }

    /// Freezes what computes an address from the program counter, since each addend counts the
    /// bytes from `s_getpc_b64` to itself. Gives the long branches.
    pub fn freeze_addresses(&mut self, labels: &Labels) -> Vec<BranchEdge> {
        let mut edges = Vec::new();
        // The instructions whose labels are a long branch's, and so are no taken addresses.
        let mut explained = Vec::new();
        for at in 0..self.insts.len() {
            let op = self.insts[at].op;
            if op.class == Class::Effect && mnemonic::gets_pc(op.name) {
                let Some(address) = self.follow_pc(at) else { continue };
                if let Some(edge) = self.long_branch(&address, labels) {
                    self.freeze(at..=edge.branch);
                    edges.push(edge);
                    explained.extend(address.adds);
                } else {
                    self.freeze(at..=address.adds.last().copied().unwrap_or(at));
                }
            } else if op.class == Class::Jump && mnemonic::adds_to_pc(op.name) {
                self.freeze(at..=at);
                if let Some(landing) = self.landing_of(at, at, "", labels) {
                    edges.push(BranchEdge { branch: at, landing });
                    explained.push(at);
                } else {
                    self.refuse(self.insts[at].line, "it has a branch to a computed place");
                }
            }
        }
        explained.sort_unstable();
        self.mentions.retain(|mention| explained.binary_search(&mention.user).is_err());
        // An excerpt may have left the `s_getpc_b64` out, and what it leaves out is a barrier.
        if !self.function.is_derived {
            self.refuse_loose_addresses();
        }
        edges
    }

    fn refuse_loose_addresses(&mut self) {
        let is_loose = |&at: &usize| {
            let inst = &self.insts[at];
            let is_relative = |text: &str| text.contains("@rel") || text.contains("@gotpcrel");
            !matches!(inst.class(), Class::Unknown | Class::Branch | Class::CondBranch)
                && !inst.marks.contains(Marks::FROZEN)
                && is_relative(self.source(at))
        };
        if let Some(at) = self.mentions.iter().map(|mention| mention.user).find(is_loose) {
            let reason = "it has a relative address away from its `s_getpc_b64`";
            self.refuse(self.insts[at].line, reason);
        }
    }

    /// Follows the halves of the program counter until each is added to or overwritten. The high
    /// half alone, which shaders use to complete a pointer, does not depend on the layout.
    fn follow_pc(&mut self, getpc: usize) -> Option<PcRelative> {
        let pair = self.insts[getpc].operands.first()?.reg().filter(|reg| reg.is_scalar())?;
        let low_half = UnitSet::of(pair.first);
        // The halves that still hold the program counter.
        let mut pending = pair.set();
        let mut adds = Vec::new();
        for at in getpc + 1..self.insts.len().min(getpc + ADDRESS_WINDOW) {
            let inst = &self.insts[at];
            if pending.is_empty()
                || matches!(inst.class(), Class::Branch | Class::End | Class::Unknown)
            {
                break;
            }
            let is_read = inst.reads.intersects(pending);
            let is_add = is_read && mnemonic::is_scalar_sum(inst.op.name);
            let is_symbolic = inst.has_text_operand();
            // The assembler works out a symbol's distance afresh, but not a number's.
            let fixes_layout =
                inst.reads.intersects(pending & low_half) && !(is_add && is_symbolic);
            if is_add && (fixes_layout || is_symbolic || !adds.is_empty()) {
                adds.push(at);
            }
            // Any other reader, such as the sign extension of gfx12, leaves it the program counter.
            if is_add || !is_read {
                pending -= inst.writes;
            }
            // Disassembly has only numbers, and is never assembled again.
            if fixes_layout && !self.function.is_read_only {
                let reason = "it uses the program counter in a way that depends on where code lies";
                self.refuse(inst.line, reason);
            }
        }
        Some(PcRelative { getpc, pair, adds })
    }

    /// Recognizes this, or the same with one 64-bit add:
    ///
    /// ```text
    ///     s_getpc_b64 s[4:5]
    /// .Lpost_getpc0:
    ///     s_add_u32 s4, s4, (.LBB0_2-.Lpost_getpc0)&4294967295
    ///     s_addc_u32 s5, s5, (.LBB0_2-.Lpost_getpc0)>>32
    ///     s_setpc_b64 s[4:5]
    /// ```
    fn long_branch(&self, address: &PcRelative, labels: &Labels) -> Option<BranchEdge> {
        let landing_of = |add: usize, suffix| self.landing_of(add, address.getpc, suffix, labels);
        let name = |add: usize| self.insts[add].op.name;
        let writes = |add: usize, half| self.insts[add].writes.contains(address.pair.unit(half));
        let landing = match address.adds[..] {
            [add] if mnemonic::is_scalar_add(name(add)) && writes(add, 0) && writes(add, 1) => {
                landing_of(add, "")?
            }
            [low, high]
                if mnemonic::add_with_carry(name(low), name(high))
                    && writes(low, 0)
                    && writes(high, 1) =>
            {
                let landing =
                    landing_of(low, "&4294967295").or_else(|| landing_of(low, "&0xffffffff"))?;
                if landing_of(high, ">>32") != Some(landing) {
                    return None;
                }
                landing
            }
            _ => return None,
        };
        let is_filler = |inst: &Inst| {
            matches!(inst.class(), Class::Label | Class::Padding | Class::Delay | Class::Wait)
        };
        let branch =
            (address.adds.last()? + 1..self.insts.len()).find(|&at| !is_filler(&self.insts[at]))?;
        let jump = &self.insts[branch];
        let goes_there =
            mnemonic::sets_pc(jump.op.name) && jump.operands.first()?.reg() == Some(address.pair);
        goes_there.then_some(BranchEdge { branch, landing })
    }

    /// Reads the last operand of `user` as `(target-anchor)` and a suffix, where the anchor is a
    /// label right after instruction `base`. Gives the target's index.
    fn landing_of(&self, user: usize, base: usize, suffix: &str, labels: &Labels) -> Option<usize> {
        let (_, operands) = self.source(user).split_once([' ', '\t'])?;
        let bare = last_operand(operands).replace([' ', '\t', '(', ')'], "");
        let (target, anchor) = bare.strip_suffix(suffix)?.split_once('-')?;
        let find = |name: &str| {
            let label = &self.labels[*labels.get(&super::labels::LabelKey::named(name))?];
            // Where a label lies within inline assembly is not known.
            label.asm.is_none().then_some(label.at)
        };
        let between = self.insts.get(base + 1..find(anchor)?)?;
        if between.len() > ADDRESS_WINDOW || between.iter().any(|it| it.class() != Class::Label) {
            return None;
        }
        find(target)
    }

    /// Freezes what must open the function. Gives the index of its second entry, if it has one.
    pub fn freeze_opening(&mut self) -> Option<usize> {
        if let Some(last) = self.end_of_entry_sequence().or_else(|| self.last_opening_wait()) {
            self.freeze(0..=last);
        }
        if !self.has_preload_header() {
            return None;
        }
        let Some(entry) = instruction_at(&self.offsets(), SECOND_ENTRY) else {
            let reason = "it preloads arguments, but no instruction starts 256 bytes in";
            self.refuse(self.function.first_line, reason);
            return None;
        };
        self.freeze(0..=entry - 1);
        Some(entry)
    }

    /// The instructions other than labels, with their indices.
    fn code(&self) -> impl Iterator<Item = (usize, &Inst)> {
        self.insts.iter().enumerate().filter(|(_, inst)| inst.class() != Class::Label)
    }

    fn end_of_entry_sequence(&self) -> Option<usize> {
        if self.function.target.generation != Generation::Gfx125 {
            return None;
        }
        let (at, _) = self.code().take(ENTRY_WINDOW).find(|(_, inst)| {
            mnemonic::is_global_prefetch(inst.op.name) && inst.reads.contains(ENTRY_ADDRESS)
        })?;
        Some(at)
    }

    /// A caller may leave loads in flight, so nothing may come above a callee's first waits.
    fn last_opening_wait(&self) -> Option<usize> {
        if self.function.kernel {
            return None;
        }
        let (at, _) = self.code().take_while(|(_, inst)| inst.class() == Class::Wait).last()?;
        Some(at)
    }

    fn has_preload_header(&self) -> bool {
        if !self.function.target.has_unified_vgprs() {
            return false;
        } else if self.function.kernel {
            return self.function.declared.preloaded_arguments > 0;
        }
        // With the descriptor filtered out, the header still shows by its alignment.
        self.alignments.first().is_some_and(|alignment| {
            alignment.bytes == SECOND_ENTRY
                && self.insts[..alignment.at].iter().any(|inst| inst.class() == Class::Branch)
        })
    }
}
