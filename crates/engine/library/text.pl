% Text, output, operators, flags and grammar rules: the parts that leave choices or call goals.

% atom_concat/3, string_concat/3 and string_code/3, where they have many answers.
'$split_atom'(Whole, Left, Right) :- sub_atom(Whole, 0, Length, _, Left), sub_atom(Whole, Length, _, 0, Right).

'$split_string'(Whole, Left, Right) :-
    sub_string(Whole, 0, Length, _, Left),
    sub_string(Whole, Length, _, 0, Right).

'$string_codes'(Index, String, Code) :- string_codes(String, Codes), nth1(Index, Codes, Code).

% get_string_code(+Index, +String, -Code)
get_string_code(Index, String, Code) :-
    must_be(integer, Index),
    (   string_code(Index, String, Found)
    ->  Code = Found
    ;   string_length(String, Length),
        domain_error(range(1, Length), Index)
    ).

% string_to_atom(?String, ?Atom)
string_to_atom(String, Atom) :-
    (   var(String)
    ->  atom_string(Atom, String)
    ;   string_codes(String, Codes),
        atom_codes(Atom, Codes)
    ).

% text_concat(?Left, ?Right, ?Whole)
text_concat(Left, Right, Whole) :-
    (   ( string(Left) ; string(Right) ; string(Whole) )
    ->  Form = string
    ;   member(Text, [Whole, Left, Right]), nonvar(Text), Text = [First|_]
    ->  ( integer(First) -> Form = codes ; Form = chars )
    ;   Form = atom
    ),
    '$as_strings'([Left, Right, Whole], [L, R, W]),
    string_concat(L, R, W),
    '$from_strings'([L, R, W], Form, [Left, Right, Whole]).

'$as_strings'([], []).
'$as_strings'([Text|Texts], [String|Strings]) :-
    ( var(Text) -> true ; atom_string(Text, String) ),
    '$as_strings'(Texts, Strings).

'$from_strings'([], _, []).
'$from_strings'([String|Strings], Form, [Text|Texts]) :-
    ( var(Text) -> Sink =.. [Form, Text], format(Sink, "~s", [String]) ; true ),
    '$from_strings'(Strings, Form, Texts).

% atomic_concat(+Left, +Right, -Atom)
atomic_concat(Left, Right, Atom) :- atomic_list_concat([Left, Right], Atom).

% concat_atom(?List, ?Separator, ?Atom)
concat_atom(List, Atom) :- atomic_list_concat(List, Atom).
concat_atom(List, Separator, Atom) :- atomic_list_concat(List, Separator, Atom).

% atomics_to_string(+List, +Separator, -String)
atomics_to_string(List, String) :- atomics_to_string(List, '', String).
atomics_to_string(List, Separator, String) :- atomic_list_concat(List, Separator, Atom), atom_string(Atom, String).

% atom_prefix(+Atom, +Prefix)
atom_prefix(Atom, Prefix) :- sub_atom(Atom, 0, _, _, Prefix).

% string_lines(?String, ?Lines)
string_lines(String, Lines) :-
    (   var(String)
    ->  must_be(list, Lines),
        append(Lines, [""], Parts),
        atomics_to_string(Parts, "\n", String)
    ;   split_string(String, "\n", "", Parts),
        ( append(Complete, [""], Parts) -> Lines = Complete ; Lines = Parts )
    ).

% char_type/2 and code_type/2, where the class or the character is unbound.
'$character_classes'(Test, Character, Class) :-
    member(Class, [ alnum, alpha, csym, csymf, prolog_var_start, prolog_atom_start, prolog_identifier_continue,
                    prolog_symbol, decimal, decimal(_), ascii, white, cntrl, digit, print, graph, space, lower,
                    upper, punct, end_of_file, end_of_line, newline, period, quote, lower(_), upper(_),
                    to_lower(_), to_upper(_), paren(_), digit(_), xdigit(_) ]),
    call(Test, Character, Class).

