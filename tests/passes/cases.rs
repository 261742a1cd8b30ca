//! A file in `testdata/passes` is named after its pass. Each case in it begins with a line such as
//!
//!     ;; gfx900 live=s4 | kept: s2 changed in between
//!
//! that gives the processor, any of `live=`, `wave=`, `passes=` and `kernel`, and what the case
//! shows. One that says `kept` must stay as it is, and any other must change.

use gcnpeep::Options;
use similar::TextDiff;

use crate::{assert_accepted, in_project, optimize};

/// The results of all other passes hold even where a branch goes against its condition.
const RELY_ON_BRANCHES: [&str; 4] = ["masks", "conditions", "branches", "skips"];

struct Case {
    title: String,
    text: String,
    options: Options,
}

fn files() -> Vec<(String, Vec<Case>)> {
    let paths = std::fs::read_dir(in_project("testdata/passes"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let files = paths.map(|path| {
        let pass = path.file_stem().unwrap().to_str().unwrap().to_owned();
        let cases = std::fs::read_to_string(&path)
            .unwrap()
            .split(";; ")
            .skip(1)
            .map(|text| case(&pass, text))
            .collect();
        (pass, cases)
    });
    files.collect()
}

fn case(pass: &str, text: &str) -> Case {
    let (title, code) = text.split_once('\n').unwrap();
    let settings: Vec<_> = title.split('|').next().unwrap().split_whitespace().collect();
    let setting = |name: &str| settings.iter().find_map(|setting| setting.strip_prefix(name));
    let mut options = Options::default();
    options.mcpu = Some(settings[0].to_owned());
    options.live_out = setting("live=").map(str::to_owned);
    options.wavefront_size = setting("wave=").map(|lanes| lanes.parse().unwrap());
    options.passes =
        Some(setting("passes=").unwrap_or(pass).split(',').map(str::to_owned).collect());
    let descriptor = ".rodata\n.amdhsa_kernel f\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n.end_amdhsa_kernel";
    let text = if settings.contains(&"kernel") {
        format!("f:\n{code}{descriptor}\n")
    } else {
        code.to_owned()
    };
    Case { title: title.to_owned(), text, options }
}

#[test]
fn each_rewrite_happens_and_each_near_miss_stays() {
    let mut wrong = vec![];
    for (pass, cases) in files() {
        let mut shown = String::new();
        for Case { title, text, options } in cases {
            let result = optimize(&text, &options).text;
            if (result == text) != title.contains("| kept") {
                wrong.push(format!("{pass}: {title}\n{result}"));
            }
            if result != text {
                shown += &format!(";; {title}\n");
                shown.extend(
                    TextDiff::from_lines(&text, &result)
                        .iter_all_changes()
                        .map(|line| format!("{}{line}", line.tag())),
                );
            }
        }
        insta::assert_snapshot!(pass, shown);
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs LLVM 22 and ../shared"]
fn the_referees_accept_each_rewrite() {
    for Case { text, options, .. } in files().into_iter().flat_map(|file| file.1) {
        let result = optimize(&text, &options).text;
        if result != text {
            let mut flags = vec!["--mcpu".to_owned(), options.mcpu.unwrap()];
            assert_accepted(
                "no-new-hazards",
                &text,
                &result,
                &[&flags[..], &["--delay-alu".into()]].concat(),
            );
            flags.extend(
                options.live_out.into_iter().flat_map(|list| ["--live-out".to_owned(), list]),
            );
            assert_accepted("same-behaviour", &text, &result, &flags);
            if !options.passes.unwrap().iter().any(|it| RELY_ON_BRANCHES.contains(&it.as_str())) {
                flags.extend(["--branches", "forced"].map(str::to_owned));
                assert_accepted("same-behaviour", &text, &result, &flags);
            }
        }
    }
}
