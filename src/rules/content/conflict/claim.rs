//! One mention of a value in a sentence, and what the surrounding words say about it.

use std::ops::Range;

use super::catalogue::{CATALOGUE, Kind, Match, Role, Setting};
use super::context::Context;
use super::cues::{self, *};
use super::sentence::Sentence;
use super::words::BREAK;

pub struct Claim<'a> {
    pub sentence: &'a Sentence,
    pub context: &'a Context<'a>,
    pub setting: &'static Setting,
    /// All the matches of the setting in the sentence.
    pub matches: &'a [Match],
    pub found: &'a Match,
    pub clause: Range<usize>,
}

impl<'a> Claim<'a> {
    pub fn new(sentence: &'a Sentence, context: &'a Context<'a>, matches: &'a [Match], found: &'a Match) -> Self {
        let (setting, clause) = (&CATALOGUE.settings[found.setting], sentence.clause(&found.words));
        Self { sentence, context, setting, matches, found, clause }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Match> {
        self.matches.iter().filter(|found| matches!(found.role, Role::Subject(_)))
    }

    /// Whether the words follow "even if" or "regardless of". The rule is not about them.
    pub fn is_conceded(&self, found: &Match) -> bool {
        self.sentence.cues_in(self.sentence.clause(&found.words).start..found.words.start) & CONCESSION != 0
    }

    /// The cues of the words right before the value, such as "never use". Earlier items of a list are skipped.
    pub fn governor(&self) -> u64 {
        let words = &self.sentence.words;
        let is_value = |at| self.matches.iter().any(|it| it.role.is_value() && it.words.contains(&at));
        let mut force = 0;
        for (at, word) in words[..self.found.words.start].iter().enumerate().rev() {
            // In "no `any`, Prettier", the code before the comma is not an item of the same list.
            let is_item = word.is_code && (at >= self.clause.start || words[self.found.words.start].is_code);
            if force == 0 && (word.symbol == BREAK || is_item || is_value(at)) {
                continue;
            }
            let cues = word.cover & (MUST | USE | MAY | NOT | BANNED | VERB);
            let ends_other_clause = words[at + 1].symbol == BREAK && cues & (NOT | BANNED) == 0;
            if ends_other_clause || cues == 0 && word.cover & (OR | FILLER | UNASKED | ROUTINE) == 0 {
                break;
            }
            // Across a comma, only a prohibition still applies.
            if at >= self.clause.start || (force | cues) & (NOT | BANNED) != 0 {
                force |= cues;
            }
        }
        force
    }

    /// Whether the sentence is a condition, exception, example, history or description instead of a general rule.
    pub fn is_hedged(&self) -> bool {
        let sentence = self.sentence;
        let hedges = self.foreign_cues(sentence.all()) & (CONDITION | EXCEPTION | CARVE_OUT)
            | self.foreign_cues(0..self.clause.end.min(self.found.words.end + 3)) & HISTORY
            | self.foreign_cues(0..self.found.words.start) & EXAMPLE;
        // "The package manager is npm" starts like a description, but it does state the setting.
        let is_narrated = sentence.opening() & NARRATOR != 0 && sentence.cues & (MUST | MAY) == 0 && !self.is_own(2);
        hedges != 0
            || is_narrated
            || self.context.is_hedged()
            || self.is_special_case()
            || self.is_used_by_something_else()
            || self.is_one_of_several()
    }

    /// Whether a tool's name only describes another noun, as in "the npm download count" or "npm 安装包的图标".
    pub fn is_modifier(&self) -> bool {
        let (words, name) = (&self.sentence.words, &self.found.words);
        let next = &words[name.end];
        if !self.is_name() || next.symbol == BREAK || next.is_code || next.cues & TOOL_NOUN != 0 {
            return false;
        }
        let names_its_job = self.subjects().any(|job| job.words.start == name.end && job.words.len() > next.length);
        let is_other_noun = next.cover == 0 && next.scope == 0 && next.number.is_none() && !self.is_own(name.end);
        let follows_article = words[name.start - 1].cover & ARTICLE != 0;
        let has_job = self.subjects().next().is_some();
        let is_product = next.cues & PRODUCT != 0 && !names_its_job || follows_article && is_other_noun && !has_job;
        // "Celery over FastAPI BackgroundTasks" rejects only a part of FastAPI.
        let is_rejected_part = words[name.start - 1].cover & (TURN | NOT) == TURN | NOT
            && is_other_noun
            && name.end + 1 == self.clause.end;
        self.setting.kind == Kind::Tool && is_product || is_rejected_part
    }

    /// Whether the next sentence rejects the value: "The tool adds a trailer. Do not include it."
    pub fn is_rejected_later(&self) -> bool {
        self.context.next_cues & BANNED != 0 && self.sentence.cues & (MUST | USE | NOT) == 0
    }

    /// Whether the value follows a ban and may be part of it, as in "never rewrite history (amend, rebase)".
    pub fn trails_a_ban(&self) -> bool {
        let sentence = self.sentence;
        let start = sentence.words.iter().skip(1).take(3).fold(0, |cues, word| cues | word.cues);
        let has_own_force = sentence.cues_in(self.clause.clone()) & (MUST | USE | MAY | NOT) != 0;
        start & NOT != 0 && start & VERB != 0 && !has_own_force && self.clause.start > 0
    }

    /// Whether the sentence is about something other than the code: "Fixtures use tabs", but not "We use tabs".
    fn is_used_by_something_else(&self) -> bool {
        let sentence = self.sentence;
        let clause = self.clause.start + 1..self.found.words.start.max(self.clause.start + 1);
        let Some(verb) = clause.clone().find(|&at| sentence.words[at].cues & USE != 0) else { return false };
        let user = clause.start..verb;
        let is_unknown = user.clone().any(|at| sentence.words[at].cover == 0);
        let is_known = sentence.cues_in(0..verb) & (OURS | HERE | MUST | VERB | NOT) != 0
            || sentence.scope_in(user) != 0
            || self.subjects().next().is_some();
        is_unknown && !is_known && self.clause.start == 0
    }

    /// Whether the value is one of several alternatives, as in "with npm, pnpm or Yarn".
    fn is_one_of_several(&self) -> bool {
        let words = &self.sentence.words;
        let is_or = |at: usize| words[at].cover & EITHER != 0;
        let mut values = self.matches.iter().filter(|found| found.role.is_value());
        let first = values.next().map(|found| found.role);
        let is_ban = (self.sentence.cues | self.context.cues) & (NOT | BANNED | BAN_TITLE) != 0;
        !is_ban && values.any(|found| Some(found.role) != first && is_or(found.words.start - 1))
    }

    /// "When the cache is cold" limits a rule to a special case. "When committing" only names the rule's topic.
    fn is_special_case(&self) -> bool {
        let sentence = self.sentence;
        sentence.all().filter(|&at| self.foreign_cues(at..at + 1) & WHEN != 0).any(|at| {
            let case = at..sentence.clause(&(at..at + 1)).end;
            // A "for" or "in" that starts a clause after the value does not limit the value.
            if sentence.words[at].symbol == BREAK && at > self.found.words.start {
                return false;
            }
            let is_general = sentence.scope_in(case.clone()) != 0 || sentence.cues_in(case.clone()) & HERE != 0;
            !is_general && !self.subjects().any(|subject| case.contains(&subject.words.start))
        })
    }

    /// The cues in `range`, ignoring those inside this setting's own phrases. For example, "for tests" narrows most
    /// rules, but it does not narrow "use Jest".
    fn foreign_cues(&self, range: Range<usize>) -> u64 {
        let words = &self.sentence.words;
        range.filter(|&at| words[at].cues != 0 && !self.is_own(at)).fold(0, |cues, at| cues | words[at].cues)
    }

    fn is_own(&self, at: usize) -> bool {
        let end = at + self.sentence.words[at].length.max(1);
        self.matches.iter().any(|found| found.words.start < end && at < found.words.end)
    }

    /// Where the claim applies. Tries its clause, the words before it, the next clause, and then the context.
    pub fn scope(&self) -> u64 {
        let (sentence, clause) = (self.sentence, &self.clause);
        let next = sentence.clause(&(clause.end..clause.end + 1));
        let is_subject = |at: &usize| self.subjects().any(|subject| subject.words.contains(at));
        let [own, before, after] = [clause.clone(), 0..clause.start, next]
            .map(|range| range.filter(|at| !is_subject(at)).fold(0, |scope, at| scope | sentence.words[at].scope));
        let scope = cues::narrowest(&[own, before, after, self.context.scope]);
        // "Use a feature branch" is a rule about the main branch, so such a setting is not divided by branch.
        if self.setting.name.contains("main branch") { scope & !scopes().branches } else { scope }
    }

    pub fn is_name(&self) -> bool {
        matches!(self.setting.kind, Kind::Tool | Kind::Feature)
    }
}
