//! The identities and the facts, against z3 and against random values.

use super::z3::{self, smt};
use crate::algebra::Prim::{self, *};
use crate::algebra::{Facts, Node, Term, Terms};

const PRIMS: [Prim; 27] = [
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Sar,
    FunnelRight,
    FunnelLeft,
    Add,
    Carry,
    Sub,
    Borrow,
    AddOverflows,
    SubOverflows,
    MulLow,
    MulHigh,
    MulHighSigned,
    Abs,
    Min,
    Max,
    Equal,
    LessSigned,
    Select,
    CountOnes,
    TrailingZeros,
    LeadingZeros,
    Reverse,
];

/// An instance of each identity, in prefix notation. `x`, `y` and `z` are words, and `c` is 0 or 1.
const IDENTITIES: &str = "
    Add x 0 0 = x                                   | Sub x 0 0 = x
    Sub x x 0 = 0                                   | Borrow x x 0 = 0
    Carry x 0 0 = 0                                 | Carry MulHigh x y c 0 = 0
    Borrow Or x 80000000 And y 7fffffff c = 0       | Add c 0 0 = c
    MulLow x 0 = 0                                  | MulLow x 1 = x
    MulLow x 10 = Shl x 4                           | MulHigh x 0 = 0
    MulHigh x 1 = 0                                 | MulHigh x 10 = Shr x 1c
    MulHighSigned x 0 = 0                           | MulHighSigned x 1 = Sar x 1f
    Select 1 x y = x                                | Select 0 x y = y
    Select c x x = x                                | Select Xor c 1 x y = Select c y x
    Select c 1 0 = c                                | Select c 0 1 = Xor c 1
    Select c Select c x y z = Select c x z          | Select c x Select c y z = Select c x z
    And Select c ffffffff 0 1 = c                   | Equal Select c ffffffff 0 0 = Xor c 1
    And Select c ffffffff 0 x = Select c x 0        | And Select c 0 ffffffff x = Select c 0 x
    Or Select c x 0 Select c y 0 = Select c Or x y 0
    And x x = x                                     | And c 1 = c
    And x 0 = 0                                     | And And x y y = And x y
    And And x ff f0f = And x f                      | And Or x 100 ff = And x ff
    And Xor x 100 ff = And x ff                     | And Shl x 8 ff = 0
    Or x x = x                                      | Or x 0 = x
    Or Or x y y = Or x y                            | Or Or x 1 2 = Or x 3
    Xor x 0 = x                                     | Xor x x = 0
    Xor Xor x y y = x                               | Xor Xor x y x = y
    Xor Xor x 5 3 = Xor x 6                         | Sar Shr x 1 y = Shr Shr x 1 y
    Shl x And y 1f = Shl x y                        | Shr x 0 = x
    Shl x 21 = Shl x 1                              | Shl Shl x 3 4 = Shl x 7
    Shr Shr x 3 4 = Shr x 7                         | Sar Sar x 1e 4 = Sar x 1f
    Shr Shl x 8 8 = And x ffffff                    | Shl Shr x 8 8 = And x ffffff00
    Shl Sar x 8 8 = And x ffffff00                  | Shl And x ffff 10 = Shl x 10
    Shr And x ffff0000 10 = Shr x 10                | Sar Or x ff 8 = Sar x 8
    FunnelRight x 0 y = Shr x y                     | FunnelLeft 0 x y = Shl x y
    FunnelRight x y 20 = x                          | FunnelLeft x y 0 = y
    FunnelRight x y 8 = Or Shr x 8 Shl y 18         | FunnelLeft x y 8 = Or Shr x 18 Shl y 8
    Min x x = x                                     | Min And x ff Or y 100 = And x ff
    Max And x ff Or y 100 = Or y 100                | Equal x x = 1
    Equal c 0 = Xor c 1                             | Equal c 1 = c
    Equal Xor x y 0 = Equal x y                     | Equal Or x 1 0 = 0
    LessSigned x x = 0                              | LessSigned Shr x 1 0 = 0
    Xor Add x Sar x 1f 0 Sar x 1f = Abs x           | Sub Xor x Sar x 1f Sar x 1f 0 = Abs x
    Select LessSigned x Sub 0 x 0 Sub 0 x 0 x = Abs x
    Select LessSigned Sub 0 x 0 x x Sub 0 x 0 = Abs x
    Abs Shr x 1 = Shr x 1                           | CountOnes Xor x ffffffff = Sub 20 CountOnes x 0
    Equal Add x 1 0 0 = Carry x 1 0                 | Shl Equal x y 2 = Select Equal x y 4 0
    Equal And x 10 0 = Xor And Shr x 4 1 1          | Equal And x 10 10 = And Shr x 4 1
    Equal And x Shl 1 y 0 = Xor And Shr x y 1 1     | Equal And x Shl 1 y Shl 1 y = And Shr x y 1
    Add z Sar Sub 0 Borrow x y 0 0 1f 0 = Sub z Borrow x y 0 0
    Select Carry x y 0 Add x y 0 z = Select Borrow Add x y 0 x 0 Add x y 0 z
    Borrow Add x y 0 x 0 = Carry x y 0              | Borrow Add x y c x c = Carry x y c
    Borrow Add x Shr y 1 c Add Shr y 1 c 0 0 = Carry x Shr y 1 c
    Xor Add Add x y 0 c 0 Or Carry x y 0 Carry Add x y 0 c 0 = Xor Add x y c Carry x y c
    Xor Sub Sub x y 0 c 0 Or Borrow x y 0 Borrow Sub x y 0 c 0 = Xor Sub x y c Borrow x y c
    Add Add x y 0 z 0 = Add x Add y z 0 0           | Add Sub x y 0 z 0 = Sub Add x z 0 y 0
    Add Add z Carry x y 0 0 Carry Add x y 0 z 0 0 = Add Add z Carry x z 0 0 Carry Add x z 0 y 0 0";

