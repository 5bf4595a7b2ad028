//! Follows values through the assignments, calls and callbacks of JavaScript and Python.

use super::tokens::{self, Token, Token::*};
use super::{DECODED, DOWNLOAD, Language, SECRET, Search, TOKEN, TOKENS, Taint, Value, is_in};

const KEYWORDS: &str = "await new async const let var return with yield typeof in of if else for";
/// The values under these keys are settings or a login, and no payload.
const SETTINGS: &str = "headers auth cert key ca verify agent cwd Authorization";
/// Their result holds their arguments.
const CONVERTERS: &str = "stringify dumps parse loads dict str String bytes list entries from concat btoa b64encode \
    encode decode urlencode quote encodeURIComponent URLSearchParams Blob compile join format assign fromEntries \
    compress decompress gzipSync gunzipSync inflateSync resolve Path expanduser";
const DECODERS: &str = "atob b64decode urlsafe_b64decode b32decode b85decode a85decode decodebytes unhexlify fromhex \
    a2b_base64 fromCharCode decompress gunzipSync inflateSync";
const CLIENTS: &str = "fetch axios got ky https http requests httpx urlopen Request urlretrieve sendBeacon superagent \
    session client conn";
const REQUESTS: &str = "fetch axios got ky get post put patch request urlopen Request urlretrieve sendBeacon";
const PROCESSES: &str = "execSync execFile execFileSync spawn spawnSync fork system popen Popen check_output \
    check_call getoutput execa execAsync";
const EVALUATORS: &str = "Function runInThisContext runInNewContext runInContext Script _compile";

/// A program's output is not followed.
pub fn search(search: &mut Search, text: &str, language: Language) -> Taint {
    let tokens = tokens::split(text, language);
    let mut program = Program { search, tokens, at: 0, language, function: "", shadowed: Vec::new() };
    while program.at < program.tokens.len() {
        program.group(true, 0);
    }
    0
}

