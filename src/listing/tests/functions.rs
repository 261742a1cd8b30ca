//! Where functions start, and what is known of each.

use super::*;
use crate::asm::parse_registers;
use crate::isa::{Os, Target, Unit, UnitSet};

fn cut(text: &str) -> Vec<String> {
    let text = text.replace('|', "\n");
    names(&Listing::read(&text, &mcpu("gfx900")).unwrap()).into_iter().map(str::to_owned).collect()
}

#[test]
fn a_function_starts_where_it_is_declared_or_nothing_leads() {
    assert_eq!(cut("s_nop 0"), ["(text)"]);
    assert_eq!(cut("My first kernel||f:|s_endpgm|g: s_endpgm"), ["f", "g"]);
    assert_eq!(cut("f:|s_nop 0|inner:|s_cbranch_scc1 out|s_endpgm|out:|s_endpgm"), ["f"]);
    assert_eq!(cut("f:|.Lloop:|s_branch .Lloop|g:|s_endpgm"), ["f", "g"]);
    assert_eq!(cut(".globl f|f:|f$local:|s_endpgm|unreached:|s_endpgm"), ["f"]);
    assert_eq!(cut("f:|s_endpgm|table:|.long 1|.data|x:|.long 2"), ["f"]);
    assert_eq!(cut(".type \"a b\",@function|\"a b\":|s_endpgm"), ["a b"]);
    assert!(cut("").is_empty() && cut("; nothing|.text").is_empty());
}

#[test]
fn the_target_is_read_in_every_spelling() {
    let target = |directive: &str| {
        let Target { name, os, xnack, .. } =
            read(&format!("s_endpgm\n{directive}")).functions[0].target;
        (name, os, xnack)
    };
    assert_eq!(
        target(".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-\""),
        ("gfx90a", Os::Hsa, false)
    );
    assert_eq!(
        target(".amdgcn_target \"amdgpu9.42-amd-amdhsa-unknown-gfx942\""),
        ("gfx942", Os::Hsa, true)
    );
    assert_eq!(
        target(".amdgcn_target \"amdgcn-amd-amdhsa--gfx906+xnack+sram-ecc\""),
        ("gfx906", Os::Hsa, true)
    );
    assert_eq!(
        target(".amd_amdgpu_isa \"amdgcn-mesa-mesa3d--gfx10-3-generic\""),
        ("gfx10-3-generic", Os::Mesa, false)
    );
    assert_eq!(
        target(".amd_amdgpu_isa \"amdgcn-unknown-unknown--gfx700\""),
        ("gfx700", Os::Unknown, false)
    );
    assert_eq!(target(".hsa_code_object_isa 9,0,1,\"AMD\",\"AMDGPU\"").0, "gfx900");
    assert_eq!(Listing::read("s_endpgm", &mcpu("gfx900")).unwrap().functions[0].target.os, Os::Hsa);
}

#[test]
fn the_wave_size_is_stated_implied_or_of_no_account() {
    let lanes = |text: &str, flag| {
        let options = Options { wavefront_size: flag, ..mcpu("gfx1030") };
        let listing = Listing::read(text, &options).map_err(|error| error.message)?;
        Ok::<Vec<u8>, String>(
            listing.functions.iter().map(|function| function.target.lanes).collect(),
        )
    };
    let both = "f: v_cmp_eq_u32 vcc, 0, v0\ns_endpgm\ng: v_cmp_eq_u32 vcc_lo, 0, v0";
    assert_eq!(lanes(both, None), Ok(vec![64, 32]));
    assert!(lanes(both, Some(32)).unwrap_err().contains("contradicts"));
    assert_eq!(lanes("v_mov_b32 v0, s0", None), Ok(vec![32]));
    assert_eq!(lanes("s_and_saveexec_b64 s[0:1], vcc\nv_mov_b32 v0, s0", None), Ok(vec![64]));
    assert_eq!(lanes("a: s_and_b32 vcc_lo, exec_lo, s0\ns_cbranch_vccz a", None), Ok(vec![32]));
    assert_eq!(lanes("a: s_cbranch_vccz a", Some(64)), Ok(vec![64]));
    for text in [
        "a: s_cbranch_vccz a",
        "s_mov_b32 exec_hi, 0\nv_mov_b32 v0, 0",
        "v_readlane_b32 s0, v0, 40",
    ] {
        assert!(lanes(text, None).unwrap_err().contains("--wavefront-size"), "{text}");
    }
    assert!(
        read(&sample("clang-debug.s")).functions.iter().all(|function| function.target.lanes == 64)
    );
}

#[test]
fn counts_follow_the_symbols_of_callees() {
    let text = sample("clang-save-temps.s");
    let listing = read(&text);
    let [callee, kernel] = &listing.functions[..] else { panic!() };
    assert_eq!(
        (callee.kernel, callee.declared.sgprs, callee.declared.vgprs),
        (false, Some(32), Some(2))
    );
    let declared = &kernel.declared;
    assert_eq!(
        (kernel.kernel, declared.sgprs, declared.total_sgprs, declared.vgprs),
        (true, Some(33), Some(35), Some(4))
    );
    assert_eq!(
        (declared.preloaded_sgprs, declared.workgroup_size, declared.accum_offset),
        (Some(7), Some(1024), Some(4))
    );
    assert_eq!((declared.reserve_vcc, declared.reserve_flat_scratch), (Some(true), Some(false)));
}

