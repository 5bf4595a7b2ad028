//! What the parts of the audit share.

use std::sync::Arc;

use crate::harness::Loader;
use crate::model::{CapabilityKind, Document, FileKind, Location, Purpose};
use crate::{limits, phrase};

/// Keys or statements, each with its place.
pub type Unknown = Vec<(String, Vec<Location>)>;

/// A file beside the config, noted as read.
pub fn read_side_file(loader: &mut Loader, file: &str) -> Option<Arc<Document>> {
    if !loader.exists(file, FileKind::Settings) {
        return None;
    }
    loader.consult(file, Purpose::Settings);
    loader.peek(file)
}

/// What we know neither as harmless nor as a capability does not pass for harmless.
pub fn unknown(loader: &mut Loader, found: Unknown) {
    if found.is_empty() {
        return;
    }
    let names: Vec<_> = found.iter().map(|(name, _)| format!("`{}`", phrase::clip(name, 60))).collect();
    let places = found.into_iter().flat_map(|(_, places)| places).take(limits::FINDINGS_PER_FILE).collect();
    let what = format!("codex may act on {}, in a way that this audit does not know", phrase::some_of(&names, 12));
    loader.capability(CapabilityKind::UnknownSetting, true, places, what).is_certain = false;
}
