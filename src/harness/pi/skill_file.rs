//! Parses one skill file as pi does.

use std::sync::Arc;

use crate::harness::Loader;
use crate::harness::dialect;
use crate::harness::dialect::frontmatter::{self, Error, Field, Frontmatter, Value};
use crate::harness::dropped;
use crate::harness::near_miss::skill_path;
use crate::harness::skill_header::{COLON_FIX, mistyped_colon, report_cut_description};
use crate::model::{Cause, Document, FileKind, Location, MisreadingKind, Scope, Skip};
use crate::platform::path;

const MAX_NAME: usize = 64;
const MAX_DESCRIPTION: usize = 1024;
const MANUAL_KEY: &str = "disable-model-invocation";

pub struct Header {
    pub name: String,
    pub description: String,
    /// The `disable-model-invocation` line that keeps the skill out of the prompt, if there is one.
    pub manual_only: Option<Location>,
}

fn parsed(document: &Document) -> Arc<Result<Frontmatter, Error>> {
    document.derived(frontmatter::parse)
}

fn text(field: Option<&Field>) -> Option<&str> {
    match &field?.value {
        Value::Text(text) => Some(text),
        _ => None,
    }
}

fn description(frontmatter: &Frontmatter) -> Option<&str> {
    text(frontmatter.get("description")).filter(|text| !dialect::trim(text).is_empty())
}

fn has_description(document: &Document) -> bool {
    matches!(&*parsed(document), Ok(frontmatter) if description(frontmatter).is_some())
}

pub fn read(loader: &mut Loader, file: &str, document: &Document) -> Result<Header, Skip> {
    let parsed = parsed(document);
    let line = |number: usize| Location::line(file, document, number);
    // Another Markdown file without a `description:` line is probably a README, not a broken skill.
    let is_meant_as_skill = || {
        path::name(file) == "SKILL.md" || document.text.lines().take(30).any(|line| line.starts_with("description:"))
    };
    let drop = |reason: String, fix: &str, place: Location| {
        if is_meant_as_skill() {
            return Skip::new(Cause::Dropped, reason, fix).by(place);
        }
        let fix = if path::name(file).to_lowercase().starts_with("readme") {
            "Nothing to do: a README is not a skill.".to_owned()
        } else {
            format!("Nothing to do, unless it is meant to be a skill. In that case: {fix}")
        };
        Skip::new(Cause::NotASkill, reason, fix).by(place)
    };
    if !has_description(document)
        && let Some(header) = document.text.strip_prefix("---")
        && let Some((index, reason)) = mistyped_colon(header.lines().take_while(|line| !line.starts_with("---")))
    {
        return Err(drop(reason, COLON_FIX, line(index + 1)));
    }
    let frontmatter = match &*parsed {
        Ok(frontmatter) => frontmatter,
        Err(Error::Invalid { line: number, cause, fix }) => {
            return Err(drop(format!("its frontmatter is not valid YAML: {cause}"), fix, line(*number)));
        }
        Err(Error::OverLimit(cost)) => {
            let (cause, fix) =
                (format!("its frontmatter is too costly to read: {}", cost.0), "Simplify the frontmatter.");
            loader.over_limit(Location::file(file), &cause, fix);
            return Err(Skip::new(Cause::Unreadable, cause, fix));
        }
    };
    let Some(description) = description(frontmatter) else {
        let (reason, fix, number) = why_no_description(document, frontmatter);
        return Err(drop(
            reason,
            fix,
            if document.misencoding.is_some() { line(number).unquoted() } else { line(number) },
        ));
    };
    let name = text(frontmatter.get("name")).filter(|name| !name.is_empty()).unwrap_or(path::name(path::parent(file)));
    note_misreadings(loader, frontmatter, name, description, &line);
    let manual_only = frontmatter.get(MANUAL_KEY).filter(|field| matches!(field.value, Value::Bool(true)));
    Ok(Header {
        name: name.to_owned(),
        description: description.to_owned(),
        manual_only: manual_only.map(|field| line(field.line)),
    })
}

