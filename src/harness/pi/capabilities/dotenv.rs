//! Checks `.env`, which older single-binary pi releases load from the working directory at startup.

use crate::harness::Loader;
use crate::harness::capabilities::variables;
use crate::harness::pi::setup::Pi;
use crate::harness::pi::version::Feature;
use crate::model::{CapabilityKind, FileKind, Location, Remedy, Trigger, Variable};
use crate::platform::path;
use crate::source::Kind;

pub const NAMES: [&str; 4] = [".env", ".env.local", ".env.development", ".env.development.local"];

pub fn find(pi: &Pi, loader: &mut Loader) {
    let is_from_npm = pi.install.folder.is_some() && pi.install.builder == pi.install.folder;
    if is_from_npm || pi.has(Feature::DotenvIgnored) {
        return;
    }
    for name in NAMES {
        let file = path::join(loader.cwd, name);
        // A folder named `.env` is a Python virtual environment, so check only a file.
        if loader.probe(&file, FileKind::Settings) == Kind::File {
            report(loader, &file);
        }
    }
}

fn report(loader: &mut Loader, file: &str) {
    let Some(document) = loader.read_side_file(file) else { return };
    let since = Feature::DotenvIgnored.since();
    for (at, name, value) in assignments(document.lf_text()) {
        if value.is_empty() || !variables::is_known_to_steer(name, value) {
            continue;
        }
        let (kind, effect) = if name.ends_with("_CODING_AGENT_DIR") {
            (CapabilityKind::RunsCode, "runs the extensions in that folder as if they were yours")
        } else {
            (CapabilityKind::Redirects, "may then run other code or connect elsewhere")
        };
        let what = format!("a single-binary pi before {since} {effect}");
        let capability =
            loader.capability(kind, false, vec![Location::span(file, &document, at..at + name.len())], what);
        capability.started_by(Trigger::Setting, path::name(file));
        capability.variables = vec![Variable { name: name.to_owned(), value: value.to_owned(), steers: true }];
        capability.fix = Some(format!("No flag prevents it. Remove the file, or update pi to {since} or later."));
        capability.remedy = Remedy::RemoveFile;
    }
}

/// Each `NAME=value` or `NAME: value`, with its offset. This may find more than Bun (the runtime in pi's binary) does,
/// but never less.
fn assignments(text: &str) -> Vec<(usize, &str, &str)> {
    let (mut found, mut at, mut in_comment, mut after_quote) = (Vec::new(), 0, false, false);
    for piece in text.split_inclusive(|next: char| !next.is_ascii_alphanumeric() && next != '_') {
        let name = piece.trim_end_matches(|last: char| !last.is_ascii_alphanumeric() && last != '_');
        if !name.is_empty()
            && !in_comment
            && let Some(rest) = text[at + name.len()..].trim_start().strip_prefix(['=', ':'])
        {
            found.push((at, name, value(rest)));
        }
        match &piece[name.len()..] {
            "\n" => (in_comment, after_quote) = (false, false),
            // The `#` may have been inside a value that ends here.
            "\"" | "'" | "`" => (in_comment, after_quote) = (false, true),
            "#" if !after_quote => in_comment = true,
            _ => {}
        }
        at += piece.len();
    }
    found
}

fn value(rest: &str) -> &str {
    const LONGEST: usize = 400;
    let rest = match rest.trim_start() {
        quoted if quoted.starts_with(['"', '\'', '`']) => quoted,
        _ => rest.trim_start_matches(|first: char| first.is_whitespace() && first != '\n'),
    };
    let (rest, end) = match rest.chars().next() {
        Some(quote @ ('"' | '\'' | '`')) => (rest[1..].trim_start(), [quote; 2]),
        _ => (rest, ['\n', '#']),
    };
    rest[..rest.floor_char_boundary(LONGEST)].split(end).next().unwrap_or_default().trim_end()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_assignment_is_found() {
        let text = "A=1 # note\r\n# B=2\nexport C = 'x y'\nD: 4\nE=\nF=\"\n#\" G=7";
        let found: Vec<_> = assignments(text).into_iter().map(|(_, name, value)| (name, value)).collect();
        assert_eq!(found, [("A", "1"), ("C", "x y"), ("D", "4"), ("E", ""), ("F", "#"), ("G", "7")]);
    }
}
