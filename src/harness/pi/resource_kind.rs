//! The four kinds of resource, and the files of each that a path stands for.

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

    /// Its key in settings and manifests, and the name of its usual folder.
    pub fn key(self) -> &'static str {
        match self {
            Self::Extensions => "extensions",
            Self::Skills => "skills",
            Self::Prompts => "prompts",
            Self::Themes => "themes",
        }
    }

    /// Prompts and themes are taken from below a folder only when something names that folder.
    pub fn want(self, named: bool) -> Want {
        match self {
            Self::Extensions => Want::Extensions,
            Self::Skills => Want::Skills,
            Self::Prompts => Want::Files { ending: ".md", deep: named },
            Self::Themes => Want::Files { ending: ".json", deep: named },
        }
    }
}

/// A file stands for itself, a folder for what a scan finds in it.
pub fn files_at(loader: &mut Loader, target: &str, resource: Resource, scope: Scope) -> Vec<String> {
    if !loader.spend(1, || Location::file(target)) {
        return Vec::new();
    }
    match loader.disk.kind(target) {
        Kind::File => vec![target.to_owned()],
        _ => scan(loader, target, resource.want(true), scope),
    }
}
