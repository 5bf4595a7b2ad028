//! What a repository can make Claude Code run, install, redirect or permit.
//!
//! `claude -p` never asks about trust, and obeys much of a project all the same: that counts as needing no trust.

mod hooks;
mod keys;
mod mcp;
mod permissions;
mod report;
mod resources;
mod variables;

use super::{layout, settings};
use crate::harness::Loader;
use crate::platform::path;

/// Only the working directory's own files: each folder above it that has any is surveyed too.
pub fn find(loader: &mut Loader) {
    let has_servers = mcp::project_servers(loader, &path::join(loader.cwd, mcp::FILE));
    for name in ["settings.json", "settings.local.json"] {
        if let Some(json) = settings::read_object(loader, &layout::inside(loader.cwd, name)) {
            keys::find(loader, &json, has_servers);
        }
    }
    resources::find(loader);
}
