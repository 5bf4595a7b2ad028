//! Judges how much a model needs a section of an instruction file, from its heading and its text.

use std::ops::Range;

use super::{BlockKind, Markdown};
use crate::text::lexer;

/// The kind of a section, ordered from what the model needs least often to what it needs on every request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    /// Facts to look up: layout, architecture, interfaces, examples and history.
    Reference,
    /// How to do one kind of task. Sections that are not recognized also get this topic.
    Guidance,
    /// Style and habits, and the short introduction to the project.
    Conventions,
    /// Rules that always apply.
    CoreRules,
    /// How to build, test and check the project.
    Commands,
}

// In these lists, an English word also matches its plural, and one that ends in `*` matches every ending.
const REFERENCE: &str = "architectur*|structure|layout|directory|directories|folder|file|tree|map|module|package|crate|\
    component|stack|technolog*|dependenc*|reference|api|endpoint|route|schema|model|table|glossary|terminology|concept|\
    example|history|changelog|recent|roadmap|status|state|background|feature|design|decision|index|resource|link|\
    documentation|docs|appendix|faq|troubleshoot*|variable|config*|integration|internals|flow|overview|catalog*|\
    架构|结构|目录|模块|组件|技术栈|依赖|参考|接口|路由|模型|数据库|术语|概念|示例|历史|更新日志|变更记录|路线图|状态|背景|\
    功能|特性|设计|索引|资源|文档|附录|常见问题|排查|变量|配置|概览|概述|速查|文件";
const INTRODUCTION: &str = "overview|purpose|about|what|start here|mission|introduction|概述|简介|定位|目标";
const HOW_TO: &str =
    "workflow|process|procedure|how|adding|creating|writing|when|use|using|session|工作流|流程|如何|指南";
const CONVENTIONS: &str = "do|git|convention|style|guideline|standard|practice|policy|policies|naming|principle|gotcha|pitfall|\
    checklist|commit|discipline|etiquette|preference|规范|约定|风格|标准|原则|命名|提交|注意|准则|纪律|陷阱|戒律|反模式";
const RULES: &str = "rule|requirement|instruction|规则|要求|守则|铁律";
const CORE: &str = "must|never|always|important|critical|mandatory|required|forbidden|prohibit*|negotiable|safety|\
    security|secret|constraint|boundar*|guardrail|invariant|don't|dont|not|stop|必须|禁止|严禁|不要|不得|重要|安全|约束|\
    红线|底线|强制|边界|宪章";
const GENERAL: &str = "core|general|golden|hard|key|global|basic|ground|project|agent|working|核心|通用|基本|全局|项目";
const COMMANDS: &str = "command|build*|test*|lint*|setup|install*|run|running|script|start*|quick*|develop*|dev|verif*|\
    validat*|check*|命令|指令|构建|编译|测试|运行|启动|安装|脚本|开发|验证|检查|快速";
const ORDERS: &str = "must|never|always|don't|do not|should|avoid|prefer|forbidden|only use|make sure|ensure|\
    必须|禁止|严禁|不要|不得|不能|不允许|务必|应该|应当|避免|始终|一律|优先|不准|不许|只能|禁用";

const RUNNERS: &str = "npm|npx|pnpm|yarn|bun|bunx|deno|node|turbo|nx|cargo|go|make|just|task|mise|uv|uvx|poetry|pdm|hatch|\
    python|python3|gradle|gradlew|mvn|mvnw|sbt|dotnet|bundle|rake|rails|composer|php|mix|swift|flutter|dart|zig|cmake|\
    bazel|nix|cabal|stack|lein|bash|sh";
const TASKS: &str =
    "build|test*|lint*|check|typecheck|clippy|vet|fmt|format|verify|compile|assemble*|install|ci|pytest|rspec";
/// Programs that build or test without being given a task.
const CHECKERS: &str = "pytest|tox|nox|ruff|mypy|eslint|tsc|vitest|jest|rspec|phpunit|ctest|xcodebuild|golangci-lint";

