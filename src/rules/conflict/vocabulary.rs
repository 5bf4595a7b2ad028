//! The data files, read into one table from phrases to meanings.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::marker::Marker;
use super::words::{Word, extend_key, is_han, words};

const GRAMMAR: &str = include_str!("data/grammar.txt");
const CONCEPTS: &str = include_str!("data/concepts.txt");
const UNITS: &str = include_str!("data/units.txt");
const SCOPES: &str = include_str!("data/scopes.txt");
const STYLES: &str = include_str!("data/styles.txt");
const TOOLS: &str = include_str!("data/tools.txt");

pub(super) static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(Vocabulary::load);

/// A concept of the vocabulary, or a word that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id(pub u64);

impl Id {
    pub(super) fn listed(index: u16) -> Self {
        Self(index.into())
    }

    /// Concepts are numbered from zero, so the top bit keeps the two kinds apart.
    pub(super) fn unlisted(key: u64) -> Self {
        Self(key | 1 << 63)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Marker(Marker),
    /// Narrower than an [`Id`], since the size of the table decides how long it takes to build.
    Concept(u16),
    Number(u16),
}

#[derive(Default)]
pub(super) struct Concept {
    pub name: &'static str,
    pub is_action: bool,
    /// Too common to tell one rule from another: "file", "code".
    pub is_vague: bool,
    /// Found in so many rules that two which share only this word may well be about different things: "test".
    pub is_common: bool,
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

    pub(super) fn is_tool(&self, id: Id) -> bool {
        let is_tools = |&family: &u16| self.families[usize::from(family)].kind == FamilyKind::Tools;
        self.concept(id).is_some_and(|concept| concept.families.iter().any(is_tools))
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
        vocabulary.concepts.reserve(1400);
        for (section, line) in lines(GRAMMAR) {
            let meaning = Marker::named(section).map(Meaning::Marker);
            phrases(line).for_each(|phrase| *vocabulary.slot(phrase) = meaning);
        }
        for (section, line) in lines(CONCEPTS) {
            let concept = vocabulary.define(line).1;
            concept.is_action |= section.ends_with("actions");
            concept.is_common |= section.starts_with("common");
            concept.is_vague |= section.starts_with("vague");
        }
        for (section, line) in lines(UNITS) {
            vocabulary.add_unit(section, line);
        }
        for (kind, data) in [(FamilyKind::Scopes, SCOPES), (FamilyKind::Styles, STYLES), (FamilyKind::Tools, TOOLS)] {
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
        for member in pieces(members, b'|') {
            self.define(member).1.families.push(family);
        }
        let job = phrases(job).map(|phrase| self.define(phrase).0).collect();
        self.families.push(Family { kind, label: label.trim(), job });
    }

    /// Files the synonyms under the concept of the first one, which is made if it is new.
    fn define(&mut self, synonyms: &'static str) -> (Id, &mut Concept) {
        let fresh = self.concepts.len() as u16;
        let (mut index, mut name) = (fresh, None);
        for phrase in phrases(synonyms) {
            match (name, self.slot(phrase)) {
                (None, Some(Meaning::Concept(known))) => index = *known,
                (_, slot) => *slot = Some(Meaning::Concept(index)),
            }
            name = name.or(Some(phrase));
        }
        if index == fresh {
            self.concepts
                .push(Concept { name: name.unwrap_or_default().trim_start_matches('^'), ..Concept::default() });
        }
        (Id::listed(index), &mut self.concepts[usize::from(index)])
    }

    fn slot(&mut self, phrase: &str) -> &mut Option<Meaning> {
        let only_as_name = phrase.starts_with('^');
        let mut key = 0;
        let extend = |next| {
            if key != 0 {
                self.phrases.entry(key).or_default().starts_longer_phrase = true;
            }
            key = extend_key(key, next);
        };
        // Chinese entries are Simplified already, and skipping the general path shortens every start-up.
        if phrase.chars().all(is_han) {
            phrase.chars().map(u64::from).for_each(extend);
        } else {
            words(phrase, usize::from(only_as_name)..phrase.len()).map(|word| word.key).for_each(extend);
        }
        let entry = self.phrases.entry(key).or_default();
        if only_as_name { &mut entry.as_name } else { &mut entry.meaning }
    }
}

/// The lines of a data file, each with the name of its `[section]`.
fn lines(data: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let mut section = "";
    pieces(data, b'\n').filter(|line| !line.starts_with('#')).filter_map(move |line| {
        let header = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        section = header.unwrap_or(section);
        header.is_none().then_some((section, line))
    })
}

fn phrases(list: &'static str) -> impl Iterator<Item = &'static str> {
    pieces(list, b',')
}

/// Like `str::split` with trimming, but several times faster on pieces this short.
fn pieces(text: &'static str, separator: u8) -> impl Iterator<Item = &'static str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(separator, text.as_bytes()).chain([text.len()]);
    ends.map(move |end| text[std::mem::replace(&mut start, end + 1)..end].trim_ascii())
        .filter(|piece| !piece.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    const FAMILIES: [&str; 3] = [SCOPES, STYLES, TOOLS];

    /// Each list of synonyms in the data files, apart from the grammar.
    fn synonym_lists() -> Vec<&'static str> {
        let members = |(_, line): (&str, &'static str)| line.split_once('=').expect("a line with `=`").1.split('|');
        let listed = FAMILIES.into_iter().chain([UNITS]).flat_map(lines).flat_map(members);
        lines(CONCEPTS).map(|(_, line)| line).chain(listed).collect()
    }

    fn meaning(phrase: &str) -> Option<Meaning> {
        let bare = phrase.trim_start_matches('^');
        let words: Vec<Word> = words(bare, 0..bare.len()).collect();
        VOCABULARY.longest_match(&words, bare != phrase).map(|(meaning, _)| meaning)
    }

    /// Stemming makes "setting" and "set" one word, so a new entry can silently take over an old one.
    #[test]
    fn no_phrase_has_two_meanings() {
        let mut taken_over = Vec::new();
        for (section, line) in lines(GRAMMAR) {
            let marker = Marker::named(section).expect("a known section");
            taken_over.extend(phrases(line).filter(|phrase| meaning(phrase) != Some(Meaning::Marker(marker))));
        }
        for list in synonym_lists() {
            let first = phrases(list).next().and_then(meaning);
            taken_over.extend(phrases(list).filter(|phrase| meaning(phrase) != first));
        }
        assert_eq!(taken_over, [""; 0]);
    }

    #[test]
    fn english_and_both_chinese_scripts_meet() {
        assert!(matches!(meaning("databases"), Some(Meaning::Concept(_))));
        assert_eq!(meaning("databases"), meaning("数据库"));
        assert_eq!(meaning("databases"), meaning("資料庫"));
    }

    #[test]
    fn an_ordinary_word_is_a_tool_only_as_a_name() {
        assert!(matches!(meaning("^Black"), Some(Meaning::Concept(index)) if VOCABULARY.is_tool(Id::listed(index))));
        assert_eq!(meaning("black"), None);
    }
}
