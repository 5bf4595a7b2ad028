//! The shape of pi's prompt, for when its builder is not at hand.

use std::collections::BTreeMap;

use semver::Version;

use crate::builder::outline::{self, Sizes};
use crate::builder::{Prompt, SectionKind};
use crate::harness::pi::version::Feature;
use crate::harness::{FileKind, Loadout};
use crate::platform::path;

pub fn render(version: &Version, loadout: &Loadout) -> Prompt {
    let sizes = sizes(version);
    let tagged = Feature::Sections.is_in(version);
    let mut prompt = Prompt { tools: sizes.tools(loadout), ..Prompt::default() };
    opening(&mut prompt, &sizes, loadout);
    appended(&mut prompt, loadout, tagged);
    if loadout.loaded_of(FileKind::Context).next().is_some() {
        prompt.fold("pi", SectionKind::ContextFrame, sizes.get("context_frame"), "<project_context>\n");
        prompt.push_context(loadout, "\n");
        prompt.push(SectionKind::ContextFrame, "</project_context>\n\n");
    }
    if loadout.listed_skills().next().is_some() {
        let (open, close) = if tagged { ("<skills>\n", "</skills>\n") } else { ("", "") };
        prompt.fold("pi", SectionKind::SkillsFrame, sizes.get("skills_frame"), &format!("{open}<available_skills>\n"));
        prompt.push_skills(loadout, outline::skill_entry);
        prompt.push(SectionKind::SkillsFrame, &format!("</available_skills>\n{close}\n"));
    }
    prompt.fold("pi", SectionKind::Model, sizes.get("model"), "\n");
    prompt.push(SectionKind::Cwd, &format!("<cwd>\n{}\n</cwd>", path::forward_slashes(&loadout.cwd)));
    prompt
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

fn opening(prompt: &mut Prompt, sizes: &Sizes, loadout: &Loadout) {
    if let Some(base) = &loadout.base {
        return prompt.push_text(SectionKind::System, loadout.base_path.as_ref(), ["", &base.text, "\n\n"]);
    }
    prompt.fold("pi", SectionKind::Preamble, sizes.get("preamble"), "\n");
    prompt.fold("pi", SectionKind::Tools, sizes.for_tools("tools", &loadout.tools), "\n");
    prompt.fold("pi", SectionKind::Rules, sizes.for_tools("rules", &loadout.tools), "\n");
    prompt.fold("pi", SectionKind::Docs, sizes.get("docs"), "\n");
}

fn appended(prompt: &mut Prompt, loadout: &Loadout, tagged: bool) {
    if loadout.appended.iter().all(|(_, document)| document.text.is_empty()) {
        return;
    }
    if tagged {
        prompt.push(SectionKind::AppendFrame, "<addendum>\n");
    }
    for (index, (file, document)) in loadout.appended.iter().enumerate() {
        let is_last = index + 1 == loadout.appended.len();
        prompt.push_text(
            SectionKind::Append,
            file.as_ref(),
            ["", &document.text, if is_last && tagged { "\n" } else { "\n\n" }],
        );
    }
    if tagged {
        prompt.push(SectionKind::AppendFrame, "</addendum>\n\n");
    }
}
