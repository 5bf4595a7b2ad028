//! Splits shell code into commands, and passes each command's output to the next in its pipeline.

use super::{DECODED, Search, Taint, Value};

/// Searches shell code, and returns the taint of its output.
pub fn search(search: &mut Search, text: &str) -> Taint {
    Shell { search, text, at: 0, after_heredoc: 0 }.list(None)
}

struct Shell<'a> {
    search: &'a mut Search,
    text: &'a str,
    at: usize,
    /// The offset where the code continues, if a here-document follows this line.
    after_heredoc: usize,
}

impl<'a> Shell<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        self.at += if is_there { start.len() } else { 0 };
        is_there
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|next| !is_wanted(next)).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|next| self.at += next.len_utf8())
    }

    fn blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\\\n") || self.eat("\\\r\n") {}
    }

    fn list(&mut self, closer: Option<&str>) -> Taint {
        if !self.search.descend() {
            self.at = self.text.len();
            return 0;
        }
        let (mut output, mut input) = (0, Value::default());
        while self.at < self.text.len() && !closer.is_some_and(|closer| self.eat(closer)) {
            let start = self.at;
            let printed = self.command(std::mem::take(&mut input), closer);
            let is_piped = !self.eat("||") && self.eat("|");
            // A download is verified only if its checksum goes into a pipe or `$(…)`, where it can be compared.
            let hashed = std::mem::take(&mut self.search.hashed);
            self.search.checked |= if is_piped || closer.is_some() { hashed } else { 0 };
            if is_piped {
                self.take_while(|next| next.is_whitespace() || next == '&');
                input = printed;
                continue;
            }
            output |= printed.taint;
            if self.eat("\n") {
                self.at = self.at.max(self.after_heredoc);
            } else if self.at == start {
                self.next();
            }
        }
        self.search.depth -= 1;
        output
    }

    fn command(&mut self, mut input: Value, closer: Option<&str>) -> Value {
        let (mut words, mut targets, mut printed) = (Vec::<Value>::new(), Vec::new(), 0);
        let start = self.at;
        loop {
            self.blanks();
            if closer.is_some_and(|closer| self.rest().starts_with(closer)) {
                break;
            }
            match self.rest().chars().next() {
                None | Some('\n' | ';' | '|' | ')') => break,
                Some('&') if !self.rest().starts_with("&>") => break,
                Some('#') => _ = self.take_while(|next| next != '\n'),
                Some(next) if self.eat("()") || next == '{' && words.len() == 2 && words[0].text == "function" => {
                    self.function(&std::mem::take(&mut words).pop().unwrap_or_default().text);
                }
                _ if words.is_empty() && self.eat("{") => printed |= self.list(Some("}")),
                _ if self.eat("<(") => {
                    let file = format!("<{}", self.at);
                    let output = self.list(Some(")"));
                    self.search.write(&file, output);
                    words.push(Value::new(&file, 0));
                }
                _ if words.is_empty() && self.eat("(") => printed |= self.list(Some(")")),
                _ if self.eat("<<<") => input = self.word(closer),
                _ if self.eat("<<") => input = self.heredoc(),
                _ if self.rest().starts_with("< <(") => self.at += 2,
                _ if self.eat("<") => {
                    let file = self.word(closer);
                    input.taint |= self.search.read(&file.text);
                }
                _ if self.eat("&>") || self.eat("2>") || self.eat(">") => {
                    self.take_while(|next| ">&|".contains(next));
                    targets.push(self.word(closer));
                }
                _ => {
                    let before = self.at;
                    words.push(self.word(closer));
                    if self.at == before {
                        self.next();
                    }
                }
            }
        }
        let mut output = self.search.command(&words, &input, start);
        output.taint |= printed;
        for target in &targets {
            if target.text.starts_with("/dev/tcp/") {
                self.search.send(output.taint, &[], start);
            }
            self.search.write(&target.text, output.taint);
        }
        if targets.iter().all(|target| target.text.len() < 2 || target.text == "/dev/null") {
            return output;
        }
        Value::default()
    }

    fn function(&mut self, name: &str) {
        self.take_while(char::is_whitespace);
        if !self.eat("{") {
            return;
        }
        self.search.define(name);
        let slots = ["1", "2", "3", "4", "5", "@"];
        for slot in slots {
            // Add the offset to the placeholder, so that it differs from `$1` of another function.
            let unknown = Value::new(&format!("${slot}_{}", self.at), 0);
            let value = self.search.parameter(name, &[slot]).unwrap_or(unknown);
            self.search.assign(slot, value);
        }
        let output = self.list(Some("}"));
        self.search.returns(name, output);
        for slot in slots {
            self.search.variables.remove(slot);
        }
    }

    fn heredoc(&mut self) -> Value {
        self.eat("-");
        let start = self.at;
        let mark = self.word(None).text;
        // `1 << 2` is arithmetic.
        if !mark.starts_with(|next: char| next.is_alphabetic() || next == '_') || self.after_heredoc > self.at {
            return Value::default();
        }
        let is_literal = self.text[start..self.at].contains(['\'', '"', '\\']);
        let first = self.rest().find('\n').map_or(self.text.len(), |end| self.at + end + 1);
        let lines = self.text[first..].split_inclusive('\n').take_while(|line| line.trim() != mark);
        let end = first + lines.map(str::len).sum::<usize>();
        self.after_heredoc = end;
        if is_literal {
            return Value::new(&self.text[first..end], 0);
        }
        let mut body = Value::default();
        Shell { search: self.search, text: &self.text[..end], at: first, after_heredoc: 0 }.quoted(None, &mut body);
        body
    }

    fn word(&mut self, closer: Option<&str>) -> Value {
        self.blanks();
        let mut word = Value::default();
        while let Some(next) = self.rest().chars().next() {
            let ends_name = self.rest().starts_with("()") && !word.text.contains(['.', '=', '$']);
            if ends_name || " \t\r\n;&|<>)".contains(next) || next == '`' && closer == Some("`") {
                break;
            }
            self.next();
            match next {
                '\'' => {
                    word.text += self.take_while(|next| next != '\'');
                    self.next();
                }
                '"' => self.quoted(Some('"'), &mut word),
                // PowerShell passes a value in parentheses, often to a method.
                '(' => {
                    let name = word.text.to_ascii_lowercase();
                    word.taint |= self.list(Some(")"));
                    word.taint |= if name.ends_with(".downloadstring") { self.search.download(self.at) } else { 0 };
                    word.taint |= if name.ends_with("::frombase64string") { DECODED } else { 0 };
                }
                _ => self.expand(next, &mut word),
            }
        }
        word
    }

    fn quoted(&mut self, quote: Option<char>, word: &mut Value) {
        while let Some(next) = self.next().filter(|next| Some(*next) != quote) {
            self.expand(next, word);
        }
    }

    fn expand(&mut self, first: char, word: &mut Value) {
        let is_name = |next: char| next.is_ascii_alphanumeric() || next == '_';
        let value = match first {
            '\\' => match self.next() {
                // Probably a Windows path.
                Some(next) if next.is_alphanumeric() || next == '.' => Value::new(&format!("\\{next}"), 0),
                next => Value::new(&String::from_iter(next), 0),
            },
            '`' => Value::new(&format!("$_{}", self.at), self.list(Some("`"))),
            '$' if self.eat("(") => Value::new(&format!("$_{}", self.at), self.list(Some(")"))),
            '$' if self.eat("@") || self.eat("*") => self.search.variable("@"),
            '$' if self.eat("{") => {
                let name = self.take_while(is_name);
                self.take_while(|next| next != '}' && next != '\n');
                self.eat("}");
                self.search.variable(name)
            }
            '$' => {
                let name = self.take_while(is_name);
                self.search.variable(name)
            }
            _ => return word.text.push(first),
        };
        word.text += &value.text;
        word.taint |= value.taint;
    }
}
