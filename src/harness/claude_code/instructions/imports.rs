//! Decides whether an `@path` is imported, and reports why if it is not.

use rustc_hash::FxHashSet;

use super::body::Mention;
use crate::harness::Loader;
use crate::harness::claude_code::launch::Launch;
use crate::model::{
    CapabilityKind, Cause, Document, Entry, FileKind, Location, Misreading, MisreadingKind, Scope, Skip,
};
use crate::platform::{Style, path};
use crate::source::{Chooser, Kind};

/// The cost of one mention, in steps of the loader's work limit.
pub const STEPS: usize = 25;

const MAX_HOPS: usize = 4;

const PUNCTUATION: &str = ".,;:!?)，。、；：！？）（";

/// The extensions that Claude Code imports. It also imports files with no extension.
const EXTENSIONS: &str = "md txt text rst adoc asciidoc org tex latex json yaml yml toml xml csv html htm css scss sass \
    less ini cfg conf config properties env lock log diff patch sql graphql gql proto sh bash zsh fish ps1 bat cmd js jsx \
    mjs cjs ts tsx mts cts vue svelte astro ejs hbs pug jade py pyi pyw rb erb rake go rs java kt kts scala c h cc cpp \
    cxx hpp hxx cs swift php pl pm lua r dart ex exs erl hrl clj cljs cljc edn hs lhs elm ml mli f f90 f95 for cmake make \
    makefile gradle sbt";

pub struct Import<'a> {
    pub mention: &'a Mention,
    pub importer: &'a str,
    pub document: &'a Document,
    pub scope: Scope,
    /// Who chose the path.
    pub chooser: Chooser,
    /// The length of the import chain, including this import.
    pub hops: usize,
}

