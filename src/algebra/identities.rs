//! The local identities. Each gives a simpler term for a primitive and its arguments, which have
//! their constants last. `tests/identities.rs` has z3 prove an instance of every one.
//!
//! Sums, carries and products get only the trivial identities, so that `columns` sees them whole.

use super::Prim::{self, *};
use super::{Node, Term, Terms};

/// How many operations deep an identity looks, which bounds its recursion.
const DEPTH: usize = 4;

impl Terms {
    pub(super) fn simplify(&mut self, prim: Prim, args: [Term; 3]) -> Option<Term> {
        let [a, b, c] = args;
        match prim {
            Add | Sub if b == Term::ZERO => Some(a),
            Sub | Borrow if a == b && c == Term::ZERO => Some(Term::ZERO),
            Sub if c == Term::ZERO => self.abs_by_sign(Xor, a, b),
            Borrow => self.carry_by_compare(args),
            Add | Sub | Carry => None,
            MulLow | MulHigh | MulHighSigned => self.multiply(prim, a, b),
            Select => self.choose(a, b, c),
            _ if prim.is_opaque() => None,
            _ => self.spread(prim, args).or_else(|| match prim {
                And => self.and(a, b),
                Or => self.or(a, b),
                Xor => self.xor(a, b),
                Shl | Shr | Sar => self.shift(prim, a, b),
                FunnelLeft | FunnelRight => self.funnel(prim, args),
                Min | Max => self.extreme(prim, a, b),
                Equal => self.equality(a, b),
                Abs if self.facts(a).may >> 31 == 0 => Some(a),
                CountOnes => self.count_of_zeros(a),
                LessSigned if a == b => Some(Term::ZERO),
                _ => None,
            }),
        }
    }

    /// `f(c ? p : q, k)` is `c ? f(p, k) : f(q, k)`, where that leaves a constant on one side.
    fn spread(&mut self, prim: Prim, args: [Term; 3]) -> Option<Term> {
        let [condition, ..] = args.iter().find_map(|&arg| self.made_by(Select, arg))?;
        let arm = |side: usize| {
            args.map(|arg| {
                self.made_by(Select, arg)
                    .filter(|parts| parts[0] == condition)
                    .map_or(arg, |parts| parts[side])
            })
        };
        let arms = [arm(1), arm(2)];
        let folds = |arm: &[Term; 3]| arm.iter().all(|&arg| self.bits(arg).is_some());
        let nested = arms.iter().flatten().any(|&arg| self.made_by(Select, arg).is_some());
        if nested || !arms.iter().any(folds) {
            return None;
        }
        let [then, otherwise] = arms.map(|arm| self.op(prim, arm));
        Some(self.select(condition, then, otherwise))
    }

    fn choose(&mut self, condition: Term, then: Term, otherwise: Term) -> Option<Term> {
        if condition == Term::ONE || then == otherwise {
            return Some(then);
        }
        if condition == Term::ZERO {
            return Some(otherwise);
        }
        if let Some([opposite, Term::ONE, _]) = self.made_by(Xor, condition) {
            return Some(self.select(opposite, otherwise, then));
        }
        // The greater of a number and its negative.
        if self.made_by(LessSigned, condition) == Some([otherwise, then, Term::ZERO]) {
            for (x, negative) in [(then, otherwise), (otherwise, then)] {
                if self.made_by(Sub, negative) == Some([Term::ZERO, x, Term::ZERO]) {
                    return Some(self.op1(Abs, x));
                }
            }
        }
        let decided = |arm, side: usize| {
            self.made_by(Select, arm)
                .filter(|inner| inner[0] == condition)
                .map_or(arm, |inner| inner[side])
        };
        match (decided(then, 1), decided(otherwise, 2)) {
            (Term::ONE, Term::ZERO) => Some(condition),
            (Term::ZERO, Term::ONE) => Some(self.negate(condition)),
            arms if arms != (then, otherwise) => Some(self.select(condition, arms.0, arms.1)),
            _ => self.same_choice(condition, [then, otherwise]),
        }
    }

    fn and(&mut self, a: Term, b: Term) -> Option<Term> {
        for (x, y) in [(a, b), (b, a)] {
            if x == y
                || self.facts(x).may & !self.facts(y).must == 0
                || self.has_argument(x, And, y)
            {
                return Some(x);
            }
            // A condition that was made a mask picks the other side or nothing.
            match self.made_by(Select, x) {
                Some([condition, Term::ONES, Term::ZERO]) => {
                    return Some(self.select(condition, y, Term::ZERO));
                }
                Some([condition, Term::ZERO, Term::ONES]) => {
                    return Some(self.select(condition, Term::ZERO, y));
                }
                _ => {}
            }
        }
        let mask = self.bits(b)?;
        if let Some((x, inner)) = self.with_constant(And, a) {
            return Some(self.op_with(And, x, inner & mask));
        }
        let bare = self.demanded(a, mask);
        (bare != a).then(|| self.op2(And, bare, b))
    }

