use fastrand::Rng;

/// What parsers treat specially.
const TOKENS: [&str; 30] = [
    "\n",
    "\r\n",
    "\t",
    " ",
    "\0",
    "\u{feff}",
    "\u{a0}",
    "\u{212a}",
    "\u{1b}[2J",
    "é",
    "…",
    "---\n",
    "...\n",
    "```\n",
    "&a ",
    "*a",
    "**",
    "<<: ",
    "- ",
    ": ",
    "|\n",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    ",",
    "$(",
    "items:\n",
];
/// What arithmetic and decoding meet at their edges.
const VALUES: [&str; 20] = [
    "null",
    "true",
    "\"\"",
    "[]",
    "{}",
    "[null]",
    "0",
    "-1",
    "2147483647",
    "-2147483648",
    "4294967295",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "1e400",
    "\"0001-01-01T00:00:00Z\"",
    "\"9999-12-31T23:59:59Z\"",
    "\"+262142-12-31T23:59:59Z\"",
    "\"9999999999999999999Ei\"",
    "\"<redacted>\"",
];

/// One to four changes. Most leave the syntax whole, so that what follows the parser is reached too.
pub fn damage(sample: &[u8], other: &[u8], random: &mut Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..random.u8(1..=4) {
        let at = random.usize(..=bytes.len());
        let (own, near) = (line_at(&bytes, at), at..bytes.len().min(at + random.usize(..8)));
        let (range, new): (_, &[u8]) = match random.u8(..16) {
            0 => (near, &[random.u8(..)]),
            1 | 2 => (at..at, TOKENS[random.usize(..TOKENS.len())].as_bytes()),
            3 => (near, VALUES[random.usize(..VALUES.len())].as_bytes()),
            4 if random.bool() => (at..bytes.len(), b""),
            4 => (at..bytes.len(), &other[random.usize(..=other.len())..]),
            5 | 6 => (own, b""),
            7 => (own.start..own.start, &other[line_at(other, random.usize(..=other.len()))]),
            _ => {
                let line = bytes[own.clone()].trim_ascii_end();
                let end = line.strip_suffix(b",").unwrap_or(line).len();
                let start = line.windows(2).position(|pair| pair == b": ").filter(|start| start + 2 <= end);
                let Some(start) = start else { continue };
                (own.start + start + 2..own.start + end, VALUES[random.usize(..VALUES.len())].as_bytes())
            }
        };
        bytes.splice(range, new.iter().copied());
    }
    bytes
}

fn line_at(bytes: &[u8], at: usize) -> std::ops::Range<usize> {
    let start = bytes[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
    start..bytes[at..].iter().position(|byte| *byte == b'\n').map_or(bytes.len(), |length| at + length + 1)
}
