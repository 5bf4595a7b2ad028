//! What the usual library calls of JavaScript and Python do with their arguments.

use super::{DECODED, DOWNLOAD, Language, SECRET, Search, TOKEN, TOKENS, Taint, Value, is_in};

/// Functions whose result still contains the data in their arguments.
const CONVERTERS: &str = "stringify dumps parse loads dict str String bytes list entries from concat btoa b64encode \
    encode decode urlencode quote encodeURIComponent URLSearchParams Blob compile join format assign fromEntries \
    compress decompress gzipSync gunzipSync inflateSync resolve Path expanduser iter sorted \
    map flatMap reduce values Binary BytesIO";
const DECODERS: &str = "atob b64decode urlsafe_b64decode b32decode b85decode a85decode decodebytes unhexlify fromhex \
    a2b_base64 standard_b64decode b16decode fromCharCode fromCodePoint chr decompress gunzipSync inflateSync \
    brotliDecompressSync createDecipheriv";
const CLIENTS: &str = "fetch axios got ky https http requests httpx urlopen Request urlretrieve sendBeacon superagent \
    session client conn aiohttp";
const CLIENT_MAKERS: &str = "Session Client AsyncClient ClientSession HTTPSConnection HTTPConnection create";
const REQUESTS: &str = "fetch axios got ky get post put patch request urlopen Request urlretrieve sendBeacon";
const PROCESSES: &str = "execSync execFile execFileSync spawn spawnSync fork system popen Popen check_output \
    check_call getoutput execa execAsync execv execvp";
const EVALUATORS: &str = "Function AsyncFunction runInThisContext runInNewContext runInContext Script _compile";

/// The `Value::text` that marks a value as an HTTP client.
const CLIENT: &str = "$client";

/// A call of the form `root.….owner.name(…)`. `owner` is empty for a plain function.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub root: &'a str,
    pub owner: &'a str,
    pub name: &'a str,
    pub language: Language,
    pub at: usize,
}

impl Call<'_> {
    fn is_on_client(&self, receiver: &Value) -> bool {
        receiver.text == CLIENT || [self.name, self.owner, self.root].iter().any(|name| is_in(CLIENTS, name))
    }

    pub(super) fn is_request(&self, receiver: &Value) -> bool {
        is_in(REQUESTS, self.name) && self.is_on_client(receiver)
    }
}

impl Search {
    pub(super) fn call(&mut self, call: Call, receiver: Value, arguments: Value) -> Value {
        let Call { owner, name, language, at, .. } = call;
        let first = arguments.items.first().cloned().unwrap_or_default();
        let has = |words: &str| arguments.items.iter().any(|item| is_in(words, &item.text));
        let is_global = is_in("window globalThis global builtins", owner) || owner.is_empty();
        let starts_process = is_in(PROCESSES, name)
            || is_in("exec run call", name) && is_in("subprocess child_process childProcess cp pi", owner)
            || name == "exec" && is_global && language == Language::JavaScript;
        let taint = match name {
            _ if call.is_request(&receiver) => {
                self.send(arguments.taint, &arguments.items, at);
                let (file, download) = (arguments.items.get(1).filter(|_| name == "urlretrieve"), self.download(at));
                self.write(file.map_or("", |file| &file.text), download);
                download
            }
            _ if is_in(CLIENT_MAKERS, name) && call.is_on_client(&receiver) => return Value::new(CLIENT, 0),
            _ if starts_process => return Value::new("", self.process(&arguments.items, at)),
            _ if is_in(EVALUATORS, name) || is_global && is_in("eval exec", name) => {
                self.execute(arguments.taint, at);
                self.inline(&first.text, language, at)
            }
            "require" | "import" | "run_path" => {
                self.execute(if first.text.starts_with("data:") { first.taint | DECODED } else { 0 }, at);
                self.execute(if first.text.starts_with("https://") { DOWNLOAD } else { 0 }, at);
                if first.text.contains(['.', '$']) {
                    self.run_file(&first, Some(language), at);
                }
                0
            }
            "readFileSync" | "readFile" | "createReadStream" | "createWriteStream" | "open" | "file" => {
                return Value::new(&first.text, self.read(&first.text));
            }
            "read_text" | "read_bytes" => self.read(&receiver.text),
            "writeFileSync" | "writeFile" => {
                self.write(&first.text, arguments.items.get(1).map_or(0, |data| data.taint));
                0
            }
            "write" | "write_text" | "write_bytes" | "end" | "send" | "sendall" => {
                if receiver.taint & DOWNLOAD != 0 || name.starts_with("send") && !is_in("res process", owner) {
                    self.send(arguments.taint, &[], at);
                }
                self.write(&receiver.text, arguments.taint);
                0
            }
            "pipe" | "copyfileobj" => {
                let (source, target) =
                    if name == "pipe" { (&receiver, Some(&first)) } else { (&first, arguments.items.get(1)) };
                self.write(target.map_or("", |target| &target.text), source.taint);
                self.send(
                    if target.is_some_and(|target| target.taint & DOWNLOAD != 0) { source.taint } else { 0 },
                    &[],
                    at,
                );
                source.taint
            }
            "append" | "push" | "extend" if !owner.is_empty() => {
                self.assign(owner, Value::new("", receiver.taint | arguments.taint));
                0
            }
            "update" | "sha256" | "sha512" | "file_digest" | "digest" if receiver.taint & DECODED == 0 => {
                self.checked |= arguments.taint & DOWNLOAD;
                // In Python, `update` may instead copy a secret into a dictionary.
                if arguments.taint & SECRET != 0 && language == Language::Python {
                    self.assign(owner, Value::new("", SECRET));
                }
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
            _ => receiver.taint,
        };
        let function = function_key(name, !owner.is_empty());
        arguments.items.iter().for_each(|argument| self.pass(&function, &argument.slot, argument));
        Value::new("", taint | self.result_of(&function))
    }

    /// Handles a call that starts a process. It takes a shell line, a list of words, or a program and a list.
    pub(super) fn process(&mut self, arguments: &[Value], at: usize) -> Taint {
        let Some(first) = arguments.first() else { return 0 };
        let words = match arguments.get(1) {
            _ if !first.items.is_empty() => first.items.clone(),
            Some(list) if !list.items.is_empty() => [std::slice::from_ref(first), &list.items].concat(),
            _ => vec![Value::new("sh", 0), Value::new("-c", 0), first.clone()],
        };
        let input = arguments.iter().find(|option| option.slot == "input").cloned().unwrap_or_default();
        self.command(&words, &input, at).taint
    }
}

/// The key in `Search::functions`. A method gets a leading dot, because a function may have the same name.
pub(super) fn function_key(name: &str, is_method: bool) -> String {
    if is_method { format!(".{name}") } else { name.to_owned() }
}

/// Returns one field of a value. A single field of the environment or of a credentials file loses the `SECRET` taint.
pub(super) fn field(value: &Value, name: &str) -> Value {
    let token = if is_in(TOKENS, name) { TOKEN } else { 0 };
    Value::new(&format!("${name}"), value.taint & (DOWNLOAD | DECODED) | token)
}
