/// Each line with its offset, line ending included.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1).chain([text.len()]);
    let spans = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
    spans.filter(|span| !span.is_empty()).map(|span| (span.start, &text[span]))
}
