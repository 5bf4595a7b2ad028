//! Finds the parts of a Markdown file that are not shown when it is rendered.

use std::ops::Range;

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::lines;
use super::tags::Tag;
use crate::model::Document;
use crate::text::markdown::Markdown;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HiddenPlace {
    Comment,
    LinkDefinition,
    LinkTitle,
    ImageText,
    Element,
    Attribute,
}

impl HiddenPlace {
    /// The name of the place in messages.
    pub fn name(self) -> &'static str {
        match self {
            Self::Comment => "an HTML comment",
            Self::LinkDefinition => "a link definition",
            Self::LinkTitle => "a link title",
            Self::ImageText => "an image's alternative text",
            Self::Element => "a hidden HTML element",
            Self::Attribute => "an HTML attribute",
        }
    }
}

type Place = (HiddenPlace, Range<usize>);

/// The text inside each hidden place, in order and without overlap.
pub(super) fn hidden_places(document: &Document) -> Vec<Place> {
    let text = document.lf_text();
    let has = |sign: &str| memmem::find(text.as_bytes(), sign.as_bytes()).is_some();
    let may_hide = ["<!", "<?", "]:", "![", "\")", "')", "))"].into_iter().any(has)
        || Tag::all(text).any(|tag| hides_content(&tag) || tag.attributes.contains('='));
    if !may_hide {
        return Vec::new();
    }
    let markdown = document.derived(Markdown::parse);
    let mut places = html(text, &markdown);
    places.extend(link_definitions(text, &markdown));
    places.extend(link_texts(text, &markdown));
    places.sort_by_key(|(_, span)| span.start);
    let mut covered = 0;
    places.retain_mut(|(_, span)| {
        span.start = span.start.max(covered);
        covered = covered.max(span.end);
        span.start < span.end
    });
    places
}

fn html(text: &str, markdown: &Markdown) -> Vec<Place> {
    // Browsers also treat the last two forms as comments.
    const COMMENTS: [(&str, &str); 3] = [("<!--", "-->"), ("<?", ">"), ("<!", ">")];
    let last_closers = COMMENTS.map(|(_, closer)| memmem::rfind(text.as_bytes(), closer.as_bytes()));
    let mut places = Vec::new();
    let mut resume = 0;
    let closings = Tag::all(text).filter(|tag| tag.is_closing);
    let last_closings: FxHashMap<_, _> = closings.map(|tag| (tag.name.to_ascii_lowercase(), tag.span.start)).collect();
    let is_closed = |tag: &Tag| last_closings.get(&tag.name.to_ascii_lowercase()) > Some(&tag.span.start);
    for start in memchr::memchr_iter(b'<', text.as_bytes()) {
        let (before, rest) = text.split_at(start);
        if start < resume || markdown.is_code_at(start) || before.ends_with('\\') {
            continue;
        }
        if let Some(form) = COMMENTS.iter().position(|(opener, _)| rest.starts_with(opener)) {
            let (opener, closer) = COMMENTS[form];
            let inside = start + opener.len();
            // An unclosed comment hides the rest of the file if it starts a line. Otherwise it is plain text.
            let before = before.trim_end_matches(' ');
            if last_closers[form] >= Some(inside) || before.is_empty() || before.ends_with('\n') {
                resume = text[inside..].find(closer).map_or(text.len(), |length| inside + length);
                places.push((HiddenPlace::Comment, inside..resume));
            }
        } else if let Some(tag) = Tag::at(text, start).filter(|tag| !tag.is_closing) {
            places.extend(attribute_values(text, &tag).map(|value| (HiddenPlace::Attribute, value)));
            // An unclosed `<script>` in the middle of a sentence is only a mention of the tag.
            let starts_line = before.trim_end_matches(' ').chars().next_back().is_none_or(|c| c == '\n');
            if hides_content(&tag) && (starts_line || !tag.attributes.is_empty() || is_closed(&tag)) {
                resume = content_end(text, &tag);
                places.push((HiddenPlace::Element, tag.span.end..resume));
            }
        }
    }
    places
}

fn hides_content(tag: &Tag) -> bool {
    const STYLES: [&str; 6] =
        ["display:none;", "visibility:hidden;", "opacity:0;", "font-size:0;", "color:transparent;", "color:white;"];
    let is_one_of = |names: &[&str]| names.iter().any(|name| tag.name.eq_ignore_ascii_case(name));
    if tag.is_closing || tag.is_self_closing() || is_one_of(&["img", "input", "br", "hr"]) {
        return false;
    }
    if tag.attributes.is_empty() {
        return is_one_of(&["script", "style", "template", "noscript"]);
    }
    let attributes = tag.attributes.to_ascii_lowercase();
    let mut outside_values = attributes.split(['"', '\'']).step_by(2).flat_map(|part| part.split([' ', '\n', '=']));
    let style = attributes.replace([' ', '\n'], "").replace(['"', '\'', '!'], ";").replace("0px", "0") + ";";
    let declares = |rule: &&str| style.match_indices(rule).any(|(at, _)| !style[..at].ends_with('-'));
    is_one_of(&["script", "style", "template"])
        || outside_values.any(|name| name == "hidden") && is_one_of(&["div", "span", "p", "section", "details", "a"])
        || STYLES.iter().any(declares)
}

