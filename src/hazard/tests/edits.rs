//! Holds the [`Monitor`] against the comparison of whole functions.

use fastrand::Rng;
use typed_arena::Arena;

use super::programs::{Generator, Machine};
use super::*;
use crate::cfg::Place;
use crate::isa::{Class, Format, Marks, Reg, Unit, Value};

/// Deletes or changes an instruction with no regard for what the code computes. `Some(None)`
/// deletes.
pub fn blind_edit(inst: &Inst, target: Target, rng: &mut Rng) -> Option<Option<Inst>> {
    let is_alu = matches!(inst.class(), Class::Scalar | Class::Vector);
    let is_padding = inst.class() == Class::Padding;
    if inst.marks.contains(Marks::FROZEN)
        || !(is_alu || is_padding || inst.class() == Class::Effect)
    {
        return None;
    }
    if is_padding || is_alu && rng.bool() {
        return Some(None);
    }
    let place = rng.usize(..inst.operands.len().max(1));
    let reg = inst.operands.get(place)?.reg()?;
    let number = rng.u16(..24) / u16::from(reg.count) * u16::from(reg.count);
    let value = if rng.u8(..6) == 0 && inst.op.format != Format::Smem {
        Value::constant(0)
    } else if reg.is_scalar() {
        Value::Reg(Reg::new(Unit(number), reg.count))
    } else {
        Value::Reg(Reg::new(Unit(Unit::V0.0 + number), reg.count))
    };
    inst.with(target, &[(place, value)]).map(Some)
}

/// Makes one to three edits anywhere: blind ones, and copies of ALU instructions.
fn edit_at_random<'a>(code: &mut Code<'a>, arena: &'a Arena<Inst>, target: Target, rng: &mut Rng) {
    for _ in 0..rng.u8(1..4) {
        let ids: Vec<InstId> = code.ids().collect();
        let (Some(&id), Some(&other)) = (rng.choice(&ids), rng.choice(&ids)) else { return };
        let is_alu = matches!(code.inst(other).class(), Class::Scalar | Class::Vector);
        if rng.u8(..4) == 0 && is_alu && code.inst(id).class() != Class::Label {
            code.insert(Place::Before(id), code.inst(other), 0);
            continue;
        }
        match blind_edit(code.inst(id), target, rng) {
            Some(Some(inst)) => code.replace(id, arena.alloc(inst)),
            Some(None) => code.remove(id),
            None => {}
        }
    }
}

/// What the verifier would find in the code as it stands.
fn compare_whole(code: &Code, target: Target, kernel: bool) -> Vec<Hazard> {
    let ids: Vec<InstId> = code.ids().collect();
    let after: Vec<Inst> = code.insts().cloned().collect();
    let origin = |at: usize| monitor::origin(code, ids.get(at).copied());
    introduced([code.input, &after], target, kernel, origin)
}

#[derive(Default, Debug)]
struct Tally {
    kept: usize,
    refused: usize,
    /// Refused, though the whole comparison finds nothing.
    needlessly: usize,
}

fn follow_edits(insts: &[Inst], target: Target, kernel: bool, rng: &mut Rng, tally: &mut Tally) {
    let arena = Arena::new();
    let mut code = Code::new(insts);
    let mut monitor = Monitor::new(&code, target, kernel);
    let has_loop = code
        .flow
        .blocks()
        .any(|block| code.flow.successors(block).any(|next| code.flow.is_back_edge(block, next)));
    for _ in 0..12 {
        edit_at_random(&mut code, &arena, target, rng);
        let (local, whole) = (monitor.check(&code), compare_whole(&code, target, kernel));
        let describe = || format!("{target:?}\n{local:?}\n{whole:?}\n{:?}", code.pending());
        if local.is_empty() {
            code.commit();
            monitor.commit();
            tally.kept += 1;
            if !whole.is_empty() {
                // The one need that a loop can hide shows once the states are settled.
                assert!(has_loop && whole.iter().all(|it| it.rule == Rule::SgprPair), "{whole:?}");
                assert_ne!(monitor.settle(&code), []);
                return;
            }
        } else {
            if whole.is_empty() && local[0].rule != Rule::Unchecked {
                assert!(has_loop, "{}", describe());
                tally.needlessly += 1;
            }
            code.roll_back();
            monitor.discard();
            tally.refused += 1;
        }
    }
    assert_eq!(monitor.settle(&code), []);
}

