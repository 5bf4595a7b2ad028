//! Answers an editor's questions about one repository, with its unsaved buffers in place of the files.
//!
//! Nothing is kept from one question to the next, so an answer is never stale and memory does not grow.

pub mod answers;
mod reach;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::check::{self, Input};
use super::disclosure::{Audience, disclose};
use super::launch::{self, Choice};
use super::patch::{self, Purpose};
use crate::config;
use crate::model::{Content, Finding, Fix, Location};
use crate::platform::path;
use crate::repo::Repo;
use crate::report::Report;
use crate::source::{Changes, Disk, Kind, Watch};

const BOM: &str = "\u{feff}";

/// The repository and the paths of a file that the editor names.
#[derive(Clone)]
pub struct Place {
    pub repo: Repo,
    /// The file's path below the repository's root. Its last part may be a symlink.
    pub path: String,
    /// The file's path with all symlinks resolved.
    pub real: String,
}

impl Place {
    /// The file need not exist. Outside git, the root is the editor's workspace folder, or else the file's folder.
    pub fn of(file: &str, workspaces: &[String]) -> Result<Self> {
        let folder = path::ancestors(file).skip(1).find(|above| Path::new(above).is_dir()).unwrap_or(file);
        let (mut repo, real_folder) = launch::locate(folder.as_ref())?;
        let path = path::resolve(&real_folder, &format!("./{}", path::relative(folder, file)));
        if !repo.is_repository {
            let mut around = workspaces.iter().filter_map(|folder| Some(launch::locate(folder.as_ref()).ok()?.0));
            repo = around.find(|around| around.is_project && around.contains(&path)).unwrap_or(repo);
        }
        Ok(Self { real: Disk::open(&repo).destination(&path), repo, path })
    }
}

pub struct Unsaved<'a> {
    pub place: &'a Place,
    pub text: &'a str,
    /// Whether the user has changed the buffer since it was opened or saved.
    pub is_edited: bool,
}

pub struct Project<'a> {
    repo: Repo,
    /// The open files that `check` can see. It does not see those that git ignores.
    checked: Vec<&'a Place>,
    checked_changes: Arc<Changes>,
    /// All of this user's files, with every open buffer in place of its file.
    machine: Disk,
}

impl<'a> Project<'a> {
    pub fn new(repo: &Repo, buffers: &[Unsaved<'a>]) -> Self {
        let (machine, shared) = (Disk::open(repo), Disk::shared(repo));
        let (mut checked, mut checked_changes, mut changes) = (Vec::new(), Changes::default(), Changes::default());
        for buffer in buffers {
            let (Place { path, real, .. }, content) = (buffer.place, content_when_saved(buffer, &machine));
            let is_shared = |file: &str| match machine.exists(file) {
                true => shared.exists(file),
                false => shared.git_ignores(file) == Ok(false),
            };
            if repo.is_project && (is_shared(path) || shared.is_link(path)) {
                checked.push(buffer.place);
            }
            if content.is_some() && is_shared(real) {
                checked_changes.set(real, content.clone());
            }
            if content.is_some() {
                changes.set(real, content);
            }
        }
        let (checked_changes, machine) = (Arc::new(checked_changes), machine.edited(&Arc::new(changes)));
        Self { repo: repo.clone(), checked, checked_changes, machine }
    }

    /// The result of `check` for the open files. `None` if `check` does not cover any of them.
    pub fn check(&self, choice: &Choice, watch: &Arc<Watch>) -> Result<Option<Report>> {
        let is_known = |place: &&Place| self.is_config(place) || self.is_for_agents(place);
        // Outside git the root can be a huge folder, such as Downloads. Search it only if a config or an agent's file
        // is open.
        if self.checked.is_empty() || !self.repo.is_repository && !self.checked.iter().any(is_known) {
            return Ok(None);
        }
        let report = self.run_check(choice, self.shared().watched(watch), None)?;
        let is_relevant = !report.files.is_empty() || self.checked.iter().any(|place| self.is_config(place));
        Ok((is_relevant || self.checked.iter().any(|place| watch.has_read(&place.real))).then_some(report))
    }

    /// The verified fixes, safe or unsafe, for one rule's findings on these lines or about the whole file. Each rule's
    /// fixes are verified separately, because the user applies one fix at a time.
    pub fn fixes(&self, choice: &Choice, rule: &str, place: &Place, lines: &RangeInclusive<usize>) -> Result<Vec<Fix>> {
        let is_here = |at: &Location| at.line.is_none_or(|line| lines.contains(&line)) && self.is_same(&at.path, place);
        let is_wanted = |finding: &Finding| finding.rule == rule && finding.locations.iter().any(is_here);
        let report = self.run_check(choice, self.shared(), Some(&is_wanted))?;
        Ok(report.findings.into_iter().filter_map(|finding| finding.patch).collect())
    }

    /// A file's text as it would be saved, which is what the ranges of a fix refer to.
    pub fn text(&self, real: &str) -> Option<String> {
        let Ok(Some(Content::File(bytes))) = self.machine.content(real) else { return None };
        String::from_utf8(bytes.to_vec()).ok()
    }

    pub fn real(&self, file: &str) -> String {
        self.machine.destination(file)
    }

    fn run_check(&self, choice: &Choice, disk: Disk, fixes_for: Option<&dyn Fn(&Finding) -> bool>) -> Result<Report> {
        let patch = fixes_for.map(|_| patch::Options { purpose: Purpose::Print, allows_unsafe: true, root: None });
        let options = check::Options { patch, ..check::Options::default() };
        let paths = self.checked.iter().flat_map(|place| [&place.path, &place.real]);
        let paths = paths.filter(|file| self.repo.contains(file)).cloned().collect();
        let working_tree = Disk::open(&disk.repo).edited(&self.checked_changes);
        let input = Input { disk, working_tree, paths, is_wanted: fixes_for.unwrap_or(&|_| true) };
        let mut report = check::run_on(input, choice, &options)?;
        disclose(&mut report, Audience::User);
        Ok(report)
    }

    fn shared(&self) -> Disk {
        Disk::shared(&Repo { home: None, ..self.repo.clone() }).edited(&self.checked_changes)
    }

    fn is_same(&self, file: &str, place: &Place) -> bool {
        path::equal(&self.real(file), &place.real)
    }

    fn is_config(&self, place: &Place) -> bool {
        path::equal(&place.path, &path::join(&self.repo.root, config::FILE_NAME))
    }
}

/// The content that saving the buffer would write, or `None` if the file on disk should be used. An editor hides a
/// file's byte order mark and encoding, and restores them when it saves. Agents see both.
fn content_when_saved(buffer: &Unsaved, disk: &Disk) -> Option<Content> {
    let saved = disk.read(&buffer.place.real).unwrap_or_default();
    let is_file = matches!(disk.kind(&buffer.place.real), Kind::File | Kind::Missing);
    if !is_file || saved.misencoding.is_some() && !buffer.is_edited {
        return None;
    }
    let mark = if saved.had_bom && !buffer.text.starts_with(BOM) { BOM } else { "" };
    Some(Content::File([mark, buffer.text].concat().into_bytes().into()))
}
