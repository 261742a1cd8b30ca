//! Works out where each distance in a function's code leads: those of branches, and those that are
//! added to the program counter.

use super::program::{Decoded, Routine};
use crate::asm::text::last_operand;
use crate::isa::{Class, Reg, mnemonic};

/// What the last operand of an instruction is the distance to. Instructions go by their indices.
#[derive(Clone, Copy)]
pub enum CodeLink {
    Branch {
        landing: usize,
    },
    /// It counts from the end of the instruction `base`.
    LongBranch {
        landing: usize,
        base: usize,
        part: DistancePart,
    },
    /// Of data or of a function. It counts from the address `origin`.
    Address {
        address: u64,
        origin: u64,
        part: DistancePart,
    },
}

impl CodeLink {
    /// Where it leads within its own function.
    pub fn landing(self) -> Option<usize> {
        match self {
            CodeLink::Branch { landing } | CodeLink::LongBranch { landing, .. } => Some(landing),
            CodeLink::Address { .. } => None,
        }
    }
}

/// Which bits of a 64-bit distance an operand holds.
#[derive(Clone, Copy)]
pub enum DistancePart {
    Low,
    High,
    Whole,
}

/// A way from a function to a place that may lie in another.
pub enum Departure {
    /// It takes the address, or calls it.
    Reference { address: u64, line: u32 },
    /// It goes there without a call, so the code there need not start as a function does.
    Branch { address: u64, line: u32 },
    /// It may jump to an address that it made from the program counter in a way that is not known.
    Anywhere { line: u32 },
}

/// Gives the instructions their links, and pins a function that has a distance without one.
pub fn resolve(routine: &mut Routine) -> Vec<Departure> {
    let mut resolver = LinkResolver { routine, departures: Vec::new(), sequences: Vec::new() };
    for at in 0..resolver.routine.code.len() {
        let decoded = &resolver.routine.code[at];
        let word = decoded.mnemonic();
        if mnemonic::is_branch(word) || mnemonic::is_relative_call(word) {
            resolver.branch(at);
        } else if mnemonic::gets_pc(word) {
            resolver.program_counter(at);
        } else if mnemonic::adds_to_pc(word) {
            resolver.add_to_pc(at);
        }
    }
    resolver.check_landings();
    resolver.departures
}

struct LinkResolver<'r, 'a> {
    routine: &'r mut Routine<'a>,
    departures: Vec<Departure>,
    /// The instructions after each `s_getpc_b64`, to the last that completes its address or jump.
    sequences: Vec<std::ops::RangeInclusive<usize>>,
}

/// The adds that make an address of the program counter.
struct PcAdds {
    pair: Reg,
    adds: Vec<(usize, DistancePart)>,
    distance: u64,
}

impl LinkResolver<'_, '_> {
    fn pin(&mut self, at: usize, reason: &str) {
        let line = self.routine.code[at].line;
        self.routine.pin(format!("line {line}: {reason}"));
    }

    fn branch(&mut self, at: usize) {
        let decoded = &self.routine.code[at];
        let (line, class) = (decoded.line, decoded.inst.class());
        let &[low, high, _, _] = self.routine.encoding(decoded) else {
            return self.computed_jump(at);
        };
        if mnemonic::branches_through_registers(decoded.mnemonic()) {
            return self.computed_jump(at);
        }
        let dwords = i16::from_le_bytes([low, high]);
        let address = decoded.addresses.end.wrapping_add_signed(4 * i64::from(dwords));
        let landing = self.routine.landing_at(address);

        // The disassembler may have put the name of a symbol there.
        let decoded = &mut self.routine.code[at];
        decoded.text = format!("{}{dwords}", decoded.before_last_operand());
        match (class, landing) {
            (Class::Branch | Class::CondBranch, Some(landing)) => {
                decoded.link = Some(CodeLink::Branch { landing });
            }
            (Class::Call, _) => {
                self.departures.push(Departure::Reference { address, line });
                self.pin(at, "it has a call over a fixed distance");
            }
            _ => {
                self.departures.push(Departure::Branch { address, line });
                self.pin(at, "it has a branch that cannot be followed within it");
            }
        }
    }

    fn computed_jump(&mut self, at: usize) {
        self.departures.push(Departure::Anywhere { line: self.routine.code[at].line });
        self.pin(at, "it has a branch to a computed place");
    }

    /// The long branch of gfx1250.
    fn add_to_pc(&mut self, at: usize) {
        let decoded = &self.routine.code[at];
        let Some(distance) = self.addend(decoded) else { return self.computed_jump(at) };
        // A literal of one word is sign-extended here.
        let is_short = self.routine.encoding(decoded).len() <= 8;
        let distance = if is_short { distance as i32 as u64 } else { distance };
        let (address, line) = (decoded.addresses.end.wrapping_add(distance), decoded.line);
        if let Some(landing) = self.routine.landing_at(address) {
            let link = CodeLink::LongBranch { landing, base: at, part: DistancePart::Whole };
            self.routine.code[at].link = Some(link);
        } else {
            self.departures.push(Departure::Branch { address, line });
            self.pin(at, "it has a branch that cannot be followed within it");
        }
    }