/// Pairs that look like an identity and are none.
const NEAR_MISSES: &str = "
    Carry x c 0 = 0                                 | Shl x And y f = Shl x y
    Sar Shl x 8 8 = And x ffffff                    | MulHighSigned x 10 = Shr x 1c
    Shl Shl x 10 10 = x                             | Equal And x 2 1 = And x 2
    Xor Add x Sar x 1e 0 Sar x 1e = Abs x           | Equal Add x 2 0 0 = Carry x 2 0
    Equal And x 18 0 = Xor And Shr x 4 1 1          | Equal And x Shl 2 y 0 = Xor And Shr x y 1 1
    Add z Sar Sub 0 Add Borrow x y 0 c 0 0 1f 0 = Sub z Add Borrow x y 0 c 0 0
    Borrow Add x y c x 0 = Carry x y c              | Borrow Add x y 0 z 0 = Carry x y 0
    Borrow Add x y c Add y c 0 0 = Carry x y c
    Xor Add Add x y 0 z 0 Or Carry x y 0 Carry Add x y 0 z 0 = Xor Add x y z Carry x y z
    Add z Carry x y 0 0 = Add z Carry x z 0 0       | Shr And x 7fff0000 10 = Shr x 10";

fn arity(prim: Prim) -> usize {
    match prim {
        FunnelRight | FunnelLeft | Add | Carry | Sub | Borrow | Select => 3,
        Abs | CountOnes | TrailingZeros | LeadingZeros | Reverse => 1,
        _ => 2,
    }
}

