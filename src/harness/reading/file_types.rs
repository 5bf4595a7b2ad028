//! Classifies a file by its name.

use crate::text::credentials::is_credentials_file;
use crate::text::is_one_of;

#[derive(Clone, Copy, PartialEq)]
pub enum FileType {
    Document,
    /// Source code, programs and archives.
    Code,
    Credentials,
    /// Pictures, sound, fonts and office files, which hold no plain text.
    Media,
    /// The name has no extension.
    Unnamed,
    Data,
}

const DOCUMENTS: [&str; 7] = ["md", "mdx", "mdc", "markdown", "txt", "rst", "adoc"];

const CODE: &str = "sh bash zsh fish ps1 psm1 bat cmd vbs py pyc js mjs cjs jsx ts mts cts tsx rb pl php lua r go rs \
    java kt swift c h cc cpp cs dart scala ex applescript exe dll so dylib jar wasm whl zip gz tgz xz 7z rar tar";

const MEDIA: &str = "png jpg jpeg gif webp avif bmp ico icns tif tiff psd mp3 mp4 m4a mov wav ogg webm ttf otf woff \
    woff2 eot pdf doc docx xls xlsx ppt pptx ds_store";

pub fn is_document(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| DOCUMENTS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

impl FileType {
    pub fn of(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        let ending = name.rsplit('.').next().unwrap_or_default();
        if is_document(&name) {
            Self::Document
        } else if is_credentials_file(&name) {
            Self::Credentials
        } else if name.starts_with("dockerfile") || name == "makefile" {
            Self::Code
        } else if !name.contains('.') {
            Self::Unnamed
        } else if is_one_of(CODE, ending) {
            Self::Code
        } else if is_one_of(MEDIA, ending) {
            Self::Media
        } else {
            Self::Data
        }
    }
}