'$class_characters'(Test, Character, Class) :-
    '$class_code'(Class, 0, Code),
    ( Test == code_type -> Character = Code ; char_code(Character, Code) ),
    call(Test, Character, Class).

'$class_code'(Class, From, Code) :-
    '$next_in_class'(Class, From, Next),
    (   Code = Next
    ;   After is Next + 1,
        '$class_code'(Class, After, Code)
    ).

% term_string(?Term, ?String, +Options)
term_string(Term, String, Options) :-
    (   var(String)
    ->  format(string(String), "~W", [Term, [quoted(true)|Options]])
    ;   read_term_from_atom(String, Term, Options)
    ).

% read_term_from_atom(+Text, -Term, +Options)
read_term_from_atom(Text, Term, Options) :-
    must_be(list(nonvar), Options),
    atom_to_term(Text, Read, Bindings),
    (   memberchk(singletons(Singletons), Options)
    ->  '$singletons'(Bindings, Read, Singletons)
    ;   true
    ),
    ( memberchk(variables(Variables), Options) -> term_variables(Read, Variables) ; true ),
    ( memberchk(variable_names(Names), Options) -> Names = Bindings ; true ),
    Term = Read.

'$singletons'([], _, []).
'$singletons'([Name = Variable|Bindings], Term, Singletons) :-
    ( occurrences_of_var(Variable, Term, 1) -> Singletons = [Name = Variable|Rest] ; Singletons = Rest ),
    '$singletons'(Bindings, Term, Rest).

% The forms that write to the current output.
print(Term) :- writeq(current_output, Term).
print(Stream, Term) :- writeq(Stream, Term).
writeq(Term) :- writeq(current_output, Term).
write_canonical(Term) :- write_canonical(current_output, Term).
write_term(Term, Options) :- write_term(current_output, Term, Options).
put_char(Character) :- put_char(current_output, Character).
put_code(Code) :- put_code(current_output, Code).
portray_clause(Clause) :- portray_clause(current_output, Clause).
format(Template) :- format(current_output, Template, []).
format(Template, Arguments) :- format(current_output, Template, Arguments).
ansi_format(_, Template, Arguments) :- format(current_output, Template, Arguments).
tab(Count) :- tab(current_output, Count).
flush_output.
ttyflush.

% writeln(+Stream, +Term)
writeln(Term) :- write(Term), nl.
writeln(Stream, Term) :- write(Stream, Term), nl(Stream).

% nl(+Stream)
nl(Stream) :- write(Stream, '\n').

% put_code(+Stream, +Code)
put_code(Stream, Code) :- char_code(Character, Code), put_char(Stream, Character).

% tab(+Stream, +Count)
tab(Stream, Count) :- Spaces is max(Count, 0), must_be(integer, Spaces), format(Stream, "~*c", [Spaces, 32]).

% flush_output(+Stream)
flush_output(Stream) :- write(Stream, '').

% write_length(+Term, -Length, +Options)
write_length(Term, Length, Options) :-
    format(string(Text), "~W", [Term, Options]),
    string_length(Text, Length),
    \+ ( memberchk(max_length(Most), Options), Length > Most ).

% format/3 goes round again once an argument has been evaluated or called.
'$format_value'(Sink, Template, Arguments, Index) :-
    nth0(Index, Arguments, Expression, Others),
    Value is Expression,
    nth0(Index, Evaluated, Value, Others),
    format(Sink, Template, Evaluated).

'$format_goal'(Sink, Template, Arguments, Index) :-
    nth0(Index, Arguments, Goal, Others),
    with_output_to(string(Output), \+ \+ Goal),
    nth0(Index, Called, '$output'(Output), Others),
    format(Sink, Template, Called).

% with_output_to(+Sink, :Goal)
with_output_to(Sink, Goal) :-
    '$begin_capture'(Sink),
    (   catch(Goal, Ball, true)
    ->  ( var(Ball) -> '$end_capture'(Sink) ; '$drop_capture', throw(Ball) )
    ;   '$drop_capture',
        fail
    ).

