//! Lets other rules avoid suggesting a fix that would exceed a size limit.

use super::prompt_too_large;
use crate::budget::{Size, Tokenizer};
use crate::model::{Document, Entry, Stack};
use crate::rules::rule::Context;

/// Whether a loaded file and its stack stay within their limits with this text added.
pub fn has_room(entry: &Entry, document: &Document, added: &str, stack: &Stack, context: &Context) -> bool {
    let Some(policy) = context.policy else { return true };
    let limits = policy.limits_for(&context.repo.relative(&entry.path));
    let stack_limit = policy.limits_for(&context.repo.relative(&stack.cwd)).max_prompt_tokens;
    let (size, more) = (Size::of_document(document), Size::of(added, Tokenizer::O200kBase));
    let fits = |amount: usize, limit: Option<usize>| limit.is_none_or(|limit| amount <= limit);
    fits(size.tokens + more.tokens, limits.max_file_tokens)
        && fits(size.chars + more.chars, limits.max_file_chars)
        && fits(document.lf_text().lines().count() + added.lines().count(), limits.max_file_lines)
        && fits(prompt_too_large::tokens(stack, context) + more.tokens, stack_limit)
}