    fn or(&mut self, a: Term, b: Term) -> Option<Term> {
        for (x, y) in [(a, b), (b, a)] {
            if x == y || self.facts(y).may & !self.facts(x).must == 0 || self.has_argument(x, Or, y)
            {
                return Some(x);
            }
        }
        if let Some(sum) = self.exclusive_carries([a, b]) {
            return Some(sum);
        }
        let ((x, inner), outer) = (self.with_constant(Or, a)?, self.bits(b)?);
        Some(self.op_with(Or, x, inner | outer))
    }

    fn xor(&mut self, a: Term, b: Term) -> Option<Term> {
        if b == Term::ZERO {
            return Some(a);
        }
        if a == b {
            return Some(Term::ZERO);
        }
        for (x, y) in [(a, b), (b, a)] {
            if let Some(abs) = self.abs_by_sign(Add, x, y) {
                return Some(abs);
            }
            match self.made_by(Xor, x) {
                Some([p, q, _]) if p == y => return Some(q),
                Some([p, q, _]) if q == y => return Some(p),
                _ => {}
            }
        }
        let ((x, inner), outer) = (self.with_constant(Xor, a)?, self.bits(b)?);
        Some(self.op_with(Xor, x, inner ^ outer))
    }

    /// With `s` for the sign of `x` in every bit, `(x + s) ^ s` and `(x ^ s) - s` are both `|x|`.
    /// `first` is the inner primitive, and `half_way` may be its result.
    fn abs_by_sign(&mut self, first: Prim, half_way: Term, sign: Term) -> Option<Term> {
        let Some((x, 31)) = self.with_constant(Sar, sign) else { return None };
        // `x` is the older of the two.
        let is_abs = self.made_by(first, half_way) == Some([x, sign, Term::ZERO]);
        is_abs.then(|| self.op1(Abs, x))
    }

    fn count_of_zeros(&mut self, inverted: Term) -> Option<Term> {
        let Some((x, u32::MAX)) = self.with_constant(Xor, inverted) else { return None };
        let (all, ones) = (self.constant(32), self.op1(CountOnes, x));
        Some(self.op2(Sub, all, ones))
    }

    /// Whether it is the outcome of a compare, or the opposite.
    fn is_comparison(&self, term: Term) -> bool {
        let plain = self.with_constant(Xor, term).map_or(term, |(plain, _)| plain);
        let is_compare = matches!(self.node(plain), Node::Op(Equal | LessSigned | Borrow, _));
        is_compare && self.facts(term).is_condition()
    }

    fn shift(&mut self, prim: Prim, a: Term, amount: Term) -> Option<Term> {
        if prim == Sar && self.facts(a).may >> 31 == 0 {
            return Some(self.op2(Shr, a, amount));
        }
        let Some(n) = self.bits(amount) else {
            let bare = self.demanded(amount, 31);
            return (bare != amount).then(|| self.op2(prim, a, bare));
        };
        if n == 0 {
            return Some(a);
        }
        if n > 31 {
            return Some(self.op_with(prim, a, n & 31));
        }
        if prim == Shl && self.is_comparison(a) {
            let bit = self.constant(1 << n);
            return Some(self.select(a, bit, Term::ZERO));
        }
        match self.with_constant(prim, a) {
            Some((x, m)) if m + n < 32 || prim == Sar => {
                return Some(self.op_with(prim, x, (m + n).min(31)));
            }
            _ => {}
        }
        let back = |undone| self.with_constant(undone, a).filter(|&(_, m)| m == n);
        match (prim, back(Shl), back(Shr).or(back(Sar))) {
            (Shr, Some((x, _)), _) => return Some(self.op_with(And, x, !0 >> n)),
            (Shl, _, Some((x, _))) => return Some(self.op_with(And, x, !0 << n)),
            _ => {}
        }
        let bare = self.demanded(a, if prim == Shl { !0 >> n } else { !0 << n });
        (bare != a).then(|| self.op2(prim, bare, amount))
    }