fn why_no_description(document: &Document, frontmatter: &Frontmatter) -> (String, &'static str, usize) {
    if let Some(misencoding) = document.misencoding.filter(|found| found.is_wide()) {
        return (format!("it is {misencoding}, so pi finds no frontmatter"), "Save it as UTF-8.", 1);
    }
    let (reason, fix, line) = match frontmatter.get("description") {
        Some(field) if matches!(field.value, Value::Null | Value::Text(_)) => (
            "its description is empty",
            "Say when the skill should be used; quote text that starts with `#`.",
            field.line,
        ),
        Some(field) => {
            ("YAML does not read its description as a string", "Put the description in double quotes.", field.line)
        }
        None if frontmatter.is_fenced() => {
            ("its frontmatter has no description", "Add a line `description: …` that says when to use it.", 1)
        }
        None if document.text.starts_with("---") => {
            ("its frontmatter is never closed", "End the frontmatter with a line `---`.", 1)
        }
        None if document.text.trim_start_matches(dialect::is_space).starts_with("---") => (
            "its frontmatter does not start at the very first character",
            "Remove everything before the first `---`.",
            1,
        ),
        None => ("it has no frontmatter", "Start it with `---`, a line `description: …`, and `---`.", 1),
    };
    (reason.to_owned(), fix, line)
}

fn note_misreadings(
    loader: &mut Loader,
    frontmatter: &Frontmatter,
    name: &str,
    description: &str,
    line: &dyn Fn(usize) -> Location,
) {
    let place = |key: &str| vec![line(frontmatter.get(key).map_or(1, |field| field.line))];
    if let Some(field) = frontmatter.get("description")
        && let Some(lost) = &field.cut_by_comment
    {
        report_cut_description(loader, line(field.line), lost);
    }
    if text(frontmatter.get(MANUAL_KEY))
        .is_some_and(|value| ["true", "yes", "on"].contains(&value.to_lowercase().as_str()))
    {
        let message =
            format!("`{MANUAL_KEY}` is a string here, not the boolean true, so the skill stays in the prompt");
        loader.misreading(
            MisreadingKind::MisreadFrontmatter,
            place(MANUAL_KEY),
            message,
            "Write `true`, without quotes.",
        );
    }
    let length = description.encode_utf16().count();
    if length > MAX_DESCRIPTION {
        let message = format!(
            "the description has {length} characters; pi warns above {MAX_DESCRIPTION}, but still sends all of it"
        );
        loader.misreading(
            MisreadingKind::SkillLimit,
            place("description"),
            message,
            "Move the detail into the skill's body.",
        );
    }
    let is_word =
        |word: &str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit());
    if name.len() > MAX_NAME || !name.split('-').all(is_word) {
        let fix = format!("Use at most {MAX_NAME} lower-case letters and digits, joined by single hyphens.");
        loader.misreading(
            MisreadingKind::SkillLimit,
            place("name"),
            "pi warns that this skill's name is invalid, but still loads the skill",
            fix,
        );
    }
}

/// Records a Markdown file that would be a skill if it had the right name or location.
pub fn note_if_misplaced(loader: &mut Loader, file: &str, scope: Scope) {
    let Ok(document) = loader.disk.read(file) else { return };
    let skip = if path::name(file).eq_ignore_ascii_case("SKILL.md") {
        Skip::new(Cause::WrongCase, "pi reads only the exact name SKILL.md", "Rename it to SKILL.md.")
    } else if has_description(&document) {
        let reason = "in this folder, pi reads a skill only from a file named SKILL.md";
        let skip = Skip::new(Cause::Misplaced, reason, "Give it a folder of its own, and rename it to SKILL.md.");
        // Deeper down, such a file is often a page that a skill reads.
        let is_near_top = path::ancestors(file).skip(1).take(2).any(|folder| path::name(folder) == "skills");
        Skip { is_lost: is_near_top && dropped::looks_like_skill(loader, file), ..skip }
    } else {
        return;
    };
    loader.skip_with_text(file, FileKind::Skill, scope, skip.belonging_at(skill_path(file)));
}
