//! Suggests instructions that compute given terms from what the registers hold.
//!
//! The suggestions go by the shape of a term and need not be right: [`Selector::computes`] runs
//! each one, and only the algebra decides.

use smallvec::{SmallVec, smallvec};

use crate::algebra::{Node, Prim, Term, Terms, execute};
use crate::analysis::Cursor;
use crate::edit::Ledger;
use crate::ir::ValueId;
use crate::isa::{Inst, Reg, Unit, UnitSet, Value};

/// An instruction, perhaps after a compare that gives it its SCC.
pub type Sequence = SmallVec<[Inst; 1]>;

type Words = SmallVec<[Term; 2]>;

pub struct Selector<'a> {
    pub cursor: &'a Cursor<'a>,
    pub ledger: &'a Ledger<'a>,
    pub terms: &'a mut Terms,
}

impl Selector<'_> {
    /// The values that a sequence reads, if it leaves the `wanted` terms in their units. A unit
    /// that it does not write must hold its term already, and that value counts as read.
    pub fn computes(
        &mut self,
        sequence: &[Inst],
        wanted: &[(Unit, Term)],
    ) -> Option<SmallVec<[ValueId; 6]>> {
        let cursor = self.cursor;
        let (mut written, mut results, mut read) =
            (UnitSet::EMPTY, SmallVec::<[(Unit, Term); 8]>::new(), UnitSet::EMPTY);
        let contents = |results: &[(Unit, Term)], unit| {
            results
                .iter()
                .rev()
                .find(|result| result.0 == unit)
                .map(|result| result.1)
                .or_else(|| cursor.term(unit))
        };
        for inst in sequence {
            read |= inst.reads - written;
            written |= inst.writes;
            let new = execute(self.terms, inst, cursor.view.target, |unit| {
                contents(&results, unit).unwrap_or(Term::ZERO)
            })?;
            results.extend(new);
        }
        read |= wanted.iter().map(|want| want.0).collect::<UnitSet>() - written;
        wanted.iter().all(|&(unit, term)| contents(&results, unit) == Some(term)).then_some(())?;
        read.iter()
            .map(|unit| cursor.value(unit).filter(|&value| self.ledger.is_there(value)))
            .collect()
    }

    /// Ways to put one word or two into `to`.
    pub fn words(&mut self, to: Reg, words: &[Term]) -> Vec<Sequence> {
        let mut found: Vec<Sequence> = self.choice(to, words);
        let mut singles = vec![];
        let mut suggest = |names: [&str; 2], sources: &[&[Term]]| {
            singles.extend(self.make(names[words.len() - 1], Some(to), sources));
        };
        suggest(["s_mov_b32", "s_mov_b64"], &[words]);
        suggest(["s_movk_i32", ""], &[words]);

        // A pair with the top of its high word masked off, as the address in a descriptor is.
        if let Some((high, mask)) =
            words.get(1).and_then(|&high| self.terms.with_constant(Prim::And, high))
        {
            found.extend(self.field("s_bfe_u64", to, &[words[0], high], 0, 32 + mask.count_ones()));
        }

        let nodes: SmallVec<[Node; 2]> = words.iter().map(|&word| self.terms.node(word)).collect();
        let Node::Op(prim, [a, b, c]) = nodes[0] else {
            found.extend(singles.into_iter().map(|inst| smallvec![inst]));
            return found;
        };
        if let Some(names) = binary(prim) {
            for [x, y] in self.operand_pairs(prim, &nodes) {
                suggest(names, &[&x, &y]);
                let inverted = |words: &Words| -> Option<Words> {
                    words
                        .iter()
                        .map(|&word| {
                            self.terms
                                .with_constant(Prim::Xor, word)
                                .filter(|not| not.1 == !0)
                                .map(|not| not.0)
                        })
                        .collect()
                };
                for (plain, other) in [(&x, &y), (&y, &x)] {
                    match (prim, inverted(other)) {
                        (Prim::And, Some(other)) => {
                            suggest(["s_andn2_b32", "s_andn2_b64"], &[plain, &other])
                        }
                        (Prim::Or, Some(other)) => {
                            suggest(["s_orn2_b32", "s_orn2_b64"], &[plain, &other])
                        }
                        _ => {}
                    }
                }
            }
        }
        let scc = self.cursor.term(Unit::SCC);
        match prim {
            Prim::Add => {
                for [x, y, carry] in [[a, b, c], [a, c, b], [b, c, a]] {
                    if Some(carry) == scc {
                        suggest(["s_addc_u32", ""], &[&[x], &[y]]);
                    }
                }
                for (x, y) in [(a, b), (b, a)] {
                    if let Some((x, n @ 1..=4)) = self.terms.with_constant(Prim::Shl, x) {
                        let names = [
                            "s_lshl1_add_u32",
                            "s_lshl2_add_u32",
                            "s_lshl3_add_u32",
                            "s_lshl4_add_u32",
                        ];
                        suggest([names[n as usize - 1], ""], &[&[x], &[y]]);
                    }
                }
            }
            Prim::Sub if scc == Some(c) || scc == Some(b) => {
                suggest(["s_subb_u32", ""], &[&[a], &[if scc == Some(c) { b } else { c }]]);
            }
            Prim::And => {
                // A shift and a mask of the low bits are one bit field.
                if let Some(((x, offset), mask)) =
                    self.terms.with_constant(Prim::Shr, a).zip(self.terms.bits(b))
                {
                    found.extend(self.field("s_bfe_u32", to, &[x], offset, mask.count_ones()));
                }
            }
            _ => {}
        }
        found.extend(singles.into_iter().map(|inst| smallvec![inst]));
        found
    }

    fn field(
        &self,
        name: &str,
        to: Reg,
        from: &[Term],
        offset: u32,
        width: u32,
    ) -> Option<Sequence> {
        let control = Value::constant((width << 16 | offset).into());
        Some(smallvec![Inst::new(
            self.cursor.view.target,
            name,
            &[Value::Reg(to), self.operand(from)?, control]
        )?])
    }

    /// The two operands, of one word or of two, that `prim` may have made these nodes from.
    fn operand_pairs(&self, prim: Prim, nodes: &[Node]) -> Vec<[Words; 2]> {
        let Node::Op(_, [a, b, _]) = nodes[0] else { return vec![] };
        let Some(&high) = nodes.get(1) else { return vec![[smallvec![a], smallvec![b]]] };
        let Node::Op(upper, args) = high else { return vec![] };
        let orders =
            [(0, 1), (1, 0), (0, 2), (2, 0), (1, 2), (2, 1)].into_iter().filter(|_| upper == prim);
        let orders = orders.take(if matches!(prim, Prim::Add | Prim::Sub) { 6 } else { 2 });
        orders.map(|(i, j)| [smallvec![a, args[i]], smallvec![b, args[j]]]).collect()
    }

    /// `s_cselect`, where the words depend on one condition.
    fn choice(&mut self, to: Reg, words: &[Term]) -> Vec<Sequence> {
        let condition =
            words.iter().find_map(|&word| match self.terms.made_by(Prim::Select, word) {
                Some([condition, ..]) => Some(condition),
                None => Some(word).filter(|&word| {
                    self.terms.facts(word).is_condition() && self.terms.bits(word).is_none()
                }),
            });
        let Some(condition) = condition else { return vec![] };
        let arm = |side: usize| -> Words {
            let arm_of = |&word: &Term| match self.terms.made_by(Prim::Select, word) {
                Some(parts) if parts[0] == condition => parts[side],
                _ if word == condition => [Term::ONE, Term::ZERO][side - 1],
                _ => word,
            };
            words.iter().map(arm_of).collect()
        };
        let (then, otherwise) = (arm(1), arm(2));
        let name = ["s_cselect_b32", "s_cselect_b64"][words.len() - 1];
        let (scc, opposite) = (self.cursor.term(Unit::SCC), self.terms.negate(condition));
        let (first, second, compares) = match scc {
            Some(scc) if scc == condition => (then, otherwise, vec![None]),
            Some(scc) if scc == opposite => (otherwise, then, vec![None]),
            _ => (then, otherwise, self.condition(condition).into_iter().map(Some).collect()),
        };
        let Some(select) = self.make(name, Some(to), &[&first, &second]) else { return vec![] };
        compares
            .into_iter()
            .map(|compare| compare.into_iter().chain([select.clone()]).collect())
            .collect()
    }

    /// Compares that put a condition into SCC.
    pub fn condition(&mut self, condition: Term) -> Vec<Inst> {
        let (plain, holds) = match self.terms.with_constant(Prim::Xor, condition) {
            Some((plain, 1)) => (plain, false),
            _ => (condition, true),
        };
        let mut found = vec![];
        let mut suggest = |names: [&str; 2], sources: &[&[Term]]| {
            found.extend(self.make(names[usize::from(holds)], None, sources))
        };
        match self.terms.node(plain) {
            Node::Op(Prim::Equal, [a, b, _]) => {
                suggest(["s_cmp_lg_u32", "s_cmp_eq_u32"], &[&[a], &[b]]);
                if let Some([x, y, _]) = self.terms.made_by(Prim::Or, a).filter(|_| b == Term::ZERO)
                {
                    for pair in [[x, y], [y, x]] {
                        suggest(["s_cmp_lg_u64", "s_cmp_eq_u64"], &[&pair, &[Term::ZERO; 2]]);
                    }
                }
            }
            Node::Op(Prim::Borrow, [a, b, Term::ZERO]) => {
                suggest(["s_cmp_ge_u32", "s_cmp_lt_u32"], &[&[a], &[b]])
            }
            Node::Op(Prim::LessSigned, [a, b, _]) => {
                suggest(["s_cmp_ge_i32", "s_cmp_lt_i32"], &[&[a], &[b]])
            }
            Node::Op(Prim::And, [a, Term::ONE, _]) => {
                let [x, bit, _] =
                    self.terms.made_by(Prim::Shr, a).unwrap_or([a, Term::ZERO, Term::ZERO]);
                suggest(["s_bitcmp0_b32", "s_bitcmp1_b32"], &[&[x], &[bit]]);
            }
            _ => {}
        }
        // The condition itself may have been saved, as 1 or as a mask.
        if self.terms.bits(plain).is_none() {
            suggest(["s_cmp_eq_u32", "s_cmp_lg_u32"], &[&[plain], &[Term::ZERO]]);
        }
        let mask = self.terms.select(plain, Term::ONES, Term::ZERO);
        found.extend(self.make(
            if holds { "s_cmp_lg_u32" } else { "s_cmp_eq_u32" },
            None,
            &[&[mask], &[Term::ZERO]],
        ));
        found
    }

    fn make(&self, name: &str, to: Option<Reg>, sources: &[&[Term]]) -> Option<Inst> {
        if name.is_empty() {
            return None;
        }
        let sources = sources.iter().map(|words| self.operand(words));
        let values: SmallVec<[Value; 3]> =
            to.map(|to| Some(Value::Reg(to))).into_iter().chain(sources).collect::<Option<_>>()?;
        Inst::new(self.cursor.view.target, name, &values)
    }

    /// A small constant, else a register, else any constant.
    fn operand(&self, words: &[Term]) -> Option<Value> {
        let constant = self.terms.operand(words);
        let small = |bits: u64| {
            (-16..=64).contains(&if words.len() == 1 {
                i64::from(bits as i32)
            } else {
                bits as i64
            })
        };
        let usable =
            |reg: &Reg| self.cursor.values(reg.set()).all(|value| self.ledger.is_there(value));
        match constant {
            Some(constant) if constant.bits().is_some_and(small) => Some(constant),
            _ => self.cursor.holders(words).into_iter().find(usable).map(Value::Reg).or(constant),
        }
    }
}

/// The instruction for a primitive of two arguments, on one word and on two.
fn binary(prim: Prim) -> Option<[&'static str; 2]> {
    Some(match prim {
        Prim::And => ["s_and_b32", "s_and_b64"],
        Prim::Or => ["s_or_b32", "s_or_b64"],
        Prim::Xor => ["s_xor_b32", "s_xor_b64"],
        Prim::Add => ["s_add_u32", "s_add_nc_u64"],
        Prim::Sub => ["s_sub_u32", "s_sub_nc_u64"],
        Prim::Shl => ["s_lshl_b32", ""],
        Prim::Shr => ["s_lshr_b32", ""],
        Prim::Sar => ["s_ashr_i32", ""],
        Prim::MulLow => ["s_mul_i32", ""],
        Prim::MulHigh => ["s_mul_hi_u32", ""],
        _ => return None,
    })
}
