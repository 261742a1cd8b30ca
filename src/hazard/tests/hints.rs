//! Clauses and delay hints.

use typed_arena::Arena;

use super::*;
use crate::cfg::Place;
use crate::isa::{Class, Marks};

const VALU: &str = "v_not_b32 v0, v0";
/// One that nothing here depends on.
const OTHER_VALU: &str = "v_not_b32 v9, v8";
const MOVE: &str = "s_mov_b32 s0, s1";

fn hint(first: u32, skip: u32, second: u32) -> u32 {
    first | skip << 4 | second << 7
}

/// Makes the hints of some edited code true.
pub(super) fn update_hints<'a>(code: &mut Code<'a>, target: Target, arena: &'a Arena<Inst>) {
    for edit in hint_edits(code).into_iter().flatten() {
        let hint = |bits, beside: InstId| {
            let Inst { origin, line, .. } = *code.inst(beside);
            &*arena.alloc(Inst { origin, line, ..Inst::delay_hint(target, bits).unwrap() })
        };
        match edit {
            HintEdit::Delete(id) => code.remove(id),
            HintEdit::Set(id, bits) => code.replace(id, hint(bits, id)),
            HintEdit::Insert(Place::Before(id), bits) => {
                code.insert(Place::Before(id), hint(bits, id), 0).unwrap();
            }
            HintEdit::Insert(Place::End(_), _) => panic!("a hint describes an instruction"),
        }
    }
}

/// The hints after the edits, each with its index.
fn hints(code: &str) -> Vec<(usize, u32)> {
    let Versions { target, before, after, source } = Versions::new("gfx1100", code);
    let arena = Arena::new();
    let mut code = Code::new(&before);
    for (at, inst) in after.iter().enumerate().filter(|&(at, _)| source[at].is_none()) {
        let below = source[at..].iter().find_map(|&from| from).unwrap();
        let new = arena.alloc(Inst { marks: Marks::EDITED, ..inst.clone() });
        code.insert(Place::Before(InstId::new(below)), new, after.len()).unwrap();
    }
    for gone in (0..before.len()).filter(|&at| !source.contains(&Some(at))) {
        code.remove(InstId::new(gone));
    }
    update_hints(&mut code, target, &arena);
    let hints = code.insts().enumerate().filter(|(_, inst)| inst.class() == Class::Delay);
    hints.map(|(at, inst)| (at, inst.immediate().unwrap())).collect()
}

#[test]
fn a_skip_follows_its_instruction() {
    let code = |skip, between: &str| {
        format!("{VALU}; s_delay_alu {}; {VALU}; {between}; {VALU}", hint(1, skip, 1))
    };
    assert_eq!(hints(&code(2, MOVE)), [(1, hint(1, 2, 1))]);
    assert_eq!(hints(&code(2, &format!("{MOVE} =>"))), [(1, hint(1, 1, 1))]);
    assert_eq!(hints(&code(1, &format!("=> {MOVE}"))), [(1, hint(1, 2, 1))]);
    let too_far = format!("{MOVE}; {MOVE}; {MOVE}; {MOVE}; => {MOVE}");
    assert_eq!(hints(&code(5, &too_far)), [(1, 1), (8, 1)]);
}

#[test]
fn a_half_goes_with_its_instruction() {
    let both = format!("s_delay_alu {}", hint(9, 2, 10));
    assert_eq!(hints(&format!("{both}; {MOVE} =>; {MOVE}; {MOVE}")), [(1, 10)]);
    assert_eq!(hints(&format!("{both}; {MOVE} =>; {MOVE} =>; {MOVE}")), [(0, 10)]);
    assert_eq!(hints(&format!("{both}; {MOVE}; {MOVE}; {MOVE} =>; {MOVE}")), [(0, 9)]);
    assert_eq!(hints(&format!("s_delay_alu 9; {MOVE} =>; s_delay_alu 10; {MOVE}")), [(0, 10)]);
    assert_eq!(hints(&format!("s_delay_alu 9; => {MOVE}; {MOVE}")), [(1, 9)]);
    assert_eq!(hints(&format!("s_delay_alu 9; s_nop 0 =>; {MOVE}")), [(0, 9)]);
}

#[test]
fn a_count_of_valus_follows_its_producer() {
    assert_eq!(hints(&format!("{VALU}; {OTHER_VALU} =>; s_delay_alu 2; {VALU}")), [(1, 1)]);
    assert_eq!(hints(&format!("{VALU}; => {OTHER_VALU}; s_delay_alu 1; {VALU}")), [(2, 2)]);
    assert_eq!(hints(&format!("{OTHER_VALU}; {VALU} =>; s_delay_alu 1; {VALU}")), []);
    assert_eq!(
        hints(&format!("v_rcp_f32 v0, v0; {OTHER_VALU} =>; s_delay_alu 5; {VALU}")),
        [(1, 5)]
    );
    assert_eq!(
        hints(&format!(".L0:; {OTHER_VALU} =>; s_delay_alu 3; {VALU}; s_branch .L0")),
        [(1, 2)]
    );
    let four_more = format!("=> {OTHER_VALU}; ").repeat(4);
    assert_eq!(hints(&format!("{VALU}; {four_more}s_delay_alu 1; {VALU}")), []);
}

#[test]
fn a_new_dependency_gets_a_hint() {
    assert_eq!(hints(&format!("=> {VALU}; => {VALU}; {MOVE}")), [(1, 1)]);
    assert_eq!(hints(&format!("{VALU}; {OTHER_VALU} =>; {VALU}")), [(1, 1)]);
    let halves = |read| format!("=> v_mov_b16 v0.l, v1.l; => v_mov_b16 v2.l, v0.{read}; {MOVE}");
    assert_eq!([hints(&halves("l")), hints(&halves("h"))], [vec![(1, 1)], vec![]]);
    assert_eq!(hints(&format!("=> {VALU}; => v_mov_b16 v0.l, v9.l; {MOVE}")), []);
    // The input's author left this one without.
    assert_eq!(hints(&format!("{VALU}; {MOVE} =>; {VALU}")), []);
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
