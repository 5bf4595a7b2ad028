//! Splits the prompt that a session recorded into its files, its skills and the lines that tools added.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::harness::pi::session::Record;
use crate::harness::pi::tools::BUILT_IN;
use crate::harness::script::kind_of_tag;
use crate::model::{Request, Section, SectionKind, Tool};

/// Limits the work, since each recorded section is compared with all of ours. Real sessions have fewer.
const COMPARED_SECTIONS: usize = 64;

pub fn from_record(record: &Record, expected: &Request) -> Request {
    let mut tools: Vec<Tool> =
        record.tools.iter().filter_map(|tool| serde_json::from_value(tool.clone()).ok()).collect();
    let has_guests = tools.iter().any(|tool| !BUILT_IN.contains(&tool.name.as_str()));
    remove_hidden(record, &mut tools);
    let mut prompt = Request { tools, ..Request::default() };
    for (index, (name, text)) in record.sections.iter().enumerate() {
        prompt.separate("\n\n");
        if let Some(known) = (index < COMPARED_SECTIONS).then(|| matching_run(expected, text)).flatten() {
            take_over(&mut prompt, known, text);
            continue;
        }
        match kind_of_tag(name) {
            SectionKind::Tools => tool_list(&mut prompt, text),
            SectionKind::Rules if has_guests => rules(&mut prompt, text, expected),
            SectionKind::ContextFrame => context(&mut prompt, text),
            SectionKind::SkillsFrame => skills(&mut prompt, text),
            SectionKind::AppendFrame => prompt.push(SectionKind::Append, text).name = Some(format!("<{name}>")),
            SectionKind::Other if name == "codemode" => declarations(&mut prompt, text),
            SectionKind::Other => prompt.push(SectionKind::Other, text).name = Some(format!("<{name}>")),
            kind => drop(prompt.push(kind, text)),
        }
    }
    prompt
}

/// Removes the tools that pi recorded but did not send. In its `only` mode, pi's `codemode` tool describes them in the
/// prompt instead.
fn remove_hidden(record: &Record, tools: &mut Vec<Tool>) {
    let Some(codemode) = tools.iter().find(|tool| tool.name == "codemode") else { return };
    let lines = record.section("codemode").unwrap_or_default().lines().chain(codemode.description.lines());
    let hidden: FxHashSet<String> = lines.filter_map(declared_tool).map(str::to_owned).collect();
    tools.retain(|tool| !hidden.contains(&tool.name));
}

/// The tool that a `###` heading declares. Its name is the heading's last code span.
fn declared_tool(line: &str) -> Option<&str> {
    line.strip_prefix("### `")?.rsplit('`').nth(1)
}

fn matching_run<'a>(expected: &'a Request, text: &str) -> Option<&'a [Section]> {
    let sections = &expected.sections;
    let first = sections.iter().position(|section| expected.text[section.span.start..].starts_with(text))?;
    let end = sections[first].span.start + text.len();
    let run = &sections[first..sections.partition_point(|section| section.span.start < end)];
    expected.text[end..run.last()?.span.end].trim().is_empty().then_some(run)
}

/// Reuses our sections, with their files and skills, for a recorded section that has the same text.
fn take_over(prompt: &mut Request, known: &[Section], text: &str) {
    let (start, offset) = (known[0].span.start, prompt.text.len());
    let moved = |span: &Range<usize>| span.start - start + offset..(span.end - start).min(text.len()) + offset;
    let move_section = |section: &Section| Section {
        span: moved(&section.span),
        body: section.body.as_ref().map(moved),
        ..section.clone()
    };
    prompt.extend(text, known.iter().map(move_section));
}

/// Appends a line to the last section if that has the same kind and name, or else starts a new section.
fn push_line(prompt: &mut Request, kind: SectionKind, name: Option<&str>, line: &str) {
    match prompt.sections.last() {
        Some(last) if last.kind == kind && last.name.as_deref() == name => prompt.separate(line),
        _ => prompt.push(kind, line).name = name.map(str::to_owned),
    }
}

/// Splits the tool list, so that each tool that is not built in gets a section with its name.
fn tool_list(prompt: &mut Request, text: &str) {
    for line in text.split_inclusive('\n') {
        let tool = line.strip_prefix("- ").and_then(|item| item.split_once(": ")).map(|(name, _)| name);
        push_line(prompt, SectionKind::Tools, tool.filter(|name| !BUILT_IN.contains(name)), line);
    }
}

/// Gives each rule that is not in our rebuilt prompt its own section. An outline has no rules to compare with.
fn rules(prompt: &mut Request, text: &str, expected: &Request) {
    let own = expected.sections.iter().find(|section| section.kind == SectionKind::Rules && section.recorded.is_none());
    let own = own.map(|section| &expected.text[section.span.clone()]);
    for line in text.split_inclusive('\n') {
        if line.starts_with("- ") && own.is_some_and(|own| !own.contains(line)) {
            prompt.push(SectionKind::Rules, line).name = Some("added".to_owned());
        } else {
            push_line(prompt, SectionKind::Rules, None, line);
        }
    }
}

/// Splits the prompt's `<codemode>` section, so that each tool that it declares gets a section with its name.
fn declarations(prompt: &mut Request, text: &str) {
    let mut tool = None;
    for line in text.split_inclusive('\n') {
        tool = declared_tool(line).or(tool).filter(|_| line != "</codemode>" && !line.starts_with("## "));
        match tool {
            Some(tool) => push_line(prompt, SectionKind::Tools, Some(tool), line),
            None => push_line(prompt, SectionKind::Other, Some("<codemode>"), line),
        }
    }
}

fn context(prompt: &mut Request, mut text: &str) {
    const OPEN: &str = "<project_instructions path=\"";
    const CLOSE: &str = "\n</project_instructions>";
    while let Some((frame, rest)) = text.split_once(OPEN)
        && let Some((file, rest)) = rest.split_once("\">\n")
        && let Some((body, rest)) = rest.split_once(CLOSE)
    {
        push_frame(prompt, SectionKind::ContextFrame, frame);
        text = rest.trim_start_matches('\n');
        let [before, after] = [format!("{OPEN}{file}\">\n"), format!("{CLOSE}{}", &rest[..rest.len() - text.len()])];
        prompt.push_text(SectionKind::Context, Some(&file.to_owned()), [&before, body, &after]);
    }
    push_frame(prompt, SectionKind::ContextFrame, text);
}

fn skills(prompt: &mut Request, mut text: &str) {
    const CLOSE: &str = "  </skill>\n";
    while let Some(start) = text.find("  <skill>\n")
        && let Some(length) = text[start..].find(CLOSE)
    {
        push_frame(prompt, SectionKind::SkillsFrame, &text[..start]);
        let (listing, rest) = text[start..].split_at(length + CLOSE.len());
        let section = prompt.push(SectionKind::Skill, listing);
        (section.name, section.path) = (field(listing, "name"), field(listing, "location"));
        text = rest;
    }
    push_frame(prompt, SectionKind::SkillsFrame, text);
}

fn push_frame(prompt: &mut Request, kind: SectionKind, text: &str) {
    if !text.is_empty() {
        prompt.push(kind, text);
    }
}

fn field(listing: &str, tag: &str) -> Option<String> {
    let (text, _) = listing.split_once(&format!("<{tag}>"))?.1.split_once('<')?;
    let entities = [("&lt;", "<"), ("&gt;", ">"), ("&quot;", "\""), ("&apos;", "'"), ("&amp;", "&")];
    Some(entities.iter().fold(text.to_owned(), |text, (entity, plain)| text.replace(entity, plain)))
}