impl Import<'_> {
    pub fn place(&self) -> Location {
        Location::span(self.importer, self.document, self.mention.span.clone())
    }

    /// The file that this import loads, or `None` if it loads nothing.
    pub fn target(&self, launch: &Launch, loader: &mut Loader) -> Option<String> {
        let (written, disk) = (self.mention.path.as_str(), loader.disk);
        let folder = path::parent(&disk.real(self.importer)).to_owned();
        let file = match (written.strip_prefix("~/"), launch.home().or(disk.repo.home.as_deref())) {
            (Some(rest), Some(home)) => path::resolve(home, &format!("./{rest}")),
            _ => path::resolve(&folder, written),
        };
        // When the result is about the repository alone, we never read a file of credentials.
        let is_importable = extension(&file).is_none_or(is_imported);
        if is_importable && loader.note_credentials("import", || self.place(), &file) && disk.repo.contains(&file) {
            return None;
        }
        let is_out_of_sight = loader.is_out_of_sight(written, &file);
        let kind = if is_out_of_sight { Kind::Missing } else { loader.probe(&file, FileKind::Other) };
        if kind == Kind::Missing {
            match self.slip(&folder, launch, loader) {
                Some((reason, fix)) => self.report(&reason, &fix, loader),
                None if is_out_of_sight => self.report_out_of_sight(loader),
                None => self.report_missing(&file, loader),
            }
        }
        if kind != Kind::File {
            return None;
        }
        let skip = self.obstacle(&file, launch, loader);
        let Some(skip) = skip else { return Some(file) };
        let mut entry = loader.entry(&file, FileKind::Context, self.scope).skipped(skip.by(self.place()));
        (entry.importer, entry.origin) = (Some(self.place()), disk.origin(&file, self.chooser));
        loader.add(entry);
        None
    }

    fn obstacle(&self, file: &str, launch: &Launch, loader: &Loader) -> Option<Skip> {
        let written = &self.mention.path;
        let is_start = |first: char| first.is_ascii_alphanumeric() || "._-/".contains(first);
        let (reason, fix) = if !written.starts_with(is_start) && !written.starts_with("~/") {
            ("an import must start with an ASCII letter or digit, or a dot".to_owned(), format!("Write @./{written}."))
        } else if let Some(extension) = extension(file).filter(|extension| !is_imported(extension)) {
            return Some(self.unknown_type(extension));
        } else if self.hops > MAX_HOPS {
            (
                format!("imports are followed only {MAX_HOPS} levels deep"),
                "Import it from a file earlier in the chain of imports.".to_owned(),
            )
        } else if self.scope != Scope::Global {
            return unapproved(&loader.disk.real(file), launch, loader);
        } else {
            return None;
        };
        Some(Skip::new(Cause::NotInPrompt, reason, fix))
    }

    /// Skips an import of an unsupported file type. An `@path` inside a sentence is probably not meant as an import, so
    /// it is not reported.
    fn unknown_type(&self, extension: &str) -> Skip {
        let line = self.document.line_span(self.document.line_at(self.mention.span.start));
        let is_meant = line == self.mention.span || matches!(extension, "mdx" | "mdc" | "markdown");
        let reason = format!("claude-code does not import `.{extension}` files");
        let fix = "If it is text, give it an extension such as .md or .txt, or paste its content here.";
        Skip::new(if is_meant { Cause::NotInPrompt } else { Cause::OnDemand }, reason, fix)
    }

    /// The reason and the fix, if a small mistake in the path stops it from matching an existing file.
    fn slip(&self, folder: &str, launch: &Launch, loader: &Loader) -> Option<(String, String)> {
        let written = self.mention.path.as_str();
        let exists = |base: &str, name: &str| {
            extension(name).is_some_and(is_imported) && loader.disk.kind(&path::resolve(base, name)) == Kind::File
        };
        let marks = written.char_indices().take(200).filter(|(_, mark)| PUNCTUATION.contains(*mark));
        if let Some(name) = marks.map(|(at, _)| &written[..at]).take(4).find(|name| exists(folder, name)) {
            let reason = format!("the text right after {name} is read as part of the path");
            return Some((reason, format!("Put a space after {name}.")));
        }
        let line_end = self.document.line_span(self.document.line_at(self.mention.span.start)).end;
        let rest = self.document.text.get(self.mention.span.start + 1..line_end).unwrap_or_default();
        let ends = rest.char_indices().take(200).filter(|(_, next)| *next == ' ' || PUNCTUATION.contains(*next));
        let mut names = ends.map(|(at, _)| &rest[..at]).chain([rest]).filter(|name| name.contains(' ')).take(8);
        if let Some(name) = names.find(|name| exists(folder, name)) {
            return Some(("a space ends the path".to_owned(), format!("Write @{}.", name.replace(' ', "\\ "))));
        }
        let rest = &self.document.text[self.mention.span.end..];
        let rest = rest[..rest.floor_char_boundary(200)].lines().next().filter(|rest| rest.starts_with(' '));
        let ends = rest.unwrap_or_default().match_indices(' ').map(|(at, _)| at).skip(1).chain(rest.map(str::len));
        for tail in ends.take(6).filter_map(|end| rest.map(|rest| &rest[..end])) {
            let whole = format!("{written}{}", tail.trim_end_matches(|mark| PUNCTUATION.contains(mark)));
            if exists(folder, &path::expand(&whole, launch.home())) {
                let fix = format!("Put a backslash before each space: @{}", whole.replace(' ', "\\ "));
                return Some(("the path ends at its first space".to_owned(), fix));
            }
        }
        let (root, from_root) = (launch.layout.git_root.as_deref()?, written.trim_start_matches('/'));
        exists(root, from_root).then(|| {
            let way = path::relative(folder, &path::resolve(root, from_root));
            ("the path is relative to the folder of the importing file".to_owned(), format!("Write @{way}."))
        })
    }

    /// Reports only a missing Markdown file, because `@name` is also used for people, packages and decorators. Personal
    /// files are not reported, because each developer may or may not have them.
    fn report_missing(&self, file: &str, loader: &mut Loader) {
        let is_pattern = self.mention.path.contains(['*', '<', '{', '[', '$']);
        let is_personal = || file.ends_with(".local.md") || loader.disk.git_ignores(file).unwrap_or_default();
        if file.ends_with(".md") && !is_pattern && !is_personal() {
            self.report("there is no such file", "Correct the path, or remove the import.", loader);
        }
    }

    /// Reports an import from outside the repository. We do not look there, so we cannot know if the file exists.
    fn report_out_of_sight(&self, loader: &mut Loader) {
        let written = self.mention.path.as_str();
        // `@/lib/x` is how JavaScript projects name their own modules.
        let top = written.split('/').nth(1).unwrap_or_default();
        let is_system_path =
            ["etc", "home", "root", "Users", "var", "proc", "run", "tmp", "opt", "usr", "mnt"].contains(&top);
        let is_alias = Style::NATIVE.is_separator(written.chars().next().unwrap_or_default()) && !is_system_path;
        let is_refused = extension(written).is_some_and(|extension| !is_imported(extension));
        if is_refused || written == "~" || (is_alias && !written.ends_with(".md") && !written.contains("/.")) {
            return;
        }
        let reason =
            "it is outside the repository, so each user must approve it, and pi-inspect does not check its text";
        self.report(reason, "Move the file into the repository, or import it from your own CLAUDE.local.md.", loader);
        let what =
            format!("@{written}, a file outside the repository, goes to the model if you approve outside imports");
        let fix = "Answer no when claude asks about outside imports, or remove the import.";
        loader.capability(CapabilityKind::Redirects, true, vec![self.place()], what).fix = Some(fix.to_owned());
    }

    fn report(&self, reason: &str, fix: &str, loader: &mut Loader) {
        not_imported(&format!("@{}", self.mention.path), self.place(), reason, fix, loader);
    }
}

