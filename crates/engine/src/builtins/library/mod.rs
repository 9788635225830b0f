//! The parts of the library that are too hot for Prolog, or that need the machine.

mod dates;
mod lists;
mod numbers;
mod shape;
mod state;
mod terms;

use super::{Builtin, builtins};

pub const BUILTINS: &[Builtin] = builtins![
    "memberchk" / 2 => lists::memberchk,
    "get_assoc" / 3 => lists::get_assoc,
    "$skip_list" / 3 => lists::skip_list,
    "$drop" / 4 => lists::drop,
    "=@=" / 2 => terms::variant,
    "unifiable" / 3 => terms::unifiable,
    "same_term" / 2 => terms::same_term,
    "copy_term_nat" / 2 => terms::copy_term_nat,
    "duplicate_term" / 2 => terms::duplicate_term,
    "compound_name_arity" / 3 => terms::compound_name_arity,
    "compound_name_arguments" / 3 => terms::compound_name_arguments,
    "subsumes_term" / 2 => terms::subsumes_term,
    "$other_variables" / 3 => terms::other_variables,
    "$variant_hash" / 2 => terms::variant_hash,
    "$shape_hash" / 2 => shape::shape_hash,
    "$known_libraries" / 1 => terms::known_libraries,
    "succ" / 2 => numbers::succ,
    "current_arithmetic_function" / 1 => numbers::current_arithmetic_function,
    "nb_current" / 2 => state::nb_current,
    "nb_delete" / 1 => state::nb_delete,
    "$seed_random" / 1 => state::seed_random,
    "$steps" / 1 => state::steps,
    "$date_of_day" / 4 => dates::date_of_day,
    "$first_of_month" / 3 => dates::first_of_month,
    "$format_time" / 6 => dates::format_time,
];
