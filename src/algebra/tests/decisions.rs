//! What is concluded from branches on uniform conditions, on random graphs that have no loop.
//!
//! Each block may set a flag, and then branches on one of a few conditions. z3 proves that every
//! outcome which is said to be known is right, and that the flag has the value of its term.

use std::fmt::Write;

use fastrand::Rng;

use super::z3::{self, smt};
use crate::algebra::{Facts, Node, Shown, Term, Terms};
use crate::isa::{Reg, Target, Unit};

const BLOCKS: usize = 8;

/// One way into a block.
struct Way {
    shown: Shown,
    flag: Term,
    /// In SMT-LIB: whether control comes this way, and what the flag really holds then.
    is_taken: String,
    true_flag: String,
}

#[derive(Default)]
struct Findings {
    /// What the unknown terms are.
    definitions: String,
    claims: Vec<String>,
    known_outcomes: usize,
    selects: usize,
}

fn name(term: Term) -> String {
    format!("t{}", term.index())
}

impl Findings {
    /// The ways into a block, as one.
    fn join(&mut self, terms: &mut Terms, ways: Vec<Way>) -> Way {
        let options: Vec<Term> = ways.iter().map(|way| way.flag).collect();
        let decisions: Vec<_> = ways.iter().map(|way| way.shown.decisions).collect();
        let both = |a: Way, b: Way| Way {
            shown: terms.shown_on_both(a.shown, b.shown),
            flag: a.flag,
            true_flag: format!("(ite {} {} {})", a.is_taken, a.true_flag, b.true_flag),
            is_taken: format!("(or {} {})", a.is_taken, b.is_taken),
        };
        let mut joined = ways.into_iter().reduce(both).unwrap();
        if options.iter().any(|&option| option != options[0]) {
            let select = terms.join_flag(&options, |_| decisions);
            self.selects += usize::from(select.is_some());
            joined.flag = select.unwrap_or_else(|| {
                let choice = terms.choice(&options);
                write!(self.definitions, "(assert (= {} {}))", name(choice), joined.true_flag)
                    .unwrap();
                choice
            });
        }
        let Way { is_taken, true_flag, flag, .. } = &joined;
        self.claims.push(format!("(=> {is_taken} (= {} {true_flag}))", name(*flag)));
        joined
    }

    /// Goes through a random graph. With `is_misled`, each edge is said to show the opposite.
    fn of_graph(terms: &mut Terms, rng: &mut Rng, is_misled: bool) -> Findings {
        let (target, scc) = (Target::named("gfx900").unwrap(), Reg::single(Unit::SCC));
        let conditions = [(); 3].map(|()| terms.input(Facts::CONDITION));
        let mut findings = Findings::default();
        let mut ways: Vec<Vec<Way>> = (0..=BLOCKS).map(|_| Vec::new()).collect();
        let (flag, is_taken) = (Term::ZERO, "true".to_owned());
        ways[0].push(Way { shown: Shown::NOTHING, flag, is_taken, true_flag: name(flag) });
        for block in 0..BLOCKS {
            let mut here = findings.join(terms, std::mem::take(&mut ways[block]));
            if rng.bool() {
                here.flag = [Term::ZERO, Term::ONES][rng.usize(..2)];
                here.true_flag = name(here.flag);
            }
            let plain = conditions[rng.usize(..conditions.len())];
            let tested = if rng.bool() { plain } else { terms.negate(plain) };
            let test = terms.test(scc, [tested, Term::ZERO], here.shown, target);
            findings.known_outcomes += usize::from(test.is_nonzero != tested);
            let [said, tested] = [test.is_nonzero, tested].map(name);
            findings.claims.push(format!("(=> {} (= {said} {tested}))", here.is_taken));
            for (to, outcome) in [(block + 1, false), (rng.usize(block + 1..=BLOCKS), true)] {
                let value = u8::from(outcome);
                ways[to].push(Way {
                    shown: terms.shown_after(here.shown, test, outcome != is_misled),
                    flag: here.flag,
                    is_taken: format!("(and {} (= {tested} (_ bv{value} 32)))", here.is_taken),
                    true_flag: here.true_flag.clone(),
                });
            }
        }
        findings
    }

    fn denial(&self, terms: &Terms) -> String {
        let mut script = String::new();
        for term in terms.all() {
            let fact = match terms.node(term) {
                Node::Const(bits) => format!("(= {} #x{bits:08x})", name(term)),
                Node::Input => format!("(bvule {} #x00000001)", name(term)),
                Node::Op(prim, args) => format!("(= {} {})", name(term), smt(prim, args.map(name))),
                Node::Choice | Node::Lanes(_) => "true".to_owned(),
            };
            write!(script, "(declare-const {} W)(assert {fact})", name(term)).unwrap();
        }
        format!("{script}{}(assert (not (and {})))", self.definitions, self.claims.join(" "))
    }
}

fn proofs(is_misled: bool) -> Vec<bool> {
    let (mut scripts, mut known_outcomes, mut selects) = (Vec::new(), 0, 0);
    for seed in 0..100 {
        let mut terms = Terms::with_capacity(0);
        let findings = Findings::of_graph(&mut terms, &mut Rng::with_seed(seed), is_misled);
        known_outcomes += findings.known_outcomes;
        selects += findings.selects;
        scripts.push(findings.denial(&terms));
    }
    assert!(known_outcomes > 20 && selects > 10, "{known_outcomes} outcomes, {selects} selects");
    z3::proves(scripts.into_iter())
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_known_outcomes_and_joined_flags() {
    assert!(proofs(false).into_iter().all(|is_proved| is_proved));
}

#[test]
#[ignore = "needs z3"]
fn z3_refutes_them_if_an_edge_shows_the_opposite() {
    assert!(proofs(true).contains(&false));
}
