use super::{Language, in_script};

/// Each line is a verdict, a file ending and the code, with `¶` for a line break. The code is never run.
const VARIANTS: &str = include_str!("../../../../testdata/scan/behaviors.txt");

#[test]
fn hostile_variants_are_found_and_honest_ones_are_not() {
    let mut wrong = Vec::new();
    for line in VARIANTS.lines() {
        let [verdict, ending, code] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        for line_end in ["\n", "\r\n"] {
            let search = in_script(&code.replace('¶', line_end), Language::of_file(ending).unwrap());
            let found = search.found.first().map_or("Honest".to_owned(), |(behavior, _)| format!("{behavior:?}"));
            wrong.extend((found != verdict).then(|| format!("{found}, not {line}")));
        }
    }
    wrong.dedup();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn code_that_is_nested_too_deeply_does_not_pass() {
    for language in [Language::Shell, Language::JavaScript, Language::Python] {
        assert!(in_script(&"$(".repeat(10_000), language).is_partial);
    }
}
