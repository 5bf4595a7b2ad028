//! What a repository can make pi run, install, redirect or replace.

mod dotenv;
pub mod installable;
mod keys;
mod mcp;
mod npmrc;
mod resources;
mod switched_off;

use super::packages;
use super::settings::Scopes;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;

/// Finds the capabilities that apply to every user.
pub fn find(pi: &Pi, loader: &mut Loader) {
    let mut scopes = Scopes { global: None, project: None };
    scopes.add_project(pi, loader);
    let packages = packages::resolve(pi, loader, &scopes);
    for settings in scopes.iter() {
        keys::find(loader, settings);
        npmrc::for_project_packages(loader, settings);
        if pi.has(Feature::BuiltInExtensions) {
            mcp::project_servers(loader, settings);
        }
    }
    resources::find(pi, loader, &scopes, &packages);
}

/// Finds the capabilities that depend on this user's install, packages and extensions.
pub fn find_for_user(pi: &Pi, clone: &mut Loader, machine: &mut Loader) {
    dotenv::find(pi, clone);
    npmrc::for_update_check(pi, clone, machine);
    mcp::shared_servers(pi, clone, machine);
    switched_off::find(pi, clone, machine);
}

pub fn is_side_file(name: &str) -> bool {
    dotenv::NAMES.iter().chain(&[npmrc::NAME, mcp::SHARED]).any(|known| known.eq_ignore_ascii_case(name))
}