/// A section with at least one instruction per this many bytes is a list of rules, whatever its heading says.
const BYTES_PER_ORDER: usize = 350;

/// The maximum size of an introduction that counts as `Conventions`.
const INTRODUCTION_BYTES: usize = 1500;

/// Normalized text: lower case, Simplified Chinese characters, and one space between words.
struct Words(String);

impl Words {
    fn of(text: &str) -> Self {
        let mut words = String::from(" ");
        for letter in text.chars().map(lexer::fold).flat_map(char::to_lowercase) {
            match letter {
                '\'' | '’' => words.push('\''),
                _ if lexer::is_han(letter) || letter.is_ascii_alphanumeric() => words.push(letter),
                _ if words.ends_with(' ') => {}
                _ => words.push(' '),
            }
        }
        Self(words + " ")
    }

    fn count(&self, list: &str) -> usize {
        let is_letter = |next: char| next.is_ascii_alphanumeric();
        let mut count = 0;
        for word in list.split('|') {
            for (at, stem) in self.0.match_indices(word.trim_end_matches('*')) {
                let rest = &self.0[at + stem.len()..];
                let is_whole = word.ends_with('*') || !rest.strip_prefix('s').unwrap_or(rest).starts_with(is_letter);
                count += usize::from(!word.is_ascii() || is_whole && !self.0[..at].ends_with(is_letter));
            }
        }
        count
    }

    fn has(&self, list: &str) -> bool {
        self.count(list) > 0
    }
}

/// Classifies a section. `body` is the text under its heading, and `outer` is the topic of the parent heading.
pub fn topic(title: &str, outer: Option<Topic>, body: Range<usize>, text: &str, parsed: &Markdown) -> Topic {
    let content = Content::of(body.clone(), text, parsed);
    let (heading, announced) = (Words::of(title), announced(title));
    let is_about_commands = heading.has(COMMANDS) || outer == Some(Topic::Commands);
    if content.checks > 0 && is_about_commands || content.checks >= 2 && content.checks * 300 >= body.len() {
        return Topic::Commands;
    }
    let by_heading = match (announced, outer) {
        (Some(Topic::Commands), _) => return Topic::Commands,
        // The parts of a list of rules are rules too, unless they say otherwise or are examples and tables.
        (None, Some(Topic::CoreRules | Topic::Conventions)) if !content.is_mostly_data => outer,
        (_, Some(Topic::CoreRules | Topic::Conventions)) => announced.max(Some(Topic::Guidance)),
        (None, Some(Topic::Reference)) => outer,
        _ => announced,
    };
    let is_introduction = outer.is_none() && heading.has(INTRODUCTION) && body.len() <= INTRODUCTION_BYTES;
    let by_text = match content.orders * BYTES_PER_ORDER {
        _ if is_introduction => Topic::Conventions,
        dense if content.orders >= 2 && dense >= body.len() => Topic::Conventions,
        some if content.orders >= 2 && some * 3 >= body.len() => Topic::Guidance,
        _ if content.checks > 0 || is_about_commands && announced.is_none() => Topic::Guidance,
        _ => Topic::Reference,
    };
    let fallback = if content.is_mostly_data { Topic::Reference } else { Topic::Guidance };
    by_heading.unwrap_or(fallback).max(by_text)
}

/// The topic that a heading alone suggests, if any.
pub fn announced(title: &str) -> Option<Topic> {
    let heading = Words::of(title);
    let word_count = heading.0.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
    let is_bare = word_count == 1 && heading.0.chars().filter(|&letter| lexer::is_han(letter)).count() <= 4;
    if heading.has(CORE) || heading.has(RULES) && (is_bare || heading.has(GENERAL)) {
        Some(Topic::CoreRules)
    } else if heading.has(RULES) || heading.has(CONVENTIONS) {
        Some(Topic::Conventions)
    } else if heading.has("command|命令")
        && (is_bare || heading.count(COMMANDS) > 1 || heading.has("common|essential|key|常用"))
    {
        Some(Topic::Commands)
    } else if heading.has(HOW_TO) {
        Some(Topic::Guidance)
    } else {
        heading.has(REFERENCE).then_some(Topic::Reference)
    }
}

