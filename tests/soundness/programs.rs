//! Seeded random programs, put together from `testdata/random/snippets.txt`.

use std::collections::HashMap;
use std::fmt::Write;

use fastrand::Rng;

const SNIPPETS: &str = include_str!("../../testdata/random/snippets.txt");

/// Each generation as the snippets name it, and a processor of it.
const GENERATIONS: [(&str, &str); 14] = [
    ("6", "gfx600"),
    ("7", "gfx700"),
    ("8", "gfx803"),
    ("9", "gfx900"),
    ("908", "gfx908"),
    ("90a", "gfx90a"),
    ("942", "gfx942"),
    ("950", "gfx950"),
    ("101", "gfx1010"),
    ("103", "gfx1030"),
    ("11", "gfx1100"),
    ("115", "gfx1150"),
    ("12", "gfx1200"),
    ("125", "gfx1250"),
];

const CONSTANTS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "32",
    "0xffff",
    "0xffffffef",
    "0x7fffffff",
    "0x80000000",
    "0x3f800000",
    "0x3c00",
    "0x100",
    "0.5",
];
const INLINE: [&str; 10] = ["0", "0", "1", "1", "-1", "2", "31", "32", "33", "-16"];

/// Each level of constructs keeps its mask or its flag in a pair that no snippet names.
const FIRST_KEPT_SGPR: u32 = 24;
const MAX_DEPTH: u32 = 3;
/// So many cost a wave on every processor.
const FAR_VGPRS: u32 = 132;

fn rank(generation: &str) -> usize {
    GENERATIONS.iter().position(|(name, _)| *name == generation).expect("a generation")
}

#[derive(Clone, Copy, Debug)]
pub struct Machine {
    pub cpu: &'static str,
    pub lanes: u32,
    rank: usize,
}

impl Machine {
    /// Every generation in each of its wave sizes.
    pub fn all() -> Vec<Machine> {
        let sizes = |at| {
            if at < rank("101") {
                &[64][..]
            } else {
                &[32, 64][..1 + usize::from(at < rank("125"))]
            }
        };
        let machines =
            |(rank, &(_, cpu))| sizes(rank).iter().map(move |&lanes| Machine { cpu, lanes, rank });
        GENERATIONS.iter().enumerate().flat_map(machines).collect()
    }

    pub fn since(self, generation: &str) -> bool {
        self.rank >= rank(generation)
    }

    /// What tells a referee the wave size.
    pub fn referee_flags(self) -> Vec<String> {
        if self.since("101") {
            vec!["--mattr".into(), format!("+wavefrontsize{}", self.lanes)]
        } else {
            Vec::new()
        }
    }

    /// Whether it has `v_lshl_add_u64`.
    pub fn adds_pairs(self) -> bool {
        self.since("942") && !self.since("101") || self.since("125")
    }

    /// For a kernel whose code names no AGPR above `a15`, and no more VGPRs than `vgprs`.
    pub fn descriptor(self, name: &str, vgprs: u32) -> String {
        let (mut vectors, mut extra) = (vgprs.max(32), String::new());
        if self.since("101") && !self.since("125") {
            extra = format!("\t\t.amdhsa_wavefront_size32 {}\n", u8::from(self.lanes == 32));
        } else if self.since("90a") && !self.since("101") {
            (vectors, extra) = (vgprs + 16, format!("\t\t.amdhsa_accum_offset {vgprs}\n"));
        }
        let counts =
            format!("\t\t.amdhsa_next_free_vgpr {vectors}\n\t\t.amdhsa_next_free_sgpr 34\n");
        format!(
            "\t.rodata\n\t.p2align 6\n\t.amdhsa_kernel {name}\n{counts}{extra}\t.end_amdhsa_kernel\n"
        )
    }

