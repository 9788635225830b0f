% Lists of Name(Value) or Name = Value.

% option(?Option, +Options): Options holds Name(Value) or Name = Value.
option(Option, Options) :- find_option(Option, Options, Found, _), Option = Found.

% option(?Option, +Options, +Default): Options holds Name(Value) or Name = Value.
option(Option, Options, Default) :- select_option(Option, Options, _, Default).

% select_option(?Option, +Options, -Rest): as option, where Rest holds the other options.
select_option(Option, Options, Rest) :-
    find_option(Option, Options, Found, Others), Option-Rest = Found-Others.

% select_option(?Option, +Options, -Rest, +Default): as option, where Rest holds the other options.
select_option(Option, Options, Rest, Default) :-
    (   find_option(Option, Options, Found, Others) -> Option = Found, Rest = Others
    ;   arg(1, Option, Default), Rest = Options
    ).

find_option(Option, Options, Found, Rest) :-
    must_be_list(Options),
    most_general_goal(Option, Found),
    (   select(Found, Options, Rest) -> true
    ;   Found =.. [Name, Value], select(Name = Value, Options, Rest) -> true
    ).

% merge_options(+New, +Old, -Merged): the options of both, sorted; New wins.
merge_options(New, Old, Merged) :-
    append(New, Old, All),
    named_options(All, Pairs),
    sort(1, @<, Pairs, Firsts),
    pairs_values(Firsts, Merged).

named_options([], []).
named_options([Written|Options], [Name-Option|Pairs]) :-
    (   Written = (Name = Value) -> Option =.. [Name, Value] ; functor(Written, Name, _), Option = Written ),
    named_options(Options, Pairs).