    fn funnel(&mut self, prim: Prim, [low, high, amount]: [Term; 3]) -> Option<Term> {
        match (prim, low, high) {
            (FunnelRight, _, Term::ZERO) => return Some(self.op2(Shr, low, amount)),
            (FunnelLeft, Term::ZERO, _) => return Some(self.op2(Shl, high, amount)),
            _ => {}
        }
        let right = match (prim, self.bits(amount)? & 31) {
            (FunnelRight, 0) => return Some(low),
            (_, 0) => return Some(high),
            (FunnelRight, n) => n,
            (_, n) => 32 - n,
        };
        let (lower, upper) = (self.op_with(Shr, low, right), self.op_with(Shl, high, 32 - right));
        Some(self.op2(Or, lower, upper))
    }

    fn multiply(&mut self, prim: Prim, a: Term, b: Term) -> Option<Term> {
        match (prim, self.bits(b)?) {
            (_, 0) => Some(Term::ZERO),
            (MulHighSigned, 1) => Some(self.op_with(Sar, a, 31)),
            (MulLow, factor) if factor.is_power_of_two() => {
                Some(self.op_with(Shl, a, factor.ilog2()))
            }
            (MulHigh, factor) if factor > 1 && factor.is_power_of_two() => {
                Some(self.op_with(Shr, a, 32 - factor.ilog2()))
            }
            _ => None,
        }
    }

    fn extreme(&self, prim: Prim, a: Term, b: Term) -> Option<Term> {
        let ordered = [(a, b), (b, a)]
            .into_iter()
            .find(|&(x, y)| x == y || self.facts(x).max <= self.facts(y).min);
        ordered.map(|(lesser, greater)| if prim == Min { lesser } else { greater })
    }

    fn equality(&mut self, a: Term, b: Term) -> Option<Term> {
        match (b, self.node(a)) {
            _ if a == b => Some(Term::ONE),
            (Term::ZERO, _) if self.facts(a).is_condition() => Some(self.negate(a)),
            (Term::ONE, _) if self.facts(a).is_condition() => Some(a),
            (Term::ZERO, Node::Op(Add, [x, Term::ONE, Term::ZERO])) => {
                Some(self.op2(Carry, x, Term::ONE))
            }
            (Term::ZERO, Node::Op(Xor, [x, y, _])) if self.made_by(Xor, x).is_none() => {
                Some(self.op2(Equal, x, y))
            }
            _ => self.test_of_bit(a, b).or_else(|| self.test_of_bit(b, a)),
        }
    }

    /// A word with all but one bit masked off, compared with 0 or with that bit.
    fn test_of_bit(&mut self, masked: Term, other: Term) -> Option<Term> {
        let [x, y, _] = self.made_by(And, masked)?;
        let tests_it = |&(_, bit): &(Term, Term)| other == Term::ZERO || other == bit;
        let mut orders = [(x, y), (y, x)].into_iter().filter(tests_it);
        let (word, place) = orders.find_map(|(word, bit)| Some((word, self.place_of(bit)?)))?;
        let lowered = self.op2(Shr, word, place);
        let is_set = self.op2(And, lowered, Term::ONE);
        Some(if other == Term::ZERO { self.negate(is_set) } else { is_set })
    }

    /// Which bit it is, of a word that has just one.
    fn place_of(&mut self, bit: Term) -> Option<Term> {
        match self.node(bit) {
            Node::Const(bits) if bits.is_power_of_two() => Some(self.constant(bits.ilog2())),
            Node::Op(Shl, [Term::ONE, place, _]) => Some(place),
            _ => None,
        }
    }

    /// `term` without the masking that leaves the bits in `mask` as they are.
    fn demanded(&self, mut term: Term, mask: u32) -> Term {
        for _ in 0..DEPTH {
            let Node::Op(prim @ (And | Or | Xor), [a, b, _]) = self.node(term) else { break };
            let harmless = |other| {
                if prim == And {
                    mask & !self.facts(other).must == 0
                } else {
                    mask & self.facts(other).may == 0
                }
            };
            match (harmless(a), harmless(b)) {
                (_, true) => term = a,
                (true, _) => term = b,
                _ => break,
            }
        }
        term
    }

    /// `x` and `k`, if `term` is `prim(x, k)` for a constant `k`.
    pub fn with_constant(&self, prim: Prim, term: Term) -> Option<(Term, u32)> {
        let [x, constant, _] = self.made_by(prim, term)?;
        Some((x, self.bits(constant)?))
    }

    fn has_argument(&self, term: Term, prim: Prim, argument: Term) -> bool {
        self.made_by(prim, term).is_some_and(|args| args[..2].contains(&argument))
    }
}
