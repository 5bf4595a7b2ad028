//! Hashes a capability without masking its secrets, so that `--since` also notices a changed secret. The hashes are
//! never printed.

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::model::{Capability, CapabilityKind};

/// Hashes everything except the list of values, so that a capability whose list only gets shorter does not count as
/// new.
pub fn digest(capability: &Capability) -> [u8; 32] {
    let Capability { kind, gated, commands, folder, user_variables, url, what, condition, places, .. } = capability;
    let start = (capability.trigger.as_ref().map(|(_, name)| name), &capability.matchers);
    let variables: Vec<_> = capability.variables.iter().map(|variable| (&variable.name, &variable.value)).collect();
    let text = capability.prompt_text.as_ref().and_then(|entry| Some(&entry.document.as_ref()?.text));
    let source = places.first().filter(|_| capability.values.is_empty()).map(|place| &place.path);
    let action = (kind, gated, start, commands, folder, variables, user_variables, url, what, condition, source, text);
    Sha256::digest(format!("{action:?}")).into()
}

/// Hashes each value in the list. The values can come from many files, so the path of each file is hashed too.
pub fn value_digests(capability: &Capability) -> Vec<[u8; 32]> {
    let paths = capability.places.iter().map(|place| &place.path).filter(|_| !capability.values.is_empty());
    paths.chain(&capability.values).map(|value| Sha256::digest(value).into()).collect()
}

pub fn files(capability: &Capability) -> Vec<String> {
    // Include a file if the place has no line number, which means the whole file. Also include the file of an unknown
    // setting, because the setting's value is not stored.
    let is_unknown = capability.kind == CapabilityKind::UnknownSetting;
    let whole = capability.places.iter().filter(|place| is_unknown || place.line.is_none());
    capability.files.iter().chain(whole.map(|place| &place.path)).unique().cloned().collect()
}
