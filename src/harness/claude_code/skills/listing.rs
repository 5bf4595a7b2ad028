//! Builds each skill's entry, and fits the list into its budget. Every name is listed, but a description is listed only
//! if it fits.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::launch::{Launch, is_yes};
use crate::harness::claude_code::profile::skill_line;
use crate::harness::dialect::{is_space, trim};
use crate::model::{Cut, Document, Entry, Excerpt, Location, Skill};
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

/// Adds the skill list to the prompt. `most` is the length limit for one description. `is_off` says whether
/// `skillOverrides` removes a name.
pub fn add(listed: Vec<Listed>, most: usize, is_off: &dyn Fn(&str) -> bool, launch: &Launch, loader: &mut Loader) {
    let budget = budget(launch);
    let is_there = |name: &str| !is_off(name) && listed.iter().all(|skill| skill.name() != name);
    let bundled = BUNDLED.iter().filter(|(name, _)| is_there(name));
    let bundled: usize = bundled.map(|&(name, text)| name_columns(name, None) + text_columns(text.min(most))).sum();
    let names: usize = listed.iter().map(|skill| name_columns(skill.name(), skill.alias.as_deref())).sum();
    // Add one, because the last line has no line break.
    let mut room = budget.saturating_add(1).saturating_sub(bundled + names);

    let has_plugins = !loader.stack.inputs.plugins.is_empty();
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
        let loss =
            if fits { skill.is_cut.then(|| over_limit(most)) } else { Some(over_budget(budget, bundled, has_plugins)) };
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

fn over_budget(budget: usize, bundled: usize, has_plugins: bool) -> Loss {
    let (budget, bundled) = (phrase::number(budget), phrase::number(bundled));
    let reason = format!(
        "the skill list is limited to {budget} columns of text and bundled skills use {bundled}, so only the name \
         is listed"
    );
    if has_plugins {
        return (reason, "Disable the plugins that you do not use, or raise `skillListingBudgetFraction`.");
    }
    (
        reason,
        "Shorten descriptions, add `disable-model-invocation: true` to some skills, or raise \
         `skillListingBudgetFraction`.",
    )
}

fn finish(Listed { mut entry, alias, note_columns, .. }: Listed, fits: bool, loss: Option<Loss>) -> Entry {
    let Some(skill) = &mut entry.skill else { return entry };
    if !fits {
        *skill = Skill { name: skill.name.clone(), description: String::new(), packaged: skill.packaged }.into();
    }
    let cut = loss.map(|(reason, fix)| {
        let place = |document: &Arc<Document>| Header::of(document).place("description", &entry.path, document);
        let lost = entry.document.as_ref().map_or_else(|| Location::file(&entry.path), place);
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

const FIRST_LINE_CHARACTERS: usize = 100;

#[derive(Clone, Default)]
pub struct Summary {
    /// The escaped description, before truncation. `None` if the file has neither a description nor a body.
    description: Option<String>,
    when_to_use: String,
    /// Whether the author wrote a description. A plugin's skill is not listed without one.
    pub is_described: bool,
    pub alias: Option<String>,
    pub is_manual: bool,
    pub paths: Vec<String>,
}

impl Summary {
    pub fn of(document: &Document) -> Arc<Self> {
        let header = Header::of(document);
        document.derived(|_| {
            let written = header.scalar("description").filter(|text| !text.is_empty());
            let when_to_use = header.text("when_to_use").filter(|text| !text.is_empty());
            Self {
                is_described: written.is_some() || when_to_use.is_some(),
                description: written
                    .or_else(|| first_line(&document.text[header.body_start..]))
                    .map(|text| escaped(&text)),
                when_to_use: when_to_use.map(|text| format!(" - {}", escaped(&text))).unwrap_or_default(),
                alias: header.text("name").filter(|name| !name.is_empty() && !name.contains(is_space)),
                is_manual: header.text("disable-model-invocation").is_some_and(|word| is_yes(&word)),
                paths: header.paths(),
            }
        })
    }

    /// Builds the summary of a command whose description is in its plugin's manifest.
    pub fn described(description: &str, own: Option<&Self>) -> Arc<Self> {
        Arc::new(Self {
            description: Some(escaped(description)),
            is_described: true,
            ..own.cloned().unwrap_or_default()
        })
    }

    pub fn of_workflow(description: &str, when_to_use: Option<&String>, is_escaped: bool) -> Self {
        let text = |text: &str| if is_escaped { escaped(text) } else { text.to_owned() };
        let when_to_use = when_to_use.map(|when| format!(" - {}", text(when))).unwrap_or_default();
        Self { description: Some(text(description)), when_to_use, is_described: true, ..Self::default() }
    }

    /// The description truncated to `most` UTF-16 units, and whether any text was cut.
    pub fn text(&self, is_command: bool, most: usize) -> (String, bool) {
        let placeholder = if is_command { "Custom command" } else { "Skill" };
        let pieces = [self.description.as_deref().unwrap_or(placeholder), &self.when_to_use];
        let whole = pieces.map(|piece| head(piece, most.saturating_add(2))).concat();
        if head(&whole, most).len() == whole.len() {
            return (whole, false);
        }
        (format!("{}…", head(&whole, most.saturating_sub(1))), true)
    }
}

/// The start of a text, of at most this many UTF-16 units.
fn head(text: &str, units: usize) -> &str {
    if text.len() <= units {
        return text;
    }
    let mut count = 0;
    let is_over = |character: char| {
        count += character.len_utf16();
        count > units
    };
    &text[..text.find(is_over).unwrap_or(text.len())]
}

fn first_line(body: &str) -> Option<String> {
    let line = body.split('\n').map(trim).find(|line| !line.is_empty())?;
    let unmarked = line.trim_start_matches('#');
    let line = if unmarked.starts_with(is_space) { trim(unmarked) } else { line };
    let fits = head(line, FIRST_LINE_CHARACTERS).len() == line.len();
    Some(if fits { line.to_owned() } else { format!("{}...", head(line, FIRST_LINE_CHARACTERS - 3)) })
}

fn escaped(text: &str) -> String {
    let (mut escaped, mut was_unseen) = (String::with_capacity(text.len()), false);
    for character in text.chars() {
        let is_unseen = character.is_control() || is_format(character);
        match character {
            _ if is_unseen && was_unseen => {}
            _ if is_unseen => escaped.push(' '),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            _ => escaped.push(character),
        }
        was_unseen = is_unseen;
    }
    escaped
}

/// Unicode's format characters, and its line and paragraph separators.
pub fn is_format(character: char) -> bool {
    matches!(character as u32,
        0xAD | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890 | 0x891 | 0x8E2 | 0x180E | 0x200B..=0x200F
        | 0x2028..=0x202E | 0x2060..=0x2064 | 0x2066..=0x206F | 0xFEFF | 0xFFF9..=0xFFFB | 0x110BD | 0x110CD
        | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0001 | 0xE0020..=0xE007F)
}
