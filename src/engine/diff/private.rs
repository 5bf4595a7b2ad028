//! Keeps private text out of a comparison. A placeholder line replaces the text, and says whether it differs.

use rustc_hash::FxHashMap;

use crate::budget::Counted;
use crate::budget::change::Change;
use crate::model::{Origin, Origins, Section, SectionKind, Stack};
use crate::repo::Repo;

/// One side of a comparison.
pub struct Side<'a> {
    pub counted: &'a Counted,
    origins: Origins<'a>,
    /// Whether this side was recorded in a session.
    is_recorded: bool,
}

/// The kind and the path, which match a change to its section.
type Key<'a> = (Option<SectionKind>, Option<&'a str>);

impl<'a> Side<'a> {
    pub fn new(counted: &'a Counted, stack: &'a Stack, is_recorded: bool) -> Self {
        Self { counted, origins: Origins::of(&stack.files), is_recorded }
    }

    fn origin(&self, section: &Section) -> Origin {
        self.origins.of_section(section, self.is_recorded)
    }
}

fn key(section: &Section) -> Key<'_> {
    (Some(section.kind), section.path.as_deref())
}

fn stand_in(has_changed: bool) -> &'static str {
    if has_changed {
        "[private text, which differs and is not shown]\n"
    } else {
        "[private text, which is not shown]\n"
    }
}

/// Sets each change's origin to the stricter of its two sides, and replaces its private texts.
pub fn withhold(changes: &mut [Change], sides: &[Side; 2], repo: &Repo) {
    let mut origins = FxHashMap::<Key, [Origin; 2]>::default();
    for (index, side) in sides.iter().enumerate() {
        for section in &side.counted.request.sections {
            let known = &mut origins.entry(key(section)).or_insert([Origin::Team; 2])[index];
            *known = side.origin(section).max(*known);
        }
    }
    for change in changes {
        // A tool has no section to give its origin. Treat it as personal, because the user's own extension may define
        // it.
        let found = origins.get(&(change.kind, change.path.as_deref())).copied().unwrap_or([Origin::Personal; 2]);
        // The agent's own text can name the user's folders and tools.
        let least = if change.path.is_some() { Origin::Team } else { Origin::Personal };
        change.origin = found[0].max(found[1]).max(least);
        // A skill's label contains its name, which comes from the private file.
        if let (Origin::Private, Some(kind), Some(file)) = (change.origin, change.kind, &change.path) {
            change.label = format!("{} {}", kind.label(), repo.show(file));
        }
        let differs = change.texts[0] != change.texts[1];
        for index in (0..2).filter(|&index| found[index] == Origin::Private) {
            change.texts[index] = stand_in(differs && index == 1).to_owned();
        }
    }
}

/// The two prompts, each with a line in place of every private section.
pub fn prompts(sides: &[Side; 2]) -> [String; 2] {
    let before = &sides[0].counted.request;
    let old_texts: FxHashMap<_, _> =
        before.sections.iter().map(|section| (key(section), before.text[section.span.clone()].trim_end())).collect();
    [0, 1].map(|index| {
        let (request, mut prompt) = (&sides[index].counted.request, String::new());
        for section in &request.sections {
            let text = &request.text[section.span.clone()];
            if sides[index].origin(section) != Origin::Private {
                prompt += text;
                continue;
            }
            let has_changed = index == 1 && old_texts.get(&key(section)).is_some_and(|old| *old != text.trim_end());
            prompt += stand_in(has_changed);
        }
        prompt
    })
}
