% What the prover knows of builtins. Of the others, only a pure one that cannot enumerate is taken to end,
% and only where its inputs are ground.
%
% A model may have more answers and longer derivations than the builtin, never fewer or shorter.
%
%   ends(Heads)    each ends whatever it is given, if the goals that it calls do and its `+` arguments
%                  are lists. Afterwards `g` is ground, `n` a number, `i` an integer and `l` a list.
%                  If it has clauses below, they describe its answers.
%   other clauses  stand for the builtin, and are analysed like the program's own.
%   '$has'(S, X)   X has the shape S.
%   '$needs'(Ms)   ends only if the head's arguments have the shapes of one of Ms. `w` is a term that
%                  holds no number but integers.
%   '$trust'(G)    has the answers of G, and ends.

% Control
ends([ true, otherwise, !, fail, false, halt, halt(_), throw(_), \+ _, not(_), once(_), ignore(_),
       forall(_, _), catch(_, _, _), catch_with_backtrace(_, _, _), call_cleanup(_, _),
       setup_call_cleanup(_, _, _), tnot(_), assertion(_), abolish_all_tables, garbage_collect,
       freeze(_, _), when(_, _), dif(_, _), frozen(_, _) ]).

repeat :- '$needs'([]).

% All solutions
ends([ findall(_, _, l), findall(_, _, _, _), findnsols(_, _, _, l), bagof(_, _, l), setof(_, _, l),
       aggregate_all(_, _, _), aggregate_all(_, _, _, _), aggregate(_, _, _), aggregate(_, _, _, _),
       limit(_, _), offset(_, _), distinct(_), distinct(_, _), order_by(_, _), call_nth(_, i),
       group_by(_, _, _, l) ]).

% Tests and comparison
ends([ var(_), nonvar(_), atom(g), number(n), atomic(g), integer(i), float(n), rational(n), string(g),
       compound(_), callable(_), ground(_), is_list(l), is_assoc(_), cyclic_term(_), acyclic_term(_),
       _ = _, _ \= _, _ == _, _ \== _, _ @< _, _ @> _, _ @=< _, _ @>= _, _ =@= _, _ \=@= _, ?=(_, _),
       compare(g, _, _), subsumes_term(_, _), unify_with_occurs_check(_, _), must_be(_, _),
       is_of_type(_, _) ]).

X == X.
unify_with_occurs_check(X, X).

% Errors
ends([ type_error(_, _), domain_error(_, _), existence_error(_, _), existence_error(_, _, _),
       permission_error(_, _, _), instantiation_error(_), uninstantiation_error(_), resource_error(_),
       representation_error(_) ]).

% Terms
ends([ functor(_, g, i), arg(i, _, _), _ =.. l, copy_term(_, _), term_variables(_, l), numbervars(_, i, i),
       compound_name_arity(_, g, i), compound_name_arguments(_, g, l), term_hash(_, _) ]).

% Arithmetic
ends([ _ is _, _ < _, _ > _, _ =< _, _ >= _, _ =:= _, _ =\= _, succ(i, i), plus(n, n, n),
       divmod(i, i, i, i), numlist(i, i, g), random(n), random_between(_, _, i), get_time(n),
       random_member(_, _), random_permutation(l, l) ]).

succ(Less, More) :- Less >= 0, More is Less + 1.
plus(X, Y, Sum) :- Sum is X + Y, X is Sum - Y, Y is Sum - X.
numlist(_, _, Numbers) :- '$has'(w, Numbers).

between(Low, High, X) :-
    '$needs'([between(_, n, _), between(_, w, _), between(_, _, g)]),
    '$has'(i, Low), '$has'(i, X), Low =< X, X =< High.