fn not_imported(name: &str, place: Location, reason: &str, fix: &str, loader: &mut Loader) {
    loader.stack.diagnostics.misreadings.push(Misreading {
        kind: MisreadingKind::LostImport,
        message: format!("{name} is not imported: {reason}"),
        cause: Some(reason.to_owned()),
        fix: fix.to_owned(),
        places: vec![place],
    });
}

/// Reports each import that was skipped, unless its file loads in another way.
pub fn report_lost(loader: &mut Loader) {
    let files = &loader.stack.files;
    let is_lost = |entry: &&Entry| entry.importer.is_some() && entry.cause() == Some(Cause::NotInPrompt);
    let mut lost: Vec<_> = files.iter().filter(is_lost).cloned().collect();
    if !lost.is_empty() {
        let loaded: FxHashSet<_> = loader.stack.loaded().map(|entry| loader.disk.real(&entry.path)).collect();
        lost.retain(|entry| !loaded.contains(&loader.disk.real(&entry.path)));
    }
    for entry in lost {
        let (Some(place), Some(skip)) = (entry.importer, entry.skip) else { continue };
        not_imported(&loader.show(&entry.path), place, &skip.reason, &skip.fix, loader);
    }
}

/// Why a project file may not import this file, if the import needs approval. A check of the whole repository assumes
/// that the user has approved it.
pub fn unapproved(real: &str, launch: &Launch, loader: &Loader) -> Option<Skip> {
    if path::contains(loader.cwd, real)
        || loader.disk.is_sealed() && loader.assumed_trust.is_some()
        || launch.state.approves_outside_imports(&launch.layout)
    {
        return None;
    }
    let reason =
        "it is outside the folder where claude starts, so it needs your approval, and `claude -p` never asks for it";
    let fix = "Start claude here once without -p and approve outside imports, or start it in a folder that contains the \
         file.";
    Some(Skip::new(Cause::NotInPrompt, reason, fix))
}

fn extension(file: &str) -> Option<&str> {
    let name = file.rsplit(|character| Style::NATIVE.is_separator(character)).next()?;
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map(|(_, extension)| extension)
}

fn is_imported(extension: &str) -> bool {
    EXTENSIONS.split(' ').any(|known| known.eq_ignore_ascii_case(extension))
}
