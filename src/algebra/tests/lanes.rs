//! The rules for masks, vector registers and joins, on a wave with two lanes in each half.
//!
//! A program runs twice: on terms, and lane by lane in SMT-LIB as the manuals describe it. z3 then
//! proves that every register, and every set of lanes that the algebra finds, is the same in both,
//! and that all is true which the algebra concludes from the branches.

use std::collections::BTreeMap;
use std::fmt::Write;

use fastrand::Rng;
use rustc_hash::FxHashMap;

use super::z3::{self, smt};
use crate::algebra::sets::AtomKind;
use crate::algebra::{Facts, Half, LaneSet, Node, Prim, Shown, Term, Terms};
use crate::asm::parse_inst;
use crate::isa::{Inst, Target, Unit};

const LANES_PER_HALF: usize = 2;
const ZERO: &str = "#x00000000";

/// `M` stands for a mask, `E` for one that may be `exec`, and `V` for a VGPR.
const STATEMENTS: [&str; 19] = [
    "s_and_b E, E, M",
    "s_or_b E, E, M",
    "s_xor_b M, E, M",
    "s_andn2_b E, E, M",
    "s_mov_b E, E",
    "s_cselect_b M, -1, 0",
    "s_cselect_b M, E, 0",
    "s_and_saveexec_b M, M",
    "s_and_saveexec_b M, M",
    "v_mov_b32 V, V",
    "v_mov_b32 V, V",
    "v_mov_b32 V, 1",
    "v_xor_b32 V, V, V",
    "v_cndmask_b32 V, V, V, E",
    "v_cndmask_b32 V, 0, 1, M",
    "v_add_co_u32 V, M, V, V",
    "v_add_co_ci_u32 V, M, V, V, M",
    "v_cmp_lt_u32 M, V, V",
    "v_cmpx_eq_u32 V, V",
];

/// When a branch goes past some code.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Skip {
    OnScc,
    WithoutLanes,
    WithLanes,
}

/// What a unit holds: its term, and in each lane its true value.
#[derive(Clone)]
struct Contents {
    term: Term,
    values: Vec<String>,
}

struct Model {
    target: Target,
    terms: Terms,
    units: BTreeMap<Unit, Contents>,
    /// The true values of the unknown terms, by lane.
    unknowns: FxHashMap<Term, Vec<String>>,
    script: String,
    names: usize,
    shown: Shown,
    /// Whether the code that is being run is reached.
    is_reached: String,
    /// What was concluded on the way.
    lemmas: Vec<String>,
}

impl Model {
    fn new(lanes: u8) -> Model {
        let target = Target { lanes, ..Target::named("gfx1030").unwrap() };
        let mut model = Model {
            target,
            terms: Terms::with_capacity(0),
            units: BTreeMap::new(),
            unknowns: FxHashMap::default(),
            script: String::new(),
            names: 0,
            shown: Shown::NOTHING,
            is_reached: "true".to_owned(),
            lemmas: Vec::new(),
        };
        for unit in [0, 1, 2, 3, 4, 5, 125, 126, 127, 128, 129, 130].map(Unit) {
            let term = model.terms.input(Facts::of_unit(unit));
            let copy = |lane| if unit.is_scalar() { 0 } else { lane };
            let values: Vec<_> =
                model.lanes().map(|it| format!("u{}_{}", unit.0, copy(it))).collect();
            for lane in model.lanes().filter(|&lane| copy(lane) == lane) {
                write!(model.script, "(declare-const {} W)", values[lane]).unwrap();
            }
            model.unknowns.insert(term, values.clone());
            model.units.insert(unit, Contents { term, values });
        }
        model.script += "(assert (bvule u125_0 #x00000001))";
        model
    }

    fn lanes(&self) -> std::ops::Range<usize> {
        0..LANES_PER_HALF * Half::all(self.target).len()
    }

    fn name(&mut self, word: String) -> String {
        self.names += 1;
        let name = format!("n{}", self.names);
        self.script += &definition(&name, &word);
        name
    }

    /// Whether the lane's bit is set in the mask that starts at `first`.
    fn bit(&self, first: Unit, lane: usize) -> String {
        let word = &self.units[&Unit(first.0 + (lane / LANES_PER_HALF) as u16)].values[0];
        bit_of(word, lane)
    }