% format_to_codes(+Template, +Arguments, -Codes)
format_to_codes(Template, Arguments, Codes) :- format(codes(Codes), Template, Arguments).

% write_to_codes(+Term, -Codes)
write_to_codes(Term, Codes) :- format(codes(Codes), "~w", [Term]).

% read_from_codes(+Codes, -Term)
read_from_codes(Codes, Term) :- atom_to_term(Codes, Term, _).

% print_message(+Kind, +Message)
print_message(Kind, Message) :-
    must_be(nonvar, Kind),
    (   memberchk(Kind-Prefix, [error-'ERROR: ', warning-'Warning: '])
    ->  '$message_text'(Message, Text),
        format(user_error, "~N~w~w~n", [Prefix, Text])
    ;   true
    ).

% A message is often a caught term, which analysis cannot see, so it never calls a goal.
'$message_text'(Message, Text) :-
    (   subsumes_term(format(_, _), Message),
        Message = format(Template, Arguments),
        \+ expl_template_calls(Template)
    ->  format(string(Text), Template, Arguments)
    ;   subsumes_term(error(_, _), Message)
    ->  '$error_text'(Message, Text)
    ;   format(string(Text), "Unknown message: ~q", [Message])
    ).

% listing(+What)
listing :- listing(_/_).
listing(What) :-
    must_be(nonvar, What),
    (   is_list(What)
    ->  forall(member(One, What), listing(One))
    ;   What = Name//Hidden, integer(Hidden)
    ->  Arity is Hidden + 2,
        listing(Name/Arity)
    ;   ( What = _/_ -> Indicator = What ; Indicator = What/_ ),
        (   setof(Indicator, current_predicate(Indicator), Found)
        ->  forall(member(Each, Found), '$list_predicate'(Each))
        ;   Indicator = Name/_, var(Name)
        ->  true
        ;   existence_error(procedure, What)
        )
    ).

'$list_predicate'(Name/Arity) :-
    functor(Head, Name, Arity),
    ( predicate_property(Head, dynamic) -> format(":- dynamic ~q.~n~n", [Name/Arity]) ; true ),
    forall(clause(Head, Body), portray_clause((Head :- Body))),
    nl.

% current_op(?Priority, ?Specifier, ?Name)
current_op(Priority, Specifier, Name) :-
    '$operators'(Priority, Specifier, Name, Operators),
    member(op(Priority, Specifier, Name), Operators).

% current_prolog_flag(?Flag, ?Value)
current_prolog_flag(Flag, Value) :-
    '$flags'(Flag, Flags),
    (   Flag == debug, nonvar(Value), memberchk(Value-Same, [off-false, on-true]), Flags == [debug-Same]
    ->  true
    ;   member(Flag-Value, Flags)
    ).

% create_prolog_flag(+Flag, +Value, +Options)
create_prolog_flag(Flag, Value, Options) :-
    (   memberchk(keep(true), Options), current_prolog_flag(Flag, _)
    ->  true
    ;   set_prolog_flag(Flag, Value)
    ).

% current_char_conversion(?From, ?To)
current_char_conversion(From, To) :-
    ( var(To) -> true ; '$converted_character'(To, _) ),
    ( var(From) -> between(0, 255, Code), char_code(From, Code) ; true ),
    '$converted_character'(From, To).

% phrase(:Body, ?List, ?Rest)
phrase(Body, List) :- phrase(Body, List, []).
phrase(Body, List, Rest) :- '$phrase_goal'(Body, List, Rest, Goal), call(Goal).

% call_dcg(:Body, ?State0, ?State)
call_dcg(Body, State0, State) :- '$phrase_goal'(Body, From, To, Goal), From = State0, To = State, call(Goal).

% expand_term(+Term, -Expanded)
expand_term(Term, Expanded) :- ( dcg_translate_rule(Term, Clause) -> Expanded = Clause ; Expanded = Term ).