struct Program<'a> {
    search: &'a mut Search,
    tokens: Vec<(Token<'a>, usize)>,
    at: usize,
    language: Language,
    /// The function that a `return` belongs to.
    function: &'a str,
    /// What names meant before the open blocks declared them.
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

    fn declare(&mut self, name: &'a str, taint: Taint) {
        self.shadowed.push((name, self.search.variable(name)));
        self.search.assign(name, Value::new("", taint));
    }

    /// Reads up to a closing bracket. A callback in the group gets `passed` as its parameters.
    fn group(&mut self, has_lines: bool, passed: Taint) -> Value {
        let mut group = Value::default();
        if !self.search.descend() {
            self.at = self.tokens.len();
            return group;
        }
        while !matches!(self.token(0), Sign(")" | "]" | "}")) {
            let item = self.statement(has_lines, passed);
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
                    if let Name(name) = next {
                        (self.function, self.at) = (name, self.at + 1);
                    }
                    self.parameters(passed);
                    continue;
                }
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
                        self.declare(name, 0);
                        (target, is_declared) = (Some(name), true);
                    }
                    continue;
                }
                (Name(name), Sign("=>")) => {
                    self.declare(name, passed);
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
                    value = Value::default();
                    continue;
                }
                (Sign("("), _) if self.is_arrow() => {
                    self.at -= 1;
                    self.parameters(passed);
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
        for (token, _) in &fields {
            if let Name(name) = token {
                self.declare(name, field(&value, name).taint);
            }
        }
        if is_returned && value.taint != 0 {
            self.search.assign(&format!("{}()", self.function), Value::new("", value.taint));
        }
        let is_setting = key.is_some_and(|key| is_in(SETTINGS, key));
        if is_setting || target.is_some() || !fields.is_empty() { Value::default() } else { value }
    }

    fn is_arrow(&self) -> bool {
        let end = (0..12).find(|ahead| matches!(self.token(*ahead), Sign(")" | "(")));
        end.is_some_and(|end| self.token(end) == Sign(")") && self.token(end + 1) == Sign("=>"))
    }

    fn parameters(&mut self, passed: Taint) {
        if !self.eat(Sign("(")) {
            return;
        }
        let start = self.at;
        self.group(false, 0);
        for index in start..self.at.min(self.tokens.len()) {
            if let (Sign("(" | ","), Name(name)) = (self.tokens[index - 1].0, self.tokens[index].0) {
                self.declare(name, passed);
            }
        }
    }

    /// In `from a import b`, both `a` and `a/b` may be files.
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
                if word == "environ" { Value::new("", SECRET) } else { self.search.variable(word) }
            }
            Text(text) => Value::new(text, 0),
            Sign("{") => {
                let before = self.shadowed.len();
                let block = self.group(true, 0);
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
                } else if name == "stdin" {
                    value = self.search.variable(name);
                } else if self.token(0) != Sign("(") {
                    value = field(&value, name);
                }
            } else if self.eat(Sign("[")) {
                let index = self.group(false, 0);
                value = field(&value, &index.text);
            } else if self.eat(Sign("(")) {
                let is_client = is_in(CLIENTS, name) || is_in(CLIENTS, owner) || is_in(CLIENTS, root);
                let is_request = is_client && is_in(REQUESTS, name);
                let arguments = self.group(false, if is_request { DOWNLOAD } else { value.taint });
                if is_request {
                    self.search.send(arguments.taint, &arguments.items, at);
                    let file = arguments.items.get(1).filter(|_| name == "urlretrieve");
                    self.search.write(file.map_or("", |file| &file.text), DOWNLOAD);
                    value = Value::new("", DOWNLOAD);
                    continue;
                }
                let module = arguments.items.first().map(|module| module.text.trim_start_matches("node:"));
                let known = "https http axios requests child_process subprocess".split(' ');
                let module = known.into_iter().find(|known| is_in("require __import__", name) && module == Some(known));
                value = self.call(owner, name, value, arguments, at);
                name = module.unwrap_or("()");
            } else {
                return value;
            }
        }
    }

    fn call(&mut self, owner: &str, name: &str, receiver: Value, arguments: Value, at: usize) -> Value {
        let first = arguments.items.first().cloned().unwrap_or_default();
        let has = |words: &str| arguments.items.iter().any(|item| is_in(words, &item.text));
        let is_global = is_in("window globalThis global builtins", owner) || owner.is_empty();
        let starts_process = is_in(PROCESSES, name)
            || is_in("exec run call", name) && is_in("subprocess child_process childProcess cp pi", owner)
            || name == "exec" && is_global && self.language == Language::JavaScript;
        let search = &mut *self.search;
        let taint = match name {
            _ if starts_process => return Value::new("", self.process(&arguments.items, at)),
            _ if is_in(EVALUATORS, name) || is_global && is_in("eval exec", name) => {
                search.execute(arguments.taint, at);
                search.inline(&first.text, self.language, at)
            }
            "require" | "import" | "run_path" => {
                search.execute(if first.text.starts_with("data:") { first.taint | DECODED } else { 0 }, at);
                search.execute(if first.text.starts_with("https://") { DOWNLOAD } else { 0 }, at);
                if first.text.contains(['.', '$']) {
                    search.run_file(&first, Some(self.language), at);
                }
                0
            }
            "readFileSync" | "readFile" | "createReadStream" | "open" | "file" => {
                return Value::new(&first.text, search.read(&first.text));
            }
            "read_text" | "read_bytes" => search.read(&receiver.text),
            "writeFileSync" | "writeFile" => {
                search.write(&first.text, arguments.items.get(1).map_or(0, |data| data.taint));
                0
            }
            "write" | "write_text" | "write_bytes" | "end" | "send" | "sendall" => {
                if receiver.taint & DOWNLOAD != 0 || name.starts_with("send") && !is_in("res process", owner) {
                    search.send(arguments.taint, &[], at);
                }
                search.write(&receiver.text, arguments.taint);
                0
            }
            "append" | "push" if !owner.is_empty() => {
                search.assign(owner, Value::new("", receiver.taint | arguments.taint));
                0
            }
            "update" | "sha256" | "sha512" => {
                search.is_checked |= arguments.taint & DOWNLOAD != 0;
                0
            }
            "get" | "getenv" => return field(&receiver, &first.text),
            "from" | "decode" if has("base64 base64url hex rot13 rot_13") => arguments.taint | DECODED,
            "join" | "resolve" | "Path" | "expanduser" | "str" | "joinpath" => {
                return Value::new(&arguments.text, arguments.taint | receiver.taint);
            }
            _ if is_in(DECODERS, name) => arguments.taint | DECODED,
            _ if is_in(CONVERTERS, name) => arguments.taint | receiver.taint,
            "keys" | "includes" | "startsWith" | "test" => 0,
            _ => receiver.taint | search.variable(&format!("{name}()")).taint,
        };
        Value::new("", taint)
    }

    /// The arguments are a shell line, a list of words, or a program and a list.
    fn process(&mut self, arguments: &[Value], at: usize) -> Taint {
        let Some(first) = arguments.first() else { return 0 };
        let words = match arguments.get(1) {
            _ if !first.items.is_empty() => first.items.clone(),
            Some(list) if !list.items.is_empty() => [std::slice::from_ref(first), &list.items].concat(),
            _ => vec![Value::new("sh", 0), Value::new("-c", 0), first.clone()],
        };
        self.search.command(&words, &Value::default(), at).taint
    }
}

/// One field of the environment or of a credentials file is not the whole of it.
fn field(value: &Value, name: &str) -> Value {
    let token = if is_in(TOKENS, name) { TOKEN } else { 0 };
    Value::new(&format!("${name}"), value.taint & (DOWNLOAD | DECODED) | token)
}
