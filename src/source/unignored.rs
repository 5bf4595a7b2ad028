//! The working tree without what git ignores, worked out with no git and nothing from the home folder.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::real::Real;
use super::{Child, Layer, Node, ReadError, index};
use crate::limits;
use crate::memo::Memo;
use crate::model::Document;
use crate::platform::path;

/// The rules in force in one folder, innermost first.
#[derive(Clone, Default)]
struct Rules {
    matchers: Vec<Arc<Gitignore>>,
    /// The folder is itself ignored, and visible only for the tracked files in it.
    all_ignored: bool,
}

impl Rules {
    fn ignore(&self, file: &str, is_folder: bool) -> bool {
        let verdict =
            || self.matchers.iter().map(|matcher| matcher.matched(file, is_folder)).find(|found| !found.is_none());
        self.all_ignored || verdict().is_some_and(|found| found.is_ignore())
    }

    fn add(&mut self, folder: &str, ignore_file: &str) -> Result<(), ReadError> {
        if Real.node(ignore_file) != Some(Node::File) {
            return Ok(());
        }
        let unusable = |cause: String| ReadError::IgnoreRules(cause);
        let text = Document::decode(&Real.bytes(ignore_file).map_err(|error| unusable(error.to_string()))?).text;
        if text.lines().count() > limits::IGNORE_LINES {
            return Err(unusable(format!("it is over the limit of {} lines", limits::IGNORE_LINES)));
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.lines() {
            // As in git, a malformed line matches nothing.
            let _ = builder.add_line(None, &line.replace('{', r"\{").replace('}', r"\}"));
        }
        self.matchers
            .insert(0, Arc::new(builder.build().map_err(|_| unusable("its patterns are too costly".to_owned()))?));
        Ok(())
    }
}

pub struct Unignored {
    root: String,
    /// Whether submodules and nested clones show their files.
    with_nested: bool,
    rules: Memo<Result<Rules, ReadError>>,
    tracked: OnceLock<BTreeSet<String>>,
    listings: Memo<Result<Arc<[Child]>, ReadError>>,
}

impl Unignored {
    pub fn new(root: &str, with_nested: bool) -> Self {
        Self {
            root: root.to_owned(),
            with_nested,
            rules: Memo::default(),
            tracked: OnceLock::new(),
            listings: Memo::default(),
        }
    }

    fn rules(&self, folder: &str) -> Result<Rules, ReadError> {
        self.rules.get(folder, || {
            let mut rules = Rules::default();
            if folder.len() > self.root.len() {
                rules = self.rules(path::parent(folder))?;
                rules.all_ignored = rules.ignore(folder, true);
            } else {
                rules.add(folder, &path::join(&index::common_folder(folder), "info/exclude"))?;
            }
            rules.add(folder, &path::join(folder, ".gitignore"))?;
            Ok(rules)
        })
    }

    /// Git ignores only what it does not track.
    fn hides_under(&self, rules: &Rules, file: &str, node: Node) -> bool {
        if !rules.ignore(file, node == Node::Folder) || path::name(file) == ".git" {
            return false;
        }
        let tracked = self.tracked.get_or_init(|| index::tracked_paths(&self.root));
        let name = path::relative(&self.root, file);
        let below = format!("{name}/");
        !tracked.contains(&name) && !tracked.range(below.clone()..).next().is_some_and(|next| next.starts_with(&below))
    }

    pub fn hides(&self, file: &str, node: Node) -> bool {
        self.rules(path::parent(file)).is_ok_and(|rules| self.hides_under(&rules, file, node))
    }
}

impl Layer for Unignored {
    /// Goes by the listing, so that letter case counts on every file system.
    fn node(&self, file: &str) -> Option<Node> {
        let folder = path::parent(file);
        let children = self.listings.get(folder, || self.children(folder).map(Arc::from)).ok()?;
        let index = children.binary_search_by(|child| child.name.as_str().cmp(path::name(file))).ok()?;
        Some(children[index].node)
    }

    fn link_target(&self, link: &str) -> Option<String> {
        Real.link_target(link)
    }

    fn children(&self, folder: &str) -> Result<Vec<Child>, ReadError> {
        let mut children = Real.children(folder)?;
        if !self.with_nested && folder != self.root && children.iter().any(|child| child.name == ".git") {
            return Ok(Vec::new());
        }
        let rules = self.rules(folder)?;
        children.retain(|child| !self.hides_under(&rules, &path::join(folder, &child.name), child.node));
        Ok(children)
    }

    fn bytes(&self, file: &str) -> Result<Vec<u8>, ReadError> {
        Real.bytes(file)
    }
}
