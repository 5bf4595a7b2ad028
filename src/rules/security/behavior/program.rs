//! Follows values through the assignments, calls and callbacks of JavaScript and Python.

use super::library::{Call, field, function_key};
use super::tokens::{self, Token, Token::*};
use super::{Language, SECRET, Search, Taint, Value, is_in};

const KEYWORDS: &str = "await new async const let var return with yield typeof in of if else for";
/// Keys that hold request settings or authentication. Their values do not count as sent data.
const SETTINGS: &str = "headers auth cert key ca verify agent cwd Authorization";
/// Keywords that look like the start of a method definition, as in `catch (error) {`.
const STATEMENTS: &str = "while switch catch";
const LONGEST_TYPE: usize = 16;
const MODIFIERS: &str = "async static public private protected";

/// Searches JavaScript or Python. Always returns no taint, because what a program prints is not tracked.
pub fn search(search: &mut Search, text: &str, language: Language) -> Taint {
    let tokens = tokens::split(text, language);
    let closers = tokens::closers(&tokens);
    let mut program =
        Program { search, tokens, closers, at: 0, language, function: String::new(), shadowed: Vec::new() };
    while program.at < program.tokens.len() {
        program.group(true, 0);
    }
    0
}

struct Program<'a> {
    search: &'a mut Search,
    tokens: Vec<(Token<'a>, usize)>,
    closers: Vec<usize>,
    at: usize,
    language: Language,
    /// The function that a `return` belongs to.
    function: String,
    /// The earlier values of the variables that the open blocks have declared again.
    shadowed: Vec<(&'a str, Value)>,
}

impl<'a> Program<'a> {
    fn token(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(self.at + ahead).map_or(Sign(")"), |(token, _)| *token)
    }

    fn eat(&mut self, token: Token) -> bool {
        let is_there = self.token(0) == token;
        self.at += usize::from(is_there);
        is_there
    }

    fn declare(&mut self, name: &'a str, value: Value) {
        self.shadowed.push((name, self.search.variable(name)));
        self.search.assign(name, value);
    }

    /// Reads up to a closing bracket. A callback in the group gets `passed` as its parameters.
    fn group(&mut self, has_lines: bool, passed: Taint) -> Value {
        let mut group = Value::default();
        if !self.search.descend() {
            self.at = self.tokens.len();
            return group;
        }
        for position in 0.. {
            while self.eat(Sign("\n")) {}
            let slot = match (self.token(0), self.token(1)) {
                (Sign(")" | "]" | "}"), _) => break,
                (Name(key), Sign("=")) => key.to_owned(),
                _ => position.to_string(),
            };
            let item = Value { slot, ..self.statement(has_lines, passed) };
            group.taint |= item.taint;
            if !item.text.is_empty() || item.taint != 0 || !item.items.is_empty() {
                group.items.push(item);
            }
        }
        self.at += 1;
        self.search.depth -= 1;
        group.text = group.items.iter().map(|item| item.text.as_str()).collect::<Vec<_>>().join("/");
        group
    }

    fn statement(&mut self, has_lines: bool, passed: Taint) -> Value {
        let (mut value, mut target, mut key) = (Value::default(), None, None);
        let (mut is_declared, mut is_returned, mut fields) = (false, false, Vec::new());
        let (start, mut member) = (self.at, None);
        if let (Name(name) | Text(name), Sign(sign @ (":" | "="))) = (self.token(0), self.token(1)) {
            key = (sign == ":" || !has_lines).then_some(name);
        }
        loop {
            let (token, next) = (self.token(0), self.token(1));
            if matches!(token, Sign(")" | "]" | "}")) {
                break;
            }
            self.at += 1;
            let part = match (token, next) {
                (Sign("," | ";"), _) => break,
                (Sign("\n"), _) if has_lines => break,
                (Name("import" | "from"), Name(_) | Sign(".")) if self.language == Language::Python => {
                    self.import();
                    continue;
                }
                (Name("import" | "from"), Text(path)) => {
                    self.search.runs.extend(path.starts_with('.').then(|| (path.to_owned(), Some(self.language))));
                    continue;
                }
                (Name("def" | "function"), _) => {
                    let name = if let Name(name) = next { Some(name) } else { None };
                    self.at += usize::from(name.is_some());
                    let is_method = matches!(self.token(1), Name("self" | "cls")) || name.or(target).is_none();
                    self.function(name.or(target).or(key), is_method, passed);
                    continue;
                }
                (Name(name), Sign("(")) if self.is_method(name, start) => {
                    self.function(Some(name), true, passed);
                    continue;
                }
                (Name(name), Name("in" | "of")) if self.is_loop_variable() => {
                    self.at += 1;
                    let first = self.token(0);
                    if matches!(first, Name(_) | Sign("(" | "[")) {
                        self.at += 1;
                        let list = self.chain(first);
                        let item = Value { taint: list.taint, ..self.search.any_of(&list.items) };
                        value.taint |= item.taint;
                        self.declare(name, item);
                    }
                    // In Python, the loop may be a comprehension that is being assigned.
                    target = target.filter(|target| *target != name);
                    continue;
                }
                (Name("$"), Text(_)) if self.language == Language::JavaScript => self.shell_template(),
                (Name("as"), Name(name)) if self.language == Language::Python => {
                    self.search.assign(name, std::mem::take(&mut value));
                    self.at += 1;
                    continue;
                }
                (Name("const" | "let" | "var"), Sign("{")) => {
                    self.at += 1;
                    let start = self.at;
                    self.group(false, 0);
                    fields = self.tokens[start..self.at.min(self.tokens.len())].to_vec();
                    continue;
                }
                (Name(word), _) if is_in(KEYWORDS, word) => {
                    is_returned |= word == "return";
                    if let (true, Name(name)) = (is_in("const let var", word), next) {
                        self.declare(name, Value::default());
                        (target, is_declared) = (Some(name), true);
                    }
                    continue;
                }
                (Name(name), Sign("=>")) => {
                    let function = target.map(|target| self.enter(target, false));
                    let argument = function.and_then(|function| self.search.parameter(&function, &["0"]));
                    self.declare(name, argument.unwrap_or(Value::new("", passed)));
                    continue;
                }
                (Name(name), Sign("=")) if !is_declared => {
                    target = key.is_none().then_some(name).or(target.filter(|_| has_lines));
                    target = target.or(key.filter(|_| has_lines));
                    continue;
                }
                (Name(name), Sign("+=")) => {
                    target = Some(name);
                    self.search.variable(name)
                }
                (Name(_) | Text(_), Sign(":")) if key.is_some() && value.text.is_empty() => continue,
                (Sign("=" | "?"), _) => {
                    if token == Sign("=") && has_lines && target.is_none() {
                        member = self.assigned_member(start);
                    }
                    value = Value::default();
                    continue;
                }
                (Sign("("), _) if self.is_signature(self.at - 1, "=>") => {
                    self.at -= 1;
                    self.function(target.or(key), target.is_none(), passed);
                    continue;
                }
                (Sign("/"), _) => Value::new("/", 0),
                (Sign("${"), _) => self.group(false, 0),
                (Name(_) | Text(_) | Sign("(" | "[" | "{"), _) => self.chain(token),
                _ => continue,
            };
            value.text += &part.text;
            value.taint |= part.taint;
            value.items = part.items;
        }
        if let Some(name) = target {
            self.search.assign(name, value.clone());
        }
        if let Some(member) = member {
            let known = self.search.variable(&member);
            let is_whole = member.contains('.');
            let holder = Value { taint: known.taint | value.taint & SECRET, ..known };
            self.search.assign(&member, if is_whole { value.clone() } else { holder });
        }
        for (token, _) in &fields {
            if let Name(name) = token {
                self.declare(name, Value::new("", field(&value, name).taint));
            }
        }
        if is_returned {
            self.search.returns(&self.function, value.taint);
        }
        let is_setting = key.is_some_and(|key| is_in(SETTINGS, key));
        if is_setting || target.is_some() || !fields.is_empty() { Value::default() } else { value }
    }

    /// The variable that changes when the statement at `start` assigns to `a.b` or `a[b]`.
    fn assigned_member(&self, start: usize) -> Option<String> {
        match self.tokens.get(start..start + 3)? {
            [(Name("self" | "this"), _), (Sign("."), _), (Name(name), _)] => Some(format!("this.{name}")),
            [(Name(name), _), (Sign("." | "["), _), _] => Some((*name).to_owned()),
            _ => None,
        }
    }

    fn is_loop_variable(&self) -> bool {
        let before = &self.tokens[self.at.saturating_sub(4)..self.at - 1];
        matches!(before, [.., (Name("for" | "const" | "let" | "var"), _)])
    }

    /// Whether the parentheses that open at `open` are followed by `sign`, perhaps after a return type.
    fn is_signature(&self, open: usize, sign: &str) -> bool {
        let mut after = self.tokens.iter().skip(self.closers[open] + 1).take(LONGEST_TYPE).map(|(token, _)| *token);
        let ends_type = |token: &Token| matches!(token, Sign("=>" | "{" | "(" | ")" | ";" | "\n"));
        let next = after.next();
        Some(Sign(sign)) == if next == Some(Sign(":")) { after.find(ends_type) } else { next }
    }

    /// Whether `name`, which was just read, starts a method in the statement at `start`.
    fn is_method(&self, name: &str, start: usize) -> bool {
        let is_modifier = |(token, _): &(Token, usize)| matches!(token, Name(word) if is_in(MODIFIERS, word));
        self.language == Language::JavaScript
            && !is_in(KEYWORDS, name)
            && !is_in(STATEMENTS, name)
            && self.tokens[start..self.at - 1].iter().rev().take(3).all(is_modifier)
            && self.is_signature(self.at, "{")
    }

    fn enter(&mut self, name: &str, is_method: bool) -> String {
        self.function = function_key(name, is_method);
        self.search.define(&self.function);
        self.function.clone()
    }

    /// Reads a function's parameters. Each gets the value that calls pass to it, or else the taint `passed`.
    fn function(&mut self, name: Option<&str>, is_method: bool, passed: Taint) {
        let function = name.map(|name| self.enter(name, is_method)).unwrap_or_default();
        if !self.eat(Sign("(")) {
            return;
        }
        let start = self.at;
        self.group(false, 0);
        let (mut position, mut depth, mut is_first) = (0, 0, true);
        for index in start..self.at.min(self.tokens.len()) {
            match self.tokens[index].0 {
                Sign("(" | "[" | "{" | "<") => depth += 1,
                Sign(")" | "]" | "}" | ">") => depth -= 1,
                Sign(",") => (position, is_first) = (position + i32::from(depth == 0), true),
                Name("self" | "cls") if is_first => (position, is_first) = (position - 1, false),
                Name(name) if std::mem::take(&mut is_first) => {
                    let argument = self.search.parameter(&function, &[&position.to_string(), name]);
                    self.declare(name, argument.filter(|_| depth == 0).unwrap_or(Value::new("", passed)));
                }
                _ => {}
            }
        }
    }

    /// Reads a template string after `$`, which Bun and zx run in a shell.
    fn shell_template(&mut self) -> Value {
        let (mut line, at) = (Value::default(), self.tokens[self.at].1);
        while let Text(text) = self.token(0) {
            self.at += 1;
            line.text += text;
            if !self.eat(Sign("${")) {
                break;
            }
            let value = self.group(false, 0);
            line.text += &value.text;
            line.taint |= value.taint;
        }
        Value::new("", self.search.process(&[line], at))
    }

    /// Reads an import statement. In `from a import b`, both `a` and `a/b` may be files.
    fn import(&mut self) {
        let (mut package, mut module) = (String::new(), String::new());
        loop {
            match self.token(0) {
                Name(name) if name != "import" && name != "as" => module += name,
                Sign(".") => {
                    module += if module.is_empty() {
                        "./"
                    } else if module == "./" {
                        "../"
                    } else {
                        "/"
                    }
                }
                token => {
                    let path = format!("{package}{}", std::mem::take(&mut module));
                    match token {
                        Name("import") if package.is_empty() => package = format!("{path}/"),
                        Name(_) | Sign(",") => {}
                        _ => return self.search.runs.push((path, Some(Language::Python))),
                    }
                    self.search.runs.push((path, Some(Language::Python)));
                }
            }
            self.at += 1;
        }
    }

    /// Reads a value with the members, indexes and calls that follow it.
    fn chain(&mut self, first: Token<'a>) -> Value {
        let at = self.tokens[self.at - 1].1;
        // `()` stands for a value that has no name.
        let (mut owner, mut name) = ("", "()");
        let mut value = match first {
            Name(word) => {
                name = word;
                match word {
                    "environ" => Value::new("", SECRET),
                    "headers" => Value::new("$headers", 0),
                    _ => self.search.variable(word),
                }
            }
            Text(text) => Value::new(text, 0),
            Sign("{") => {
                let (before, function) = (self.shadowed.len(), self.function.clone());
                let block = self.group(true, 0);
                self.function = function;
                for (name, value) in self.shadowed.split_off(before).into_iter().rev() {
                    self.search.assign(name, value);
                }
                return Value::new("", block.taint);
            }
            _ => self.group(false, 0),
        };
        let root = name;
        loop {
            let skip = usize::from(self.token(0) == Sign("\n"));
            if let (Sign("." | "?."), Name(member)) = (self.token(skip), self.token(skip + 1)) {
                self.at += skip + 2;
                (owner, name) = (name, member);
                if (owner, name) == ("process", "env") || name == "environ" {
                    value = Value::new("$env", SECRET);
                } else if let ("sys", "executable") | ("process", "execPath") = (owner, name) {
                    value = Value::new(if owner == "sys" { "python" } else { "node" }, 0);
                } else if matches!(owner, "self" | "this") {
                    value = self.search.variable(&format!("this.{name}"));
                } else if name == "stdin" {
                    value = self.search.variable(name);
                } else if self.token(0) != Sign("(") {
                    value = field(&value, name);
                }
            } else if self.eat(Sign("[")) {
                let index = self.group(false, 0);
                value = field(&value, &index.text);
            } else if self.eat(Sign("(")) {
                let call = Call { root, owner, name, language: self.language, at };
                let passed = if call.is_request(&value) { self.search.download(at) } else { value.taint };
                let arguments = self.group(false, passed);
                let module = arguments.items.first().map(|module| module.text.trim_start_matches("node:"));
                let known = "https http axios requests child_process subprocess".split(' ');
                let module = known.into_iter().find(|known| is_in("require __import__", name) && module == Some(known));
                value = self.search.call(call, value, arguments);
                name = module.unwrap_or("()");
            } else {
                return value;
            }
        }
    }
}