#[test]
fn the_monitor_and_the_whole_comparison_agree_on_random_edits() {
    let mut tally = Tally::default();
    for (seed, machine) in
        (0..referee::seeds()).flat_map(|seed| Machine::all().into_iter().map(move |it| (seed, it)))
    {
        let sections = ["hazard", "hazard", "vector", "memory"];
        let text = Generator::new(machine, seed).listing(12, 20, &sections);
        let options = Options { wavefront_size: Some(machine.lanes), ..Options::default() };
        let listing = Listing::read(&text, &options).unwrap();
        let mut rng = Rng::with_seed(seed);
        for function in &listing.functions {
            let insts = listing.body(function).unwrap().insts;
            follow_edits(&insts, function.target, function.kernel, &mut rng, &mut tally);
        }
    }
    assert!(tally.kept > 1000 && tally.refused > 300, "{tally:?}");
    assert!(tally.needlessly * 50 < tally.refused, "{tally:?}");
}

/// Deletes instruction `at` of a kernel, pads as the monitor says, and gives the result.
fn padded_after_deleting(cpu: &str, text: &str, at: usize) -> Vec<String> {
    let (target, insts) = parse(cpu, text);
    let arena = Arena::new();
    let mut code = Code::new(&insts);
    code.remove(InstId::new(at));
    let mut monitor = Monitor::new(&code, target, true);
    match monitor.check(&code)[0].padding(&code, target).unwrap() {
        Padding::Strengthen(id, inst) => code.replace(id, arena.alloc(inst)),
        Padding::Insert(place, inst) => drop(code.insert(place, arena.alloc(inst), 0)),
    }
    assert_eq!(monitor.check(&code), []);
    let padding = code.insts().filter(|inst| inst.class() == Class::Padding);
    padding.map(|inst| crate::asm::print_inst(inst, target)).collect()
}

#[test]
fn padding_joins_the_padding_above_or_is_inserted() {
    let text = "v_readfirstlane_b32 s4, v0; s_mov_b32 s9, 0; _; \
                buffer_load_dword v1, off, s[0:3], s4; s_endpgm";
    assert_eq!(padded_after_deleting("gfx900", &text.replace(" _;", " s_nop 3;"), 1), ["s_nop 4"]);
    let apart = text.replace(" _;", " s_nop 2; s_mov_b32 s8, 0;");
    assert_eq!(padded_after_deleting("gfx900", &apart, 1), ["s_nop 2", "s_nop 0"]);

    let text = "v_mov_b32 v0, s0; v_readlane_b32 s1, v0, 0; s_mov_b32 s9, s0; s_wait_alu 0xfffe; \
                v_mov_b32 v1, s1; s_endpgm";
    assert_eq!(padded_after_deleting("gfx1200", text, 2), ["s_wait_alu 0xf1fe"]);
}

#[test]
fn memory_reserves_its_results_and_sources() {
    let text = "s_load_b32 s4, s[0:1], 0; s_wait_xcnt 0; s_wait_kmcnt 0; \
                global_load_b32 v1, v0, s[2:3]; s_wait_loadcnt 0; s_endpgm";
    let (target, insts) = parse("gfx1250", text);
    let code = Code::new(&insts);
    let monitor = Monitor::new(&code, target, true);
    let held = |at: usize| {
        let reserved = monitor.reserved(&code, Place::Before(InstId::new(at)));
        [reserved.results, reserved.sources].map(|set| {
            set.iter().map(|unit| target.unit_name(unit).to_string()).collect::<Vec<_>>().join(" ")
        })
    };
    assert_eq!(held(1), ["s4", "s0 s1"]);
    assert_eq!(held(2), ["s4", ""]);
    assert_eq!(held(3), ["", ""]);
    assert_eq!(held(4), ["v1", "s2 s3 exec_lo v0"]);
    assert_eq!(held(5), ["", ""]);
}
