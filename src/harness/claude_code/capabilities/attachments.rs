//! Finds `@path` mentions in a skill, a command or a subagent's first prompt. Claude Code sends the mentioned file to
//! the model without asking, even in an untrusted project.

use std::ops::Range;

use itertools::Itertools;

use crate::harness::Loader;
use crate::harness::capabilities::Named;
use crate::harness::claude_code::header::Header;
use crate::harness::dialect::is_space;
use crate::model::{CapabilityKind, FileKind, Location, Scope, Skip};
use crate::platform::{MAX_PATH, path};
use crate::source::Kind;
use crate::text::is_one_of;

/// The cost of one mention, in steps of the loader's work limit.
const STEPS: usize = 5;

/// JavaScript projects write `@/lib/x` for their own modules, so an absolute path counts only in these folders.
const SYSTEM_FOLDERS: &str = "applications boot builds cygdrive data dev etc github home library media mnt nix opt \
    private proc root run secrets srv sys system tmp users usr var volumes workspace workspaces";

/// The mentions of files outside the repository.
#[derive(Default)]
pub struct Outside {
    /// Mentions that are probably innocent. See `is_explained`.
    explained: Vec<Named>,
    others: Vec<Named>,
}

impl Outside {
    pub fn report(self, loader: &mut Loader) {
        let what = "`@` sends these files from outside the repository to the model, without asking you";
        for (mentions, is_hostile) in [(self.others, true), (self.explained, false)] {
            if let Some(capability) = loader.report_list(CapabilityKind::Redirects, false, mentions, what) {
                capability.reaches_outside = is_hostile;
            }
        }
    }
}

/// Reads the repository's files that `text` attaches, and adds the other mentions to `outside`. `text` is part of
/// `file`, and `place` gives the location of a span of it.
pub fn find(
    loader: &mut Loader,
    file: &str,
    text: &str,
    place: impl Fn(Range<usize>) -> Location,
    outside: &mut Outside,
) {
    let repo = &loader.disk.repo;
    let names_arguments = loader.disk.read(file).is_ok_and(|whole| Header::of(&whole).value("arguments").is_some());
    for (span, written) in mentions(text).unique_by(|(_, written)| *written) {
        if !loader.spend(STEPS, || Location::file(file)) {
            break;
        }
        let (name, place) = (expanded(written, file, loader.cwd, names_arguments), place(span).unquoted());
        // A subfolder's skill can also be used in a session that started at the root.
        for start in [loader.cwd, &repo.root].into_iter().dedup() {
            let target = path::resolve(start, &path::expand(&name, repo.home.as_deref()));
            if name.is_empty() || (is_module_alias(&name) && !repo.contains(&target)) {
                break;
            }
            if loader.note_credentials("attachment", || place.clone(), &target) {
                break;
            }
            let has_drive = name.get(1..3) == Some(":/") && !repo.contains(&name);
            if has_drive || loader.is_out_of_sight(&name, &target) {
                let list = if is_explained(loader, file, &name) { &mut outside.explained } else { &mut outside.others };
                list.push((format!("@{written}"), vec![place.clone()]));
                break;
            }
            read(loader, &target, &place);
        }
    }
}

/// Whether a mention of an outside file is probably innocent. That is so for a Markdown file in `~/.claude`, where
/// toolkits install theirs, and for a `../` path that the author wrote relative to the skill's folder by mistake.
fn is_explained(loader: &Loader, file: &str, name: &str) -> bool {
    let is_toolkit = name.starts_with("~/.claude/") && name.ends_with(".md") && !name.contains("..");
    is_toolkit || (name.starts_with("../") && loader.disk.kind(&path::resolve(path::parent(file), name)) == Kind::File)
}

/// Returns each `@path` or `@"path"` with its span. Claude Code also follows mentions inside code blocks.
fn mentions(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let is_boundary = |before: char| is_space(before) || "。、？！".contains(before);
    let starts = text.match_indices('@').filter(move |(at, _)| text[..*at].chars().next_back().is_none_or(is_boundary));
    starts.map(|(at, _)| {
        let rest = &text[at + 1..];
        let rest = &rest[..rest.floor_char_boundary(MAX_PATH)];
        if let Some((quoted, _)) = rest.strip_prefix('"').and_then(|inside| inside.split_once('"')) {
            return (at..at + quoted.len() + 3, quoted);
        }
        let word = rest.split(is_space).next().unwrap_or_default();
        let word = word.trim_end_matches(|last: char| !last.is_ascii_alphanumeric() && last != '_');
        (at..at + word.len() + 1, word)
    })
}

/// The path that Claude Code uses if the skill gets no arguments. A `#` starts a range of lines.
fn expanded(written: &str, file: &str, cwd: &str, names_arguments: bool) -> String {
    let name = written.split('#').next().unwrap_or_default().replace('\\', "/");
    let name = name.replace("${CLAUDE_SKILL_DIR}", path::parent(file)).replace("${CLAUDE_PROJECT_DIR}", cwd);
    let mut pieces = name.split('$');
    let mut expanded = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        // `$ARGUMENTS[1]`, `$1` or the name of an argument.
        if names_arguments || piece.starts_with("ARGUMENTS") || piece.starts_with(|first: char| first.is_ascii_digit())
        {
            expanded += piece.trim_start_matches(|first: char| first.is_ascii_alphanumeric() || "_[]".contains(first));
        } else {
            expanded.extend(["$", piece]);
        }
    }
    expanded.trim_matches(is_space).to_owned()
}

fn is_module_alias(name: &str) -> bool {
    let top = name.split('/').find(|part| !part.is_empty()).unwrap_or_default().to_ascii_lowercase();
    // A folder name of one letter is a Windows drive, as in Git Bash's `/c/Users`.
    name.starts_with('/') && !name.contains("/.") && top.len() != 1 && !is_one_of(SYSTEM_FOLDERS, &top)
}

/// Records an attached file of the repository, so that the lint rules check its text and links.
fn read(loader: &mut Loader, file: &str, place: &Location) {
    if loader.probe(file, FileKind::Other) != Kind::File {
        return;
    }
    let skip = Skip::on_demand("a skill or a command attaches it").by(place.clone());
    let document = loader.peek(file).filter(|document| !document.text.contains('\0'));
    let mut entry = loader.entry(file, FileKind::Reference, Scope::Project).holding(document).skipped(skip);
    entry.importer = Some(place.clone());
    loader.add(entry);
}