    fn step(&mut self, statement: &str) {
        let inst = parse_inst(statement, self.target, 0).expect(statement);
        let values = match statement.starts_with("s_") {
            true => self.scalar_results(&inst),
            false => self.vector_results(&inst),
        };
        let read = |unit| self.units[&unit].term;
        let terms =
            super::run_on_registers(&mut self.terms, &inst, self.target, read).expect(statement);
        // The model has too few bits to say whether a mask is zero, so SCC keeps its entry value.
        let terms: BTreeMap<_, _> = terms.into_iter().filter(|it| it.0 != Unit::SCC).collect();
        assert!(terms.keys().eq(values.keys()), "{statement}");
        for (unit, values) in values {
            let values = values.into_iter().map(|value| self.name(value)).collect();
            self.units.insert(unit, Contents { term: terms[&unit], values });
        }
    }

    fn source(&self, inst: &Inst, index: usize, part: usize, lane: usize) -> String {
        match inst.operands[index].reg() {
            Some(reg) => self.units[&reg.unit(part)].values[lane].clone(),
            None => format!("#x{:08x}", inst.operands[index].value.bits().unwrap() as u32),
        }
    }

    fn scalar_results(&self, inst: &Inst) -> BTreeMap<Unit, Vec<String>> {
        let mut results = BTreeMap::new();
        for (part, to) in inst.operands[0].reg().unwrap().units().enumerate() {
            let source = |index| self.source(inst, index, part, 0);
            let exec = Unit(Unit::EXEC_LO.0 + part as u16);
            let old_exec = &self.units[&exec].values[0];
            let value = match inst.op.name.rsplit_once('_').unwrap().0 {
                "s_mov" => source(1),
                "s_and" => format!("(bvand {} {})", source(1), source(2)),
                "s_or" => format!("(bvor {} {})", source(1), source(2)),
                "s_xor" => format!("(bvxor {} {})", source(1), source(2)),
                "s_andn2" => format!("(bvand {} (bvnot {}))", source(1), source(2)),
                "s_cselect" => format!("(ite (= u125_0 {ZERO}) {} {})", source(2), source(1)),
                "s_and_saveexec" => {
                    let narrowed = format!("(bvand {} {old_exec})", source(1));
                    results.insert(exec, vec![narrowed; self.lanes().len()]);
                    old_exec.clone()
                }
                other => panic!("the model lacks {other}"),
            };
            results.insert(to, vec![value; self.lanes().len()]);
        }
        results
    }

    fn vector_results(&self, inst: &Inst) -> BTreeMap<Unit, Vec<String>> {
        let unit = |index: usize| inst.operands[index].reg().unwrap().first;
        let (mut words, mut bits, mut mask) = (Vec::new(), Vec::new(), None);
        for lane in self.lanes() {
            let source = |index| self.source(inst, index, 0, lane);
            let add = |carry: String| {
                let total =
                    format!("(bvadd (wide {}) (wide {}) (wide {carry}))", source(2), source(3));
                let word = format!("(bvadd {} {} {carry})", source(2), source(3));
                (Some(word), Some((unit(1), format!("(distinct (high {total}) {ZERO})"))))
            };
            let (word, flag) = match inst.op.name {
                "v_mov_b32" => (Some(source(1)), None),
                "v_xor_b32" => (Some(format!("(bvxor {} {})", source(1), source(2))), None),
                "v_cndmask_b32" => {
                    let picks_second = self.bit(unit(3), lane);
                    (Some(format!("(ite {picks_second} {} {})", source(2), source(1))), None)
                }
                "v_add_co_u32" => add(ZERO.to_owned()),
                "v_addc_co_u32" => add(format!("(flag {})", self.bit(unit(4), lane))),
                "v_cmp_lt_u32" => {
                    (None, Some((unit(0), format!("(bvult {} {})", source(1), source(2)))))
                }
                "v_cmpx_eq_u32" => {
                    (None, Some((Unit::EXEC_LO, format!("(= {} {})", source(0), source(1)))))
                }
                other => panic!("the model lacks {other}"),
            };
            let is_active = self.bit(Unit::EXEC_LO, lane);
            words.extend(word.map(|word| format!("(ite {is_active} {word} {})", source(0))));
            if let Some((first, flag)) = flag {
                mask = Some(first);
                bits.push(format!("(and {is_active} {flag})"));
            }
        }
        let mut results = BTreeMap::new();
        if !words.is_empty() {
            results.insert(unit(0), words);
        }
        for (half, bits) in (0..).zip(bits.chunks(LANES_PER_HALF)) {
            results.insert(Unit(mask.unwrap().0 + half), vec![pack(bits); self.lanes().len()]);
        }
        results
    }