    pub fn spelling(self, name: &str) -> &'static str {
        let by_lanes = |narrow, wide| if self.lanes == 32 { narrow } else { wide };
        match name {
            "w" => by_lanes("b32", "b64"),
            "vcc" => by_lanes("vcc_lo", "vcc"),
            "exec" => by_lanes("exec_lo", "exec"),
            "wait" if self.since("125") => {
                "s_wait_loadcnt_dscnt 0\n\ts_wait_kmcnt 0\n\ts_wait_xcnt 0"
            }
            "wait" if self.since("12") => {
                "s_wait_loadcnt_dscnt 0\n\ts_wait_expcnt 0\n\ts_wait_samplecnt 0\n\ts_wait_bvhcnt 0\n\ts_wait_kmcnt 0"
            }
            "wait" => "s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)",
            "valu_gap" if self.since("125") => "v_nop",
            "valu_gap" if self.since("11") => "s_waitcnt_depctr 0xfff",
            "valu_gap" => "",
            "add_co" if self.since("9") => "v_add_co_u32",
            "add_co" if self.since("8") => "v_add_u32",
            "add_co" => "v_add_i32",
            "sub_co" if self.since("9") => "v_sub_co_u32",
            "sub_co" if self.since("8") => "v_sub_u32",
            "sub_co" => "v_sub_i32",
            "addc" if self.since("101") => "v_add_co_ci_u32",
            "addc" if self.since("9") => "v_addc_co_u32",
            "addc" => "v_addc_u32",
            _ => panic!("no snippet may name {name}"),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Kernel,
    Callee,
    /// A shader part, which runs off its end.
    Part,
}

pub struct Generator {
    machine: Machine,
    rng: Rng,
    sections: HashMap<&'static str, Vec<&'static str>>,
    text: String,
    labels: usize,
    /// How many SGPRs and VGPRs the function draws on. With few, values meet often.
    sgprs: u32,
    vgprs: u32,
    /// Whether control flow has the shapes that compilers give it, and not any at all.
    is_structured: bool,
    has_far_vgpr: bool,
}

impl Generator {
    pub fn new(machine: Machine, seed: u64) -> Generator {
        let mut sections = HashMap::<_, Vec<_>>::new();
        let mut section = "";
        for line in SNIPPETS.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let Some((range, snippet)) = line.split_once(" | ") else {
                section = line.trim_matches(['[', ']']);
                continue;
            };
            if range
                .split_once('-')
                .is_none_or(|(low, high)| (rank(low)..=rank(high)).contains(&machine.rank))
            {
                sections.entry(section).or_default().push(snippet);
            }
        }
        let text = format!("\t.amdgcn_target \"amdgcn-amd-amdhsa--{}\"\n", machine.cpu);
        Generator {
            machine,
            rng: Rng::with_seed(seed),
            sections,
            text,
            labels: 0,
            sgprs: 8,
            vgprs: 8,
            is_structured: false,
            has_far_vgpr: false,
        }
    }

    /// Has it write divergent regions and flags, as a compiler does.
    pub fn structured(self) -> Generator {
        Generator { is_structured: true, ..self }
    }

    /// Has each kernel keep a value in the last of [`FAR_VGPRS`], and declare no more.
    pub fn with_far_vgpr(self) -> Generator {
        Generator { has_far_vgpr: true, ..self }
    }

    pub fn has_dual_issue(&self) -> bool {
        self.machine.lanes == 32 && self.machine.since("11")
    }

    /// A listing of functions of every role, each of about `length` snippets from these sections.
    pub fn listing(mut self, functions: usize, length: usize, sections: &[&str]) -> String {
        for number in 0..functions {
            let role = [Role::Kernel, Role::Callee, Role::Kernel, Role::Part][number % 4];
            self.function(&format!("f{number}"), role, length, sections);
        }
        self.text
    }

    /// Straight code with no label, on the SGPRs below `sgprs`.
    pub fn fragment(mut self, length: usize, sgprs: u32, sections: &[&str]) -> String {
        self.sgprs = sgprs;
        self.sections.entry("filler").or_default().retain(|snippet| snippet.starts_with("s_"));
        (0..length).for_each(|_| self.snippet(sections));
        self.text
    }

    fn function(&mut self, name: &str, role: Role, length: usize, sections: &[&str]) {
        (self.sgprs, self.vgprs) = (4 * self.rng.u32(1..=5), 4 * self.rng.u32(1..=2));
        write!(
            self.text,
            "\t.text\n\t.globl {name}\n\t.p2align 8\n\t.type {name},@function\n{name}:\n"
        )
        .unwrap();
        if role == Role::Callee {
            self.expand("{wait}");
        }
        let length = self.rng.usize(1..2 * length);
        let is_far = self.has_far_vgpr && role == Role::Kernel;
        if is_far {
            self.expand(&format!("v_not_b32 v{}, {{x}}", FAR_VGPRS - 1));
        }
        if self.is_structured {
            self.constructs(length, 0, sections);
        } else {
            self.region(length, role == Role::Kernel, sections);
        }
        if is_far {
            self.expand(&format!("buffer_store_dword v{}, off, {{D}}, {{a}}", FAR_VGPRS - 1));
        }
        if role == Role::Kernel {
            for _ in 0..self.rng.u32(1..5) {
                self.expand("buffer_store_dword {x}, off, {D}, {a}");
            }
        }
        self.expand(match role {
            Role::Kernel => "s_endpgm",
            Role::Callee => "v_mov_b32 v0, {a}; v_mov_b32 v1, {b}; {wait}; s_setpc_b64 s[30:31]",
            Role::Part => "{wait}",
        });
        write!(self.text, ".L{name}_end:\n\t.size {name}, .L{name}_end-{name}\n").unwrap();
        if role == Role::Kernel {
            self.text += &self.machine.descriptor(name, if is_far { FAR_VGPRS } else { 16 });
        }
    }

