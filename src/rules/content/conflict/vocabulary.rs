//! The data files, read into concepts, families and the phrases that name them.

use std::sync::LazyLock;

use super::marker::Marker;
use super::phrases::{Meaning, Phrases};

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

#[derive(Default)]
pub(super) struct Concept {
    pub name: &'static str,
    pub is_action: bool,
    /// Whether doing it to a thing brings that thing about: "generate" does and "delete" does not.
    pub is_productive: bool,
    /// Too common to tell one rule from another: "file", "code".
    pub is_vague: bool,
    /// Vague, but still one kind of thing and not another: "command".
    pub is_kind: bool,
    /// Found in so many rules that two which share only this word may well be about different things: "test".
    pub is_common: bool,
    /// Boxed, since few concepts have one.
    pub unit: Option<Box<Unit>>,
    /// Indexes into [`Vocabulary::families`].
    pub families: Vec<u16>,
}

pub(super) struct Unit {
    /// What it measures: a section of `data/units.txt`.
    pub measure: &'static str,
    /// In the smallest unit of that section.
    pub size: f64,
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
    /// The programming language that its tools serve, if they serve only one.
    pub language: Option<Id>,
}

#[derive(Default)]
pub(super) struct Vocabulary {
    pub phrases: Phrases,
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

    /// Whether it is a tool or a style, and no scope.
    pub(super) fn is_choice(&self, id: Id) -> bool {
        let is_scope = |&family: &u16| self.families[usize::from(family)].kind == FamilyKind::Scopes;
        self.concept(id).is_some_and(|concept| !concept.families.is_empty() && !concept.families.iter().any(is_scope))
    }

    fn load() -> Self {
        let mut vocabulary = Self::default();

        vocabulary.concepts.reserve(2200);
        vocabulary.families.reserve(320);
        for (section, line) in lines(GRAMMAR) {
            vocabulary.add_phrases(line, Marker::named(section).map(Meaning::Marker));
        }
        for (section, line) in lines(CONCEPTS) {
            vocabulary.add_concept(section, line);
        }
        for (section, line) in lines(UNITS) {
            vocabulary.add_unit(section, line);
        }
        for (kind, data) in [(FamilyKind::Scopes, SCOPES), (FamilyKind::Styles, STYLES), (FamilyKind::Tools, TOOLS)] {
            lines(data).for_each(|(section, line)| vocabulary.add_family(kind, section, line));
        }
        vocabulary
    }

    fn add_concept(&mut self, section: &str, line: &'static str) {
        if let Some(marker) = section.strip_suffix(" and a concept").and_then(Marker::named) {
            return self.add_compound(marker, line);
        }
        let concept = self.define(line).1;
        concept.is_action |= section.ends_with("actions");
        concept.is_productive |= section.ends_with("productive actions");
        concept.is_common |= section.starts_with("common");
        concept.is_kind |= section.ends_with("kinds");
        concept.is_vague |= section.starts_with("vague");
    }

    fn add_phrases(&mut self, list: &'static str, meaning: Option<Meaning>) {
        if let Some(meaning) = meaning {
            phrases(list).for_each(|phrase| self.phrases.insert(phrase, meaning));
        }
    }

    fn add_compound(&mut self, marker: Marker, line: &'static str) {
        let Some((concept, synonyms)) = line.split_once('=') else { return };
        let index = u16::try_from(self.define(concept).0.0).ok();
        self.add_phrases(synonyms, index.map(|index| Meaning::Compound(marker, index)));
    }

    fn add_unit(&mut self, measure: &'static str, line: &'static str) {
        let Some((size, synonyms)) = line.split_once('=') else { return };
        let size = size.trim();
        if measure == "numbers" {
            self.add_phrases(synonyms, size.parse().ok().map(Meaning::Number));
        } else {
            self.define(synonyms).1.unit = size.parse().ok().map(|size| Box::new(Unit { measure, size }));
        }
    }

    fn add_family(&mut self, kind: FamilyKind, section: &'static str, line: &'static str) {
        let Some((head, members)) = line.split_once('=') else { return };
        let (label, job) = head.split_once(':').unwrap_or((head, ""));
        let family = self.families.len() as u16;
        for member in pieces(members, b'|') {
            self.define(member).1.families.push(family);
        }
        let job = phrases(job).map(|phrase| self.define(phrase).0).collect();
        let language = section.strip_prefix("for ").map(|language| self.define(language).0);
        self.families.push(Family { kind, label: label.trim(), job, language });
    }

    /// Files the synonyms under the concept of the first one, which is made if it is new.
    fn define(&mut self, synonyms: &'static str) -> (Id, &mut Concept) {
        let mut synonyms = phrases(synonyms);
        let name = synonyms.next().unwrap_or_default();
        let fresh = self.concepts.len() as u16;
        let index = self.phrases.concept_or(name, fresh);
        if index == fresh {
            self.concepts.push(Concept { name: name.trim_start_matches('^'), ..Concept::default() });
        }
        synonyms.for_each(|phrase| self.phrases.insert(phrase, Meaning::Concept(index)));
        (Id::listed(index), &mut self.concepts[usize::from(index)])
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
    let mut rest = text;
    std::iter::from_fn(move || {
        while !rest.is_empty() {
            let end = memchr::memchr(separator, rest.as_bytes()).unwrap_or(rest.len());
            let piece = rest[..end].trim_ascii();
            rest = rest.get(end + 1..).unwrap_or_default();
            if !piece.is_empty() {
                return Some(piece);
            }
        }
        None
    })
}

#[cfg(test)]
mod tests {
    use super::super::words::{Word, words};
    use super::*;

    const FAMILIES: [&str; 3] = [SCOPES, STYLES, TOOLS];

    /// Each list of synonyms in the data files, apart from the grammar.
    fn synonym_lists() -> Vec<&'static str> {
        let members = |(_, line): (&str, &'static str)| line.split_once('=').expect("a line with `=`").1.split('|');
        let listed = FAMILIES.into_iter().chain([UNITS]).flat_map(lines).flat_map(members);
        lines(CONCEPTS).filter_map(|(_, line)| line.rsplit('=').next()).chain(listed).collect()
    }

    fn meaning(phrase: &str) -> Option<Meaning> {
        let bare = phrase.trim_start_matches('^');
        let words: Vec<Word> = words(bare, 0..bare.len()).collect();
        VOCABULARY.phrases.longest_match(&words, bare != phrase).map(|(meaning, _)| meaning)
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
        for name in synonym_lists().into_iter().filter_map(|list| phrases(list).next()) {
            if let Some(Meaning::Concept(index)) = meaning(name) {
                let is_same = VOCABULARY.concepts[usize::from(index)].name == name.trim_start_matches('^');
                taken_over.extend((!is_same).then_some(name));
            }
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
