//! What the compiler says about mistakes in models. `TRYBUILD=overwrite` stores new wording.

use std::fs;

#[test]
fn each_mistake_is_explained() {
    trybuild::TestCases::new().compile_fail("ui/*/*.rs");
}

#[test]
fn each_mistake_draws_one_error() {
    let cases =
        fs::read_dir("ui").unwrap().flat_map(|topic| topic.unwrap().path().read_dir().unwrap());
    let stored = cases.map(|case| case.unwrap().path());
    let mut noisy = Vec::new();
    for path in stored.filter(|path| path.extension().is_some_and(|it| it == "stderr")) {
        let output = fs::read_to_string(&path).unwrap();
        let starts = |line: &&str| line.starts_with("error") || line.starts_with("warning");
        if output.lines().filter(starts).count() != 1 {
            noisy.push(path.file_stem().unwrap().to_owned());
        }
    }
    // Neither block's macro can see the other, so the compiler reports each thing that clashes.
    assert_eq!(noisy, ["two_blocks"]);
}
