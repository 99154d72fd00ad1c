//! The ways in which programs spell one number, and the words that are none.

use std::borrow::Cow;
use std::iter::zip;

const MISSING: [&str; 12] = [
    "NaNQ", "NaNS", "qnan", "snan", "NA", "N/A", "n/a", "null", "NULL", "None", "ERR", "ERROR",
];

/// The number as Rust reads it.
pub fn plain(word: &str) -> Option<Cow<'_, str>> {
    if word.parse::<f64>().is_ok() {
        return Some(word.into());
    }
    let word = word.to_ascii_lowercase().replace('\u{2212}', "-");
    let word = match (word.split_once('('), word.strip_suffix(')')) {
        // Microsoft's printf writes `-nan(ind)`.
        (Some((nan, rest)), Some(_)) if nan.ends_with("nan") && !rest.contains('(') => nan,
        (Some((call, rest)), Some(_)) if call.starts_with("np.") => rest.trim_end_matches(')'),
        // The ends of a tuple. With both, an accountant means a negative number.
        (Some(("", rest)), None) | (None, Some(rest)) => rest,
        _ => &word,
    };
    let (digits, power) = word.split_at(word.rfind(['+', '-']).unwrap_or(0));
    let float = word.trim_end_matches(['f', 'l']);
    let plain = match word {
        "true" => "1".into(),
        "false" => "0".into(),
        _ if word.contains('x') => hexf_parse::parse_hexf64(float, false).ok()?.to_string(),
        // Fortran has other letters for the exponent, and none before one of three digits.
        _ if power.len() == 4 && digits.contains('.') && !digits.contains(char::is_alphabetic) => {
            format!("{digits}e{power}")
        }
        _ if word.contains(['.', 'e', 'd']) => float.replace(['d', 'q'], "e"),
        _ => word.trim_end_matches(['u', 'l']).into(),
    };
    plain.parse::<f64>().is_ok().then_some(plain.into())
}

/// The real and the imaginary part, if there is such a part. The real one may be empty.
pub fn complex_parts(word: &str) -> Option<[&str; 2]> {
    let both = word.trim_end_matches(')').strip_suffix(['i', 'j'])?;
    let opening = ["(", "np.complex64(", "np.complex128("].map(|it| both.strip_prefix(it));
    let both = opening.into_iter().flatten().next().unwrap_or(both);
    let mut signs = both.rmatch_indices(['+', '-']).map(|(place, _)| place);
    let sign = signs.find(|&place| !both[..place].ends_with(['e', 'E', 'd', 'D', 'p']));
    let (real, imaginary) = both.split_at(sign.unwrap_or(0));
    plain(&imaginary.replace(',', ".")).map(|_| [real.trim_end_matches('+'), imaginary])
}

/// Whether a blank after the byte `last` lies within a number, as in numpy's `1. +2.j` or MATLAB's `1 + 2i`.
pub fn continues_complex(last: u8, word: &str) -> bool {
    let is_imaginary = matches!(complex_parts(word), Some(["", _]));
    match last {
        b'0'..=b'9' | b'.' => word.starts_with(['+', '-']) && (is_imaginary || word.len() == 1),
        _ => is_imaginary && b"+-".contains(&last),
    }
}

pub fn is_number(word: &str) -> bool {
    plain(word).is_some() || complex_parts(word).is_some() || word.starts_with("0x")
}

pub fn count_from_zero<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    zip(0u32.., words).all(|(count, word)| word.parse() == Ok(f64::from(count)))
}

/// A word with a letter before any digit, unless it is a value or stands for a missing one.
pub fn is_name(word: &str) -> bool {
    let bare = word.trim_matches(|it: char| !it.is_alphanumeric() && it != '#');
    bare.starts_with(char::is_alphabetic) && !MISSING.contains(&bare) && !is_number(word)
}

/// A spreadsheet's error in any language, such as `#DIV/0!`, `#NV` or `####`, with no prose after it.
pub fn error_at_start(comment: &str) -> Option<&str> {
    let mut words = comment.split([' ', '\t', ',', ';']);
    let first = words.next()?;
    let name = first.strip_prefix('#').filter(|name| name.len() > 1)?;
    let is_word = name.starts_with(|start: char| start.is_alphabetic() || "#¡¿".contains(start));
    let is_shouted = name.contains(['/', '!', '?']) || !name.contains(char::is_lowercase);
    let is_in_row = comment[first.len()..].starts_with(['\t', ',', ';']);
    let is_error = is_word && (is_shouted || is_in_row || name == "Error");
    let is_prose = words.clone().any(is_name) && !(is_shouted && is_in_row && words.any(is_number));
    (is_error && !is_prose).then_some(first)
}

/// Why a cell is not a number, and what to write instead.
pub fn fault(cell: &str) -> String {
    let cause = match cell {
        _ if cell.starts_with('#') => "a spreadsheet's error; write nan, or `# ` for a comment",
        _ if cell.starts_with("**") => "a number too wide for its field; widen the format",
        _ if cell.contains("...") => "where a print left values out; save the whole array",
        _ if complex_parts(cell).is_some() => "complex; give the type c64 or c128",
        _ if is_name(cell) => "text among the numbers; remove it, or start it with #",
        _ if cell.contains([' ', '\t', ',', '|']) => {
            "not one number; use one separator (comma, semicolon, tab or blank), and no unit or thousands mark"
        }
        _ => "not a number; write nan or inf for such a value, and no unit",
    };
    format!("\"{cell:.40}\" is {cause}")
}
