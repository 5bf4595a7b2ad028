//! The open buffers of one repository, and the editor's names for that repository's files.

use std::collections::BTreeMap;

use lsp_types::Url;

use super::buffer::Buffer;
use super::uri;
use crate::engine::editor::Project;
use crate::platform::{Style, path};
use crate::repo::Repo;

pub struct Workspace<'a> {
    pub repo: &'a Repo,
    pub buffers: Vec<(&'a Url, &'a Buffer)>,
    pub project: Project<'a>,
}

impl<'a> Workspace<'a> {
    pub fn new(repo: &'a Repo, all: &'a BTreeMap<Url, Buffer>) -> Self {
        let mut buffers: Vec<_> = all.iter().filter(|(_, buffer)| buffer.place.repo.root == repo.root).collect();
        // A file can be open twice, through a link. The last buffer wins, and that should be the edited one.
        buffers.sort_by_key(|(_, buffer)| buffer.is_edited);
        let unsaved: Vec<_> = buffers.iter().map(|(_, buffer)| buffer.unsaved()).collect();
        Self { repo, project: Project::new(repo, &unsaved), buffers }
    }

    /// The buffers that show this file, under any of its names. The buffer whose text is checked comes first.
    pub fn buffers_of(&self, file: &str) -> Vec<(&'a Url, &'a Buffer)> {
        let real = self.project.real(file);
        self.buffers.iter().rev().filter(|(_, buffer)| path::equal(&buffer.place.real, &real)).copied().collect()
    }

    /// The file's URI as the editor spells it. The editor may have opened the repository through a link, and would
    /// treat another spelling as another file.
    pub fn uri(&self, file: &str) -> Option<Url> {
        if let Some((uri, _)) = self.buffers.iter().find(|(_, buffer)| path::equal(&buffer.place.path, file)) {
            return Some((*uri).clone());
        }
        let named_root = self.buffers.iter().find_map(|(_, buffer)| {
            let inside = self.repo.relative(&buffer.place.path);
            let root = path::ancestors(&buffer.named).nth(inside.split('/').count())?;
            path::equal(&self.project.real(root), &self.project.real(&self.repo.root)).then_some(root)
        });
        let root = named_root.unwrap_or(&self.repo.root);
        uri::from_path(Style::NATIVE, &path::resolve(root, &format!("./{}", self.repo.relative(file))))
    }
}
