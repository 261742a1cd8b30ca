use petgraph::algo::dominators::simple_fast;

use super::*;
use crate::isa::{Inst, LabelId, Table, Target};

/// Blocks that each begin with a label and may end in a branch to any other.
fn random_code(random: &mut fastrand::Rng) -> Vec<Inst> {
    let table = Table::of(Target::named("gfx900").unwrap());
    let count = random.u32(1..12);
    let mut insts = Vec::new();
    for label in 0..count {
        insts.push(Inst::label(LabelId(label)));
        let name = ["s_nop", "s_cbranch_scc0", "s_cbranch_scc0", "s_branch"][random.usize(..4)];
        let mut last = Inst::bare(&table.named(name)[0]);
        if name != "s_nop" {
            last.label = Some(LabelId(random.u32(..count)));
        }
        insts.push(last);
    }
    insts
}

fn random_flows() -> impl Iterator<Item = Flow> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..500).map(move |_| Flow::new(&random_code(&mut random)))
}

#[test]
fn dominators_are_sound_and_exact_where_loops_are_reducible() {
    for flow in random_flows() {
        let loops = LoopForest::new(&flow);
        let is_reducible = loops.ids().all(|id| loops[id].is_reducible);
        let (ours, theirs) = (Dominators::new(&flow, &loops), simple_fast(&flow.graph, 0.into()));
        for &block in &flow.order {
            for &above in &flow.order {
                let truth = theirs.dominators(block).unwrap().any(|other| other == above);
                let said = ours.dominates(above, block);
                assert!(said == truth || !said && !is_reducible, "{:?}", flow.graph);
            }
        }
    }
}

#[test]
fn a_block_is_in_a_loop_if_it_can_reach_itself() {
    for flow in random_flows() {
        let loops = LoopForest::new(&flow);
        for &block in &flow.order {
            let returns = flow
                .successors(block)
                .any(|next| petgraph::algo::has_path_connecting(&flow.graph, next, block, None));
            if loops.ids().all(|id| loops[id].is_reducible) {
                assert_eq!(loops.depth(block) > 0, returns, "{:?}", flow.graph);
            }
        }
    }
}

#[test]
fn the_solver_finds_the_blocks_that_may_have_run() {
    for flow in random_flows() {
        let join = |known: &mut u64, more: &u64| {
            let grows = more & !*known != 0;
            *known |= more;
            grows
        };
        let states = flow.solve_forward(0, |block, ran| *ran |= 1 << block.index(), join);
        for block in flow.blocks() {
            let reaches = |&from: &BlockId| {
                flow.successors(from)
                    .any(|next| petgraph::algo::has_path_connecting(&flow.graph, next, block, None))
            };
            let ran = flow.order.iter().copied().filter(reaches).map(|from| 1 << from.index());
            assert_eq!(states[block.index()], flow.rank(block).map(|_| ran.sum()));
        }
    }
}

#[test]
fn edits_keep_the_order_and_roll_back() {
    let mut random = fastrand::Rng::with_seed(2);
    let new = Inst::unknown("new");
    for _ in 0..100 {
        let input = random_code(&mut random);
        let mut code = Code::new(&input);
        let mut model: Vec<InstId> = code.ids().collect();
        for _ in 0..input.len() - 1 {
            let place = random.usize(..model.len());
            match random.u8(..3) {
                0 => code.remove(model.remove(place)),
                1 => code.replace(model[place], &new),
                _ => {
                    model.insert(place, code.insert(Place::Before(model[place]), &new, 0).unwrap())
                }
            }
        }
        assert_eq!(code.ids().collect::<Vec<_>>(), model);
        assert!(model.is_sorted_by_key(|&id| code.position(id)));
        code.roll_back();
        assert_eq!(code.id_count(), input.len());
        assert!(code.insts().map(std::ptr::from_ref).eq(input.iter().map(std::ptr::from_ref)));
    }
}