    fn program_counter(&mut self, getpc: usize) {
        let Some(PcAdds { pair, adds, distance }) = self.adds_after(getpc) else {
            return self.unknown_use_of_pc(getpc);
        };
        let code = &self.routine.code;
        let (origin, line) = (code[getpc].addresses.end, code[getpc].line);
        let address = origin.wrapping_add(distance);
        let last_add = adds.last().map_or(getpc, |&(at, _)| at);
        let jump = self.steps_after(last_add).next().filter(|&at| {
            let inst = &code[at].inst;
            mnemonic::sets_pc(inst.op.name) && inst.operands[0].reg() == Some(pair)
        });
        let landing = jump.and(self.routine.landing_at(address));
        if landing.is_none() {
            self.departures.push(Departure::Reference { address, line });
        }
        self.sequences.push(getpc + 1..=landing.and(jump).unwrap_or(last_add));
        for (at, part) in adds {
            self.routine.code[at].link = Some(match landing {
                Some(landing) => CodeLink::LongBranch { landing, base: getpc, part },
                None => CodeLink::Address { address, origin, part },
            });
        }
    }

    /// The instructions after one, but for those that only pass time.
    fn steps_after(&self, at: usize) -> impl Iterator<Item = usize> {
        let code = &self.routine.code;
        (at + 1..code.len()).filter(|&at| !mnemonic::only_delays(code[at].mnemonic()))
    }

    /// Recognizes this, or the same with one 64-bit add:
    ///
    /// ```text
    ///     s_getpc_b64 s[4:5]
    ///     s_sext_i32_i16 s5, s5        ; only on gfx12
    ///     s_add_u32 s4, s4, 0xfffc9464
    ///     s_addc_u32 s5, s5, 0xffffffff
    /// ```
    fn adds_after(&self, getpc: usize) -> Option<PcAdds> {
        let code = &self.routine.code;
        let pair = code[getpc].inst.operands.first()?.reg()?;
        let [low_half, high_half] = [0, 1].map(|half| Reg::single(pair.unit(half)));
        let updates = |at: usize, reg: Reg| {
            let operands = &code[at].inst.operands;
            operands.len() >= 2 && operands[..2].iter().all(|operand| operand.reg() == Some(reg))
        };
        let name = |at: usize| code[at].inst.op.name;
        let mut steps = self.steps_after(getpc).peekable();
        steps.next_if(|&at| mnemonic::extends_pc(name(at)) && updates(at, high_half));

        let first = steps.next()?;
        if mnemonic::is_scalar_add(name(first)) && updates(first, pair) {
            let distance = self.addend(&code[first])?;
            return Some(PcAdds { pair, adds: vec![(first, DistancePart::Whole)], distance });
        }
        let second = steps.next()?;
        if !mnemonic::add_with_carry(name(first), name(second))
            || !updates(first, low_half)
            || !updates(second, high_half)
        {
            return None;
        }
        let (low, high) = (self.addend(&code[first])? as u32, self.addend(&code[second])? as u32);
        let adds = vec![(first, DistancePart::Low), (second, DistancePart::High)];
        Some(PcAdds { pair, adds, distance: u64::from(high) << 32 | u64::from(low) })
    }

    /// The last operand of a scalar instruction, if it is a constant. Disassemblers differ in how
    /// they print a literal, so it is taken from the bytes.
    fn addend(&self, decoded: &Decoded) -> Option<u64> {
        let last = decoded.inst.operands.last()?;
        match *self.routine.encoding(decoded).get(4..)? {
            _ if last.reg().is_some() => None,
            [] => last.value.bits(),
            [a, b, c, d] => Some(u32::from_le_bytes([a, b, c, d]).into()),
            ref long => long.try_into().ok().map(u64::from_le_bytes),
        }
    }

    fn unknown_use_of_pc(&mut self, getpc: usize) {
        if self.drops_low_half(getpc) {
            return;
        }
        let is_indirect = |it: &Decoded| matches!(it.inst.class(), Class::Jump | Class::Call);
        if self.routine.code.iter().any(is_indirect) {
            self.departures.push(Departure::Anywhere { line: self.routine.code[getpc].line });
        }
        self.pin(getpc, "it uses the program counter in a way that depends on where code lies");
    }

    /// Shaders complete a pointer with the high half alone, which does not depend on the layout.
    fn drops_low_half(&self, getpc: usize) -> bool {
        let code = &self.routine.code;
        let Some(pair) = code[getpc].inst.operands.first().and_then(|it| it.reg()) else {
            return false;
        };
        for Decoded { inst, .. } in &code[getpc + 1..] {
            let may_leave = matches!(
                inst.class(),
                Class::Branch | Class::CondBranch | Class::Jump | Class::Call | Class::Trap
            );
            if may_leave || inst.reads.contains(pair.first) {
                return false;
            } else if inst.writes.contains(pair.first) || inst.class() == Class::End {
                return true;
            }
        }
        false
    }

    /// Code that joins between `s_getpc_b64` and its adds brings another program counter.
    fn check_landings(&mut self) {
        let landings = self.routine.code.iter().filter_map(|decoded| decoded.link?.landing());
        let is_in_sequence = |landing: &usize| {
            let next = self.sequences.partition_point(|sequence| sequence.end() < landing);
            self.sequences.get(next).is_some_and(|sequence| sequence.contains(landing))
        };
        if let Some(landing) = landings.into_iter().find(is_in_sequence) {
            self.computed_jump(landing);
        }
    }
}

impl Decoded {
    /// Its text, up to where its last operand starts.
    pub fn before_last_operand(&self) -> &str {
        let operands = &self.text[self.mnemonic().len()..];
        &self.text[..self.text.len() - last_operand(operands).len()]
    }
}
