//! `testdata/unsafe/NAME.s` tempts the wrong rewrite that `NAME.wrong.s` shows.

use gcnpeep::verify;

use super::*;

#[test]
fn the_verifier_refuses_each_and_the_optimizer_makes_none() {
    let pattern = Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/unsafe/*.wrong.s");
    let paths: Vec<_> =
        glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap).collect();
    assert!(paths.len() >= 20);
    let options = Options::default();
    for path in paths {
        let text = fs::read_to_string(path.with_extension("").with_extension("s")).unwrap();
        let (wrong, name) = (fs::read_to_string(&path).unwrap(), path.display());
        assert!(!verify(&text, &wrong, &options).unwrap().is_empty(), "{name} is proved");
        // Whatever is proved is not the wrong rewrite, so it is enough that nothing is unproved.
        let result = optimize(&text, &options).unwrap();
        assert!(result.functions.iter().all(|it| it.status != Status::Unproved), "{name}");
        assert_eq!(verify(&text, &result.text, &options).unwrap(), [], "{name}");
    }
}
