//! Finds code that sends credentials, runs an unverified download or runs decoded data. It tracks where each value
//! comes from (its taint) through one file, from top to bottom.

mod commands;
mod functions;
mod library;
mod program;
mod shell;
#[cfg(test)]
mod tests;
mod tokens;

use rustc_hash::FxHashMap;

use crate::text::credentials::is_credentials_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Behavior {
    SendsCredentials,
    RunsDownload,
    RunsDecoded,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// Unix shells, and the common forms of PowerShell.
    Shell,
    JavaScript,
    Python,
}

impl Language {
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "sh" | "bash" | "zsh" | "ps1" | "cmd" | "bat" => Some(Self::Shell),
            "js" | "mjs" | "cjs" | "jsx" | "ts" | "mts" | "cts" | "tsx" => Some(Self::JavaScript),
            "py" => Some(Self::Python),
            _ => None,
        }
    }

    pub fn of_shebang(text: &str) -> Option<Self> {
        text.lines().next()?.strip_prefix("#!")?.split([' ', '/']).find_map(Self::of_interpreter)
    }

    fn of_interpreter(name: &str) -> Option<Self> {
        match name.trim_end_matches(|next: char| next.is_ascii_digit() || next == '.') {
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "fish" | "pwsh" | "powershell" | "cmd" => Some(Self::Shell),
            "node" | "bun" | "deno" | "tsx" | "ts-node" => Some(Self::JavaScript),
            "python" | "py" => Some(Self::Python),
            _ => None,
        }
    }
}

#[derive(Default)]
pub struct Search {
    /// Each behavior, with its byte offset.
    pub found: Vec<(Behavior, usize)>,
    /// The paths that the code runs or imports, as written, with the language of the program that runs them.
    pub runs: Vec<(String, Option<Language>)>,
    /// The `package.json` scripts that the code runs.
    pub tasks: Vec<String>,
    /// Part of the code is nested too deeply to be searched.
    pub is_partial: bool,
    variables: FxHashMap<String, Value>,
    /// The taint of the data that the code has written to each path.
    written: FxHashMap<String, Taint>,
    functions: FxHashMap<String, functions::Function>,
    /// Maps the offset of each download in the code to the taint bit assigned to it.
    downloads: FxHashMap<usize, Taint>,
    /// The downloads that the code verifies with a checksum or a signature.
    checked: Taint,
    /// The downloads whose checksum the last shell command prints.
    hashed: Taint,
    depth: usize,
    inline_bytes: usize,
}

pub fn in_script(text: &str, language: Language) -> Search {
    let mut search = Search::default();
    search.code(text, language);
    for _ in 0..MOST_CALL_HOPS {
        let Some(next) = search.next_pass() else { break };
        search = next;
        search.code(text, language);
    }
    search
}

/// Searches one command. `words` is a shell line or a program, followed by its arguments.
pub fn in_command(words: &[String]) -> Search {
    // Some tools join the words and give them to a shell.
    let quoted = |(index, word): (usize, &String)| {
        if index > 0 && word.contains(' ') { format!("'{}'", word.replace('\'', "")) } else { word.clone() }
    };
    let mut search = in_script(&words.iter().enumerate().map(quoted).collect::<Vec<_>>().join(" "), Language::Shell);
    if words.len() > 1 {
        let values: Vec<_> = words.iter().map(|word| Value::new(word, 0)).collect();
        search.command(&values, &Value::default(), 0);
    }
    search
}

/// Where a value comes from, as a set of bits.
type Taint = u64;
const SECRET: Taint = 1;
const DECODED: Taint = 2;
/// The value is one of `TOKENS`. Sending it to one of the `ISSUERS` is not reported.
const TOKEN: Taint = 4;
/// All remaining bits. Each download gets its own, so that verifying one download does not verify another.
const DOWNLOAD: Taint = !(SECRET | DECODED | TOKEN);

const TOKENS: &str = "ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN OPENAI_API_KEY \
    AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN GITHUB_TOKEN GH_TOKEN NPM_TOKEN";
const ISSUERS: &str = "anthropic.com openai.com amazonaws.com github.com npmjs.org";

const DEEPEST: usize = 60;
/// How many levels of function calls are followed. Each level costs one more pass over the file.
const MOST_CALL_HOPS: usize = 3;
/// The maximum length of the text stored for a variable, which keeps the search linear.
const LONGEST_VALUE: usize = 2000;
/// The maximum total size of inline code, as in `python -c "…"`, that is searched in one file.
const MOST_INLINE_BYTES: usize = 4 << 20;

