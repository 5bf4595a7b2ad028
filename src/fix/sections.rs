//! Moves sections of a large instruction file into documents that the model reads only when it needs them.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::{Original, Workspace};
use crate::model::{Edit, Fix};
use crate::phrase;
use crate::platform::path;
use crate::rules::size::is_for_people;
use crate::source::Disk;
use crate::text::markdown::{self, Markdown, Part};

const FOLDER: &str = "agent-docs";

/// A smaller section saves little more than the line that replaces it.
const SECTION_BYTES: usize = 400;

/// The shares of a file, in percent, that the fixes move out. The proof takes the first that is enough.
const SHARES: [usize; 4] = [1, 25, 50, 75];

/// A heading with one of these introduces what the model needs on every request.
const ESSENTIAL: &str = "rule|command|build|test|must|never|always|important|critical|security|safety|boundar|\
    constraint|convention|规则|规范|命令|构建|测试|必须|禁止|重要|安全|约定";

/// Fixes that move more and more of the file, each starting with the largest sections of reference material.
pub fn shrink(file: &str, workspace: &Workspace) -> Vec<Fix> {
    let Some(file) = workspace.read(file).filter(|file| !is_for_people(&file.path)) else { return Vec::new() };
    // An agent may load every Markdown file below its own folder, including the new ones.
    if workspace.disk.repo.relative(&file.path).split('/').any(|name| name.starts_with('.')) {
        return Vec::new();
    }
    let parsed = file.document.derived(Markdown::parse);
    let mut sections = markdown::chapters(&parsed.headings, file.text().len());
    sections.retain(|section| is_movable(section, &file));
    sections.sort_by_key(|section| Reverse(section.span.len()));
    let mut moved = 0;
    let totals = sections.iter().map(|section| {
        moved += section.span.len();
        moved * 100 / file.text().len()
    });
    let totals: Vec<_> = totals.collect();
    let counts = SHARES.map(|share| (totals.partition_point(|&total| total < share) + 1).min(sections.len()));
    let fix = |count: usize| {
        let titles: Vec<_> = sections[..count].iter().map(|section| format!("\"{}\"", title(section))).collect();
        let (titles, name) = (phrase::some_of(&titles, 3), workspace.show(&file.path));
        let edits = move_out(&file, &sections[..count], workspace.disk);
        Fix::not_safe(format!("Move {titles} from {name} into {FOLDER}/, to be read on demand"), edits)
    };
    counts.into_iter().filter(|&count| count > 0).dedup().map(fix).collect()
}

fn title<'a>(section: &Part<'a>) -> &'a str {
    section.heading.title.trim_matches(['#', ' '])
}

fn is_movable(section: &Part, file: &Original) -> bool {
    let (text, heading) = (&file.text()[section.span.clone()], title(section).to_lowercase());
    text.len() >= SECTION_BYTES
        && text.starts_with('#')
        && !ESSENTIAL.split('|').any(|word| heading.contains(word))
        && !text.lines().any(|line| line.starts_with('@'))
}

/// Each section keeps its heading, and its text is replaced by a link to its new document.
pub fn move_out(file: &Original, sections: &[Part], disk: &Disk) -> Vec<Edit> {
    let mut edits = Vec::<Edit>::new();
    for section in sections {
        let words = title(section).split(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty());
        let stem: String = words.take(6).join("-").to_lowercase().chars().take(50).collect();
        let stem = if stem.is_empty() { "section" } else { &stem };
        let link = |number: usize| match number {
            1 => format!("{FOLDER}/{stem}.md"),
            _ => format!("{FOLDER}/{stem}-{number}.md"),
        };
        let place = |link: &str| path::resolve(path::parent(&file.path), link);
        let is_free = |place: &str| !disk.exists(place) && edits.iter().all(|edit| edit.path() != place);
        let link = (1..).map(link).find(|link| is_free(&place(link))).expect("a folder has only so many files");

        let pointer = if title(section).contains(|letter| ('\u{4e00}'..='\u{9fff}').contains(&letter)) {
            format!("处理这方面的工作之前，先阅读 [{link}]({link})。")
        } else {
            format!("Read [{link}]({link}) before you work on this topic.")
        };
        let heading_end = file.document.line_span(file.document.line_at(section.span.start)).end;
        let end = section.span.start + file.text()[section.span.clone()].trim_end().len();
        edits.push(file.replace(heading_end.min(end)..end, &format!("\n\n{pointer}")));
        let text = with_links_from_below(file, section).trim_end().to_owned() + file.line_end();
        edits.push(Edit::Create { path: place(&link), text });
    }
    edits
}

fn with_links_from_below(file: &Original, section: &Part) -> String {
    let mut moved = file.text()[section.span.clone()].to_owned();
    for (at, prefix) in link_prefixes(file, section.span.clone(), true).into_iter().sorted().rev() {
        moved.insert_str(at - section.span.start, &prefix);
    }
    moved
}

/// What to insert, and where, so that the relative links in `span` work from one folder further down. Links to a
/// heading need it only if the file stays behind.
pub fn link_prefixes(file: &Original, span: Range<usize>, stays: bool) -> Vec<(usize, String)> {
    let (text, parsed) = (file.text(), file.document.derived(Markdown::parse));
    let mut prefixes = Vec::new();
    for link in parsed.links.iter().filter(|link| span.contains(&link.span.start)) {
        let Some(at) = text[link.span.clone()].rfind("](").map(|at| link.span.start + at + 2) else { continue };
        let at = at + usize::from(text[at..].starts_with('<'));
        match link.destination.chars().next() {
            Some('#') if stays => prefixes.push((at, format!("../{}", path::name(&file.path)))),
            None | Some('/' | '~' | '#') => {}
            Some(_) if link.destination.contains(':') => {}
            Some(_) => prefixes.push((at, "../".to_owned())),
        }
    }
    prefixes
}
