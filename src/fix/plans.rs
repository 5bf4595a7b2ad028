//! Turns the steps of a plan into edits on the real bytes of files.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Workspace, sections, settings};
use crate::budget::plan::Step;
use crate::model::{Adjustment, Edit, Fix};
use crate::phrase;

/// Gives each step its fix. A step's edit to a settings file includes the edits of earlier steps, and so replaces them.
pub fn add(steps: &mut [Step], workspace: &Workspace) {
    let mut settings = FxHashMap::default();
    for step in steps {
        let mut edits = Vec::new();
        for adjustment in &step.adjustments {
            if let Adjustment::Move { file, heading, spans, to, pointer, .. } = adjustment
                && let Some(file) = workspace.read(file)
            {
                let copies = sections::copies(&file, workspace);
                edits.extend(sections::move_out(&file, &copies, heading.clone(), spans, to, pointer));
            }
            let Some(edit) = edit(adjustment, &mut settings, workspace) else { continue };
            if matches!(adjustment, Adjustment::Setting { .. }) {
                edits.retain(|earlier: &Edit| earlier.path() != edit.path());
            }
            edits.push(edit);
        }
        let files: Vec<_> = edits.iter().map(|edit| workspace.show(edit.path())).unique().collect();
        let title = match (step.skills.len(), step.adjustments.first()) {
            (0, Some(Adjustment::Lines { .. })) => format!("Delete text from {}", phrase::some_of(&files, 3)),
            (_, Some(Adjustment::Move { to, .. })) => format!("Move {} to {}", step.what, workspace.show(to)),
            _ => format!("Remove {}", step.what),
        };
        step.fix = (!edits.is_empty()).then(|| Fix::not_safe(title, edits));
    }
}

/// `settings` has each settings file's text after the earlier edits.
fn edit(adjustment: &Adjustment, settings: &mut FxHashMap<String, String>, workspace: &Workspace) -> Option<Edit> {
    match adjustment {
        Adjustment::Lines { file, lines, text } => {
            let file = workspace.read(file)?;
            let line = if text.is_empty() { String::new() } else { format!("{text}\n") };
            Some(file.replace(file.lines(lines.clone()), &line))
        }
        Adjustment::Setting { file, keys, value } => {
            let original = if workspace.disk.exists(file) { Some(workspace.read(file)?) } else { None };
            let first = || original.as_ref().map_or("{}\n", |file| file.text()).to_owned();
            let text = settings.entry(file.clone()).or_insert_with(first);
            *text = settings::set(text, keys, value)?;
            Some(match original {
                Some(original) => original.rewrite(text),
                None => Edit::Create { path: workspace.disk.destination(file), text: text.clone() },
            })
        }
        Adjustment::Flag { .. } | Adjustment::Move { .. } => None,
    }
}
