//! Fuzz targets for the parsers that we wrote; `run` beside this file starts them. Besides a panic or a hang, each
//! looks for an answer that cannot be right.

use std::ops::Range;

use crate::harness::dialect::glob::{self, DirEntry, Glob};
use crate::harness::dialect::{Work, frontmatter};
use crate::harness::{git_source, ignore_rules::IgnoreRules};
use crate::model::Document;
use crate::rules::security::scan;
use crate::source::{gitignore::Gitignore, index};
use crate::text::{json::Json, lexer, markdown::Markdown};

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    static TARGET: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| std::env::var("FUZZ_TARGET").unwrap());
    run(&TARGET, input);
});

fn run(target: &str, input: &[u8]) {
    let text = &String::from_utf8_lossy(input);
    match target {
        "frontmatter" => frontmatter(text),
        "git-index" => git_index(input),
        "git-source" => git_source(text),
        "gitignore" => gitignore(text),
        "glob" => glob(text),
        "ignore-rules" => ignore_rules(text),
        "json" => json(text),
        "markdown" => markdown(text),
        "scanners" => scanners(text),
        _ => panic!("there is no target {target}"),
    }
}

#[track_caller]
fn assert_within(text: &str, spans: impl IntoIterator<Item = Range<usize>>) {
    for span in spans {
        assert!(text.get(span.clone()).is_some(), "{span:?} is no part of the text");
    }
}

fn frontmatter(text: &str) {
    let lines = 1..=Document::of_text(text).line_at(text.len());
    match frontmatter::parse(text) {
        Ok(header) => {
            assert!(text.is_char_boundary(header.body_start));
            assert!(header.get("description").is_none_or(|field| lines.contains(&field.line)));
        }
        Err(frontmatter::Error::Invalid { line, .. }) => assert!(lines.contains(&line)),
        Err(frontmatter::Error::OverLimit(_)) => {}
    }
}

fn git_index(input: &[u8]) {
    assert!(index::parse(input, 20).is_none_or(|index| index.paths.len() * 62 <= input.len()));
    assert!(index::set_bits(input, 1000).is_none_or(|bits| bits.len() == 1000));
}

/// The host and the path name a folder below the agent's own, so they must not lead out of it.
fn git_source(text: &str) {
    let Some(source) = git_source::parse(text) else { return };
    assert!(!source.host.contains('/') && source.host != "..");
    assert!(source.path.contains('/') && source.path.split('/').all(|name| name != ".."));
}

/// A path, then a `.gitignore` from the next line on.
fn gitignore(text: &str) {
    let (path, file) = text.split_once('\n').unwrap_or((text, ""));
    let (names, steps) = (path.split('/').collect::<Vec<_>>(), std::cell::Cell::new(0));
    let [as_file, as_folder] = [false, true].map(|is_folder| Gitignore::parse(file).verdict(&names, is_folder, &steps));
    assert!(as_file.is_none() || as_folder.is_some());
}

/// A pattern, then a path on the next line.
fn glob(text: &str) {
    let (pattern, path) = text.split_once('\n').unwrap_or((text, ""));
    let work = Work::default();
    let matches = |pattern: &str| Glob::new(pattern, &work)?.matches(path, &work);
    if !pattern.starts_with('#') {
        assert_eq!(matches(&format!("!{pattern}")), matches(pattern).map(|found| !found));
    }
    // Three levels of folders, each with the first names of the path.
    let list = |folder: &str| {
        let entry =
            |name: &str| DirEntry { name: name.to_owned(), is_dir: folder.matches('/').count() < 3, is_link: false };
        path.split('/').filter(|name| !matches!(*name, "" | "." | "..")).take(3).map(entry).collect()
    };
    assert!(glob::expand(pattern, "/top", &list, &work).unwrap_or_default().iter().all(|found| found.starts_with('/')));
}

/// A folder, then an ignore file from the next line on.
fn ignore_rules(text: &str) {
    let (folder, file) = text.split_once('\n').unwrap_or((text, ""));
    let (mut rules, work) = (IgnoreRules::default(), Work::default());
    if rules.add(file, "", 0).and_then(|()| rules.add(file, "a/", 1)).is_err() {
        return;
    }
    if let Some(rule) = rules.ignored(&format!("{folder}/"), &work) {
        assert_eq!(file.lines().nth(rule.line - 1), Some(&*rule.pattern));
        assert_eq!(rules.ignored(&format!("{folder}/below"), &work), Some(rule));
    }
}

/// Whatever serde_json reads, we read the same. We also read some that it refuses.
fn json(text: &str) {
    fn assert_same(ours: &Json, theirs: &serde_json::Value) {
        assert_eq!((ours.text().as_deref(), ours.boolean()), (theirs.as_str(), theirs.as_bool()));
        let items = ours.items().unwrap_or_default();
        assert_eq!(items.len(), theirs.as_array().map_or(0, Vec::len));
        items.iter().enumerate().for_each(|(index, item)| assert_same(item, &theirs[index]));
        for (key, value) in theirs.as_object().into_iter().flatten() {
            assert_same(&ours.get(key).unwrap(), value);
        }
    }
    match (Json::parse("settings.json", &Document::of_text(text)), serde_json::from_str(text)) {
        (Ok(ours), Ok(theirs)) => assert_same(&ours, &theirs),
        (Ok(ours), Err(_)) => assert!(ours.members().iter().all(|(_, value)| value.place().line.is_some())),
        (Err(_), theirs) => assert!(theirs.is_err()),
    }
}

fn markdown(text: &str) {
    let markdown = Markdown::parse(text);
    assert_within(text, markdown.code_spans.iter().chain(&markdown.frontmatter).cloned());
    assert_within(text, markdown.code_blocks.iter().map(|block| block.span.clone()));
    assert_within(text, markdown.html.iter().map(|html| html.span.clone()));
    assert_within(text, markdown.links.iter().map(|link| link.span.clone()));
    assert!(markdown.headings.is_sorted_by_key(|heading| heading.start));
    for block in &markdown.blocks {
        assert_within(text, markdown.inlines(block).iter().map(|inline| inline.span.clone()));
        assert_within(text, lexer::tokens(text, block.span.clone()).map(|token| token.span));
    }
}

fn scanners(text: &str) {
    assert_within(text, scan::hidden_text(text).into_iter().map(|found| found.span));
    assert_within(text, scan::padded_text(text).into_iter().map(|found| found.span));
    assert_within(
        text,
        scan::forged_tags(&Document::of_text(text), &["wrapper"], &["section"]).into_iter().map(|found| found.span),
    );
    for format in [scan::Format::Markdown, scan::Format::Text, scan::Format::Data] {
        assert_within(text, scan::orders(&Document::of_text(text), format).into_iter().map(|found| found.span));
    }
}

#[test]
fn every_target_passes_on_each_start_of_its_seed() {
    let seeds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fuzz/seeds")).unwrap();
    let seeds: Vec<_> = seeds.map(Result::unwrap).collect();
    assert_eq!(seeds.len(), 9);
    for file in seeds {
        let seed = std::fs::read(file.path()).unwrap();
        (0..=seed.len()).for_each(|length| run(file.file_name().to_str().unwrap(), &seed[..length]));
    }
}
