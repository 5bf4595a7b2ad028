//! Decides whether Codex trusts a project's config, and whether it refuses the project's instructions.

use super::config::Config;
use super::layer::{Layer, Setting};
use super::root;
use crate::model::{Cause, Decider, Scope, Skip, Trust};
use crate::platform::path;
use crate::source::Disk;

/// Trust for the `.codex` in `folder`. The folder's own entry decides, then the project root's, then the git root's.
pub fn of_layer(disk: &Disk, config: &Config, cwd: &str, folder: &str) -> Trust {
    let (chain, git_root) = (root::for_config(disk, config, cwd), root::of_git(disk, cwd));
    let mut voters = [folder, chain.folders[0]].into_iter().chain(git_root.as_deref());
    let stored = voters.find_map(|voter| entry(disk, config.users_layers(), voter));
    stored.unwrap_or_else(|| Trust {
        trusted: false,
        decided_by: Decider::Undecided,
        reason: "no trust_level is stored. Interactive codex would ask you; `codex exec` skips the project's config"
            .to_owned(),
        place: None,
    })
}

/// Finds an `untrusted` entry, which blocks the project's instructions. With no entry at all, Codex skips only the
/// project's config.
pub fn refusal(disk: &Disk, config: &Config, cwd: &str) -> Option<Trust> {
    let stored = |folder: &str| entry(disk, config.layers.iter(), folder);
    stored(cwd).or_else(|| stored(&root::of_git(disk, cwd)?)).filter(|trust| !trust.trusted)
}

pub fn assumed(trusted: bool) -> Trust {
    let reason = if trusted { "--trust" } else { "assumption" };
    Trust { trusted, decided_by: Decider::Flag, reason: reason.to_owned(), place: None }
}

pub fn how_to_grant(decided_by: Decider) -> &'static str {
    if decided_by != Decider::Undecided {
        return "Set `trust_level = \"trusted\"` in that entry.";
    }
    "Start codex here and trust the folder, or add `[projects.'PATH']` and `trust_level = \"trusted\"` to \
     ~/.codex/config.toml. PATH must be the repository itself, not a folder above it."
}

/// The skip reason and fix for a file that does not load because the project is not trusted.
pub fn withholds(trust: &Trust, reason: &str) -> Skip {
    Skip::new(Cause::Untrusted, reason, how_to_grant(trust.decided_by)).by(trust.place.clone())
}

fn entry<'a>(disk: &Disk, layers: impl DoubleEndedIterator<Item = &'a Layer>, folder: &str) -> Option<Trust> {
    let level_in = |projects: Setting<'a>| {
        let in_other_case = || projects.members().into_iter().find(|(key, _)| path::equal(key, folder));
        projects.get(folder).or_else(|| Some(in_other_case()?.1))?.get("trust_level")
    };
    let level = layers.rev().filter_map(|layer| layer.get("projects")).find_map(level_in)?;
    Some(Trust {
        trusted: level.text() == Some("trusted"),
        decided_by: if level.layer.scope == Scope::Flag { Decider::Flag } else { Decider::Stored },
        reason: format!("the trust_level of {}", disk.repo.show_whole(folder)),
        place: level.place(),
    })
}