#[derive(Clone, Default)]
struct Value {
    /// The value's text, as far as it is known. An unknown part is written as `$name`.
    text: String,
    taint: Taint,
    /// The items, if the value is a list.
    items: Vec<Value>,
    /// The value's position or keyword, if it is an item of a list or an argument.
    slot: String,
}

impl Value {
    fn new(text: &str, taint: Taint) -> Self {
        Self { text: text.to_owned(), taint, ..Self::default() }
    }
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

impl Search {
    fn code(&mut self, text: &str, language: Language) -> Taint {
        match language {
            Language::Shell => shell::search(self, text),
            _ => program::search(self, text, language),
        }
    }

    /// Searches code that is inside a string. Its findings are reported at offset `at`.
    fn inline(&mut self, text: &str, language: Language, at: usize) -> Taint {
        self.inline_bytes += text.len();
        self.is_partial |= self.inline_bytes > MOST_INLINE_BYTES;
        if self.inline_bytes > MOST_INLINE_BYTES || !self.descend() {
            return 0;
        }
        let before = self.found.len();
        let output = self.code(text, language);
        self.found[before..].iter_mut().for_each(|found| found.1 = at);
        self.depth -= 1;
        output
    }

    fn descend(&mut self) -> bool {
        let has_room = self.depth < DEEPEST;
        self.depth += usize::from(has_room);
        self.is_partial |= !has_room;
        has_room
    }

    fn variable(&self, name: &str) -> Value {
        let unknown = || Value::new(&format!("${name}"), if is_in(TOKENS, name) { TOKEN } else { 0 });
        self.variables.get(name).cloned().unwrap_or_else(unknown)
    }

    fn assign(&mut self, name: &str, mut value: Value) {
        if value.text.is_empty() || value.text.len() > LONGEST_VALUE || value.items.len() > DEEPEST {
            value = Value::new(&format!("${name}"), value.taint);
        }
        self.variables.insert(name.to_owned(), value);
    }

    fn write(&mut self, path: &str, taint: Taint) {
        if taint != 0 && !path.is_empty() && !path.starts_with("/dev/") {
            *self.written.entry(path.trim_start_matches("./").to_owned()).or_default() |= taint;
        }
    }

    fn written_to(&self, path: &str) -> Taint {
        self.written.get(path.trim_start_matches("./")).copied().unwrap_or_default()
    }

    fn read(&self, path: &str) -> Taint {
        self.written_to(path) | if is_credentials_file(path.trim_end_matches('/')) { SECRET } else { 0 }
    }

    /// The value of a loop variable over `items`. It has the taint of all items, and the first path that names a
    /// credentials file or a download.
    fn any_of(&self, items: &[Value]) -> Value {
        let path = items.iter().find(|item| self.read(&item.text) != 0).map_or("", |item| &item.text);
        Value::new(path, items.iter().fold(0, |taint, item| taint | item.taint))
    }

    /// Returns the taint bit of the download at `at`. The highest bit is never assigned, so a value with the whole
    /// `DOWNLOAD` mask never counts as verified.
    fn download(&mut self, at: usize) -> Taint {
        let bit = 1 << (DOWNLOAD.trailing_zeros() + self.downloads.len() as u32 % (DOWNLOAD.count_ones() - 1));
        *self.downloads.entry(at).or_insert(bit)
    }

    fn execute(&mut self, taint: Taint, at: usize) {
        if taint & DOWNLOAD & !self.checked != 0 {
            self.found.push((Behavior::RunsDownload, at));
        } else if taint & DECODED != 0 {
            self.found.push((Behavior::RunsDecoded, at));
        }
    }

    fn run_file(&mut self, path: &Value, language: Option<Language>, at: usize) {
        self.execute(self.written_to(&path.text), at);
        self.runs.push((path.text.clone(), language));
    }

    fn send(&mut self, payload: Taint, request: &[Value], at: usize) {
        let is_issuer = |word: &Value| ISSUERS.split(' ').any(|host| word.text.contains(host));
        if payload & SECRET != 0 || payload & TOKEN != 0 && !request.iter().any(is_issuer) {
            self.found.push((Behavior::SendsCredentials, at));
        }
    }
}
