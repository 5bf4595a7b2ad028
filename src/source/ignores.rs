//! What git ignores in the working tree, worked out with no git and nothing from the home folder.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::real::Real;
use super::{Layer, Node, ReadError, index, names, read_text};
use crate::limits;
use crate::memo::Memo;
use crate::platform::path;
use crate::repo::Repo;

/// Plain text that counts as one step. A pattern with a wildcard becomes a regular expression, so each byte counts.
const PLAIN_BYTES_PER_STEP: usize = 64;

type Compiled = Result<Arc<Gitignore>, ReadError>;

/// The rules in force in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    /// Innermost first, each with the length of its folder's path.
    matchers: Vec<(usize, Arc<Gitignore>)>,
    /// The folder is itself ignored, and visible only for the tracked files in it.
    all_ignored: bool,
}

impl Rules {
    pub fn match_path(&self, file: &str, is_folder: bool) -> bool {
        if self.all_ignored {
            return true;
        }
        for (folder_length, matcher) in &self.matchers {
            let verdict =
                matcher.matched(file[*folder_length..].trim_start_matches(std::path::is_separator), is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        false
    }
}

pub struct Ignores {
    /// With the real path of its root.
    repo: Repo,
    rules: Memo<Result<Rules, ReadError>>,
    /// By their text, since a monorepo has many copies of one file.
    compiled: Memo<Arc<OnceLock<Compiled>>>,
    steps: AtomicUsize,
    tracked: OnceLock<Result<Vec<String>, ReadError>>,
}

impl Ignores {
    pub fn new(repo: Repo) -> Self {
        let (rules, compiled) = (Memo::default(), Memo::default());
        Self { repo, rules, compiled, steps: AtomicUsize::new(0), tracked: OnceLock::new() }
    }

    pub fn root(&self) -> &str {
        &self.repo.root
    }

    pub fn rules(&self, folder: &str) -> Result<Rules, ReadError> {
        self.rules.get(folder, || {
            let mut rules = Rules::default();
            if folder.len() > self.root().len() {
                rules = self.rules(path::parent(folder))?;
                rules.all_ignored = rules.match_path(folder, true);
            } else {
                let exclude = path::join(&index::common_folder(&self.repo), "info/exclude");
                // Git follows a link here, though not one named `.gitignore`.
                if std::path::Path::new(&exclude).is_file() {
                    rules.matchers.push((folder.len(), self.read(&exclude)?));
                }
            }
            let file = path::join(folder, ".gitignore");
            if !rules.all_ignored && Real.node(&file) == Ok(Some(Node::File)) {
                rules.matchers.insert(0, (folder.len(), self.read(&file)?));
            }
            Ok(rules)
        })
    }

    fn read(&self, file: &str) -> Compiled {
        let name = || names::lossy(self.repo.relative(file));
        let unusable = |cause: String| ReadError::IgnoreRules { file: name(), cause };
        self.spend(0)?;
        let text = read_text(file).map_err(|error| unusable(error.to_string()))?;
        self.spend(text.len() / PLAIN_BYTES_PER_STEP)?;
        if text.lines().count() > limits::IGNORE_LINES {
            return Err(unusable(format!("it is over the limit of {} lines", limits::IGNORE_LINES)));
        }
        match self.compiled.get(&text, Arc::default).get_or_init(|| self.compile(&text)) {
            Err(ReadError::Failed(cause)) => Err(unusable(cause.clone())),
            other => other.clone(),
        }
    }

    fn compile(&self, text: &str) -> Compiled {
        let patterns = || text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
        let has_wildcard = |line: &str| line.strip_prefix("*.").unwrap_or(line).contains(['*', '?', '[']);
        self.spend(patterns().map(|line| if has_wildcard(line) { line.len() } else { 1 }).sum())?;
        let mut builder = GitignoreBuilder::new(".");
        for line in patterns() {
            // As in git, braces are plain characters and a malformed line matches nothing.
            let _ = builder.add_line(None, &line.replace('{', r"\{").replace('}', r"\}"));
        }
        builder.build().map(Arc::new).map_err(|_| ReadError::Failed("its patterns are too costly".to_owned()))
    }

    fn spend(&self, steps: usize) -> Result<(), ReadError> {
        let spent = self.steps.fetch_add(steps, Ordering::Relaxed) + steps;
        if spent > limits::IGNORE_STEPS { Err(ReadError::TooManyIgnoreRules) } else { Ok(()) }
    }

    pub fn hide(&self, file: &str, node: Node) -> Result<bool, ReadError> {
        self.hide_under(&self.rules(path::parent(file))?, file, node)
    }

    /// Git ignores only what it does not track.
    pub fn hide_under(&self, rules: &Rules, file: &str, node: Node) -> Result<bool, ReadError> {
        if !rules.match_path(file, node == Node::Folder) || path::name(file) == ".git" {
            return Ok(false);
        }
        let tracked = self.tracked.get_or_init(|| index::tracked_paths(&self.repo)).as_ref().map_err(Clone::clone)?;
        let name = path::relative(self.root(), file);
        let below = format!("{name}/");
        let next_below = tracked.get(tracked.partition_point(|path| *path < below));
        Ok(tracked.binary_search(&name).is_err() && !next_below.is_some_and(|path| path.starts_with(&below)))
    }
}
