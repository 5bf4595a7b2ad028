//! Everything that differs between Linux, macOS and Windows.

mod interrupt;
pub mod path;
mod style;

use std::fs::{File, OpenOptions};
use std::process::{Child, Command};
use std::{env, io};

pub use interrupt::Interrupt;
pub use style::Style;

/// How many links the system follows in one path before it gives up.
pub const MAX_LINKS: usize = if cfg!(windows) {
    63
} else if cfg!(target_os = "macos") {
    32
} else {
    40
};

/// The longest path, in bytes, that the system opens.
pub const MAX_PATH: usize = if cfg!(windows) {
    32_767
} else if cfg!(target_os = "macos") {
    1023
} else {
    4095
};

pub const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Node's `process.platform`.
pub const NODE_PLATFORM: &str = if cfg!(windows) {
    "win32"
} else if cfg!(target_os = "macos") {
    "darwin"
} else {
    "linux"
};

/// The value of an environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

pub fn home() -> Option<String> {
    absolute(variable(Style::NATIVE.home_variable()).or_else(|| env::home_dir().map(|home| path::from_os(&home))))
}

/// The home folder as a shell sees it. Prefers `HOME` even on Windows, where Git Bash sets it and pi uses it for some
/// paths.
pub fn shell_home() -> Option<String> {
    absolute(variable("HOME")).or_else(home)
}

/// The folder for downloaded copies of agents' prompt builders.
pub fn cache_folder() -> Option<String> {
    let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    let base = absolute(variable("XDG_CACHE_HOME"))
        .or_else(|| absolute(variable("LOCALAPPDATA").filter(|_| cfg!(windows))))
        .or_else(|| Some(path::join(&home()?, usual)))?;
    Some(path::join(&base, "pi-inspect"))
}

fn absolute(folder: Option<String>) -> Option<String> {
    folder.filter(|folder| Style::NATIVE.is_absolute(folder)).map(|folder| path::resolve(&folder, "."))
}

/// The path with its links resolved, in the form that agents print.
pub fn real_path(file: &str) -> io::Result<String> {
    std::fs::canonicalize(file).map(|real| path::from_os(&real))
}

/// The working directory that a process started in `folder` would report: only Unix resolves its links.
pub fn working_directory(folder: &std::path::Path) -> io::Result<String> {
    let absolute = if cfg!(windows) { std::path::absolute(folder)? } else { folder.canonicalize()? };
    Ok(path::resolve(&path::from_os(&absolute), "."))
}

/// Opens a file without blocking, in case it was replaced by a named pipe after we checked its type.
pub fn open_without_blocking(file: impl AsRef<std::path::Path>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits() as i32);
    options.open(file)
}

#[cfg(unix)]
pub fn is_writable(folder: &str) -> bool {
    rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
}

/// Always true: on Windows, the only way to find out is to write.
#[cfg(not(unix))]
pub fn is_writable(_folder: &str) -> bool {
    true
}

#[cfg(unix)]
pub fn is_executable(file: &str) -> bool {
    std::path::Path::new(file).is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok()
}

#[cfg(not(unix))]
pub fn is_executable(file: &str) -> bool {
    std::path::Path::new(file).is_file()
}

#[cfg(unix)]
pub fn make_link(target: &str, link: &std::path::Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Creates a symlink. Windows has separate kinds for files and for folders, and allows them only in developer mode.
#[cfg(windows)]
pub fn make_link(target: &str, link: &std::path::Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    let target = target.replace('/', "\\");
    if link.with_file_name(&target).is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
}

pub fn terminal_width() -> Option<usize> {
    let measured = || terminal_size::terminal_size().map(|(width, _)| usize::from(width.0));
    variable("COLUMNS").and_then(|columns| columns.parse().ok()).or_else(measured)
}

pub fn terminal_height() -> usize {
    let measured = || terminal_size::terminal_size().map(|(_, height)| usize::from(height.0));
    variable("LINES").and_then(|lines| lines.parse().ok()).or_else(measured).unwrap_or(24)
}

/// The system shell, and its flag for running one command line.
pub const SHELL: (&str, &str) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };

/// Passes a command line to [`SHELL`]. On Windows it is not escaped, because `cmd` ignores the usual escaping.
pub fn add_shell_line(command: &mut Command, line: &str) {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(command, format!("\"{line}\""));
    #[cfg(not(windows))]
    command.arg(line);
}

/// Starts the program in its own process group, so that [`kill_process_group`] also kills its children.
pub fn lead_process_group(_command: &mut Command) {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(_command, 0);
}

/// Kills the program and its children. On Windows, the children are not killed. Errors are ignored, because they mean
/// that the program has already exited.
pub fn kill_process_group(child: &mut Child) {
    #[cfg(unix)]
    let _ = rustix::process::kill_process_group(rustix::process::Pid::from_child(child), rustix::process::Signal::KILL);
    let _ = child.kill().and_then(|()| child.wait());
}