struct Content {
    /// How often the prose tells the model what to do or to avoid.
    orders: usize,
    /// The number of commands that build, test or lint.
    checks: usize,
    /// Whether most of the section is code blocks and tables.
    is_mostly_data: bool,
}

impl Content {
    fn of(body: Range<usize>, text: &str, parsed: &Markdown) -> Self {
        let (mut orders, mut checks, mut data) = (0, 0, 0);
        for block in within(&parsed.blocks, |block| &block.span, &body) {
            orders += Words::of(&text[block.span.clone()]).count(ORDERS);
            if matches!(block.kind, BlockKind::TableHead | BlockKind::TableRow) {
                data += block.span.len();
            }
        }
        for code in within(&parsed.code_blocks, |code| &code.span, &body) {
            data += code.span.len();
            checks += text[code.body.clone()].lines().filter(|line| is_check(line)).count();
        }
        let spans = within(&parsed.code_spans, |span| span, &body).iter();
        let spans = spans.map(|span| text[span.clone()].trim_matches('`'));
        checks += spans.filter(|code| code.contains(' ') && is_check(code)).count();
        Self { orders, checks, is_mostly_data: data * 2 > body.len() }
    }
}

fn within<'a, T>(items: &'a [T], span: impl Fn(&T) -> &Range<usize>, body: &Range<usize>) -> &'a [T] {
    let before = |offset: usize| items.partition_point(|item| span(item).start < offset);
    &items[before(body.start)..before(body.end)]
}

fn is_check(line: &str) -> bool {
    line.split(" #").next().unwrap_or_default().split("&&").any(|command| {
        let mut words = command.split_whitespace().skip_while(|word| *word == "$" || word.contains('='));
        let Some(program) = words.next() else { return false };
        let is_among = |list: &str| list.split('|').any(|known| Some(known) == program.rsplit('/').next());
        let is_script = program.starts_with("./") || program.ends_with(".sh");
        is_among(CHECKERS) || (is_among(RUNNERS) || is_script) && Words::of(command).has(TASKS)
    })
}

#[cfg(test)]
mod tests {
    use super::Topic::*;
    use super::*;

    #[test]
    fn the_heading_and_the_text_both_count() {
        let (facts, orders) = ("The till talks to the van.", "- Never round a price.\n- Always keep the receipt.");
        for (title, outer, body, expected) in [
            ("Architecture", None, facts, Reference),
            ("3. 目錄結構", None, facts, Reference),
            ("Latest releases", None, "| a | b |\n|---|---|\n| quince | sloe and medlar |", Reference),
            ("The van", Some(Reference), facts, Reference),
            ("CLI command reference", None, "`till open` opens it.", Reference),
            ("Project overview", None, facts, Conventions),
            ("Adding a fruit", None, facts, Guidance),
            ("Architecture", None, orders, Conventions),
            ("架构", None, "- 金额必须用整数。\n- 禁止跨层调用。", Conventions),
            ("Migration rules", None, facts, Conventions),
            ("Rules", None, facts, CoreRules),
            ("核心规则", None, facts, CoreRules),
            ("Prices", Some(CoreRules), facts, CoreRules),
            ("Tech stack", Some(CoreRules), facts, Guidance),
            ("Module release process", None, facts, Guidance),
            ("Files you must not edit", None, facts, CoreRules),
            ("常用命令", None, facts, Commands),
            ("Testing", None, "Run `cargo test -q`.", Commands),
            ("Quick reference", None, "```sh\n$ CI=1 ./gradlew build\n```", Commands),
            ("Разработка", None, "```\ncd web && pnpm lint\npytest\n```", Commands),
        ] {
            assert_eq!(topic(title, outer, 0..body.len(), body, &Markdown::parse(body)), expected, "{title}");
        }
    }
}
