//! The primitives in SMT-LIB, and the solver.

use std::fs::File;
use std::io::{Seek, Write};
use std::process::Command;

use crate::algebra::Prim::{self, *};

const PRELUDE: &str = "
    (define-sort W () (_ BitVec 32))
    (define-sort D () (_ BitVec 64))
    (define-fun wide ((a W)) D ((_ zero_extend 32) a))
    (define-fun signed ((a W)) D ((_ sign_extend 32) a))
    (define-fun high ((a D)) W ((_ extract 63 32) a))
    (define-fun amount ((a W)) W (bvand a #x0000001f))
    (define-fun flag ((a Bool)) W (ite a #x00000001 #x00000000))";

/// A primitive of these arguments.
pub fn smt(prim: Prim, [a, b, c]: [String; 3]) -> String {
    let bit = |index: u32| format!("((_ extract {index} {index}) a)");
    let first_set = |order: &mut dyn Iterator<Item = u32>| {
        (0..32).rev().zip(order).fold("(_ bv32 32)".to_owned(), |rest, (count, index)| {
            format!("(ite (= {} #b1) (_ bv{count} 32) {rest})", bit(index))
        })
    };
    let body = match prim {
        And => "(bvand a b)",
        Or => "(bvor a b)",
        Xor => "(bvxor a b)",
        Shl => "(bvshl a (amount b))",
        Shr => "(bvlshr a (amount b))",
        Sar => "(bvashr a (amount b))",
        FunnelRight => "((_ extract 31 0) (bvlshr (concat b a) (wide (amount c))))",
        FunnelLeft => "(high (bvshl (concat b a) (wide (amount c))))",
        Add => "(bvadd a b c)",
        Carry => "(high (bvadd (wide a) (wide b) (wide c)))",
        Sub => "(bvsub (bvsub a b) c)",
        Borrow => "(bvneg (high (bvsub (bvsub (wide a) (wide b)) (wide c))))",
        AddOverflows => "(flag (distinct (signed (bvadd a b)) (bvadd (signed a) (signed b))))",
        SubOverflows => "(flag (distinct (signed (bvsub a b)) (bvsub (signed a) (signed b))))",
        MulLow => "(bvmul a b)",
        MulHigh => "(high (bvmul (wide a) (wide b)))",
        MulHighSigned => "(high (bvmul (signed a) (signed b)))",
        Abs => "(ite (bvslt a #x00000000) (bvneg a) a)",
        Min => "(ite (bvult a b) a b)",
        Max => "(ite (bvult a b) b a)",
        Equal => "(flag (= a b))",
        LessSigned => "(flag (bvslt a b))",
        Select => "(ite (= a #x00000000) c b)",
        CountOnes => &format!(
            "(bvadd {})",
            (0..32).map(|index| format!("((_ zero_extend 31) {})", bit(index))).collect::<String>()
        ),
        TrailingZeros => &first_set(&mut (0..32).rev()),
        LeadingZeros => &first_set(&mut (0..32)),
        Reverse => &format!("(concat {})", (0..32).map(bit).collect::<String>()),
        _ => unreachable!("{prim:?} has no identity"),
    };
    format!("(let ((a {a}) (b {b}) (c {c})) {body})")
}

/// For each script, which asserts the opposite of a claim, whether the claim is proved. If not, it
/// is refuted: any other answer fails the test.
pub fn proves(scripts: impl Iterator<Item = String>) -> Vec<bool> {
    let mut input: File = tempfile::tempfile().unwrap();
    writeln!(input, "{PRELUDE}").unwrap();
    let mut count = 0;
    for script in scripts {
        writeln!(input, "(push){script}(check-sat-using qfbv)(pop)").unwrap();
        count += 1;
    }
    input.rewind().unwrap();
    let output = Command::new("z3").args(["-in", "-t:60000"]).stdin(input).output().expect("z3");
    let answers = String::from_utf8(output.stdout).unwrap();
    let decided = answers.lines().filter(|answer| ["sat", "unsat"].contains(answer));
    assert_eq!((decided.count(), answers.lines().count()), (count, count), "{answers}");
    answers.lines().map(|answer| answer == "unsat").collect()
}
