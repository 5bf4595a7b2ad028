//! The cuts that disable a whole plugin. A plugin's files are never edited, because an update would undo the edit.

use super::cuts::{Cut, Harm, Subject};
use crate::budget::tree::NodeKind;
use crate::model::{Lever, LeverKind, OwnerKind, Parts, SectionKind};
use crate::phrase;

pub fn cuts(subject: &Subject) -> Vec<Cut> {
    let sections = &subject.counted.request.sections;
    // If a plugin's prompt or style is disabled, the user's or the agent's own text takes its place.
    let replacing: Vec<_> =
        sections.iter().filter(|it| matches!(it.kind, SectionKind::System | SectionKind::Append)).collect();
    let mut cuts = Vec::new();
    for share in subject.owners.iter().filter(|share| share.owner.kind == OwnerKind::Plugin) {
        let Some(plugin) = subject.stack.inputs.plugins.iter().find(|plugin| plugin.name == share.owner.name) else {
            continue;
        };
        let spans: Vec<_> = share.nodes.iter().filter_map(|node| node.span.clone()).collect();
        let what = match share.nodes.iter().filter(|node| node.kind == NodeKind::Skill).count() {
            0 => format!("the plugin {}", plugin.name),
            skills => format!("the plugin {}, with {}", plugin.name, phrase::count(skills, "skill")),
        };
        let lever = Lever {
            edits: plugin.edits.clone(),
            is_estimate: replacing.iter().any(|section| spans.contains(&section.span)),
            ..Lever::new(LeverKind::RemovesTools, &what, &plugin.advice, Parts { spans, tools: Vec::new() })
        };
        cuts.push(Cut::new(lever, Harm::Tools, &share.owner));
    }
    cuts
}
