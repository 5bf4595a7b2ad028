//! An outline of pi's prompt, used when its prompt builder is not available.

use std::collections::BTreeMap;

use semver::Version;

use crate::harness::outline::{Sizes, fold, push_context, push_skills};
use crate::harness::pi::version::Feature;
use crate::model::{FileKind, Request, SectionKind, Skill, Stack, Text};
use crate::platform::path;

pub fn render(version: &Version, stack: &Stack) -> Request {
    let sizes = sizes(version);
    let tagged = Feature::Sections.is_in(version);
    let mut request = Request { tools: sizes.tools(stack), ..Request::default() };
    opening(&mut request, &sizes, stack);
    appended(&mut request, stack, tagged);
    if stack.loaded_of(FileKind::Context).next().is_some() {
        fold(&mut request, "pi", SectionKind::ContextFrame, sizes.get("context_frame"), "<project_context>\n");
        push_context(&mut request, stack, "\n");
        request.push(SectionKind::ContextFrame, "</project_context>\n\n");
    }
    if stack.listed_skills().next().is_some() {
        let (open, close) = if tagged { ("<skills>\n", "</skills>\n") } else { ("", "") };
        fold(
            &mut request,
            "pi",
            SectionKind::SkillsFrame,
            sizes.get("skills_frame"),
            &format!("{open}<available_skills>\n"),
        );
        push_skills(&mut request, stack, |entry, skill| skill_listing(skill, &entry.path));
        request.push(SectionKind::SkillsFrame, &format!("</available_skills>\n{close}\n"));
    }
    fold(&mut request, "pi", SectionKind::Model, sizes.get("model"), "\n");
    request.push(SectionKind::Cwd, &format!("<cwd>\n{}\n</cwd>", path::forward_slashes(&stack.cwd)));
    request
}

/// The sizes of the newest measured release that is not newer than `version`, or else of the oldest.
fn sizes(version: &Version) -> Sizes {
    let releases: BTreeMap<String, Sizes> =
        serde_json::from_str(include_str!("sizes.json")).expect("the recorded sizes are valid");
    let mut releases: Vec<_> =
        releases.into_iter().filter_map(|(release, sizes)| Some((Version::parse(&release).ok()?, sizes))).collect();
    releases.sort_by(|left, right| left.0.cmp(&right.0));
    releases.swap_remove(releases.iter().rposition(|(release, _)| release <= version).unwrap_or(0)).1
}

fn opening(request: &mut Request, sizes: &Sizes, stack: &Stack) {
    if let Some(base) = &stack.inputs.base {
        return request.push_text(SectionKind::System, base.path.as_ref(), ["", &base.document.text, "\n\n"]);
    }
    fold(request, "pi", SectionKind::Preamble, sizes.get("preamble"), "\n");
    fold(request, "pi", SectionKind::Tools, sizes.for_tools("tools", &stack.inputs.tools), "\n");
    fold(request, "pi", SectionKind::Rules, sizes.for_tools("rules", &stack.inputs.tools), "\n");
    fold(request, "pi", SectionKind::Docs, sizes.get("docs"), "\n");
}

fn appended(request: &mut Request, stack: &Stack, tagged: bool) {
    if stack.inputs.appended.iter().all(|text| text.document.text.is_empty()) {
        return;
    }
    if tagged {
        request.push(SectionKind::AppendFrame, "<addendum>\n");
    }
    for (index, Text { path: file, document }) in stack.inputs.appended.iter().enumerate() {
        let is_last = index + 1 == stack.inputs.appended.len();
        request.push_text(
            SectionKind::Append,
            file.as_ref(),
            ["", &document.text, if is_last && tagged { "\n" } else { "\n\n" }],
        );
    }
    if tagged {
        request.push(SectionKind::AppendFrame, "</addendum>\n\n");
    }
}

/// One skill in the list, indented and escaped as pi does it.
pub fn skill_listing(skill: &Skill, path: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    let escape =
        |text: &str| entities.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(*plain, entity));
    let fields = [("name", skill.name.as_str()), ("description", &skill.description), ("location", path)];
    let fields = fields.map(|(tag, text)| format!("    <{tag}>{}</{tag}>\n", escape(text)));
    format!("  <skill>\n{}  </skill>\n", fields.concat())
}
