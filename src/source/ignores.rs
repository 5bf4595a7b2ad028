//! What git ignores in the working tree, worked out without running git.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use super::gitignore::Gitignore;
use super::real::Real;
use super::{Layer, Node, ReadError, index, names, read_text};
use crate::limits;
use crate::memo::Memo;
use crate::platform::{self, path};
use crate::repo::Repo;

/// The cost of parsing one byte, counted against the work limit. It is high because parsed patterns stay in memory.
const STEPS_PER_PARSED_BYTE: usize = 100;
const STEPS_PER_PARSED_LINE: usize = 500;

type Parsed = Result<Arc<Gitignore>, ReadError>;

/// The ignore rules that apply in one folder.
#[derive(Clone, Default)]
pub struct Rules {
    /// The ignore files, outermost first, each with the depth of its folder below the root.
    files: Vec<(usize, Arc<Gitignore>)>,
    depth: usize,
    /// Whether the folder itself is ignored. It is then visible only because it contains tracked files.
    all_ignored: bool,
}

#[derive(Default)]
pub struct Ignores {
    /// The repository, with the symlinks in its root path resolved.
    repo: Repo,
    with_user_files: bool,
    rules: Memo<Result<Rules, ReadError>>,
    /// Keyed by the file's text, because a monorepo has many copies of the same file.
    parsed: Memo<Arc<OnceLock<Parsed>>>,
    steps: AtomicUsize,
    tracked: OnceLock<Result<Vec<String>, ReadError>>,
}

impl Ignores {
    pub fn new(repo: Repo) -> Self {
        Self { repo, ..Self::default() }
    }

    /// Also applies the user's global ignore files.
    pub fn with_user_files(self) -> Self {
        Self { with_user_files: true, ..self }
    }

    pub fn root(&self) -> &str {
        &self.repo.root
    }

    pub fn rules(&self, folder: &str) -> Result<Rules, ReadError> {
        self.rules.get(folder, || {
            let mut rules = Rules::default();
            if folder.len() > self.root().len() {
                rules = self.rules(path::parent(folder))?;
                rules.all_ignored = self.match_path(&rules, folder, true)?;
                rules.depth += 1;
            } else {
                let mut files = if self.with_user_files { user_files(&self.repo) } else { Vec::new() };
                files.push(path::join(&index::common_folder(&self.repo), "info/exclude"));
                // Git follows a link here, though not one named `.gitignore`.
                for file in files.iter().filter(|file| std::path::Path::new(file).is_file()) {
                    rules.files.push((0, self.read(file)?));
                }
            }
            let file = path::join(folder, ".gitignore");
            if !rules.all_ignored && Real.node(&file) == Ok(Some(Node::File)) {
                rules.files.push((rules.depth, self.read(&file)?));
            }
            Ok(rules)
        })
    }

    fn read(&self, file: &str) -> Parsed {
        let unusable = |cause: String| ReadError::IgnoreRules { file: names::lossy(self.repo.relative(file)), cause };
        self.spend(0)?;
        let text = read_text(file).map_err(|error| unusable(error.to_string()))?;
        self.spend(text.len())?;
        let lines = text.lines().count();
        if lines > limits::IGNORE_LINES {
            return Err(unusable(format!("it is over the limit of {} lines", limits::IGNORE_LINES)));
        }
        let parse = || {
            self.spend(text.len() * STEPS_PER_PARSED_BYTE + lines * STEPS_PER_PARSED_LINE)?;
            Ok(Arc::new(Gitignore::parse(&text)))
        };
        self.parsed.get(&text, Arc::default).get_or_init(parse).clone()
    }

    fn spend(&self, steps: usize) -> Result<(), ReadError> {
        let spent = self.steps.fetch_add(steps, Ordering::Relaxed) + steps;
        if spent > limits::IGNORE_STEPS { Err(ReadError::TooManyIgnoreRules) } else { Ok(()) }
    }

    /// Whether the ignore rules of a path's folder match the path, even if git tracks it.
    pub fn match_path(&self, rules: &Rules, file: &str, is_folder: bool) -> Result<bool, ReadError> {
        if rules.all_ignored || rules.files.is_empty() {
            return Ok(rules.all_ignored);
        }
        let names: Vec<_> =
            file[self.root().len()..].split(std::path::is_separator).filter(|name| !name.is_empty()).collect();
        let steps = Cell::new(0);
        let verdict =
            rules.files.iter().rev().find_map(|(depth, file)| file.verdict(&names[*depth..], is_folder, &steps));
        if steps.get() > limits::IGNORE_STEPS_PER_PATH {
            self.spend(steps.get() - limits::IGNORE_STEPS_PER_PATH)?;
        }
        Ok(verdict == Some(true))
    }

    pub fn hide(&self, file: &str, node: Node) -> Result<bool, ReadError> {
        self.hide_under(&self.rules(path::parent(file))?, file, node)
    }

    /// Whether git ignores the path: the rules match it, and git does not track it.
    pub fn hide_under(&self, rules: &Rules, file: &str, node: Node) -> Result<bool, ReadError> {
        if !self.match_path(rules, file, node == Node::Folder)? || path::name(file) == ".git" {
            return Ok(false);
        }
        Ok(!self.tracks(file)?)
    }

    /// Whether git tracks this file, or any file in this folder.
    pub fn tracks(&self, file: &str) -> Result<bool, ReadError> {
        let (tracked, name) = (self.tracked()?, path::relative(self.root(), file));
        let below = format!("{name}/");
        let next_below = tracked.get(tracked.partition_point(|path| *path < below));
        Ok(tracked.binary_search(&name).is_ok() || next_below.is_some_and(|path| path.starts_with(&below)))
    }

