//! The four kinds of resource, and how to find the files of each kind at a path.

use super::scan::{Want, scan};
use crate::harness::Loader;
use crate::model::{Location, Scope};
use crate::source::Kind;

#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    Extensions,
    Skills,
    Prompts,
    Themes,
}

impl Resource {
    pub const ALL: [Self; 4] = [Self::Extensions, Self::Skills, Self::Prompts, Self::Themes];

    /// Its key in settings and manifests, which is also the name of its default folder.
    pub fn key(self) -> &'static str {
        match self {
            Self::Extensions => "extensions",
            Self::Skills => "skills",
            Self::Prompts => "prompts",
            Self::Themes => "themes",
        }
    }

    /// pi searches subfolders for prompts and themes only if a setting or a package names the folder.
    pub fn want(self, named: bool) -> Want {
        match self {
            Self::Extensions => Want::Extensions,
            Self::Skills => Want::Skills,
            Self::Prompts => Want::Files { ending: ".md", deep: named },
            Self::Themes => Want::Files { ending: ".json", deep: named },
        }
    }
}

/// The resource files at `target`: the file itself, or what a scan finds in the folder.
pub fn files_at(loader: &mut Loader, target: &str, resource: Resource, scope: Scope) -> Vec<String> {
    if !loader.spend(1, || Location::file(target)) {
        return Vec::new();
    }
    match loader.disk.kind(target) {
        Kind::File => vec![target.to_owned()],
        _ => scan(loader, target, resource.want(true), scope),
    }
}