    /// Runs `body` unless a branch skips it.
    fn skippable(&mut self, skip: Skip, skip_comes_first: bool, body: impl FnOnce(&mut Model)) {
        let before = self.units.clone();
        let active: String = self.lanes().map(|lane| self.bit(Unit::EXEC_LO, lane)).collect();
        let skips = match skip {
            Skip::OnScc => format!("(= u125_0 {ZERO})"),
            Skip::WithoutLanes => format!("(not (or {active}))"),
            Skip::WithLanes => format!("(or {active})"),
        };
        let (outer, mut on_skip) = (self.is_reached.clone(), self.shown);
        if skip != Skip::OnScc {
            let words = [Unit::EXEC_LO, Unit::EXEC_HI].map(|unit| self.units[&unit].term);
            let test = self.terms.test(self.target.exec(), words, self.shown, self.target);
            on_skip = self.terms.shown_after(self.shown, test, skip == Skip::WithLanes);
            let on_entry = self.terms.shown_after(self.shown, test, skip != Skip::WithLanes);
            self.conclude(on_skip, format!("(and {outer} {skips})"));
            self.shown = on_entry;
        }
        self.conclude(self.shown, format!("(and {outer} (not {skips}))"));
        body(self);
        self.conclude(self.shown, self.is_reached.clone());
        let on_both = self.terms.shown_on_both(on_skip, self.shown);
        let mut ways = [(before, on_skip.empty), (self.units.clone(), self.shown.empty)];
        let mut takes_first = skips;
        if !skip_comes_first {
            ways.reverse();
            takes_first = format!("(not {takes_first})");
        }
        let first_new = self.terms.next();
        let paths = self.terms.paths(&ways.each_ref().map(|way| way.1));
        self.unknowns.insert(first_new, vec![format!("(flag {takes_first})"); self.lanes().len()]);

        let lanes = self.lanes();
        let mut choices = Vec::new();
        let mut choose = |terms: &mut Terms, options: &[Term]| {
            let choice = terms.choice(options);
            terms.define_choice(choice, &paths, options);
            let [a, b] = [0, 1].map(|way| options[way].index());
            let values = lanes.clone().map(|it| format!("(ite {takes_first} t{a}_{it} t{b}_{it})"));
            choices.push((choice, values.collect()));
            choice
        };
        for (&unit, first) in &ways[0].0 {
            let second = &ways[1].0[&unit];
            let options = [first.term, second.term];
            let term = if first.term == second.term {
                first.term
            } else if unit.is_scalar() {
                choose(&mut self.terms, &options)
            } else {
                let exec = self.mask_lanes(Unit::EXEC_LO);
                self.terms.join_vectors(&paths, &options, exec, &mut choose)
            };
            let both = first.values.iter().zip(&second.values);
            let values =
                both.map(|(a, b)| self.name(format!("(ite {takes_first} {a} {b})"))).collect();
            self.units.insert(unit, Contents { term, values });
        }
        self.unknowns.extend(choices);
        self.conclude(on_both, outer);
    }

    /// Goes on from a place with this much shown, and notes what that is said to decide.
    fn conclude(&mut self, shown: Shown, is_reached: String) {
        let mut claims =
            vec![self.has_any(shown.occupied), format!("(not {})", self.has_any(shown.empty))];
        for first in [0, 2, 4, 126].map(Unit) {
            let set = self.mask_lanes(first);
            if let Some(condition) = self.terms.has_any_lane(set, shown) {
                claims.push(format!("(= t{}_0 (flag {}))", condition.index(), self.has_any(set)));
            }
        }
        self.lemmas.push(format!("(=> {is_reached} (and {}))", claims.join(" ")));
        (self.shown, self.is_reached) = (shown, is_reached);
    }

    fn has_any(&self, set: LaneSet) -> String {
        format!("(or {})", self.lanes().map(|lane| self.has(set, lane) + " ").collect::<String>())
    }

