//! The data files, read into one table from phrases to meanings.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::marker::Marker;
use super::words::{Word, extend_key, words};

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::load);

/// A concept of the vocabulary, or a word that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(pub u64);

impl Id {
    /// Concepts are numbered from zero, so the top bit keeps the two kinds apart.
    pub(super) fn unlisted(key: u64) -> Self {
        Self(key | 1 << 63)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Marker(Marker),
    Concept(Id),
    Number(u16),
}

#[derive(Default)]
pub(super) struct Concept {
    pub name: &'static str,
    pub is_action: bool,
    /// Too common to tell one rule from another: "file", "code".
    pub is_vague: bool,
    /// What it measures, and its size in the smallest unit of that.
    pub unit: Option<(&'static str, f64)>,
    /// Indexes into [`Vocabulary::families`].
    pub families: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum FamilyKind {
    /// Rivals whose job goes without saying: npm and pnpm.
    Tools,
    /// Rivals only when applied to the same thing: camelCase and snake_case.
    Styles,
    /// Separate worlds, whose rules never meet: frontend and backend.
    Scopes,
}

/// Concepts that exclude one another.
pub(super) struct Family {
    pub kind: FamilyKind,
    pub label: &'static str,
    /// Words for the family's job, which do not narrow a rule about it.
    pub job: Vec<Id>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    meaning: Option<Meaning>,
    /// What the word means when written as a name: `Black`, not "black".
    as_name: Option<Meaning>,
    starts_longer_phrase: bool,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    phrases: FxHashMap<u64, Entry>,
    concepts: Vec<Concept>,
    pub families: Vec<Family>,
}

impl Vocabulary {
    pub(super) fn concept(&self, id: Id) -> Option<&Concept> {
        self.concepts.get(usize::try_from(id.0).ok()?)
    }

    /// The meaning of the longest phrase that `words` starts with, and its length in words.
    pub(super) fn longest_match(&self, words: &[Word], is_name: bool) -> Option<(Meaning, usize)> {
        let (mut key, mut longest) = (0, None);
        for (index, word) in words.iter().enumerate() {
            key = extend_key(key, word.key);
            let Some(entry) = self.phrases.get(&key) else { break };
            if let Some(meaning) = entry.as_name.filter(|_| is_name).or(entry.meaning) {
                longest = Some((meaning, index + 1));
            }
            if !entry.starts_longer_phrase {
                break;
            }
        }
        longest
    }

    fn load() -> Self {
        let mut vocabulary = Self::default();
        vocabulary.phrases.reserve(7000);
        for (section, line) in lines(include_str!("data/grammar.txt")) {
            let meaning = Marker::named(section).map(Meaning::Marker);
            phrases(line).for_each(|phrase| *vocabulary.slot(phrase) = meaning);
        }
        for (section, line) in lines(include_str!("data/concepts.txt")) {
            let concept = vocabulary.define(line).1;
            concept.is_action |= section.ends_with("actions");
            concept.is_vague |= section.starts_with("vague");
        }
        for (section, line) in lines(include_str!("data/units.txt")) {
            vocabulary.add_unit(section, line);
        }
        for (kind, data) in [
            (FamilyKind::Scopes, include_str!("data/scopes.txt")),
            (FamilyKind::Styles, include_str!("data/styles.txt")),
            (FamilyKind::Tools, include_str!("data/tools.txt")),
        ] {
            lines(data).for_each(|(_, line)| vocabulary.add_family(kind, line));
        }
        vocabulary
    }

    fn add_unit(&mut self, measure: &'static str, line: &'static str) {
        let Some((size, synonyms)) = line.split_once('=') else { return };
        let size = size.trim();
        if measure == "numbers" {
            phrases(synonyms).for_each(|phrase| *self.slot(phrase) = size.parse().ok().map(Meaning::Number));
        } else {
            self.define(synonyms).1.unit = size.parse().ok().map(|size| (measure, size));
        }
    }

    fn add_family(&mut self, kind: FamilyKind, line: &'static str) {
        let Some((head, members)) = line.split_once('=') else { return };
        let (label, job) = head.split_once(':').unwrap_or((head, ""));
        let family = self.families.len() as u16;
        for member in members.split('|') {
            self.define(member).1.families.push(family);
        }
        let job = phrases(job).map(|phrase| self.define(phrase).0).collect();
        self.families.push(Family { kind, label: label.trim(), job });
    }

    /// Files the synonyms under the concept of the first one, which is made if it is new.
    fn define(&mut self, synonyms: &'static str) -> (Id, &mut Concept) {
        let mut id = Id(self.concepts.len() as u64);
        for (index, phrase) in phrases(synonyms).enumerate() {
            match (index, self.slot(phrase)) {
                (0, Some(Meaning::Concept(known))) => id = *known,
                (_, slot) => *slot = Some(Meaning::Concept(id)),
            }
        }
        if self.concept(id).is_none() {
            let name = phrases(synonyms).next().unwrap_or_default().trim_start_matches('^');
            self.concepts.push(Concept { name, ..Concept::default() });
        }
        (id, &mut self.concepts[id.0 as usize])
    }

    fn slot(&mut self, phrase: &str) -> &mut Option<Meaning> {
        let only_as_name = phrase.starts_with('^');
        let mut key = 0;
        for word in words(phrase, usize::from(only_as_name)..phrase.len()) {
            if key != 0 {
                self.phrases.entry(key).or_default().starts_longer_phrase = true;
            }
            key = extend_key(key, word.key);
        }
        let entry = self.phrases.entry(key).or_default();
        if only_as_name { &mut entry.as_name } else { &mut entry.meaning }
    }
}

/// The lines of a data file, each with the name of its `[section]`.
fn lines(data: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut section = "";
    data.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(move |line| {
        let header = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        section = header.unwrap_or(section);
        header.is_none().then_some((section, line))
    })
}

fn phrases(list: &'static str) -> impl Iterator<Item = &'static str> {
    list.split(',').map(str::trim_ascii).filter(|phrase| !phrase.is_empty())
}
