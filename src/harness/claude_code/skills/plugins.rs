//! The entries that plugins add to the skill list.

use super::discover::Candidate;
use super::listing::Summary;
use crate::harness::Loader;
use crate::harness::claude_code::launch::Launch;
use crate::harness::claude_code::plugins::Part;
use crate::harness::claude_code::plugins::installed::Installed;
use crate::platform::path;

/// Returns the commands of all plugins, followed by the skills of all plugins.
pub fn find(launch: &Launch, loader: &mut Loader) -> Vec<Candidate> {
    let mut found = Vec::new();
    for installed in &launch.plugins {
        for part in &installed.commands {
            let is_command = !path::name(&part.file).eq_ignore_ascii_case("SKILL.md");
            let summary = part.description.as_ref().map(|description| {
                let own = loader.peek(&part.file).map(|document| Summary::of(&document));
                Summary::described(description, own.as_deref())
            });
            found.push(Candidate { is_command, summary, ..candidate(installed, part) });
        }
    }
    for installed in &launch.plugins {
        found.extend(installed.skills.iter().map(|part| candidate(installed, part)));
    }
    found
}

pub fn candidate(installed: &Installed, part: &Part) -> Candidate {
    Candidate {
        file: part.file.clone(),
        name: installed.prefixed(&part.name),
        scope: installed.scope,
        is_command: false,
        off: installed.off.clone(),
        note_columns: 0,
        plugin: Some(installed.plugin.name.clone()),
        summary: None,
    }
}
