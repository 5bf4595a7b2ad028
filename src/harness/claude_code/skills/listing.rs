//! Fits the skill list into its budget. Every name is kept, and each description is kept if it still fits.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::launch::Launch;
use crate::harness::claude_code::profile::skill_line;
use crate::model::{Cut, Document, Entry, Excerpt, Skill};
use crate::phrase;

/// The bundled skills, each with the width of its description. They use the budget before the user's skills do.
const BUNDLED: [(&str, usize); 13] = [
    ("dataviz", 1436),
    ("update-config", 690),
    ("keybindings-help", 228),
    ("code-review", 1060),
    ("simplify", 176),
    ("fewer-permission-prompts", 163),
    ("loop", 336),
    ("claude-api", 1170),
    ("workflow-authoring", 230),
    ("run", 361),
    ("plugin-authoring", 255),
    ("init", 0),
    ("security-review", 0),
];

/// Built-in slash commands. They are not in the list, but a skill's alias cannot use their names.
const TYPED: &str = "add-dir agents clear compact config context cost doctor exit export help hooks ide login logout mcp \
    memory model permissions plan plugin resume review rewind skills status statusline tasks theme usage";

const BUDGET_FRACTION: f64 = 0.01;

pub struct Listed {
    pub entry: Entry,
    pub alias: Option<String>,
    /// Whether the description is longer than the limit for one skill.
    pub is_cut: bool,
    /// The width of the note that Claude Code adds to the description.
    pub note_columns: usize,
}

impl Listed {
    fn name(&self) -> &str {
        self.entry.skill.as_ref().map_or("", |skill| &skill.name)
    }

    fn description(&self) -> &str {
        self.entry.skill.as_ref().map_or("", |skill| &skill.description)
    }
}

pub fn is_bundled(name: &str) -> bool {
    BUNDLED.iter().any(|(bundled, _)| *bundled == name)
}

pub fn drop_claimed_aliases<'a>(listed: &mut [Listed], names: impl Iterator<Item = &'a str>) {
    if listed.iter().all(|skill| skill.alias.is_none()) {
        return;
    }
    let own = BUNDLED.iter().map(|(name, _)| *name).chain(TYPED.split_whitespace());
    let mut claimed: FxHashSet<String> = names.chain(own).map(str::to_owned).collect();
    for skill in listed {
        skill.alias.take_if(|alias| !claimed.insert(alias.clone()));
    }
}

/// `most` is the length limit for one description. `is_off` says whether `skillOverrides` removes a name.
pub fn add(listed: Vec<Listed>, most: usize, is_off: &dyn Fn(&str) -> bool, launch: &Launch, loader: &mut Loader) {
    let budget = budget(launch);
    let is_there = |name: &str| !is_off(name) && listed.iter().all(|skill| skill.name() != name);
    let bundled = BUNDLED.iter().filter(|(name, _)| is_there(name));
    let bundled: usize = bundled.map(|&(name, text)| name_columns(name, None) + text_columns(text.min(most))).sum();
    let names: usize = listed.iter().map(|skill| name_columns(skill.name(), skill.alias.as_deref())).sum();
    // Add one, because the last line has no line break.
    let mut room = budget.saturating_add(1).saturating_sub(bundled + names);

    let mut order: Vec<_> = (0..listed.len()).collect();
    order.sort_by_key(|&index| Reverse(launch.state.uses.get(listed[index].name())));
    let mut fits = vec![true; listed.len()];
    for index in order {
        match room.checked_sub(text_columns(listed[index].description().width() + listed[index].note_columns)) {
            Some(left) => room = left,
            None => fits[index] = false,
        }
    }
    for (skill, fits) in listed.into_iter().zip(fits) {
        let loss = if fits { skill.is_cut.then(|| over_limit(most)) } else { Some(over_budget(budget, bundled)) };
        loader.add(finish(skill, fits, loss));
    }
}

/// The width of the name and alias, including `- ` and the line break.
fn name_columns(name: &str, alias: Option<&str>) -> usize {
    3 + name.width() + alias.map_or(0, |alias| 3 + alias.width())
}

/// The width of a description, including the `: ` before it.
fn text_columns(width: usize) -> usize {
    if width == 0 { 0 } else { 2 + width }
}

fn budget(launch: &Launch) -> usize {
    let given = launch.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET").and_then(|(value, _)| value.trim().parse().ok());
    if let Some(given @ 1..) = given {
        return given;
    }
    let model = (launch.flags.model.clone())
        .or_else(|| launch.variable("ANTHROPIC_MODEL").map(|(model, _)| model))
        .or_else(|| launch.settings.get(&["model"])?.text())
        .unwrap_or_default();
    let is_small = ["-3-", "-4-0", "-4-1", "-4-2", "-4-5", "-4-6"].iter().any(|family| model.contains(family));
    let window = if is_small && !model.ends_with("[1m]") { 800_000.0 } else { 3_000_000.0 };
    (window * launch.settings.number("skillListingBudgetFraction").unwrap_or(BUDGET_FRACTION)) as usize
}

/// Why a description is cut, and how to fix that.
type Loss = (String, &'static str);

fn over_limit(most: usize) -> Loss {
    let reason = format!("claude-code lists only the first {} of a description", phrase::count(most, "character"));
    (reason, "Shorten the description, or raise `skillListingMaxDescChars`.")
}

fn over_budget(budget: usize, bundled: usize) -> Loss {
    let (budget, bundled) = (phrase::number(budget), phrase::number(bundled));
    let reason = format!(
        "the skill list is limited to {budget} columns of text and bundled skills use {bundled}, so only the name \
         is listed"
    );
    (
        reason,
        "Shorten descriptions, add `disable-model-invocation: true` to some skills, or raise \
         `skillListingBudgetFraction`.",
    )
}

fn finish(Listed { mut entry, alias, note_columns, .. }: Listed, fits: bool, loss: Option<Loss>) -> Entry {
    let (Some(skill), Some(document)) = (&mut entry.skill, &entry.document) else { return entry };
    if !fits {
        *skill = Skill { name: skill.name.clone(), description: String::new(), packaged: false }.into();
    }
    let cut = loss.map(|(reason, fix)| {
        let lost = Header::of(document).place("description", &entry.path, document);
        Cut { lost, lost_headings: Vec::new(), reason, fix: fix.to_owned() }
    });
    let has_note = fits && note_columns > 0;
    if cut.is_some() || alias.is_some() || has_note {
        let mut line = skill_line(skill, alias.as_deref());
        if has_note {
            line.push_str("[folded: claude-code's note on that skill's folder, not counted]\n");
        }
        entry.excerpt = Some(Excerpt { text: Document::of_text(&line), cut });
    }
    entry
}