    fn mask_lanes(&mut self, first: Unit) -> LaneSet {
        let words = [first, Unit(first.0 + 1)].map(|unit| self.units[&unit].term);
        self.terms.mask_lanes(words, self.target)
    }

    fn random_code(&mut self, rng: &mut Rng, length: usize, listing: &mut String) {
        for _ in 0..length {
            if length > 2 && rng.u8(..6) == 0 {
                use Skip::{OnScc, WithLanes, WithoutLanes};
                let skip = [OnScc, WithoutLanes, WithoutLanes, WithLanes][rng.usize(..4)];
                writeln!(listing, "skip {skip:?} {{").unwrap();
                self.skippable(skip, rng.bool(), |model| {
                    model.random_code(rng, length / 2, listing)
                });
                *listing += "}\n";
                continue;
            }
            let is_wide = self.target.lanes == 64;
            let pattern = STATEMENTS[rng.usize(..STATEMENTS.len())];
            let mut statement = String::new();
            for letter in pattern.replace("_b ", if is_wide { "_b64 " } else { "_b32 " }).chars() {
                let number = rng.u8(..3);
                statement += &match letter {
                    'E' if rng.bool() => (if is_wide { "exec" } else { "exec_lo" }).to_owned(),
                    'E' | 'M' if is_wide => format!("s[{}:{}]", 2 * number, 2 * number + 1),
                    'E' | 'M' => format!("s{}", 2 * number),
                    'V' => format!("v{number}"),
                    other => other.to_string(),
                };
            }
            self.step(&statement);
            *listing += &(statement + "\n");
        }
    }

    /// All that the algebra says of the registers.
    fn claims(&mut self) -> Vec<String> {
        let mut claims = self.lemmas.clone();
        let exec = self.mask_lanes(Unit::EXEC_LO);
        for first in [0, 2, 4, 126].map(Unit) {
            let set = self.mask_lanes(first);
            let words = [first, Unit(first.0 + 1)].map(|unit| self.units[&unit].term);
            let own_bit = self.terms.lane_bit(words, exec, self.target).index();
            for lane in self.lanes() {
                let (bit, is_active) = (self.bit(first, lane), self.bit(Unit::EXEC_LO, lane));
                let half = lane / LANES_PER_HALF;
                let word = self.terms.canonical_mask(words[half], Half::all(self.target)[half]);
                let word = format!("t{}_0", word.index());
                claims.push(format!("(= {bit} {} {})", self.has(set, lane), bit_of(&word, lane)));
                claims.push(format!("(=> {is_active} (= t{own_bit}_{lane} (flag {bit})))"));
            }
        }
        for Contents { term, values } in self.units.clone().split_off(&Unit::V0).into_values() {
            let read = self.terms.read_lanes(term, exec).index();
            for (lane, value) in values.iter().enumerate() {
                let is_active = self.bit(Unit::EXEC_LO, lane);
                claims.push(format!("(= t{}_{lane} {value})", term.index()));
                claims.push(format!("(=> {is_active} (= t{read}_{lane} {value}))"));
            }
        }
        claims
    }

    /// Whether the lane is in the set.
    fn has(&self, set: LaneSet, lane: usize) -> String {
        let Some(top) = self.terms.sets.decision(set) else {
            return (set == LaneSet::ALL).to_string();
        };
        let (index, half) = (top.atom.term.index(), lane / LANES_PER_HALF);
        let holds = match top.atom.kind {
            AtomKind::UpperHalf => return self.has([top.otherwise, top.then][half], lane),
            AtomKind::Condition => format!("(distinct t{index}_{lane} {ZERO})"),
            AtomKind::MaskBit => bit_of(&format!("t{}_0", index + half), lane),
        };
        format!("(ite {holds} {} {})", self.has(top.then, lane), self.has(top.otherwise, lane))
    }