% Text
ends([ atom_length(_, i), atom_chars(g, g), atom_codes(g, g), char_code(g, i), number_codes(n, g),
       number_chars(n, g), atom_number(g, n), atom_string(g, g), number_string(n, g), name(g, g),
       atom_concat(g, g, g), sub_atom(g, i, i, i, g), atomic_list_concat(g, g), atomic_list_concat(g, g, g),
       upcase_atom(g, g), downcase_atom(g, g), char_type(_, _), code_type(_, _), string_chars(g, g),
       string_codes(g, g), string_code(i, g, i), string_concat(g, g, g), string_length(g, i),
       string_lower(g, g), string_upper(g, g), string_to_atom(g, g), sub_string(g, i, i, i, g),
       split_string(g, g, g, g), text_concat(g, g, g), text_to_string(g, g), normalize_space(_, _),
       term_to_atom(_, g), term_string(_, g), atom_to_term(g, _, l), gensym(g, g) ]).

% Output
ends([ nl, nl(_), tab(_), write(_), write(_, _), writeln(_), print(_), writeq(_), write_canonical(_),
       write_term(_, _), put_char(_), format(_), format(_, _), format(_, _, _), with_output_to(_, _),
       portray_clause(_), print_message(_, _), flush_output, debug(_, _, _) ]).

% Dates
ends([ stamp_date_time(_, _, _), date_time_stamp(_, n), format_time(_, _, _), parse_time(_, n),
       parse_time(_, _, n), day_of_the_week(_, i) ]).

% The database and global variables
ends([ assert(_), asserta(_), assertz(_), retract(_), retractall(_), abolish(_), clause(_, _),
       current_predicate(_), current_predicate(_, _), predicate_property(_, _), current_op(i, g, g),
       current_prolog_flag(g, _), nb_getval(_, _), nb_setval(_, _), b_getval(_, _), b_setval(_, _) ]).

% Tools, whose results are JSON
ends([ call_tool(_, _, g), call_tool(_, _, g, g), call_tool_cached(_, _, g), call_tool_cached(_, _, g, g),
       call_tool_into(_, _, _, _) ]).

% Lists
ends([ memberchk(_, _), sort(l, l), msort(l, l), keysort(l, l), sort(_, _, l, l), sum_list(+, n),
       sumlist(+, n), max_list(+, n), min_list(+, n), list_to_set(+, l), list_to_ord_set(l, l),
       max_member(_, +), min_member(_, +), is_set(_), subtract(+, _, l), intersection(+, _, l),
       union(+, _, _), subset(+, _), delete(+, _, l), clumped(+, l), group_pairs_by_key(+, l),
       transpose_pairs(+, l), ord_union(+, +, l), ord_subtract(+, +, l), ord_intersection(+, +, l),
       ord_memberchk(_, +), ord_subset(+, +), ord_add_element(+, _, l), ord_del_element(+, _, l),
       empty_assoc(g), list_to_assoc(+, _) ]).

memberchk(X, List) :- member(X, List).
max_member(X, List) :- member(X, List).
min_member(X, List) :- member(X, List).
random_member(X, List) :- member(X, List).
sort(List, Sorted) :- '$some'(List, Sorted).
sort(_, _, List, Sorted) :- '$some'(List, Sorted).
list_to_set(List, Set) :- '$some'(List, Set).
list_to_ord_set(List, Set) :- '$some'(List, Set).
subtract(List, _, Rest) :- '$some'(List, Rest).
intersection(List, _, Both) :- '$some'(List, Both).
delete(List, _, Rest) :- '$some'(List, Rest).
ord_subtract(List, _, Rest) :- '$some'(List, Rest).
msort(List, Sorted) :- permutation(List, Sorted).
keysort(List, Sorted) :- permutation(List, Sorted).
random_permutation(List, Shuffled) :- permutation(List, Shuffled).

% Some of a list's items, in any order.
'$some'(_, []).
'$some'(List, [X|Xs]) :- select(X, List, Rest), '$some'(Rest, Xs).

length(List, Length) :- '$needs'([length(l, _), length(_, g)]), '$trust'('$length'(List, Length)).

'$length'([], 0).
'$length'([_|Xs], Length) :- '$length'(Xs, Less), Length is Less + 1.

permutation(Xs, Ys) :- '$needs'([permutation(l, _), permutation(_, l)]), '$trust'('$permutation'(Xs, Ys)).

'$permutation'([], []).
'$permutation'(Xs, [Y|Ys]) :- select(Y, Xs, Rest), '$permutation'(Rest, Ys).

