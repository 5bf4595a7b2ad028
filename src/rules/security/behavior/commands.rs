//! What one shell command does with its arguments and its input.

use super::{DECODED, DEEPEST, DOWNLOAD, Language, SECRET, Search, TOKEN, Taint, Value, is_in};

/// Keywords and programs that run the command that follows them.
const WRAPPERS: &str = "if then else elif do while until ! time sudo doas nohup setsid exec timeout nice env xargs \
    export local readonly declare npx bunx uv uvx poetry run busybox";
const CLIENTS: &str = "curl wget iwr irm invoke-webrequest invoke-restmethod http https xh";
const READERS: &str = "cat tar zip gzip gunzip zcat base64 xxd od head tail openssl find get-content gc type";
/// Commands whose output does not reveal their input, because it is only a count, a weak hash or a status.
const SUMMARIES: &str = "wc md5sum test [ [[";
const HASHERS: &str = "sha256sum sha384sum sha512sum shasum sha256 b2sum get-filehash";
const LOGIN_FLAGS: &str = "-H --header -Headers -u --user --password --cert -E --key --cacert --netrc-file \
    --oauth2-bearer -K --config -i";
const FILE_FLAGS: &str = "-T --upload-file --post-file --body-file -InFile";

impl Search {
    /// Returns what the command prints.
    pub(super) fn command(&mut self, mut words: &[Value], input: &Value, at: usize) -> Value {
        let mut wrapper = "";
        while let [first, rest @ ..] = words {
            let is_name = |name: &str| name.chars().all(|next| next.is_ascii_alphanumeric() || next == '_');
            let is_option = first.text.starts_with(|next: char| next == '-' || next.is_ascii_digit());
            let name = first.text.trim_start_matches("/usr/bin/");
            match first.text.split_once('=') {
                Some((name, text)) if is_name(name) => self.assign(name, Value::new(text, first.taint)),
                _ if is_in(WRAPPERS, name) => wrapper = name,
                _ if is_option && !wrapper.is_empty() => {}
                _ => break,
            }
            words = rest;
        }
        let [program, arguments @ ..] = words else {
            return Value::new("", if is_in("env export declare", wrapper) { SECRET } else { 0 });
        };
        let name = program.text.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
        let name = name.trim_end_matches(".exe");
        let has = |flags: &str| arguments.iter().any(|word| is_in(flags, &word.text));
        let given = arguments.iter().fold(input.taint, |taint, word| taint | word.taint);
        let files = arguments.iter().fold(0, |taint, word| taint | self.read(&word.text));
        let text = arguments.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        if let Some(language) = Language::of_interpreter(name) {
            return Value::new("", self.interpret(Some(language), arguments, input, at));
        }
        let taint = match name {
            "echo" | "printf" if text.matches("\\x").count() > 3 => given | DECODED,
            "echo" | "printf" => return Value::new(&text, given),
            "perl" | "ruby" | "php" => self.interpret(None, arguments, input, at),
            "source" | "." | "$shell" => self.interpret(Some(Language::Shell), arguments, input, at),
            "eval" | "iex" | "invoke-expression" => {
                self.execute(given, at);
                self.inline(&text, Language::Shell, at)
            }
            "for" | "read" => {
                let value = self.any_of(if name == "for" { arguments } else { std::slice::from_ref(input) });
                let variable = arguments.iter().find(|word| !word.text.starts_with('-'));
                self.assign(variable.map_or("REPLY", |word| &word.text), value);
                0
            }
            "printenv" | "set" if arguments.is_empty() => SECRET,
            "get-childitem" | "gci" | "dir" if has("env: Env:") => SECRET,
            "gh" if text == "auth token" => TOKEN,
            "base64" | "base32" | "openssl" | "xxd" if has("-d -D -di --decode -r -rp") => given | files | DECODED,
            "nc" | "ncat" | "netcat" | "socat" | "telnet" | "ssh" => {
                self.send(input.taint, arguments, at);
                0
            }
            "scp" | "rsync" if arguments.last().is_some_and(|target| target.text.contains(':')) => {
                self.request(arguments, 0, true, at);
                0
            }
            "cp" | "mv" | "install" | "tee" => {
                self.write(arguments.last().map_or("", |target| &target.text), input.taint | files);
                input.taint
            }
            "npm" | "pnpm" | "yarn" => {
                let mut names = arguments.iter().map(|word| &word.text).filter(|word| !word.starts_with('-'));
                self.tasks.extend(names.find(|word| !is_in("run run-script", word)).cloned());
                0
            }
            _ if is_in(HASHERS, name) && has("-c --check") => {
                self.checked |= self.downloads_named(&input.text);
                0
            }
            _ if is_in(HASHERS, name) || name == "openssl" && has("dgst sha256") => {
                let file = arguments.last().filter(|word| !word.text.starts_with('-') && word.text != "256");
                self.hashed =
                    (input.taint | files | file.map_or(0, |file| self.downloads_named(&file.text))) & DOWNLOAD;
                0
            }
            // A signature often covers a list of checksums, not one file, so treat all downloads as verified.
            _ if is_in("gpgv minisign cosign", name) || is_in("gpg gh", name) && has("--verify attestation") => {
                self.checked |= self.downloads_named("");
                0
            }
            _ if is_in(CLIENTS, name) && !arguments.is_empty() => self.request(arguments, input.taint, false, at),
            _ if is_in(SUMMARIES, name) => 0,
            _ if is_in(READERS, name) => {
                let is_archive =
                    |word: &&Value| [".tgz", ".gz", ".tar", ".zip"].iter().any(|end| word.text.ends_with(end));
                self.write(arguments.iter().find(is_archive).map_or("", |word| &word.text), files & SECRET);
                given | files
            }
            _ => {
                // The output of another command is run as a command, as in a line with only `$(…)`.
                if program.text.starts_with("$_") && !program.text.contains('/') && arguments.is_empty() {
                    self.execute(program.taint & DECODED, at);
                }
                self.run_file(program, None, at);
                for (index, word) in arguments.iter().enumerate() {
                    self.pass(&program.text, &(index + 1).to_string(), word);
                    self.pass(&program.text, "@", word);
                }
                input.taint | program.taint | self.result_of(&program.text)
            }
        };
        Value::new("", taint)
    }