    /// The script that denies the claims. It gives each term its meaning in each lane.
    fn denial(&self, claims: &[String]) -> String {
        assert!(!self.terms.is_faulty() && !self.terms.gave_up());
        let mut script = self.script.clone();
        for (term, lane) in self.terms.all().flat_map(|term| self.lanes().map(move |it| (term, it)))
        {
            let name = |term: Term, lane: usize| format!("t{}_{lane}", term.index());
            let has = |set: Term, lane: usize| self.has(self.terms.set_of(set), lane);
            let value = match self.terms.node(term) {
                Node::Lanes(_) => continue,
                Node::Const(bits) => format!("#x{bits:08x}"),
                Node::Input | Node::Choice => self.unknowns[&term][lane].clone(),
                Node::Op(Prim::LaneBit, [set, ..]) => format!("(flag {})", has(set, lane)),
                Node::Op(Prim::Masked, [set, above, below]) => {
                    format!("(ite {} {} {})", has(set, lane), name(above, lane), name(below, lane))
                }
                Node::Op(Prim::Ballot, [condition, set, half]) => {
                    let lanes =
                        self.lanes().skip(LANES_PER_HALF * half.index()).take(LANES_PER_HALF);
                    let holds = |it| {
                        format!("(and {} (distinct {} {ZERO}))", has(set, it), name(condition, it))
                    };
                    pack(&lanes.map(holds).collect::<Vec<_>>())
                }
                Node::Op(prim, args) => smt(prim, args.map(|arg| name(arg, lane))),
            };
            script += &definition(&name(term, lane), &value);
        }
        format!("{script}(assert (not (and {})))", claims.join(" "))
    }
}

/// z3 is many times as slow on a `define-fun`, which it expands wherever it is used.
fn definition(name: &str, word: &str) -> String {
    format!("(declare-const {name} W)(assert (= {name} {word}))\n")
}

fn bit_of(word: &str, lane: usize) -> String {
    format!("(= ((_ extract {0} {0}) {word}) #b1)", lane % LANES_PER_HALF)
}

/// The word of a mask that has these two bits.
fn pack(bits: &[String]) -> String {
    format!("(concat (_ bv0 30) (ite {} #b1 #b0) (ite {} #b1 #b0))", bits[1], bits[0])
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_the_terms_and_sets_of_random_programs() {
    let (mut listings, mut scripts) = (Vec::new(), Vec::new());
    for seed in 0..80 {
        let (mut model, mut listing) = (Model::new(32 << (seed % 2)), String::new());
        model.random_code(&mut Rng::with_seed(seed), 8, &mut listing);
        let claims = model.claims();
        scripts.push(model.denial(&claims));
        listings.push(listing);
    }
    for (listing, is_proved) in listings.iter().zip(z3::proves(scripts.into_iter())) {
        assert!(is_proved, "{listing}");
    }
}

#[test]
#[ignore = "needs z3"]
fn z3_refutes_a_copy_that_is_taken_to_reach_inactive_lanes() {
    let scripts = ["s_mov_b64 exec, -1", "s_mov_b64 exec, s[0:1]"].map(|setting| {
        let mut model = Model::new(64);
        model.step(setting);
        model.step("v_mov_b32 v0, v1");
        let source = model.units[&Unit(Unit::V0.0 + 1)].term;
        model.units.get_mut(&Unit::V0).unwrap().term = source;
        let claims = model.claims();
        model.denial(&claims)
    });
    assert_eq!(z3::proves(scripts.into_iter()), [true, false]);
}

#[test]
#[ignore = "needs z3"]
fn z3_proves_that_vector_code_with_no_active_lane_does_nothing() {
    let writers = ["v_xor_b32 v0, v1, v2", "v_add_co_ci_u32 v0, s[0:1], v1, v2, s[2:3]"];
    let script = |writer: &str, is_idle: bool| {
        let mut model = Model::new(64);
        let (exec, before) = (model.mask_lanes(Unit::EXEC_LO), model.units[&Unit::V0].clone());
        model.step(writer);
        let after = &model.units[&Unit::V0];
        let same = before.values.iter().zip(&after.values).map(|(a, b)| format!("(= {a} {b})"));
        let mut effects: String = same.collect();
        if writer.contains("s[0:1]") {
            effects.extend(model.lanes().map(|lane| format!("(not {})", model.bit(Unit(0), lane))));
        }
        let premise =
            if is_idle { format!("(not {})", model.has_any(exec)) } else { "true".into() };
        model.denial(&[format!("(=> {premise} (and {effects}))")])
    };
    let scripts = [script(writers[0], true), script(writers[1], true), script(writers[0], false)];
    assert_eq!(z3::proves(scripts.into_iter()), [true, true, false]);
}