    /// Whether the file is known not to be in git. Without an index, as in an unpacked archive, nothing is known.
    pub fn is_untracked(&self, file: &str) -> bool {
        self.tracked().is_ok_and(|tracked| !tracked.is_empty()) && self.tracks(file) == Ok(false)
    }

    fn tracked(&self) -> Result<&Vec<String>, ReadError> {
        self.tracked.get_or_init(|| index::tracked_paths(&self.repo)).as_ref().map_err(Clone::clone)
    }
}

/// The limit on how many git config files are read, because includes can form a loop.
const MAX_CONFIGS: usize = 32;

/// The user's global ignore files, as git's `core.excludesFile` names them.
/// Conditional includes are always followed, so a file that might be ignored is treated as ignored.
fn user_files(repo: &Repo) -> Vec<String> {
    let home = platform::shell_home();
    let in_home = |name: &str| home.as_ref().map(|home| path::join(home, name));
    let git_folder =
        platform::variable("XDG_CONFIG_HOME").map(|base| path::join(&base, "git")).or_else(|| in_home(".config/git"));
    let in_git_folder = |name: &str| git_folder.as_ref().map(|folder| path::join(folder, name));

    let mut configs = match platform::variable("GIT_CONFIG_GLOBAL") {
        Some(named) => vec![named],
        None => in_git_folder("config").into_iter().chain(in_home(".gitconfig")).collect(),
    };
    configs.push(path::join(&index::common_folder(repo), "config"));
    // Git uses the default file only when no setting names another. We always read it, because treating more files as
    // private is safer.
    let mut files = Vec::from_iter(in_git_folder("ignore"));
    for _ in 0..MAX_CONFIGS {
        let Some(config) = configs.pop() else { break };
        for (key, value) in settings(&read_text(&config).unwrap_or_default()) {
            let value = path::expand(&value, home.as_deref());
            match key.as_str() {
                "core.excludesfile" => files.push(path::resolve(&repo.root, &value)),
                "include.path" | "includeif.path" => configs.push(path::resolve(path::parent(&config), &value)),
                _ => {}
            }
        }
    }
    files
}

/// The settings in a git config file, as pairs of a lower-case `section.name` and its value. Subsections are left out.
fn settings(config: &str) -> Vec<(String, String)> {
    let (mut settings, mut section) = (Vec::new(), "");
    for mut line in config.lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|line| line.rsplit_once(']')) {
            (section, line) = (header.split_whitespace().next().unwrap_or_default(), rest);
        }
        let Some((name, value)) = line.split_once('=') else { continue };
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => value.split(['#', ';']).next().map(str::trim),
        };
        let key = format!("{section}.{}", name.trim()).to_ascii_lowercase();
        settings.push((key, value.unwrap_or_default().replace(r"\\", r"\")));
    }
    settings
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    const SYNTAX: &[&str] = &[
        "a",
        "b",
        "é",
        "/",
        "/",
        "*",
        "/**",
        "**/",
        "?",
        "[a-b]",
        "[!a]",
        "[]a]",
        "[b-a]",
        "[[:alpha:]]",
        "[",
        "\\",
        "!",
        "#",
        " ",
        "{a,b}",
        "\n",
        "\n!",
        "\r\n",
    ];
    const PATHS: &[&str] =
        &["a", "b", "ab", "é", "a ", "!a", "#", "]", "{a,b}", "a/a", "a/b", "b/ab", "a/b/a", "b/a/a/b"];

    proptest! {
        #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..crate::testing::seeded(4) })]

        #[test]
        fn git_ignores_the_same_paths(
            files in prop::collection::vec(prop::collection::vec(prop::sample::select(SYNTAX), 1..6), 500),
        ) {
            let folder = tempfile::tempdir().unwrap();
            let root = path::from_os(folder.path());
            // Git reads `a**/` as `a` and a `**/` in some releases, and as `a*/` in others.
            let texts = files.iter().map(|pieces| pieces.concat() + "\n");
            let is_glued = |text: &String| text.match_indices("**").any(|(at, _)| at > 0 && !text[..at].ends_with('/'));
            let mut asked = Vec::new();
            for (number, text) in texts.filter(|text| !is_glued(text)).enumerate() {
                fs::create_dir(format!("{root}/{number}")).unwrap();
                fs::write(format!("{root}/{number}/.gitignore"), &text).unwrap();
                asked.extend(PATHS.iter().map(|name| (format!("{number}/{name}"), text.clone())));
            }
            fs::write(format!("{root}/asked"), asked.iter().flat_map(|(name, _)| [name, "\0"]).collect::<String>()).unwrap();
            let git = |arguments: &[&str]| {
                let mut command = Command::new("git");
                command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(&root).args(arguments);
                command.stdin(fs::File::open(format!("{root}/asked")).unwrap()).output().unwrap().stdout
            };
            git(&["init", "-q"]);
            let answer = String::from_utf8(git(&["-c", "core.ignoreCase=false", "check-ignore", "-z", "--stdin"])).unwrap();
            let theirs: std::collections::HashSet<_> = answer.split('\0').collect();
            assert!(theirs.len() > 100);
            let ignores = Ignores::new(Repo::around(&root, None));
            for (name, text) in &asked {
                let file = path::join(&root, name);
                assert_eq!(ignores.hide(&file, Node::File), Ok(theirs.contains(&**name)), "{text:?} on {name}");
            }
        }
    }
}