    /// Returns the download whose file name ends `line`, which is a path or a line of checksums. If the name is
    /// unknown, returns all downloads so far.
    fn downloads_named(&self, line: &str) -> Taint {
        let name = |path: &str| path.trim_end().rsplit([' ', '*', '/']).next().unwrap_or_default().to_owned();
        let (wanted, mut named, mut all) = (name(line), 0, 0);
        for (path, taint) in self.written.iter().take(DEEPEST) {
            all |= taint;
            named |= if name(path) == wanted { *taint } else { 0 };
        }
        let is_unknown = wanted.is_empty() || wanted.contains(['$', '%', '\\']);
        DOWNLOAD & if named == 0 && is_unknown { all } else { named }
    }

    /// Handles a call of an interpreter, which runs the code after a flag such as `-c`, or else a file, or else stdin.
    fn interpret(&mut self, language: Option<Language>, arguments: &[Value], input: &Value, at: usize) -> Taint {
        let is_shell = language == Some(Language::Shell);
        let mut code = input;
        for (index, word) in arguments.iter().enumerate() {
            let (flag, next) = (word.text.to_ascii_lowercase(), arguments.get(index + 1));
            let is_short = flag.starts_with('-') && flag.len() < 5 && flag.ends_with('c');
            if is_shell && is_in("-enc -encodedcommand", &flag) {
                self.execute(DECODED, at);
                return 0;
            } else if is_short || is_in(if is_shell { "-command /c" } else { "-e -p --eval eval" }, &flag) {
                code = next.unwrap_or(input);
                break;
            } else if flag == "-m" {
                self.runs.extend(next.map(|module| (module.text.replace('.', "/"), language)));
                return input.taint;
            } else if is_in("- -s /dev/stdin", &flag) {
                break;
            } else if !flag.starts_with('-') && !is_in("run bypass pipefail", &flag) {
                self.execute(if flag.starts_with("https://") { DOWNLOAD } else { 0 }, at);
                self.run_file(word, language, at);
                self.tasks.extend((language == Some(Language::JavaScript)).then(|| word.text.clone()));
                return input.taint;
            }
        }
        // Skip literal code that only has a value inserted, such as a version number. The author wrote that code.
        if code.text.is_empty() || code.text.starts_with('$') || !code.text.contains(' ') && !code.text.contains('(') {
            self.execute(code.taint, at);
        }
        self.assign("stdin", Value::new("", input.taint));
        language.map_or(0, |language| self.inline(&code.text, language, at))
    }

    /// Handles a network client such as `curl`, and returns the taint of its output. Secrets in a header or a login
    /// flag do not count as sent.
    fn request(&mut self, arguments: &[Value], input: Taint, is_copy: bool, at: usize) -> Taint {
        let (mut payload, mut flag, mut is_saved) = (0, "", false);
        let download = self.download(at);
        for word in arguments {
            let (own_flag, value) = word.text.split_once('=').unwrap_or_default();
            let is_short = flag.starts_with('-') && !flag.starts_with("--") && flag.len() < 8;
            if is_short && flag.ends_with(['o', 'O']) && !word.text.contains("://") || is_in("--output -OutFile", flag)
            {
                is_saved |= !word.text.starts_with('-');
                self.write(&word.text, download);
            } else if !is_in(LOGIN_FLAGS, flag) && !is_in(LOGIN_FLAGS, own_flag) {
                let file = match word.text.split_once(['@', '<']) {
                    _ if is_copy || is_in(FILE_FLAGS, flag) => &word.text,
                    _ if is_in(FILE_FLAGS, own_flag) => value,
                    _ if word.text.starts_with("@<") => &word.text[1..],
                    Some((_, file)) if !word.text.contains("://") => file.split(';').next().unwrap_or(file),
                    _ => "",
                };
                payload |= word.taint | if is_in("- . /dev/stdin", file) { input } else { self.read(file) };
            }
            if word.text.contains("://") {
                // The client may save the download under its own name.
                self.write(word.text.rsplit('/').next().unwrap_or_default(), download);
            }
            flag = &word.text;
        }
        self.send(payload, arguments, at);
        if is_saved { 0 } else { download }
    }
}
