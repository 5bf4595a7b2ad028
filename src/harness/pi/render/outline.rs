//! The shape of pi's prompt, for when its builder is not at hand.

use std::collections::BTreeMap;

use semver::Version;

use crate::harness::outline::{Sizes, fold, push_context, push_skills};
use crate::harness::pi::version::Feature;
use crate::model::{FileKind, Loadout, Request, SectionKind, Skill, Text};
use crate::platform::path;

pub fn render(version: &Version, loadout: &Loadout) -> Request {
    let sizes = sizes(version);
    let tagged = Feature::Sections.is_in(version);
    let mut request = Request { tools: sizes.tools(loadout), ..Request::default() };
    opening(&mut request, &sizes, loadout);
    appended(&mut request, loadout, tagged);
    if loadout.loaded_of(FileKind::Context).next().is_some() {
        fold(&mut request, "pi", SectionKind::ContextFrame, sizes.get("context_frame"), "<project_context>\n");
        push_context(&mut request, loadout, "\n");
        request.push(SectionKind::ContextFrame, "</project_context>\n\n");
    }
    if loadout.listed_skills().next().is_some() {
        let (open, close) = if tagged { ("<skills>\n", "</skills>\n") } else { ("", "") };
        fold(
            &mut request,
            "pi",
            SectionKind::SkillsFrame,
            sizes.get("skills_frame"),
            &format!("{open}<available_skills>\n"),
        );
        push_skills(&mut request, loadout, skill_listing);
        request.push(SectionKind::SkillsFrame, &format!("</available_skills>\n{close}\n"));
    }
    fold(&mut request, "pi", SectionKind::Model, sizes.get("model"), "\n");
    request.push(SectionKind::Cwd, &format!("<cwd>\n{}\n</cwd>", path::forward_slashes(&loadout.cwd)));
    request
}

/// Those of the nearest measured release that is not newer, or of the oldest.
fn sizes(version: &Version) -> Sizes {
    let releases: BTreeMap<String, Sizes> =
        serde_json::from_str(include_str!("sizes.json")).expect("the recorded sizes are valid");
    let mut releases: Vec<_> =
        releases.into_iter().filter_map(|(release, sizes)| Some((Version::parse(&release).ok()?, sizes))).collect();
    releases.sort_by(|left, right| left.0.cmp(&right.0));
    releases.swap_remove(releases.iter().rposition(|(release, _)| release <= version).unwrap_or(0)).1
}

fn opening(request: &mut Request, sizes: &Sizes, loadout: &Loadout) {
    if let Some(base) = &loadout.inputs.base {
        return request.push_text(SectionKind::System, base.path.as_ref(), ["", &base.document.text, "\n\n"]);
    }
    fold(request, "pi", SectionKind::Preamble, sizes.get("preamble"), "\n");
    fold(request, "pi", SectionKind::Tools, sizes.for_tools("tools", &loadout.inputs.tools), "\n");
    fold(request, "pi", SectionKind::Rules, sizes.for_tools("rules", &loadout.inputs.tools), "\n");
    fold(request, "pi", SectionKind::Docs, sizes.get("docs"), "\n");
}

fn appended(request: &mut Request, loadout: &Loadout, tagged: bool) {
    if loadout.inputs.appended.iter().all(|text| text.document.text.is_empty()) {
        return;
    }
    if tagged {
        request.push(SectionKind::AppendFrame, "<addendum>\n");
    }
    for (index, Text { path: file, document }) in loadout.inputs.appended.iter().enumerate() {
        let is_last = index + 1 == loadout.inputs.appended.len();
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
