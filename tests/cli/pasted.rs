//! A listing as people paste and save it gives what the clean one gives.

use crate::{Desk, LISTING, ROOT, optimized};

/// What `opt`, `pressure` and `diff` make of `k.s`, without line numbers.
fn results(desk: &Desk, text: &[u8]) -> (String, serde_json::Value) {
    desk.write("k.s", text);
    desk.ok(&format!("gcnpeep diff k.s {ROOT}/testdata/pasted/plain.s"));
    desk.ok("gcnpeep pressure k.s --format json -o pressure.json");
    let function = &desk.json("pressure.json")["functions"][0];
    let figures = ["sgpr", "vgpr"].map(|file| function[file]["used"].clone());
    (desk.ok("gcnpeep opt k.s").out, serde_json::json!([figures, function["occupancy"]]))
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{ROOT}/testdata/pasted/{name}")).unwrap()
}

#[test]
fn colours_fences_prompts_and_odd_spaces_change_nothing() {
    let desk = Desk::new();
    let expected = results(&desk, &sample("plain.s"));
    assert_eq!(expected.1[0], serde_json::json!([7, 2]));
    for name in ["ansi-regs.s", "fence-asm.s", "nbsp-one.s", "prompt.s"] {
        assert_eq!(results(&desk, &sample(name)), expected, "{name}");
    }
    let plain = String::from_utf8(sample("plain.s")).unwrap();
    for text in [
        plain.replace("v1, s6", "v1,\u{a0}s6"),
        plain.replace("v1, s6", "v1,\u{202f}s\u{200b}6"),
        plain.replace("s_mov_b32 s6", "s_mov_b32\u{3000}s6"),
        format!("It compiles\n```c\nint k;\n```\nto\n~~~\n{plain}~~~\nWhy is that?\n"),
        format!("{plain}```"),
        format!("{plain}(env) me@box:~/src$ "),
        format!("[me@box src]$ make\nok\n[me@box src]$ cat k.s\n{plain}[me@box src]$ ls\nk.s\n"),
        format!("PS C:\\src> type k.s\n{plain}PS C:\\src>\n"),
    ] {
        assert_eq!(results(&desk, text.as_bytes()), expected, "{text}");
    }
}

#[test]
fn comments_and_strings_come_out_as_they_went_in() {
    let desk = Desk::new();
    let odd: &[u8] =
        b"\t.file 1 \"Z\xe4hler\xc2\xa0.cl\" ; \xff \xc2\xa0 \x1b[1m\n/*\n```\n$ ls\n*/\n";
    desk.write("k.s", [odd, LISTING.as_bytes(), odd].concat());
    desk.ok("gcnpeep opt k.s -o out.s && gcnpeep verify k.s out.s && gcnpeep pressure k.s");
    let expected = [odd, optimized().as_bytes(), odd].concat();
    assert_eq!(std::fs::read(desk.path("out.s")).unwrap(), expected);

    desk.write("k.s", sample("latin1-comment.s"));
    desk.ok(&format!("gcnpeep diff k.s {ROOT}/testdata/pasted/plain.s"));
    desk.ok("gcnpeep opt k.s --passes none | cmp - k.s");

    desk.write("a.s", [LISTING.as_bytes(), b".data\n.ascii \"\xe4\"\n"].concat());
    desk.write("b.s", [LISTING.as_bytes(), b".data\n.ascii \"\xf6\"\n"].concat());
    assert_eq!(desk.sh("gcnpeep verify a.s b.s").code, 1);
}

#[test]
fn what_cannot_be_read_is_named() {
    let desk = Desk::new();
    let utf16 = format!("\u{feff}{LISTING}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (start, end) = LISTING.split_once(" 7").unwrap();
    let with_operand = |bytes: &[u8]| [start.as_bytes(), bytes, end.as_bytes()].concat();
    for (bytes, words) in [
        (utf16, "UTF-16"),
        (with_operand(" \u{2212}7".as_bytes()), "U+2212"),
        (with_operand(" \u{455}1".as_bytes()), "U+0455"),
        (with_operand(b" \x08s1"), "U+0008"),
        (with_operand(b"\xa0s1"), "the byte 0xa0"),
        (format!("```\n{LISTING}```\n```\n{LISTING}```\n").into_bytes(), "second block"),
        (format!("```\n{}```\n", LISTING.replace("s4", "s400")).into_bytes(), "k.s:4"),
    ] {
        desk.write("k.s", bytes);
        desk.refused("gcnpeep opt k.s", words);
        desk.refused("gcnpeep pressure k.s", words);
    }
}
