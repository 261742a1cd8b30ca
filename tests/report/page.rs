//! The page, as text and in a browser.

use std::os::unix::fs::MetadataExt;
use std::process::Command;

use serde_json::{Value, json};

use crate::{AFTER, BEFORE, read, run, run_on, size, write};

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

/// Opens a page in Chromium, and returns the value of the body of a JavaScript function run in it.
fn evaluate(page: &str, body: &str) -> Value {
    let folder = tempfile::tempdir().unwrap();
    let probe = format!(
        "<script>
        const one = (selector) => document.querySelector(selector);
        const texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
        const escape = (character) => '\\\\u00' + character.charCodeAt(0).toString(16);
        const result = JSON.stringify((() => {{ {body} }})());
        document.documentElement.replaceChildren('RESULT' + result.replace(/[<>&]/g, escape) + 'RESULT');
        </script></body>"
    );
    let path = write(&folder, "page.html", &page.replace("</body>", &probe));
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-quic",
    ]);
    chromium.args([
        "--disable-component-update",
        "--disable-sync",
        "--window-size=1400,1000",
        "--dump-dom",
    ]);
    // Chromium will not start as root with its sandbox.
    chromium.args((folder.path().metadata().unwrap().uid() == 0).then_some("--no-sandbox"));
    let output = chromium
        .arg(format!("--user-data-dir={}", folder.path().display()))
        .arg(path)
        .output()
        .unwrap();
    let dom = String::from_utf8(output.stdout).unwrap();
    let result = dom.split("RESULT").nth(1).expect("the page was printed");
    serde_json::from_str(result).unwrap_or_else(|_| panic!("the probe failed: {dom}"))
}

#[test]
#[ignore = "needs chromium"]
fn the_summary_sorts_and_chooses_and_a_name_stays_text() {
    let page = run_on(&hostile_listing(), &["pressure", "-", "--format", "html"]).stdout;
    let script = "const first = [document.title, one('h2').textContent, one('.window .text').textContent];
        const heading = [...document.querySelectorAll('th button')].find((node) => node.textContent == 'VGPRs');
        heading.click();
        const sorted = texts('#summary .name');
        one('#summary .name').click();
        const colours = [0, 1].map(() => (one('#theme').click(), getComputedStyle(document.body).backgroundColor));
        return [first, sorted, one('h2').textContent, colours[0] != colours[1], texts('.chart text').includes('24: 10 waves')];";
    let first =
        json!(["Register pressure", HOSTILE, format!("s_mov_b32 s0, \"{HOSTILE}\"@abs32@lo")]);
    let sum = "sum(float*, int)";
    assert_eq!(evaluate(&page, script), json!([first, [sum, "clear", HOSTILE], sum, true, true]));
}

#[test]
#[ignore = "needs chromium"]
fn a_click_on_the_chart_of_a_large_function_goes_to_its_line_and_draws_only_what_is_in_view() {
    let page = run_on(
        &size::listing(50_000, 1),
        &["pressure", "-", "--mcpu", "gfx900", "--format", "html"],
    )
    .stdout;
    let script = "const box = one('.chart .axis').getBoundingClientRect();
        one('.chart svg').dispatchEvent(new MouseEvent('click', { clientX: box.left + box.width * 0.75 }));
        return [Number(one('.row.chosen .line').textContent), document.querySelectorAll('*').length];";
    let [line, elements]: [u32; 2] = serde_json::from_value(evaluate(&page, script)).unwrap();
    assert!(line.abs_diff(37_500) < 200 && elements < 5000, "line {line}, {elements} elements");
}

#[test]
#[ignore = "needs chromium"]
fn a_diff_has_both_curves_and_both_listings() {
    let page = run(&["diff", BEFORE, AFTER, "--format", "html"]).stdout;
    let script = "const marks = texts('.row.chosen mark');
        one('[data-step=\"1\"]').click();
        return [one('.chart').querySelectorAll('.curve').length, marks, texts('.row.chosen .line')];";
    assert_eq!(evaluate(&page, script), json!([2, ["v[4:5]", "v[24:25]"], ["19", "19"]]));
}