/// Expressions as terms and, with nothing simplified, in SMT-LIB.
struct Both {
    terms: Terms,
    variables: [(&'static str, Term); 4],
}

impl Both {
    fn new() -> Both {
        let mut terms = Terms::with_capacity(0);
        let variables = ["x", "y", "z", "c"].map(|name| {
            (name, terms.input(if name == "c" { Facts::CONDITION } else { Facts::ANY }))
        });
        Both { terms, variables }
    }

    fn parse<'a>(&mut self, words: &mut impl Iterator<Item = &'a str>) -> (Term, String) {
        let word = words.next().expect("an operand");
        if let Some(&(name, term)) = self.variables.iter().find(|variable| variable.0 == word) {
            return (term, name.to_owned());
        }
        let Some(&prim) = PRIMS.iter().find(|prim| format!("{prim:?}") == word) else {
            let bits = u32::from_str_radix(word, 16).expect("a number");
            return (self.terms.constant(bits), format!("#x{bits:08x}"));
        };
        let args = [0, 1, 2].map(|index| {
            if index < arity(prim) { self.parse(words) } else { (Term::ZERO, "#x00000000".into()) }
        });
        (self.terms.op(prim, args.each_ref().map(|arg| arg.0)), smt(prim, args.map(|arg| arg.1)))
    }

    fn sides(&mut self, identity: &str) -> [(Term, String); 2] {
        let (left, right) = identity.split_once('=').expect("two sides");
        [left, right].map(|side| self.parse(&mut side.split_whitespace()))
    }

    fn print(&self, term: Term) -> String {
        match self.terms.node(term) {
            Node::Const(bits) => format!("#x{bits:08x}"),
            Node::Op(prim, args) => smt(prim, args.map(|arg| self.print(arg))),
            _ => self
                .variables
                .iter()
                .find(|variable| variable.1 == term)
                .expect("a variable")
                .0
                .to_owned(),
        }
    }
}

/// Whether z3 proves each claim about `x`, `y`, `z` and `c`.
fn proved(claims: &[String]) -> Vec<bool> {
    let variables = "(declare-const x W)(declare-const y W)(declare-const z W)(declare-const c W)
        (assert (bvule c #x00000001))";
    z3::proves(claims.iter().map(|claim| format!("{variables}(assert (not {claim}))")))
}

fn listed(table: &str) -> impl Iterator<Item = &str> {
    table.split(['\n', '|']).map(str::trim).filter(|identity| !identity.is_empty())
}

fn random_expression(random: &mut fastrand::Rng, prims: &[Prim], depth: u32) -> String {
    if depth == 0 || random.u8(..5) == 0 {
        let leaves = [
            "x", "y", "z", "c", "x", "0", "1", "8", "10", "1f", "20", "ff", "ffff0000", "7fffffff",
            "80000000", "ffffffff",
        ];
        return leaves[random.usize(..leaves.len())].to_owned();
    }
    let prim = prims[random.usize(..prims.len())];
    let args = (0..arity(prim)).map(|index| match (prim, index) {
        (Select, 0) => ["c", "Xor c 1", "Equal x y"][random.usize(..3)].to_owned(),
        _ => random_expression(random, prims, depth - 1),
    });
    format!("{prim:?} {}", args.collect::<Vec<_>>().join(" "))
}

#[test]
fn each_identity_applies_and_no_near_miss_does() {
    for (table, holds) in [(IDENTITIES, true), (NEAR_MISSES, false)] {
        for identity in listed(table) {
            let mut both = Both::new();
            let [left, right] = both.sides(identity);
            assert_eq!(left.0 == right.0, holds, "{identity}");
            assert!(!both.terms.is_faulty(), "{identity}");
        }
    }
}

#[test]
fn no_simplification_changes_a_sample() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let (mut both, expression) = (Both::new(), random_expression(&mut random, &PRIMS, 4));
        both.parse(&mut expression.split_whitespace());
        assert!(!both.terms.is_faulty(), "{expression}");
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_each_identity_and_refutes_each_near_miss() {
    for (table, holds) in [(IDENTITIES, true), (NEAR_MISSES, false)] {
        let claims: Vec<_> = listed(table)
            .map(|identity| Both::new().sides(identity))
            .map(|[a, b]| format!("(= {} {})", a.1, b.1))
            .collect();
        for (identity, proved) in listed(table).zip(proved(&claims)) {
            assert_eq!(proved, holds, "{identity}");
        }
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_the_terms_and_facts_of_random_expressions() {
    // A product of two unknowns is too much for z3 inside a larger expression.
    let prims: Vec<_> = PRIMS
        .into_iter()
        .filter(|prim| !matches!(prim, MulLow | MulHigh | MulHighSigned))
        .collect();
    let mut random = fastrand::Rng::with_seed(2);
    let products = ["MulLow And x ff0 And y ff00", "MulHigh Shr x 1c y", "MulLow Shl x 4 Shl y 8"]
        .map(str::to_owned);
    let expressions: Vec<_> =
        (0..400).map(|_| random_expression(&mut random, &prims, 2)).chain(products).collect();
    let claims = expressions.iter().map(|expression| {
        let mut both = Both::new();
        let (term, raw) = both.parse(&mut expression.split_whitespace());
        let Facts { min, max, must, may } = both.terms.facts(term);
        format!(
            "(let ((r {raw})) (and (= r {}) (bvule #x{min:08x} r) (bvule r #x{max:08x})
                (= r (bvor r #x{must:08x})) (= r (bvand r #x{may:08x}))))",
            both.print(term)
        )
    });
    for (expression, proved) in expressions.iter().zip(proved(&claims.collect::<Vec<_>>())) {
        assert!(proved, "{expression}");
    }
}
