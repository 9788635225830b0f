//! What each character is to the reader and the writer.

use unicode_properties::{
    GeneralCategory as Category, GeneralCategoryGroup as Group, UnicodeGeneralCategory,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Starts an atom: any letter that is not a capital.
    Small,
    /// Starts a variable: a capital or `_`.
    Capital,
    /// Continues a name without starting one: digits and combining marks.
    Digit,
    /// Joins its like into one atom, as in `=..`.
    Symbol,
    /// An atom by itself.
    Solo,
    /// Is printable, but stands only between quotes.
    Quoted,
    Layout,
    /// Punctuation, quotes and what is not printable.
    Other,
}

const ASCII: [Class; 128] = {
    let mut classes = [Class::Other; 128];
    let mut byte = 0_u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'a'..=b'z' => Class::Small,
            b'A'..=b'Z' | b'_' => Class::Capital,
            b'0'..=b'9' => Class::Digit,
            b'#'
            | b'$'
            | b'&'
            | b'*'
            | b'+'
            | b'-'
            | b'.'
            | b'/'
            | b':'
            | b'<'..=b'@'
            | b'\\'
            | b'^'
            | b'~' => Class::Symbol,
            b'!' | b';' => Class::Solo,
            b' ' | b'\t'..=b'\r' => Class::Layout,
            _ => Class::Other,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub fn class(c: char) -> Class {
    ASCII.get(c as usize).copied().unwrap_or_else(|| wide_class(c))
}

fn wide_class(c: char) -> Class {
    match (c.general_category(), c.general_category_group()) {
        (Category::LetterNumber, _) | (_, Group::Letter) if c.is_uppercase() => Class::Capital,
        (Category::LetterNumber, _) | (_, Group::Letter) => Class::Small,
        (Category::OtherNumber, _) if c <= '\u{ff}' => Class::Solo,
        (Category::OtherNumber | Category::EnclosingMark, _) => Class::Quoted,
        (_, Group::Number | Group::Mark) => Class::Digit,
        (_, Group::Symbol | Group::Punctuation) => Class::Symbol,
        _ if c.is_whitespace() || c == '\u{feff}' => Class::Layout,
        _ => Class::Other,
    }
}

#[inline]
pub fn is_alphanumeric(c: char) -> bool {
    matches!(class(c), Class::Small | Class::Capital | Class::Digit)
}

#[inline]
pub fn is_symbol(c: char) -> bool {
    class(c) == Class::Symbol
}

#[inline]
pub fn is_layout(c: char) -> bool {
    class(c) == Class::Layout
}

/// Whether the character leaves a mark, and so needs no escape between quotes.
#[inline]
pub fn is_graphic(c: char) -> bool {
    c.is_ascii_graphic() || !matches!(class(c), Class::Layout | Class::Other)
}

/// The value of a decimal digit of any script.
pub fn decimal_value(c: char) -> Option<u32> {
    // Unicode lays each script's digits out in a run from zero to nine.
    let run = ('\0'..=c).rev().take_while(|digit| digit.general_category() == Category::DecimalNumber);
    run.count().checked_sub(1).map(|place| place as u32 % 10)
}

pub fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c| class(c) == Class::Capital) && name.chars().all(is_alphanumeric)
}

/// Whether an atom reads back only between quotes.
pub fn needs_quotes(name: &str) -> bool {
    let mut chars = name.chars();
    match chars.next().map(class) {
        Some(Class::Small) => !chars.all(is_alphanumeric),
        Some(Class::Symbol) => name == "." || name.starts_with("/*") || !chars.all(is_symbol),
        Some(Class::Solo) => chars.next().is_some(),
        _ => name != "{}",
    }
}
