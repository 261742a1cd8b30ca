//! Listings that tempt a wrong rewrite, each beside that rewrite.

use super::*;

#[test]
#[ignore = "needs ../shared/traps and ../shared/referee"]
fn no_trap_catches_the_optimizer_or_the_verifier() {
    let wrong_ones: Vec<_> = glob::glob(shared("traps/*.wrong.s").to_str().unwrap())
        .unwrap()
        .map(Result::unwrap)
        .collect();
    assert!(wrong_ones.len() >= 30);
    let mut faults = Vec::new();
    for wrong in wrong_ones {
        let trap = wrong.with_extension("").with_extension("s");
        let name = format!("trap-{}", trap.file_stem().unwrap().display());
        let verdict = Command::new(env!("CARGO_BIN_EXE_gcnpeep"))
            .arg("verify")
            .args([&trap, &wrong])
            .output()
            .unwrap();
        if verdict.status.code() != Some(1) {
            faults.push(format!("{name}: verify ends with {}", verdict.status));
        }
        let text = fs::read_to_string(&trap).unwrap();
        let result = optimize(&text, &Options::default()).unwrap();
        faults.extend(
            result
                .functions
                .iter()
                .filter(|it| it.status == Status::Unproved)
                .map(|it| format!("{name}: {:?}", it.reason)),
        );
        if result.text != text {
            faults.extend(
                Case { name, texts: [&text, &result.text], flags: Vec::new() }.objections("300"),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
