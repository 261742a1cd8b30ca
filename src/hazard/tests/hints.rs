//! Clauses and delay hints.

use super::*;
use crate::isa::Value;

const VALU: &str = "v_not_b32 v0, v0";
const MOVE: &str = "s_mov_b32 s0, s1";

fn hint(first: u16, skip: u16, second: u16) -> u16 {
    first | skip << 4 | second << 7
}

/// The repairs, and whether the hints are still stale after them.
fn repaired(code: &str) -> (Vec<(usize, u16)>, bool) {
    let Versions { before, mut after, mut source, .. } = Versions::new("gfx1100", code);
    let before: Vec<_> = before.iter().collect();
    let stale_before = stale_delay(&before, &after.iter().collect::<Vec<_>>(), &source);
    let repairs = repair_delays(&before, &after.iter().collect::<Vec<_>>(), &source);
    assert!(repairs.is_empty() || stale_before.is_some(), "{code}");
    for &(at, bits) in repairs.iter().rev() {
        after[at].operands[0].value = Value::constant(bits.into());
        if bits == 0 {
            after.remove(at);
            source.remove(at);
        }
    }
    (repairs, stale_delay(&before, &after.iter().collect::<Vec<_>>(), &source).is_some())
}

#[test]
fn a_skip_follows_its_instruction() {
    let code = |skip, between: &str| {
        format!("{VALU}; s_delay_alu {}; {VALU}; {between}; {VALU}", hint(1, skip, 1))
    };
    assert_eq!(repaired(&code(2, MOVE)), (vec![], false));
    assert_eq!(repaired(&code(2, &format!("{MOVE} =>"))), (vec![(1, hint(1, 1, 1))], false));
    assert_eq!(repaired(&code(1, &format!("=> {MOVE}"))), (vec![(1, hint(1, 2, 1))], false));
    let too_far = format!("{MOVE}; {MOVE}; {MOVE}; {MOVE}; => {MOVE}");
    assert_eq!(repaired(&code(5, &too_far)), (vec![(1, hint(1, 0, 0))], true));
}

#[test]
fn a_half_goes_with_its_instruction() {
    let both = format!("s_delay_alu {}", hint(9, 2, 10));
    assert_eq!(
        repaired(&format!("{both}; {MOVE} =>; {MOVE}; {MOVE}")),
        (vec![(0, hint(0, 1, 10))], false)
    );
    assert_eq!(
        repaired(&format!("{both}; {MOVE} =>; {MOVE} =>; {MOVE}")),
        (vec![(0, hint(10, 0, 0))], false)
    );
    assert_eq!(
        repaired(&format!("{both}; {MOVE}; {MOVE}; {MOVE} =>; {MOVE}")),
        (vec![(0, hint(9, 0, 0))], false)
    );
    assert_eq!(
        repaired(&format!("s_delay_alu 9; {MOVE} =>; s_delay_alu 9; {MOVE}")),
        (vec![(0, 0)], false)
    );
    assert_eq!(
        repaired(&format!("s_delay_alu 9; => {MOVE}; {MOVE}")),
        (vec![(0, hint(0, 1, 9))], false)
    );
    assert_eq!(repaired(&format!("s_delay_alu 9; s_nop 0 =>; {MOVE}")), (vec![], false));
}

#[test]
fn a_count_of_valus_follows_its_producer() {
    assert_eq!(
        repaired(&format!("{VALU}; {VALU} =>; s_delay_alu 2; {VALU}")),
        (vec![(1, 1)], false)
    );
    assert_eq!(
        repaired(&format!("{VALU}; {VALU} =>; s_delay_alu 1; {VALU}")),
        (vec![(1, 0)], false)
    );
    assert_eq!(
        repaired(&format!("v_rcp_f32 v0, v0; {VALU} =>; s_delay_alu 5; {VALU}")),
        (vec![], false)
    );
    assert_eq!(
        repaired(&format!(".L0:; {VALU} =>; s_delay_alu 3; {VALU}; s_branch .L0")),
        (vec![(1, 2)], false)
    );
    assert!(
        repaired(&format!("{VALU}; {VALU}; {VALU}; {VALU}; => {VALU}; s_delay_alu 4; {VALU}")).1
    );
}

#[test]
fn a_clause_keeps_its_members() {
    let kept = |code: &str| {
        let Versions { before, after, source, .. } =
            Versions::new("gfx1030", &code.replace('L', "s_load_dword s4, s[0:1], 0"));
        clauses_kept(&before.iter().collect::<Vec<_>>(), &after.iter().collect::<Vec<_>>(), &source)
    };
    assert_eq!(kept(&format!("{MOVE} =>; s_clause 1; L; L; => {MOVE}")), Ok(()));
    assert_eq!(kept(&format!("{MOVE}; s_clause 1; L; => {MOVE}; L")), Err(1));
    assert_eq!(kept("s_clause 2; L; s_nop 0 =>; L; L"), Err(0));
    assert_eq!(kept("L; s_clause 1 =>; L; L"), Err(1));
    assert_eq!(kept("L; => s_clause 1; L; L"), Err(1));
}

#[test]
fn hints_follow_the_pairing_that_the_texts_suggest() {
    let reconciled = |code: &str| {
        let Versions { target, before, after, .. } = Versions::new("gfx1100", code);
        let insts = reconcile_delays(
            target,
            &before.iter().collect::<Vec<_>>(),
            &after.iter().collect::<Vec<_>>(),
        )?;
        Some(insts.iter().map(|inst| inst.immediate().unwrap_or(0) as u16).collect::<Vec<_>>())
    };
    let (one, two) = ("s_mov_b32 s0, s1", "s_mov_b32 s2, s3");
    assert_eq!(reconciled(&format!("{one} =>; s_delay_alu 9; {two}")), None);
    assert_eq!(reconciled(&format!("s_delay_alu 9; {two} => s_not_b32 s0, s1")), None);
    // Renamed, the described move looks like the one that is gone, and the other way round.
    assert_eq!(reconciled(&format!("{one} =>; s_delay_alu 9; {two} => {one}")), Some(vec![0]));
    assert_eq!(
        reconciled(&format!("s_delay_alu 9 =>; {one} =>; {two} => {one}")),
        Some(vec![9, 0])
    );
    let spanned = format!("s_delay_alu {} => s_delay_alu {}; {VALU}", hint(1, 5, 1), hint(1, 2, 1));
    let code = format!(
        "{VALU}; {spanned}; s_nop 0 =>; s_delay_alu 9 =>; {one} =>; {two} => {one}; {VALU}"
    );
    assert_eq!(reconciled(&code), Some(vec![0, hint(1, 3, 1), 0, 9, 0, 0]));
}
