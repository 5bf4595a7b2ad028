//! The edits that make pi's request smaller. None touches a file that an update would overwrite.

mod filter;
mod skills;
mod tools;

use super::owners::Installed;
use super::setup::Pi;
use crate::harness::Loader;
use crate::model::{Lever, Loadout, Owner, Parts, Request};

pub fn levers(
    pi: &Pi,
    loader: &mut Loader,
    loadout: &Loadout,
    installed: &Installed,
    request: &Request,
    claims: &[(Owner, Parts)],
) -> Vec<Lever> {
    let mut levers = skills::levers(loader, loadout, installed, request);
    levers.extend(tools::of_servers(installed, request, claims));
    levers.extend(tools::of_extensions(loader, installed, request, claims));
    levers.extend(tools::by_flag(pi, request, claims));
    levers
}
