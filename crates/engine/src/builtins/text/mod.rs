//! Atoms, strings and characters; terms as text; output; operators and flags.
//!
//! `library/text.pl` has the parts that leave choices or call goals.

mod classes;
mod convert;
mod flags;
mod format;
mod join;
mod output;
mod printer;
mod slice;
mod streams;
mod terms;
mod value;

use super::{Builtin, builtins};

/// What the text builtins keep for one request.
#[derive(Default)]
pub struct State {
    flags: flags::Flags,
    /// The column that the output has reached.
    column: usize,
    /// What was written to `user_error` and the host has not taken.
    errors: streams::Capture,
    /// The output that `with_output_to/2` is collecting, innermost last, and its size in all.
    captures: Vec<streams::Capture>,
    captured: usize,
    buffer: String,
}

impl State {
    pub fn take_errors(&mut self) -> String {
        std::mem::take(&mut self.errors.text)
    }

    /// Forgets the captures of a proof that was abandoned.
    pub fn drop_captures(&mut self) {
        (self.captures, self.captured) = (Vec::new(), 0);
    }
}

pub const BUILTINS: &[Builtin] = builtins! {
    "atom_length"/2 => convert::atom_length,
    "string_length"/2 => convert::string_length,
    "char_code"/2 => convert::char_code,
    "atom_chars"/2 => convert::atom_chars,
    "atom_codes"/2 => convert::atom_codes,
    "string_chars"/2 => convert::string_chars,
    "string_codes"/2 => convert::string_codes,
    "atom_string"/2 => convert::atom_string,
    "text_to_string"/2 => convert::text_to_string,
    "number_chars"/2 => convert::number_chars,
    "number_codes"/2 => convert::number_codes,
    "atom_number"/2 => convert::atom_number,
    "number_string"/2 => convert::number_string,
    "name"/2 => convert::name,
    "upcase_atom"/2 => convert::upcase_atom,
    "downcase_atom"/2 => convert::downcase_atom,
    "string_upper"/2 => convert::string_upper,
    "string_lower"/2 => convert::string_lower,

    "atom_concat"/3 => join::atom_concat,
    "string_concat"/3 => join::string_concat,
    "atomic_list_concat"/2 => join::atomic_list_concat2,
    "atomic_list_concat"/3 => join::atomic_list_concat3,
    "split_string"/4 => join::split_string,
    "normalize_space"/2 => join::normalize_space,

    "sub_atom"/5 called => slice::sub_atom,
    "sub_string"/5 called => slice::sub_string,
    "string_code"/3 => slice::string_code,
    "sub_atom_icasechk"/3 => slice::sub_atom_icasechk,

    "char_type"/2 => classes::char_type,
    "code_type"/2 => classes::code_type,
    "$next_in_class"/3 => classes::next_in_class,

    "write"/1 => output::write1,
    "write"/2 => output::write2,
    "writeq"/2 => output::writeq,
    "write_canonical"/2 => output::write_canonical,
    "write_term"/3 => output::write_term,
    "nl"/0 => output::nl,
    "put_char"/2 => output::put_char,
    "portray_clause"/2 => output::portray_clause,
    "format"/3 => output::format,
    "$error_text"/2 => output::error_text,
    "current_output"/1 => streams::current_output,
    "$begin_capture"/1 => streams::begin_capture,
    "$end_capture"/1 => streams::end_capture,
    "$drop_capture"/0 => streams::drop_capture,

    "term_to_atom"/2 => terms::term_to_atom,
    "term_string"/2 => terms::term_string,
    "atom_to_term"/3 => terms::atom_to_term,
    "op"/3 => terms::op,
    "$operators"/4 => terms::operators,
    "dcg_translate_rule"/2 => terms::dcg_translate_rule,
    "$phrase_goal"/4 => terms::phrase_goal,

    "$flags"/2 => flags::flags,
    "set_prolog_flag"/2 => flags::set_prolog_flag,
    "char_conversion"/2 => flags::char_conversion,
    "$converted_character"/2 => flags::converted_character,
};
