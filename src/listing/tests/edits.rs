//! Edits written back into text.

use super::*;
use crate::asm::parse_inst;
use crate::isa::Inst;

/// `plan` lists the result: `2` keeps instruction 2, and `2+` is a new `s_nop 7` at its origin.
fn edit(text: &str, plan: &str) -> String {
    let listing = Listing::read(text, &mcpu("gfx900")).unwrap();
    let function = &listing.functions[0];
    let body = listing.body(function).unwrap();
    let step = |step: &str| match step.strip_suffix('+') {
        Some(origin) => Inst {
            origin: origin.parse().unwrap(),
            marks: Marks::EDITED,
            ..parse_inst("s_nop 7", function.target, 0).unwrap()
        },
        None => body.insts[step.parse::<usize>().unwrap()].clone(),
    };
    let edited: Vec<_> = plan.split_whitespace().map(step).collect();
    let text = listing.emit(function, &body, &edited.iter().collect::<Vec<_>>());
    assert_eq!(listing.parse_as(function, &text).unwrap().insts.len(), edited.len());
    listing.assemble(&[Some(text)])
}

#[test]
fn a_deleted_instruction_takes_its_line_but_not_a_label() {
    assert_eq!(edit("  s_nop 0 ; a\n; b\n  s_nop 1\n  s_nop 2", "1"), "; b\n  s_nop 1\n");
    assert_eq!(edit("f: s_nop 0 ; a\r\n\ts_nop 1\r\n", "1"), "f:\r\n\ts_nop 1\r\n");
    assert_eq!(
        edit("\u{feff}s_nop 0\ns_nop 1 /* a\nb */\ns_nop 2\n", "2"),
        "\u{feff} /* a\nb */\ns_nop 2\n"
    );
}

#[test]
fn a_replaced_instruction_keeps_its_comment_but_not_its_encoding() {
    assert_eq!(edit("  s_nop 0  ; why\n", "0+"), "  s_nop 7  ; why\n");
    for encoding in ["; encoding: [0x00,0x00,0x80,0xbf]", "// 000000001600: BF800000", "; bf800000"]
    {
        assert_eq!(edit(&format!("  s_nop 0  {encoding}\r\n"), "0+"), "  s_nop 7\r\n");
    }
}

#[test]
fn an_inserted_instruction_looks_like_its_neighbours() {
    assert_eq!(edit("  s_nop 0 ; a\r\n", "0+ 0 0+"), "  s_nop 7\r\n  s_nop 0 ; a\r\n  s_nop 7\r\n");
    assert_eq!(edit("; a\r\n  s_nop 0", "0+ 0+"), "; a\r\n  s_nop 7\r\n  s_nop 7");
    assert_eq!(
        edit(".La: ; a\n  s_branch .La\n", "0+ 0 0+ 1"),
        "  s_nop 7\n.La: ; a\n  s_nop 7\n  s_branch .La\n"
    );
    assert_eq!(
        edit(".La: s_branch .La\n", "0 0+ 1+ 1"),
        ".La:\n\ts_nop 7\n\ts_nop 7\n s_branch .La\n"
    );
    assert_eq!(
        edit("\t;;#ASMSTART\n\t;;#ASMEND\n", "0+ 0 0+"),
        "\ts_nop 7\n\t;;#ASMSTART\n\t;;#ASMEND\n\ts_nop 7\n"
    );
}

#[test]
fn what_is_not_edited_comes_out_byte_for_byte() {
    for name in ["clang-bundle.s", "clang-debug.s", "macros.s", "triton.s"] {
        let text = sample(name);
        let listing = read(&text);
        let same = |function| {
            let body = listing.body(function).unwrap();
            let text = listing.emit(function, &body, &body.insts.iter().collect::<Vec<_>>());
            Some(text)
        };
        assert_eq!(listing.assemble(&listing.functions.iter().map(same).collect::<Vec<_>>()), text);
    }
}

#[test]
fn a_change_makes_locations_in_registers_stale() {
    let warnings = |text: &str, is_changed: bool| {
        let change = is_changed.then(String::new);
        Listing::read(text, &mcpu("gfx900")).unwrap().warnings(&[change]).len()
    };
    let scalar = "s_nop 0\n;DEBUG_VALUE: f:x <- $sgpr4\n.section .debug_loclists";
    assert_eq!([warnings(scalar, true), warnings("s_nop 0\n.section .debug_loc", true)], [1, 1]);
    assert_eq!([warnings(scalar, false), warnings(&scalar.replace("$sgpr4", "4"), true)], [0, 0]);
}