nth0(Index, List, X) :- '$needs'([nth0(g, _, _), nth0(_, l, _)]), '$trust'(member(X, List)), integer(Index).
nth1(Index, List, X) :- '$needs'([nth1(g, _, _), nth1(_, l, _)]), '$trust'(member(X, List)), integer(Index).
nth0(Index, List, X, Rest) :- '$needs'([nth0(_, l, _, _)]), '$trust'(select(X, List, Rest)), integer(Index).
nth1(Index, List, X, Rest) :- '$needs'([nth1(_, l, _, _)]), '$trust'(select(X, List, Rest)), integer(Index).

reverse(Xs, Ys) :- '$needs'([reverse(l, _)]), '$trust'('$permutation'(Xs, Ys)).
flatten(Nested, Flat) :- '$needs'([flatten(g, _)]), '$has'(g, Nested), '$has'(g, Flat).

member(X, [X|_]).
member(X, [_|Xs]) :- member(X, Xs).

append([], Ys, Ys).
append([X|Xs], Ys, [X|Zs]) :- append(Xs, Ys, Zs).

append([], []).
append([Xs|Lists], All) :- append(Xs, Rest, All), append(Lists, Rest).

select(X, [X|Xs], Xs).
select(X, [Y|Xs], [Y|Ys]) :- select(X, Xs, Ys).

select(X, [X|Xs], Y, [Y|Xs]).
select(X, [Z|Xs], Y, [Z|Ys]) :- select(X, Xs, Y, Ys).

selectchk(X, List, Rest) :- select(X, List, Rest).
last(List, X) :- member(X, List).
nextto(X, Y, List) :- append(_, [X, Y|_], List).

same_length([], []).
same_length([_|Xs], [_|Ys]) :- same_length(Xs, Ys).

pairs_keys_values([], [], []).
pairs_keys_values([K-V|Pairs], [K|Ks], [V|Vs]) :- pairs_keys_values(Pairs, Ks, Vs).
pairs_keys(Pairs, Ks) :- pairs_keys_values(Pairs, Ks, _).
pairs_values(Pairs, Vs) :- pairs_keys_values(Pairs, _, Vs).

% Closures, for each of which these clauses are analysed anew
maplist(_, []).
maplist(G, [A|As]) :- call(G, A), maplist(G, As).
maplist(_, [], []).
maplist(G, [A|As], [B|Bs]) :- call(G, A, B), maplist(G, As, Bs).
maplist(_, [], [], []).
maplist(G, [A|As], [B|Bs], [C|Cs]) :- call(G, A, B, C), maplist(G, As, Bs, Cs).
maplist(_, [], [], [], []).
maplist(G, [A|As], [B|Bs], [C|Cs], [D|Ds]) :- call(G, A, B, C, D), maplist(G, As, Bs, Cs, Ds).

foldl(_, [], V, V).
foldl(G, [A|As], V0, V) :- call(G, A, V0, V1), foldl(G, As, V1, V).
foldl(_, [], [], V, V).
foldl(G, [A|As], [B|Bs], V0, V) :- call(G, A, B, V0, V1), foldl(G, As, Bs, V1, V).

% These test an item before they look at the result.
include(_, [], []).
include(G, [X|Xs], In) :- ( call(G, X), In = [X|Rest] ; In = Rest ), include(G, Xs, Rest).
exclude(_, [], []).
exclude(G, [X|Xs], Out) :- ( call(G, X), Out = Rest ; Out = [X|Rest] ), exclude(G, Xs, Rest).
convlist(_, [], []).
convlist(G, [X|Xs], Ys) :- ( call(G, X, Y), Ys = [Y|Rest] ; Ys = Rest ), convlist(G, Xs, Rest).
partition(_, [], [], []).
partition(G, [X|Xs], In, Out) :-
    ( call(G, X), In = [X|Is], Out = Os ; In = Is, Out = [X|Os] ),
    partition(G, Xs, Is, Os).

predsort(G, List, Sorted) :-
    '$needs'([predsort(_, l, _)]),
    \+ ( member(X, List), member(Y, List), call(G, _, X, Y) ),
    '$trust'('$some'(List, Sorted)).
