//! The page as text. `tests/browser` opens it.

use crate::{BEFORE, read, run_on};

const HOSTILE: &str = "<script>document.title=1</script><!--";

fn hostile_listing() -> String {
    let function = format!(
        ".type \"{HOSTILE}\",@function\n\"{HOSTILE}\":\ns_mov_b32 s0, \"{HOSTILE}\"@abs32@lo\ns_endpgm\n"
    );
    read(BEFORE).replacen("\t.type", &(function + "\t.type"), 1)
}

#[test]
fn the_page_needs_no_network_and_keeps_names_as_text() {
    let pressure = run_on(&hostile_listing(), &["pressure", "-", "--format", "html"]).stdout;
    let diff = run_on(&hostile_listing(), &["diff", BEFORE, "-", "--format", "html"]).stdout;
    for page in [pressure, diff] {
        assert!(
            page.contains("&lt;script&gt;document.title") && !page.contains("<script>document")
        );
        assert!(
            ["src=", "href=", "url(", "@import"].iter().all(|reference| !page.contains(reference))
        );
    }
}
