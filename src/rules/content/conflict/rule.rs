//! The rule itself: from a stack's conflicts to findings.

use super::{Conflict, Side, compare, parse};
use crate::model::{Finding, Loadout, Location, Severity};
use crate::rules::rule::{Check, Context, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "conflict",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "Two instructions in one prompt disagree",
    why: "The files are stacked and nothing is resolved, so the model gets both and may follow either. It is a note \
          when the inner file says that it overrides the outer.",
    example: &["AGENTS.md:      - Use pnpm.", "api/AGENTS.md:  - 使用 npm 管理依赖。"],
    fix: "Remove one of the two, or say where each applies.",
    check: Check::Stack(check),
};

fn check(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let files: Vec<_> = stack.instructions().collect();
    let parsed: Vec<_> = files.iter().map(|(_, document)| document.derived(parse)).collect();
    let place = |side: Side| Location::span(&files[side.file].0.path, files[side.file].1, side.span);
    let finding = |found: Conflict| {
        let in_one_file = found.earlier.file == found.later.file;
        let (earlier, later) =
            (place(found.earlier).labelled("earlier"), place(found.later).labelled("later in the prompt"));
        let [first, last] = [&earlier, &later].map(|place| place.cited_as(&context.repo.show(&place.path)));
        let message = format!("{first} and {last} disagree on {}; {last} comes later", found.subject);
        let fix = match (found.overrides, in_one_file) {
            (true, _) => "Nothing to do, if the override is meant.",
            (false, true) => RULE.fix,
            (false, false) => {
                "Remove one of the two, say where each applies, or say in the later file that it overrides the earlier."
            }
        };
        RULE.finding(vec![later, earlier], message).with_fix(fix).note_if(found.overrides)
    };
    compare(&parsed.iter().map(|directives| &**directives).collect::<Vec<_>>()).into_iter().map(finding).collect()
}
