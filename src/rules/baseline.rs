//! Tells the findings that a revision has already from those that are new or worse.

use rustc_hash::FxHashMap;

use super::obstacles::UNREAD_FILE;
use super::{Finding, Severity, fingerprints};
use crate::phrase;
use crate::site::Site;

pub fn mark_known(findings: &mut [Finding], earlier: &[Finding], site: &Site) {
    let earlier: FxHashMap<_, _> = fingerprints(earlier, site).into_iter().zip(earlier).collect();
    for (fingerprint, finding) in fingerprints(findings, site).iter().zip(findings) {
        // A file that was not read, then or now, may have become anything.
        let Some(before) = earlier.get(fingerprint).filter(|_| finding.rule.id != UNREAD_FILE.id) else { continue };
        match before.amount.zip(finding.amount).filter(|(before, now)| now > before) {
            Some((before, _)) => finding.message += &format!("; the baseline has only {}", phrase::number(before)),
            None if finding.severity > before.severity => {}
            None => (finding.known, finding.severity) = (true, Severity::Note),
        }
    }
}
