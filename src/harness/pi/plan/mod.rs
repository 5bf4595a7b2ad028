//! The edits that make pi's request smaller. They never change a file that a package update would overwrite.

mod filter;
mod skills;
mod tools;

use super::owners::Installed;
use super::setup::Pi;
use crate::harness::Loader;
use crate::model::{Lever, Owner, Parts, Request, Stack};

pub fn levers(
    pi: &Pi,
    loader: &mut Loader,
    stack: &Stack,
    installed: &Installed,
    request: &Request,
    claims: &[(Owner, Parts)],
) -> Vec<Lever> {
    let mut levers = skills::levers(loader, stack, installed, request);
    levers.extend(tools::of_servers(installed, request, claims));
    levers.extend(tools::of_extensions(loader, installed, request, claims));
    levers.extend(tools::by_flag(pi, request, claims));
    levers
}