/// Where the element's closing tag begins, or the end of the file.
fn content_end(text: &str, opening: &Tag) -> usize {
    let mut depth = 1;
    let mut namesakes = Tag::all(&text[opening.span.end..]).filter(|t| t.name.eq_ignore_ascii_case(opening.name));
    let closing = namesakes.find(|tag| {
        depth += if tag.is_closing { -1 } else { 1 };
        depth == 0
    });
    closing.map_or(text.len(), |tag| opening.span.end + tag.span.start)
}

/// The spans of the quoted attribute values, if a browser would treat the tag as HTML.
fn attribute_values(text: &str, tag: &Tag) -> impl Iterator<Item = Range<usize>> {
    let Range { mut start, end } = tag.span;
    let is_html = tag.name.bytes().all(|byte| byte.is_ascii_alphanumeric()) && !tag.name.is_empty();
    let values = std::iter::from_fn(move || {
        let quote = start + text[start..end].find(['"', '\''])?;
        let close = quote + 1 + text[quote + 1..end].find(&text[quote..=quote])?;
        start = close + 1;
        Some(quote + 1..close)
    });
    values.filter(move |value| is_html && text[..value.start - 1].ends_with('='))
}

/// Finds link definitions. pulldown-cmark is not used, because it keeps only the first definition of each label, and
/// definitions used as comments all have the label `//`.
fn link_definitions(text: &str, markdown: &Markdown) -> Vec<Place> {
    let mut places = Vec::new();
    for (offset, line) in lines(text) {
        let start = offset + line.len() - line.trim_start_matches([' ', '\t', '>', '-', '*', '\u{FEFF}']).len();
        if text[start..].starts_with('[') && !markdown.is_code_at(start) {
            let parts = definition_parts(text, start, offset + line.len()).into_iter().flatten();
            places.extend(parts.map(|part| (HiddenPlace::LinkDefinition, part)));
        }
    }
    places
}

/// The label, the destination and the title of `[label]: destination "title"`.
fn definition_parts(text: &str, start: usize, line_end: usize) -> Option<[Range<usize>; 3]> {
    let label = start + 1..start + text[start..line_end].find(']')?;
    let rest = text[label.end..line_end].strip_prefix("]:")?.trim_start();
    // Footnotes are visible when rendered.
    if text[label.clone()].starts_with('^') || rest.is_empty() {
        return None;
    }
    let length = if rest.starts_with('<') { rest.find('>')? + 1 } else { rest.split_whitespace().next()?.len() };
    let destination = line_end - rest.len()..line_end - rest.len() + length;
    let after = text[destination.end..].trim_start();
    let title_start = text.len() - after.len();
    let closer = match after.chars().next() {
        Some('(') => ')',
        Some(quote @ ('"' | '\'')) => quote,
        _ => return (title_start >= line_end).then_some([label, destination, 0..0]),
    };
    // A title can span several lines, but ends at a blank line or another definition.
    let lines = lines(&after[1..]);
    let (offset, last) = lines
        .take_while(|&(offset, line)| offset == 0 || !line.trim().is_empty() && !line.contains("]:"))
        .find(|(_, line)| line.trim_end().ends_with(closer))?;
    Some([label, destination, title_start + 1..title_start + offset + last.trim_end().len()])
}

/// The alternative text of images, and the titles of inline links and images.
fn link_texts(text: &str, markdown: &Markdown) -> Vec<Place> {
    let mut places = Vec::new();
    for image in markdown.links.iter().filter(|link| link.is_image).map(|link| &link.span) {
        let inside = image.start + "![".len();
        let length = text[inside..image.end].find(['[', ']']).unwrap_or(0);
        places.push((HiddenPlace::ImageText, inside..inside + length));
    }
    for link in markdown.links.iter().filter(|link| !link.title.is_empty()).map(|link| &link.span) {
        places.extend(
            title(&text[link.clone()])
                .map(|title| (HiddenPlace::LinkTitle, link.start + title.start..link.start + title.end)),
        );
    }
    places
}

fn title(link: &str) -> Option<Range<usize>> {
    let target = link.rfind("](")?;
    let inside = link.strip_suffix(')')?.trim_end().strip_suffix(['"', '\'', ')'])?;
    let gap = target + inside.get(target..)?.find(char::is_whitespace)?;
    let start = gap + inside[gap..].find(['"', '\'', '('])? + 1;
    Some(start..inside.len())
}
