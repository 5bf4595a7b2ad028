//! Skills that an installer copied from other repositories. The next update would undo an edit to one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::memo::Memo;
use crate::model::{Finding, Severity};
use crate::platform::path;
use crate::source::Disk;

/// The rules whose findings only a skill's author can fix, and that leave the skill usable.
const FOR_THE_AUTHOR: [&str; 3] = ["dead-reference", "misread-frontmatter", "cut-description"];

/// The `skills-lock.json` of the `skills` installer.
#[derive(Deserialize)]
struct Lock {
    skills: BTreeMap<String, IgnoredAny>,
}

pub fn soften(findings: &mut [Finding], disk: &Disk) {
    let locks = Memo::default();
    for finding in findings.iter_mut().filter(|finding| FOR_THE_AUTHOR.contains(&finding.rule)) {
        if is_installed(finding.path(), disk, &locks) {
            finding.severity = Severity::Note;
            finding.detail.push("This skill is installed from another repository. Tell its author.".to_owned());
        }
    }
}

fn is_installed(file: &str, disk: &Disk, locks: &Memo<Option<Arc<Lock>>>) -> bool {
    let lists_it = |folder: &str| {
        let lock = locks.get(folder, || read_lock(folder, disk).map(Arc::new));
        lock.is_some_and(|lock| lock.skills.contains_key(path::name(path::parent(file))))
    };
    path::name(file) == "SKILL.md" && path::ancestors(file).take_while(|above| disk.repo.contains(above)).any(lists_it)
}

fn read_lock(folder: &str, disk: &Disk) -> Option<Lock> {
    serde_json::from_str(&disk.read_ours(&path::join(folder, "skills-lock.json")).ok()?.text).ok()
}
