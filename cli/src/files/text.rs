//! Decodes a file and cuts it into parts of one syntax each.
//!
//! Prompt lines, Markdown fences with the prose around them, and the container logs in
//! `kubectl cluster-info dump` end a part and belong to none.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::MAX_FILE_BYTES;

/// A longer line, as in minified JSON, is passed on in pieces.
const PIECE_BYTES: u64 = 64 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
    Describe,
    Table,
    /// kubectl's own error message.
    Failure,
}

pub struct Part {
    pub syntax: Syntax,
    pub first_line: u64,
}

/// Reading it gives the current part, and then the end of input.
pub struct Parts<'a> {
    input: BufReader<Box<dyn Read + 'a>>,
    piece: Vec<u8>,
    /// How much of the piece has been read out.
    position: usize,
    line: u64,
    bytes: u64,
    /// The piece is no part's, or the part has ended before it.
    is_between_parts: bool,
    /// `Some` in Markdown: whether the line is inside a fence.
    in_fence: Option<bool>,
    in_logs: bool,
}

pub fn too_large() -> String {
    format!("it is over the limit of {} GiB; save one namespace at a time", MAX_FILE_BYTES >> 30)
}

impl<'a> Parts<'a> {
    pub fn new(input: impl Read + 'a) -> io::Result<Self> {
        let (start, input) = peek(input, 2)?;
        let byte_order_mark: &[u8] = match start[..] {
            [0x1f, 0x8b] => return Err(io::Error::other("it is compressed; pipe it through gunzip, to --file -")),
            [1..=255, 0] => &[0xff, 0xfe],
            [0, 1..=255] => &[0xfe, 0xff],
            _ => &[],
        };
        // Windows code pages differ from UTF-8 only in text that no diagnosis reads, so a stray byte is replaced.
        let mut decoder = DecodeReaderBytesBuilder::new();
        let decoded = decoder
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .strip_bom(true)
            .build(byte_order_mark.chain(input));
        let (start, input) = peek(decoded, PIECE_BYTES)?;
        let start = String::from_utf8_lossy(&start);
        // A paste can begin inside its fence, and then the first one closes it.
        let first_fence = start.lines().position(is_fence);
        let begins_inside = || {
            start
                .lines()
                .take(first_fence.unwrap_or(0))
                .any(|line| line.trim_start().trim_start_matches('"').starts_with("apiVersion"))
        };
        Ok(Self {
            input: BufReader::new(Box::new(input)),
            piece: Vec::new(),
            position: 0,
            line: 0,
            bytes: 0,
            is_between_parts: true,
            in_fence: first_fence.map(|_| begins_inside()),
            in_logs: false,
        })
    }

    /// Skips what is left of the current part.
    pub fn next_part(&mut self) -> io::Result<Option<Part>> {
        io::copy(self, &mut io::sink())?;
        while self.advance()? {
            let text = String::from_utf8_lossy(&self.piece);
            if !self.is_between_parts
                && let Some(syntax) = syntax(&text)
            {
                return Ok(Some(Part { syntax, first_line: self.line }));
            }
        }
        Ok(None)
    }

    /// Takes the next piece. Returns false at the end of the input.
    fn advance(&mut self) -> io::Result<bool> {
        let begins_line = self.piece.last().is_none_or(|byte| *byte == b'\n');
        self.piece.clear();
        self.position = 0;
        self.bytes += self.input.by_ref().take(PIECE_BYTES).read_until(b'\n', &mut self.piece)? as u64;
        if self.bytes > MAX_FILE_BYTES {
            return Err(io::Error::other(too_large()));
        }
        // Web pages and chat tools turn spaces into no-break ones.
        if !self.piece.is_ascii()
            && let Ok(text) = std::str::from_utf8(&self.piece)
        {
            self.piece = text.replace('\u{a0}', " ").into_bytes();
        }
        if self.piece.is_empty() {
            self.is_between_parts = true;
        } else if begins_line {
            self.line += 1;
            // Joining files leaves a mark at the start of each.
            if self.piece.starts_with("\u{feff}".as_bytes()) {
                self.piece.drain(..3);
            }
            self.is_between_parts = self.is_noise();
        }
        Ok(!self.piece.is_empty())
    }

    fn is_noise(&mut self) -> bool {
        let is_outside = self.in_logs || self.in_fence == Some(false);
        if !is_outside && self.piece.starts_with(b" ") {
            return false;
        }
        let line = String::from_utf8_lossy(&self.piece);
        if self.in_logs || line.starts_with("==== START logs for ") {
            // A log whose last line has no end runs into the marker.
            self.in_logs = !line.contains("==== END logs for ");
        } else if is_fence(&line) {
            self.in_fence = Some(self.in_fence != Some(true));
        } else {
            return is_outside || is_prompt_or_notice(line.trim_end());
        }
        true
    }
}

impl Read for Parts<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.is_between_parts && self.position == self.piece.len() {
            self.advance()?;
        }
        if self.is_between_parts {
            return Ok(0);
        }
        let count = (&self.piece[self.position..]).read(buffer)?;
        self.position += count;
        Ok(count)
    }
}

fn peek<R: Read>(mut input: R, bytes: u64) -> io::Result<(Vec<u8>, impl Read)> {
    let mut start = Vec::new();
    input.by_ref().take(bytes).read_to_end(&mut start)?;
    Ok((start.clone(), Cursor::new(start).chain(input)))
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```") || line.starts_with("~~~")
}

fn is_prompt_or_notice(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_key =
        first_word.strip_suffix(':').is_some_and(|key| key.chars().all(|letter| letter.is_ascii_alphanumeric()));
    let is_notice =
        ["Warning: ", "No resources found", "Cluster info dumped"].iter().any(|start| line.starts_with(start));
    if is_key || line.starts_with(['{', '}', '"', '-']) || line.starts_with("[{") {
        return is_notice;
    }
    let words = || line.split([' ', '>', '$', '#', '%']);
    let runs_kubectl = words().any(|word| ["kubectl", "kubectl.exe", "oc", "k"].contains(&word))
        && words().any(|word| ["get", "describe", "cluster-info"].contains(&word));
    let has_prompt = ["$", "%", ">", "PS", "❯", "➜"].contains(&first_word)
        || line.contains("$ ")
        || line.ends_with(['$', '#', '>', '%']);
    is_notice
        || runs_kubectl
        || (has_prompt && !line.starts_with('#'))
        || (first_word.contains('@') && line.contains("# "))
}

/// `None` for a line that begins nothing.
fn syntax(line: &str) -> Option<Syntax> {
    let line = line.trim();
    let first_word = line.split_whitespace().next()?;
    Some(match first_word {
        _ if line.starts_with('#') || line.starts_with("//") || line == "---" => return None,
        _ if line.starts_with(['{', '[']) => Syntax::Json,
        "Name:" => Syntax::Describe,
        "NAME" | "NAMESPACE" | "LAST" => Syntax::Table,
        "Error" | "error:" | "Unable" => Syntax::Failure,
        _ => Syntax::Yaml,
    })
}
