//! The catalogue of settings that files can disagree on, parsed from `data/`. A mistake there fails the tests.

use std::ops::Range;
use std::sync::LazyLock;

use super::cues::{NOT, TURN};
use super::data;
use super::phrases::{Automaton, Edge, Phrases, State};
use super::words::{BREAK, Number, Word, is_whole};

/// What a sentence must contain to count as giving a setting a value.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Kind {
    /// The phrase is enough by itself, such as "single quotes".
    #[default]
    Choice,
    /// A tool's name, with a word for what it does ("formatter") or an instruction to use it.
    Tool,
    /// A name, with an instruction to use or avoid it.
    Feature,
    /// A number. Any two different numbers conflict, even if both are upper limits.
    Limit,
    /// A number, possibly with "or later". Two of them conflict if no version satisfies both.
    Version,
    /// An action, with words that say whether to ask the user first.
    Permission,
}

#[derive(Default)]
pub struct Setting {
    /// The name in messages. In "the language of *", the `*` is replaced by one of `subjects`, such as "comments".
    pub name: &'static str,
    pub kind: Kind,
    pub is_by_language: bool,
    pub is_in_code: bool,
    pub values: Vec<&'static str>,
    pub subjects: Vec<&'static str>,
    /// Bit set of the `subjects` to assume when a sentence names none.
    pub default_subjects: u32,
    pub numbers: Option<Number>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value(usize),
    /// A phrase that rejects the value, or that requires it when negated.
    Opposite(usize),
    /// A phrase that only looks like a value.
    Ignored,
    Subject(usize),
    /// A topic that this setting does not cover, such as "email" for the setting "the language of *".
    OtherSubject,
    /// A word that turns this setting off for its sentence, or for the text under its heading.
    Veto,
}

impl Role {
    pub fn is_value(self) -> bool {
        matches!(self, Self::Value(_) | Self::Opposite(_))
    }

    fn is_subject(self) -> bool {
        matches!(self, Self::Subject(_) | Self::OtherSubject)
    }
}

/// A phrase of the catalogue, found in a sentence.
#[derive(Clone)]
pub struct Match {
    pub setting: usize,
    pub role: Role,
    pub words: Range<usize>,
}

pub struct Catalogue {
    pub settings: Vec<Setting>,
    phrases: Phrases<(usize, Role)>,
}

static AUTOMATON: Automaton = include!(concat!(env!("OUT_DIR"), "/catalogue.rs"));

pub static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| {
    let mut settings = Vec::new();
    let meaning = |(key, value)| {
        if key == "[" {
            settings.push(Setting { name: value, ..Setting::default() });
            return None;
        }
        let index = settings.len() - 1;
        Some((index, settings[index].read(key, value)?))
    };
    let meanings = data::entries(data::CATALOGUE).map(meaning).collect();
    Catalogue { settings, phrases: Phrases::new(&AUTOMATON, meanings, NOT | TURN) }
});

impl Setting {
    /// Parses one line of a data file. Returns the role of its phrases, if it lists any.
    fn read(&mut self, key: &'static str, value: &'static str) -> Option<Role> {
        match key.split_once([' ']).unwrap_or((key, "")) {
            ("kind", "") => {
                self.is_by_language = value.ends_with(" by language");
                self.is_in_code = value.ends_with(" in code blocks too");
                self.kind = match value.split_once(' ').map_or(value, |(kind, _)| kind) {
                    "choice" => Kind::Choice,
                    "tool" => Kind::Tool,
                    "feature" => Kind::Feature,
                    "limit" => Kind::Limit,
                    "version" => Kind::Version,
                    "permission" => Kind::Permission,
                    other => panic!("{other} is not a kind of setting"),
                };
            }
            ("numbers", "") => {
                let ends = value.split_once(" to ").and_then(|(a, b)| Number::parse(a).zip(Number::parse(b)));
                let (least, most) = ends.expect("numbers are written as in `2 to 8`");
                self.numbers = Some(Number { least: least.least, most: most.most });
            }
            ("default", "") => {
                for subject in value.split(", ") {
                    self.default_subjects |= 1 << index_of(&mut self.subjects, subject);
                }
            }
            ("about", subject) => return Some(Role::Subject(index_of(&mut self.subjects, subject))),
            ("topic", "") => {
                self.default_subjects = 1;
                return Some(Role::Subject(index_of(&mut self.subjects, "")));
            }
            ("not", "about") => return Some(Role::OtherSubject),
            ("not", name) => return Some(Role::Opposite(index_of(&mut self.values, name))),
            ("ignore", "") => return Some(Role::Ignored),
            ("unless", "") => return Some(Role::Veto),
            _ => return Some(Role::Value(index_of(&mut self.values, key))),
        }
        None
    }
}

fn index_of(names: &mut Vec<&'static str>, name: &'static str) -> usize {
    names.iter().position(|&known| known == name).unwrap_or_else(|| {
        names.push(name);
        names.len() - 1
    })
}

impl Catalogue {
    /// The matches in a sentence, sorted by setting and position. If two values or two subjects of one setting overlap,
    /// the earliest and longest wins, so `uv pip` does not also match `pip`.
    pub fn matches(&self, words: &[Word]) -> Vec<Match> {
        let mut all = Vec::with_capacity(16);
        for start in 0..words.len() {
            self.phrases.find(words, start, &mut |(setting, role), end| {
                let is_break = |at: usize| usize::from(words[at].symbol == BREAK);
                let mut found = start + is_break(start)..end - is_break(end - 1);
                // A phrase such as "no period" names the value "period". Leave "no" out of the match so it negates.
                if matches!(role, Role::Value(_)) && words[found.start].cues & NOT != 0 {
                    found.start = (found.start + words[found.start].length).min(found.end - 1);
                }
                let is_name = matches!(self.settings[setting].kind, Kind::Tool | Kind::Feature | Kind::Version);
                if !is_name || !matches!(role, Role::Value(_)) || is_whole(words, found.clone()) {
                    all.push(Match { setting, role, words: found });
                }
            });
        }
        all.sort_by_key(|found| (found.setting, found.words.start, usize::MAX - found.words.end));
        let mut kept = 0;
        for index in 0..all.len() {
            let found = &all[index];
            let mut earlier = all[..kept].iter().rev().take_while(|known| known.setting == found.setting);
            let is_covered = earlier.any(|known| {
                let is_rival = known.role != Role::Veto && known.role.is_subject() == found.role.is_subject();
                let is_second_subject = found.role.is_subject() && known.words == found.words;
                is_rival && !is_second_subject && found.words.start < known.words.end
            });
            if found.role == Role::Veto || !is_covered {
                all.swap(kept, index);
                kept += 1;
            }
        }
        all.truncate(kept);
        all
    }
}
