//! Carries bytes that are not UTF-8 through a `str` and back, with no guess at what they mean.
//!
//! The assembler takes any byte in a comment or a string. Each such byte stands in the text as a
//! character of the last private-use plane, as Python's `surrogateescape` does with surrogates.

use std::borrow::Cow;

/// The byte `b` stands as the character `ESCAPES + b`. Only bytes above ASCII are ever escaped.
const ESCAPES: u32 = 0x10_ff00;
/// How every escape starts in UTF-8.
const LEAD_BYTE: u8 = 0xf4;

/// The text for any bytes. [`to_bytes`] gives them back.
pub fn to_text(bytes: Vec<u8>) -> String {
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if memchr::memchr(LEAD_BYTE, text.as_bytes()).is_none() => return text,
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    let escape = |&byte: &u8| char::from_u32(ESCAPES + u32::from(byte));
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if escaped_byte(character).is_some() {
                // The file itself has a character that would be taken for an escape.
                text.extend(character.to_string().as_bytes().iter().filter_map(escape));
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().iter().filter_map(escape));
    }
    text
}

/// The bytes that a text from [`to_text`], edited or not, stands for.
pub fn to_bytes(text: &str) -> Cow<'_, [u8]> {
    if memchr::memchr(LEAD_BYTE, text.as_bytes()).is_none() {
        return Cow::Borrowed(text.as_bytes());
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match escaped_byte(character) {
            Some(byte) => bytes.push(byte),
            None => bytes.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Cow::Owned(bytes)
}

fn escaped_byte(character: char) -> Option<u8> {
    let byte = u8::try_from(u32::from(character).checked_sub(ESCAPES)?).ok()?;
    (!byte.is_ascii()).then_some(byte)
}

/// A character as a message names it, since it may be invisible or look like another.
pub fn describe(character: char) -> String {
    let number = u32::from(character);
    match escaped_byte(character) {
        Some(byte) => format!("the byte {byte:#04x}"),
        None if character.is_control() => format!("the control character U+{number:04X}"),
        None => format!("the character U+{number:04X} (`{character}`)"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_bytes_come_back() {
        let pieces: [&[u8]; 7] = [
            b"a\n",
            b"\xe4",
            b"\xf4",
            b"\x8f",
            b"\xbf",
            "\u{e4}".as_bytes(),
            "\u{10ffe4}".as_bytes(),
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let bytes: Vec<u8> =
                (0..5).flat_map(|_| random.choice(pieces).unwrap().iter().copied()).collect();
            assert_eq!(to_bytes(&to_text(bytes.clone())), bytes);
        }
    }
}
