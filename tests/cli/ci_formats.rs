//! What GitHub needs from annotations and from SARIF.

use serde_json::Value;

use crate::support::{Tree, list};

fn sarif_results(tree: &Tree, args: &[&str]) -> Vec<Value> {
    let out = tree.run(&[&["check", "--format", "sarif", "--max-file-lines", "1"], args].concat()).out;
    list(&serde_json::from_str::<Value>(&out).unwrap()["runs"][0]["results"]).to_vec()
}

#[test]
fn sarif_has_a_baseline_state_on_all_results_or_on_none() {
    let tree = Tree::new(&[("repo/a/AGENTS.md", "One.\nTwo.\n")]).with_git();
    tree.commit();
    tree.write("repo/b/AGENTS.md", "Three.\nFour.\nFive.\n");
    let states =
        |args| sarif_results(&tree, args).iter().map(|result| result["baselineState"].clone()).collect::<Vec<_>>();
    assert_eq!(states(&[]), [Value::Null, Value::Null]);
    assert_eq!(states(&["--baseline", "HEAD"]), ["new", "unchanged"]);
}

#[test]
fn the_hash_that_github_matches_by_is_unique_and_survives_an_edit() {
    let tree = Tree::new(&[("repo/a/AGENTS.md", "One.\nTwo.\n"), ("repo/b/AGENTS.md", "One.\nTwo.\n")]);
    let hashes = || {
        let hash = |result: &Value| result["partialFingerprints"]["primaryLocationLineHash"].clone();
        sarif_results(&tree, &[]).iter().map(hash).collect::<Vec<_>>()
    };
    let before = hashes();
    assert!(before.len() == 2 && before[0].is_string() && before[0] != before[1], "{before:?}");
    tree.write("repo/a/AGENTS.md", "Zero.\nOne.\nTwo.\n");
    assert_eq!(hashes(), before);
}

#[test]
fn the_ten_worst_findings_of_a_level_are_annotations_and_the_rest_are_counted() {
    let tree = Tree::new(&[("repo/z/AGENTS.md", "<<<<<<< ours\nOne.\n=======\nTwo.\n>>>>>>> theirs\n")]);
    for size in 11..=22 {
        tree.write(&format!("repo/p{size}/AGENTS.md"), &"Word.\n".repeat(size));
    }
    let out = tree.run(&["check", "--format", "github", "--max-file-lines", "10"]).expect(1).out;
    let errors: Vec<_> = out.lines().filter(|line| line.starts_with("::error")).collect();
    assert_eq!(errors.len(), 10, "{out}");
    assert!(errors[0].contains("file=p22/") && out.lines().nth(10).unwrap().starts_with("::warning file=z/"), "{out}");
    assert!(errors[9].ends_with("This step's log lists 2 more errors."), "{out}");
    assert!(out.contains("\n2 more errors, because") && out.contains("\n- [file-too-large] p11/AGENTS.md"), "{out}");
}
