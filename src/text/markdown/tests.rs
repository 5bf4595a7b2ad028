use super::BlockKind::*;
use super::*;

const SAMPLE: &str = "---\nname: `a`\n---\n# Guide\n\n## Style\n\nNever use:\n\n- **tabs** in `*.py`\n  - or ~~here~~\n\
    - [docs](<a b.md> \"Title\") ![alt](i.png)\n\n> Quoted\n> twice.\n\n| Tool | Use |\n|---|---|\n| uv | yes |\n\n\
    ## Build\n\nRun:\n\n```Bash title\nmake\nmake test\n```\n\n<!-- note -->\n\nText <!-- aside --> more.\n";

fn texts<'a>(blocks: impl Iterator<Item = &'a Block>) -> Vec<&'static str> {
    blocks.map(|block| &SAMPLE[block.span.clone()]).collect()
}

#[test]
fn prose_has_its_kind_headings_and_lead_ins() {
    let model = Markdown::parse(SAMPLE);
    let item = Item { is_tight: true };
    let kinds: Vec<_> = model.blocks.iter().map(|block| block.kind).collect();
    assert_eq!(
        kinds,
        [Heading, Heading, Paragraph, item, item, item, Quote, TableHead, TableRow, Heading, Paragraph, Paragraph]
    );
    let under = |word: &str| model.block_at(SAMPLE.find(word).unwrap()).unwrap().under;
    assert_eq!(texts(model.trail(under("here"))), ["Style", "Guide"]);
    assert_eq!(texts(model.trail(under("Text"))), ["Build", "Guide"]);
    assert_eq!(texts(model.lead_ins(under("here"))), ["**tabs** in `*.py`", "Never use:"]);
    assert_eq!(texts(model.lead_ins(under("docs"))), ["Never use:"]);
    assert_eq!(texts(model.lead_ins(under("uv"))), [" Tool | Use"]);
    assert_eq!(texts(model.lead_ins(under("Quoted"))), [""; 0]);
    assert_eq!(texts(model.lead_ins(model.code_blocks[0].under)), ["Run:"]);
}

#[test]
fn a_block_is_made_of_text_and_code() {
    use InlineKind::*;
    let model = Markdown::parse(SAMPLE);
    let pieces = |index: usize| -> Vec<_> {
        model.inlines(&model.blocks[index]).iter().map(|piece| (piece.kind, &SAMPLE[piece.span.clone()])).collect()
    };
    assert_eq!(pieces(3), [(Text, "tabs"), (Text, " in "), (Code, "*.py")]);
    assert_eq!(pieces(4), [(Text, "or "), (StruckOut, "here")]);
    assert_eq!(pieces(5), [(Text, "docs"), (Text, " ")]);
    assert_eq!(pieces(6), [(Text, "Quoted"), (LineBreak, "\n"), (Text, "twice.")]);
    assert_eq!(pieces(8), [(Text, "uv"), (CellBreak, ""), (Text, "yes")]);
}

#[test]
fn code_links_and_comments_are_listed() {
    let model = Markdown::parse(SAMPLE);
    let code = &model.code_blocks[0];
    assert_eq!((code.language.as_str(), &SAMPLE[code.body.clone()]), ("bash", "make\nmake test\n"));
    assert_eq!(model.code_spans.iter().map(|span| &SAMPLE[span.clone()]).collect::<Vec<_>>(), ["`a`", "`*.py`"]);
    let links: Vec<_> = model.links.iter().map(|link| (link.is_image, &*link.destination, &*link.title)).collect();
    assert_eq!(links, [(false, "a b.md", "Title"), (true, "i.png", "")]);
    let html: Vec<_> = model.html.iter().map(|html| (&SAMPLE[html.span.clone()], html.is_top_level)).collect();
    assert_eq!(html, [("<!-- note -->\n", true), ("<!-- aside -->", false)]);
    let is_prose = ["make", "*.py", "aside", "more"].map(|word| model.is_prose_at(SAMPLE.find(word).unwrap()));
    assert_eq!(is_prose, [false, false, false, true]);
}

#[test]
fn frontmatter_stands_only_at_the_top() {
    let titles = |text: &str| Markdown::parse(text).headings.into_iter().map(|found| found.title).collect::<Vec<_>>();
    assert_eq!(titles("\u{FEFF}---\r\n# a: b\r\n---\r\n# One\r\n"), ["# One"]);
    assert_eq!(titles("Text.\n\n---\n# One\n---\n"), ["# One"]);
}
