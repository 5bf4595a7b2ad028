use super::*;

fn cited(text: &str) -> Vec<String> {
    let spell = |reference: Reference| match reference.target {
        Target::Path(path, form) => format!("{form:?} {path}"),
        Target::Home(folder) => format!("Home {folder}"),
        Target::Task(Command { runner, name, folder }) => format!("{runner:?} {name} {}", folder.unwrap_or_default()),
    };
    references(text, &Markdown::parse(text), true).into_iter().map(|found| spell(found).trim().to_owned()).collect()
}

#[test]
fn paths_lose_their_line_numbers_fragments_and_escapes() {
    assert_eq!(cited("[`a.md`](docs/a%20b.md#top), [site](https://a.example/b.md), [up](#top)"), ["Link docs/a b.md"]);
    assert_eq!(
        cited(r"`src\a.rs:12`, `t/b.py::test_c`, `Dockerfile`"),
        ["Code src/a.rs", "Code t/b.py", "Code Dockerfile"]
    );
    assert_eq!(
        cited("详见docs/a.md。 And/or `docs/Release notes.md`"),
        ["Word docs/a.md", "Word docs/Release notes.md"]
    );
    assert_eq!(
        cited("`src/*.rs` `src/<name>.rs` `~/a.md` ~~`a/b.rs`~~ <!-- `a/c.rs` -->\n```js\nb/c.js\n```"),
        [""; 0]
    );
}

#[test]
fn commands_give_their_tasks_and_folders() {
    let script = "```sh\n$ CI=1 make lint test V=1 # make all\nmake note m=\"a b\"\nmake sure it works\nmake -f x.mk y\n\
                  npm install\npnpm --filter api build\ncd web && npm run dev -- --open\njust ship now\n```";
    let tasks: Vec<_> = cited(script).into_iter().filter(|found| !found.starts_with("Word")).collect();
    assert_eq!(tasks, ["Make lint", "Make test", "Make note", "Package build api", "Package dev web", "Just ship web"]);
}

#[test]
fn tasks_are_told_from_variables() {
    let make = Tasks::parse("CC := cc\nURL = a:b\n.PHONY: gone\na \\\n b: c\n\techo d: e\ntest-%:\n", Runner::Make);
    assert!(["a", "b", "test-unit"].iter().all(|name| make.has(name)) && !make.is_computed);
    assert!(!["CC", "URL", "gone", "c", "d"].iter().any(|name| make.has(name)));
    assert!(Tasks::parse("$(TOOLS):\n", Runner::Make).is_computed);
    let just =
        Tasks::parse("v := '1'\nalias b := build\n@build mode='dev':\n  echo x: y\nimport 'more.just'", Runner::Just);
    assert_eq!(["b", "build", "v", "echo"].map(|name| just.has(name)), [true, true, false, false]);
    assert_eq!(just.includes, ["more.just"]);
}

#[test]
fn the_words_around_a_reference_say_whether_it_exists() {
    for (text, expected) in [
        ("Fares are in `a/b.rs`.", Claim::Exists),
        ("Create a branch. Then read `a/b.rs`.", Claim::Exists),
        ("Create `a/b.rs` first.", Claim::Later),
        ("Read `a/b.rs`. If it does not exist, stop.", Claim::Later),
        ("Never edit `a/a.rs` or `a/b.rs`.", Claim::None),
        ("One file a job (e.g., `a/b.rs`).", Claim::None),
        ("Do not touch these:\n\n- `a/b.rs`", Claim::None),
        ("`a/b.rs` was removed.", Claim::None),
        ("請先創建 `a/b.rs`。", Claim::Later),
        ("Never guess; read `a/b.rs`.", Claim::Unclear),
        ("Add routes to `a/b.rs`.", Claim::Unclear),
        ("Record lasting decisions in `a/b.rs`.", Claim::Unclear),
        ("The entry point is typically `a/b.rs`.", Claim::Unclear),
        ("对话框：`a/b.rs`（预留）", Claim::Unclear),
        ("The spec cites `a/b.rs` and more. Those files do not exist.", Claim::Unclear),
        ("类型从 `a/b.rs` 导入。", Claim::Unclear),
        ("## Planned\n\n- `a/b.rs` holds fares.", Claim::Unclear),
    ] {
        let start = text.find("a/b.rs").unwrap();
        assert_eq!(claim(text, &Markdown::parse(text), &(start..start + 6)), expected, "{text}");
    }
}

#[test]
fn placeholders_are_whole_parts_of_a_name() {
    assert!(
        ["src/foo.rs", "src/MyTool.ts", "adr/NNN-title.md", "path/to/a.py", "a/[id].ts"]
            .into_iter()
            .all(is_placeholder)
    );
    assert!(!["src/food.rs", "src/mysql.ts", "app/[id]/page.ts"].into_iter().any(is_placeholder));
}
