//! `dead-reference` in directory trees and in lists of files.

use crate::support::{Tree, skill};

const DRAWING: &str = "\
# Layout

```
ferry/
├── src/                 # The server
│   ├── fares/
│   │   ├── zones.ts     # One price for each zone,
│   │   │                  kept in step with tariff.ts
│   │   └── refunds.ts
│   ├── +page.svelte
│   ├── boats.ts
│   └── docks.ts
├── docs/
│   ├── tides.md
│   └── crew.md
└── package.json
```
";

const FILES: [&str; 8] = [
    "src/fares/zones.ts",
    "src/fares/refunds.ts",
    "src/+page.svelte",
    "src/boats.ts",
    "src/docks.ts",
    "docs/tides.md",
    "docs/crew.md",
    "package.json",
];

fn ferry(instructions: &str, without: &[&str]) -> Tree {
    let tree = Tree::new(&[("repo/AGENTS.md", instructions)]);
    for file in FILES.iter().filter(|file| !without.iter().any(|gone| file.starts_with(gone))) {
        tree.write(&format!("repo/{file}"), "");
    }
    tree
}

fn lines(tree: &Tree) -> Vec<String> {
    let findings = tree.json(&["check"]).findings();
    findings.iter().map(|finding| finding.replace("warning dead-reference repo/AGENTS.md:", "")).collect()
}

#[test]
fn a_missing_entry_of_a_tree_is_reported_however_the_tree_is_drawn() {
    let in_ascii = DRAWING.replace('│', "|").replace("├──", "|--").replace("└──", "`--");
    let indented = DRAWING.replace(['│', '├', '└', '─'], " ");
    let rootless = DRAWING.replace("ferry/", "");
    let on_windows = DRAWING.replace('/', "\\").replace('\n', "\r\n");
    for drawing in [DRAWING, &in_ascii, &indented, &rootless, &on_windows] {
        assert_eq!(lines(&ferry(drawing, &[])), [""; 0], "{drawing}");
        assert_eq!(lines(&ferry(drawing, &["src/fares/refunds.ts"])), ["9"], "{drawing}");
    }
}

#[test]
fn a_moved_entry_is_reported_with_its_new_place() {
    let tree = ferry(DRAWING, &[]);
    tree.rename("repo/src/docks.ts", "repo/src/fares/docks.ts");
    tree.run(&["check"]).says("cites src/docks.ts, which does not exist").says("It may now be src/fares/docks.ts");
}

#[test]
fn a_missing_folder_is_one_finding_and_so_are_many_missing_entries() {
    let more: String = (0..20).map(|pier| format!("│   ├── pier{pier}.ts\n")).collect();
    let tree = ferry(&DRAWING.replace("│   └── docks.ts\n", &more), &["docs"]);
    (0..20).for_each(|pier| tree.write(&format!("repo/src/pier{pier}.ts"), ""));
    assert_eq!(lines(&tree), ["32"]);
    (0..3).for_each(|pier| tree.remove(&format!("repo/src/pier{pier}.ts")));
    tree.write("repo/src/fares/pier1.ts", "");
    assert_eq!(lines(&tree).len(), 1);
    tree.run(&["check"]).says("src/pier1.ts: It may now be src/fares/pier1.ts");
    tree.run(&["check"]).says("AGENTS.md lists 4 files or folders that do not exist").says("src/pier2.ts");
}