#[test]
fn expressions_have_the_assemblers_precedence_and_may_not_be_circular() {
    let value = |expression: &str| {
        let text =
            format!("f: s_endpgm\n.set f.num_vgpr, {expression}\nlater = 5\n.set loop, loop+1");
        Listing::read(&text, &mcpu("gfx900")).unwrap().functions[0].declared.vgprs
    };
    assert_eq!(value("1+2&4"), Some(1));
    assert_eq!(value("(alignto(max(later+extrasgprs(1, 1, 0), 1), 8)/8)-1"), Some(1));
    assert_eq!(value("or(0x10, 010, 0b1)"), Some(25));
    assert_eq!([value("loop"), value("1/0"), value("missing"), value("1 2")], [None; 4]);
}

#[test]
fn a_long_chain_of_symbols_takes_no_stack() {
    let chain: String =
        (0..50_000).map(|link| format!(".set x{link}, 1+x{}\n", link + 1)).collect();
    let text = format!("f: s_endpgm\n.set f.num_vgpr, x0\n{chain}.set x50000, 0");
    assert_eq!(
        Listing::read(&text, &mcpu("gfx900")).unwrap().functions[0].declared.vgprs,
        Some(50_000)
    );
}

#[test]
fn an_instruction_is_located_in_its_source() {
    let text = "f:\n.file 1 \"/src\" \"k.cl\" md5 0x1\ns_nop 0\n.loc 1 7 2\ns_nop 0\n.loc 1 0 0\ns_endpgm\ng: s_endpgm";
    let listing = Listing::read(text, &mcpu("gfx900")).unwrap();
    let find =
        |index: usize, line| Some(listing.source(&listing.functions[index], line)?[0].to_string());
    assert_eq!([find(0, 3), find(1, 8)], [None, None]);
    assert_eq!([find(0, 5).unwrap(), find(0, 7).unwrap()], ["k.cl:7"; 2]);
}

#[test]
fn a_list_of_registers_takes_ranges() {
    let parse = |list| parse_registers(list, Target::named("gfx900").unwrap());
    let registers = parse("s0-s2, s[4:5],VCC,v1-v2").unwrap();
    assert_eq!(registers.scalar, UnitSet(0b11_0111) | UnitSet::VCC);
    assert_eq!(registers.vector, [Unit(Unit::V0.0 + 1), Unit(Unit::V0.0 + 2)]);
    assert!(["s3-s1", "s0-v3", "s200", "x"].iter().all(|list| parse(list).is_err()));
}

#[test]
#[ignore = "needs LLVM 14 and 22"]
fn every_abi_states_its_counts_and_wave_size() {
    let source = |convention: &str| {
        format!(
            "define {convention} void @f() {{\ncall void asm sideeffect \"\", \"~{{v15}},~{{s39}}\"()\nret void }}"
        )
    };
    let abis = [
        ("amd-amdhsa", "amdgpu_kernel"),
        ("mesa-mesa3d", "amdgpu_kernel"),
        ("-amdpal", "amdgpu_cs"),
        ("-", "amdgpu_ps"),
    ];
    for llc in ["llc-14", "llc-22"] {
        for (os, convention) in abis {
            for (processor, lanes) in [("gfx803", 64), ("gfx1030", 32), ("gfx1030", 64)] {
                let flags = [
                    &format!("-mtriple=amdgcn-{os}"),
                    "-mcpu",
                    processor,
                    &format!("-mattr=+wavefrontsize{lanes}"),
                ];
                let text = String::from_utf8(run(llc, &flags, &source(convention))).unwrap();
                let function = &read(&text).functions[0];
                assert_eq!(
                    (function.target.name, function.kernel),
                    (processor, convention == "amdgpu_kernel")
                );
                // With no OS, nothing states the wave size.
                if os != "-" || processor == "gfx803" {
                    assert_eq!(
                        (function.target.lanes, function.declared.vgprs),
                        (lanes, Some(16)),
                        "{text}"
                    );
                    assert_eq!(
                        function.declared.sgprs.or(function.declared.total_sgprs),
                        Some(40),
                        "{text}"
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn every_function_of_the_corpus_is_found_and_supported() {
    let home = || format!("{}/.cache/corpus", std::env::var("HOME").unwrap());
    let files: Vec<_> = glob::glob(&format!(
        "{}/*/*.s",
        std::env::var("GCNPEEP_CORPUS").unwrap_or_else(|_| home())
    ))
    .unwrap()
    .collect();
    assert!(files.len() > 100);
    for path in files.into_iter().map(Result::unwrap) {
        let text = std::fs::read_to_string(&path).unwrap();
        let listing = read(&text);
        assert_eq!(listing.functions.len(), text.matches(",@function").count(), "{path:?}");
        let stated =
            text.lines().filter_map(|line| line.strip_prefix("; NumVgprs: ")?.parse::<u32>().ok());
        assert!(
            listing.functions.iter().map(|it| it.declared.vgprs.unwrap()).eq(stated),
            "{path:?}"
        );
        for function in &listing.functions {
            assert_eq!(listing.body(function).unwrap().unsupported, None, "{path:?}");
        }
    }
}