    /// Snippets among branches, loops and calls.
    fn region(&mut self, mut length: usize, may_call: bool, sections: &[&str]) {
        while length > 0 {
            let inner = self.rng.usize(..length);
            self.labels += 2;
            let (one, other) =
                (format!(".LBB0_{}", self.labels), format!(".LBB0_{}", self.labels + 1));
            let branch = self.branch();
            match self.rng.u32(..24) {
                0 | 1 => {
                    self.expand(&format!("{branch} {one}"));
                    self.region(inner, may_call, sections);
                    self.expand(&format!("{one}:"));
                }
                2 => {
                    self.expand(&format!("{branch} {one}"));
                    self.region(inner / 2, may_call, sections);
                    self.expand(&format!("s_branch {other}; {one}:"));
                    self.region(inner / 2, may_call, sections);
                    self.expand(&format!("{other}:"));
                }
                3 => {
                    self.expand(&format!("{one}:"));
                    self.region(inner, may_call, sections);
                    self.expand(&format!("{branch} {one}"));
                }
                // A loop with two entries.
                4 if inner < 6 => {
                    self.expand(&format!("{branch} {other}; {one}:"));
                    self.region(inner, may_call, sections);
                    self.expand(&format!("{other}:; ...; {branch} {one}"));
                }
                choice => {
                    if choice == 5 && may_call && inner.is_multiple_of(2) {
                        self.expand("s_mov_b64 s[22:23], {P}; s_swappc_b64 s[30:31], s[22:23]");
                    }
                    self.snippet(sections);
                    length -= 1;
                    continue;
                }
            }
            length -= inner + 1;
        }
    }

    /// Snippets in the shapes of `[construct]`, nested so deep already.
    fn constructs(&mut self, mut length: usize, depth: u32, sections: &[&str]) {
        while length > 0 {
            length -= 1;
            if depth == MAX_DEPTH || self.rng.u8(..4) == 0 {
                self.snippet(sections);
                continue;
            }
            let shape = *self.rng.choice(&self.sections["construct"]).unwrap();
            let first = FIRST_KEPT_SGPR + 2 * depth;
            let kept = match self.machine.lanes {
                32 => format!("s{first}"),
                _ => format!("s[{first}:{}]", first + 1),
            };
            self.labels += 1;
            let shape =
                shape.replace("{K}", &kept).replace('@', &format!(".LBB0_{}_", self.labels));
            for (place, part) in shape.split("; ***; ").enumerate() {
                if place > 0 {
                    let inner = self.rng.usize(..=length.min(3));
                    self.constructs(inner, depth + 1, sections);
                    length -= inner;
                }
                self.expand(part);
            }
        }
    }

    fn branch(&mut self) -> &'static str {
        let branches = [
            "s_cbranch_scc0",
            "s_cmp_lg_u32 {a}, {s}; ...; s_cbranch_scc1",
            "s_cbranch_execz",
            "s_and_{w} {vcc}, {exec}, {M}; s_cbranch_vccnz",
            "s_mov_{w} {vcc}, {vcc}; ...; s_cbranch_vccz",
        ];
        branches[self.rng.usize(..branches.len())]
    }

    fn snippet(&mut self, sections: &[&str]) {
        let snippets = &self.sections[sections[self.rng.usize(..sections.len())]];
        let snippet = snippets[self.rng.usize(..snippets.len())];
        self.expand(snippet);
    }

    fn expand(&mut self, snippet: &str) {
        let mut bound = HashMap::new();
        for statement in snippet.split("; ") {
            if statement == "..." {
                (0..self.rng.i32(-2..=2)).for_each(|_| self.snippet(&["filler"]));
                continue;
            }
            let mut line = String::new();
            for (place, part) in statement.split(['{', '}']).enumerate() {
                line +=
                    &if place % 2 == 0 { part.to_owned() } else { self.value(part, &mut bound) };
            }
            writeln!(self.text, "{}{line}", if line.ends_with(':') { "" } else { "\t" }).unwrap();
        }
    }

    fn value(&mut self, name: &str, bound: &mut HashMap<String, u32>) -> String {
        let draw = *bound
            .entry(name.trim_end_matches(['0', '1']).to_owned())
            .or_insert_with(|| self.rng.u32(..));
        let (sgpr, vgpr, other) = (draw % self.sgprs, draw % self.vgprs, (draw >> 8) as usize);
        let tuple = |file: char, any: u32, count: u32| {
            format!("{file}[{}:{}]", any / count * count, (any / count + 1) * count - 1)
        };
        match name {
            "s" | "t" if other % 3 == 0 => INLINE[other / 3 % INLINE.len()].to_owned(),
            "a" | "b" | "c" | "d" | "e" | "f" | "s" | "t" => format!("s{sgpr}"),
            "M" | "N" if self.machine.lanes == 32 => format!("s{sgpr}"),
            "P" | "Q" | "R" | "M" | "N" => tuple('s', sgpr, 2),
            "P0" | "Q0" | "R0" => format!("s{}", sgpr & !1),
            "P1" | "Q1" | "R1" => format!("s{}", sgpr | 1),
            "D" => tuple('s', sgpr, 4),
            "x" | "y" | "z" => format!("v{vgpr}"),
            "X" | "Y" => tuple('v', vgpr, 2),
            "X0" | "Y0" => format!("v{}", vgpr & !1),
            "X1" | "Y1" => format!("v{}", vgpr | 1),
            "W" => tuple('v', vgpr, 4),
            "k" | "j" => CONSTANTS[other % CONSTANTS.len()].to_owned(),
            "i" | "h" => INLINE[other % INLINE.len()].to_owned(),
            "lane" => (other % 3).to_string(),
            _ => self.machine.spelling(name).to_owned(),
        }
    }
}