#[test]
fn a_plan_or_a_pattern_is_not_checked() {
    assert_eq!(lines(&ferry(DRAWING, &["src/fares"])), [""; 0], "too few of its entries exist");
    for drawing in [
        DRAWING.replace("Layout", "Planned layout"),
        DRAWING.replace("refunds.ts", "refunds.ts  # optional"),
        DRAWING.replace("refunds.ts", "[product].ts"),
        DRAWING.replace("refunds.ts", "your-fare.ts"),
        DRAWING.replace("refunds.ts", "refunds and fines.ts"),
        DRAWING.replace("refunds.ts", ".env"),
    ] {
        assert_eq!(lines(&ferry(&drawing, &["src/fares/refunds.ts"])), [""; 0], "{drawing}");
    }
    let tree = ferry(DRAWING, &["src/fares/refunds.ts"]);
    tree.write("repo/.gitignore", "refunds.ts\n");
    assert_eq!(lines(&tree), [""; 0]);
    tree.remove("repo/.gitignore");
    tree.write("repo/.agents/skills/a/SKILL.md", &(skill("a") + DRAWING));
    assert_eq!(lines(&tree), ["9"], "a skill may show any project");
}

#[test]
fn a_tree_of_a_subfolder_must_name_it() {
    let drawing = |root: &str| {
        format!("```\n{root}\n├── fares/\n│   └── zones.ts\n├── boats.ts\n├── docks.ts\n└── crew.ts\n```\n")
    };
    assert_eq!(lines(&ferry(&drawing("src/"), &[])), ["7"]);
    assert_eq!(lines(&ferry(&drawing("<module>/"), &[])), [""; 0]);
}

#[test]
fn a_name_in_a_list_or_table_is_dead_if_its_neighbors_exist_and_it_is_nowhere() {
    let names = ["boats.ts", "docks.ts", "fares/", "fares/zones.ts", "tickets.ts"];
    let list = names.map(|name| format!("- `{name}`：说明\n")).concat();
    let table = format!("| File | Job |\n|---|---|\n{}", names.map(|name| format!("| `{name}` | A job |\n")).concat());
    assert_eq!(lines(&ferry(&list, &[])), ["5"]);
    assert_eq!(lines(&ferry(&table, &[])), ["7"]);
    assert_eq!(lines(&ferry(&list.replace("- `boats.ts`", "- Boats"), &[])), ["5"]);
    assert_eq!(lines(&ferry(&list, &["src/boats.ts"])), [""; 0], "too few of its names exist");
    let tree = ferry(&list, &[]);
    tree.write("repo/web/tickets.ts", "");
    assert_eq!(lines(&tree), [""; 0]);
    assert_eq!(lines(&ferry(&list.replace("- `", "- `src/"), &[])), ["5"], "a full path is reported once");
}

#[test]
fn a_change_that_removes_much_of_a_tree_is_reported() {
    let tree = ferry(DRAWING, &[]).with_git();
    tree.commit();
    tree.git(&["rm", "-rq", "src/fares", "docs/crew.md"]);
    let expected = [6, 15].map(|line| format!("warning dead-reference repo/AGENTS.md:{line}"));
    assert_eq!(tree.json(&["check", "--staged"]).findings(), expected);
    tree.run(&["check", "--staged"]).says("cites src/fares/, which this change removes");
}

#[test]
fn a_package_s_tree_is_not_compared_with_a_sibling_package() {
    let names = ["a.ts", "b.ts", "c.ts", "d.ts", "e.ts", "f.ts", "g.ts", "h.ts", "i.ts", "j.ts"];
    let drawing = format!("```\nsrc/\n{}```\n", names.map(|name| format!("  {name}\n")).concat());
    let tree = Tree::new(&[("repo/web/AGENTS.md", &drawing)]);
    names[..8].iter().for_each(|name| tree.write(&format!("repo/web/src/{name}"), ""));
    names[1..].iter().for_each(|name| tree.write(&format!("repo/api/src/{name}"), ""));
    let expected = [11, 12].map(|line| format!("warning dead-reference repo/web/AGENTS.md:{line}"));
    assert_eq!(tree.json(&["check"]).findings(), expected);
}

#[test]
fn a_folder_whose_files_git_ignores_is_not_missing() {
    let tree = ferry(&DRAWING.replace("└── package.json", "└── drafts/"), &[]);
    assert_eq!(lines(&tree), ["16"]);
    tree.write("repo/.gitignore", "drafts/*\n");
    assert_eq!(lines(&tree), [""; 0]);
}
