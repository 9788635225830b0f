% The allow-list. A goal runs only as what this file translates it to: when its clause is loaded, or when it is
% called, if it is built at run time.
%
% A builtin is one of the overseer's rows, builtin(Name, Arity, Library, Effect, Calls). Any other name gets a
% prefix, 'p ' in the program and 'l ' in our library, so that it can reach nothing of SWI-Prolog's.

:- dynamic builtin/5, provider/3, dots/0, dicts/0.
:- set_module(native:base(system)).

solve(Goal) :-
    (   var(Goal) -> throw(error(instantiation_error, _))
    ;   translate(Goal, program, Safe) -> call(Safe)
    ;   throw(error(type_error(callable, Goal), _))
    ).

solve(Closure, A) :- solve_with(Closure, [A]).
solve(Closure, A, B) :- solve_with(Closure, [A, B]).
solve(Closure, A, B, C) :- solve_with(Closure, [A, B, C]).
solve(Closure, A, B, C, D) :- solve_with(Closure, [A, B, C, D]).
solve(Closure, A, B, C, D, E) :- solve_with(Closure, [A, B, C, D, E]).
solve(Closure, A, B, C, D, E, F) :- solve_with(Closure, [A, B, C, D, E, F]).
solve(Closure, A, B, C, D, E, F, G) :- solve_with(Closure, [A, B, C, D, E, F, G]).

solve_with(Closure, Extra) :-
    ( extended(Closure, Extra, Goal) -> solve(Goal) ; innermost(Closure, Bad), must_be(callable, Bad) ).

innermost(Closure, Inner) :- ( nonvar(Closure), Closure = _:Rest -> innermost(Rest, Inner) ; Inner = Closure ).

extended(Closure, Extra, Goal) :-
    callable(Closure),
    (   Closure = Module:Inner -> Goal = Module:Longer, extended(Inner, Extra, Longer)
    ;   parts(Closure, Name, Own), append(Own, Extra, All), Goal =.. [Name|All]
    ).

parts(Goal, Name, Arguments) :-
    ( compound(Goal) -> compound_name_arguments(Goal, Name, Arguments) ; Goal =.. [Name|Arguments] ).

% renamed(+Prefix, ?Goal, ?Renamed)
renamed(Prefix, Goal, Renamed) :-
    (   nonvar(Goal) -> parts(Goal, Name, Arguments), atom_concat(Prefix, Name, Long), Renamed =.. [Long|Arguments]
    ;   Renamed =.. [Long|Arguments], atom_concat(Prefix, Name, Long), Goal =.. [Name|Arguments]
    ).

% translate(+Body, +Scope, -Safe) fails if a part of Body cannot be called.
translate(Goal, _, solve(Goal)) :- var(Goal), !.
translate(!, _, !) :- !.
translate(true, _, true) :- !.
translate((A, B), Scope, (X, Y)) :- !, translate(A, Scope, X), translate(B, Scope, Y).
translate((A ; B), Scope, (X ; Y)) :-
    !,
    translate(A, Scope, First),
    translate(B, Scope, Y),
    (   Scope == program, has_tables, nonvar(A), ( A = (If -> _) ; A = (If *-> _) ), may_wait(If)
    ->  First =.. [Arrow, Test, Then],
        X =.. [Arrow, (b_getval(negated, Was), b_setval(negated, true), Test, b_setval(negated, Was)), Then]
    ;   X = First
    ).
translate('|'(A, B), Scope, Safe) :- !, translate((A ; B), Scope, Safe).
translate((A -> B), Scope, (X -> Y)) :- !, translate(A, Scope, X), translate(B, Scope, Y).
translate((A *-> B), Scope, (Test *-> Y)) :-
    !, translate(A, Scope, X), translate(B, Scope, Y), ( Scope == program -> Test = call_decided(X, (*->)/2) ; Test = X ).
translate(\+ A, Scope, Safe) :-
    !,
    inner(0, Scope, A, X),
    (   Scope == program, has_tables -> Safe = (\+ (b_setval(negated, true), X)) ; Safe = (\+ X) ).
translate(Goal, Scope, Safe) :-
    callable(Goal),
    \+ is_dict(Goal),
    (   Scope == program, dots, without_dots(Goal, Plain, Safe, Last) -> true ; Plain = Goal, Safe = Last ),
    functor(Plain, Name, Arity, _),
    simple_goal(Name, Arity, Plain, Scope, Last).

% A call that waits for an unfinished table looks like a failure, so a condition that may do so counts as a negation.
may_wait(Goal) :-
    (   var(Goal) -> true
    ;   Goal = (A, B) -> ( may_wait(A) -> true ; may_wait(B) )
    ;   functor(Goal, Name, Arity, _), \+ ( builtin(Name, Arity, system, pure, []), \+ known(Name, Arity, _) )
    ).

simple_goal(Name, Arity, Goal, Scope, Safe) :-
    (   Scope == program, known(Name, Arity, _) -> renamed('p ', Goal, Safe)
    ;   builtin(Name, Arity, Library, Effect, Calls)
    ->  (   instead(Goal, Scope, Replacement) -> Safe = Replacement
        ;   provided(Name, Arity, Library, Effect, Provider), by_provider(Provider, Goal, Calls, Scope, Safe)
        )
    ;   Scope == program -> renamed('p ', Goal, Safe)
    ;   primitive(Goal, Replacement) -> Safe = Replacement
    ;   renamed('l ', Goal, Safe)
    ).

by_provider(engine, Goal, _, _, on_engine(Goal)).
by_provider(library, Goal, _, _, Safe) :- renamed('l ', Goal, Safe).
by_provider(module(Module), Goal, Calls, Scope, Safe) :-
    (   Calls == [] -> ( Module == system -> Safe = Goal ; Safe = Module:Goal )
    ;   Goal =.. [Name|Arguments],
        functor(Goal, _, Arity),
        guarded(Calls, Arguments, Scope, Name/Arity, Guarded, Safe, Module:Call),
        Call =.. [Name|Guarded]
    ).

guarded([], [], _, _, [], Call, Call).
guarded([Kind|Kinds], [Argument|Arguments], Scope, Caller, [Guarded|Rest], Safe, Call) :-
    (   Kind == data -> Guarded = Argument, Safe = Later
    ;   Kind == (^) -> Safe = (quantified(Argument, Scope, Caller, Guarded), Later)
    ;   Kind == 0 -> decided(Caller, Scope, Argument, Inner), Guarded = user:Inner, Safe = Later
    ;   inner(Kind, Scope, Argument, Closure), Guarded = user:Closure, Safe = Later
    ),
    guarded(Kinds, Arguments, Scope, Caller, Rest, Later, Call).

% These callers would take an answer that is neither true nor false for a true one, and leave no trace of that.
decided(Name/Arity, Scope, Goal, Safe) :-
    inner(0, Scope, Goal, Inner),
    (   Scope == program,
        memberchk(Name, [foreach, findall, findnsols, bagof, setof, aggregate, aggregate_all, order_by, group_by,
                         distinct, reduced, offset, call_nth])
    ->  Safe = call_decided(Inner, Name/Arity)
    ;   Safe = Inner
    ).

% inner(+Extra, +Scope, +Closure, -Safe): a closure that takes this many more arguments.
inner(0, Scope, Goal, Safe) :- !, ( translate(Goal, Scope, Safe) -> true ; Safe = solve(Goal) ).
inner(Count, Scope, Closure, Safe) :-
    length(Extra, Count),
    (   extended(Closure, Extra, Goal), translate(Goal, Scope, Whole), shortened(Whole, Extra, Safe) -> true
    ;   Safe = solve(Closure)
    ).

shortened(Module:Goal, Extra, Module:Closure) :- !, shortened(Goal, Extra, Closure).
shortened((_ -> _ ; Goal), Extra, Closure) :- Goal = evaluate(_, _, _), !, shortened(Goal, Extra, Closure).
shortened(Goal, Extra, Closure) :-
    Goal =.. [Name|All],
    append(Own, Last, All),
    Last == Extra,
    term_variables(Own, Variables),
    \+ ( member(Variable, Variables), member(Added, Extra), Added == Variable ),
    Closure =.. [Name|Own].

% The translation may have variables of its own, which must not split the answers of bagof/3.
quantified(Goal, Scope, Caller, Safe) :-
    (   nonvar(Goal), Goal = Variable^Rest -> Safe = Variable^More, quantified(Rest, Scope, Caller, More)
    ;   decided(Caller, Scope, Goal, Inner),
        other_variables(Inner, Goal, Added),
        Safe = Added^(user:Inner)
    ).

provided(Name, Arity, Library, Effect, Provider) :-
    (   provider(Name, Arity, Found) -> true
    ;   sig_atomic(uncounted(( find_provider(Name, Arity, Library, Effect, Found),
                               ( Library == dicts -> obey(dicts) ; true ),
                               assertz(provider(Name, Arity, Found)) )))
    ),
    Provider = Found.

% SWI-Prolog's own predicate serves wherever it cannot reach outside, outlast the request or differ from ours.
find_provider(Name, _, Library, _, engine) :- ( engine_library(Library) ; engine_builtin(Name) ).
find_provider(Name, Arity, Library, Effect, module(Module)) :-
    \+ our_library(Library),
    \+ our_builtin(Name),
    functor(Head, Name, Arity),
    (   Library == system
    ->  ( memberchk(Effect, [pure, output]) ; memberchk(Name, [setarg, nb_setarg]) ),
        ( current_predicate(system:Name/Arity) -> Module = system ; Module = native )
    ;   library_module(Library, Module)
    ),
    predicate_property(Module:Head, defined).
find_provider(_, _, _, _, library).

library_module(Library, Module) :-
    absolute_file_name(library(Library), File, [file_type(prolog), access(read), file_errors(fail)]),
    use_module(native:File, []),
    source_file_property(File, module(Module)).

% These run on our engine, in the overseer: chance, dates, hashes, flags and the reader are written once.
engine_library(Library) :- memberchk(Library, [random, date]).
engine_builtin(Name) :-
    memberchk(Name, [ term_hash, variant_hash, get_time, portray_clause, print_message, current_prolog_flag,
                      set_prolog_flag, create_prolog_flag, char_conversion, current_char_conversion, current_op,
                      use_module, ensure_loaded, current_arithmetic_function, term_string, atom_to_term,
                      read_term_from_atom, read_from_codes ]).

our_library(Library) :-
    memberchk(Library, [library, yall, gensym, debug, backcomp, prolog_code, ordsets, ugraphs, rbtrees,
                         'dcg/high_order']).
our_builtin(Name) :-
    memberchk(Name, [ apply, ^, time, strip_module, expand_term, phrase, call_dcg, discontiguous, multifile, not,
                      catch_with_backtrace, setup_call_cleanup, ansi_format, listing, print, repeat,
                      sum_list, sumlist, max_list, min_list ]).

% A predicate that was never loaded gets a clause that loads it.
exception(undefined_predicate, Long/Arity, retry) :-
    atom(Long),
    sub_atom(Long, 0, 2, _, Prefix),
    memberchk(Prefix-Load, ['p '-require(Name/Arity), 'l '-load_library(Name/Arity)]),
    atom_concat(Prefix, Name, Long),
    functor(Head, Long, Arity),
    assertz((Head :- Load, Head)).

load_library(Name/Arity) :-
    ask(library(Name/Arity), Clauses),
    (   Clauses == [] -> throw(error(existence_error(procedure, Name/Arity), _)) ; true ),
    stored_head('l ', Name/Arity, Any),
    maplist(library_clause, Clauses, Translated),
    sig_atomic(( retractall(Any), maplist(assertz, Translated) )).

library_clause(Clause, (Stored :- Safe)) :-
    clause_parts(Clause, Head, Body), renamed('l ', Head, Stored), translate(Body, library, Safe).

% without_dots(+Goal, -Plain, -Body, ?Last): Body reads the dicts in Goal's arguments, and then calls Last. An
% argument that is a goal or a rule reads its own.
without_dots(Goal, Plain, Body, Last) :-
    compound(Goal),
    acyclic_term(Goal),
    compound_name_arguments(Goal, Name, Arguments),
    functor(Goal, _, Arity),
    (   \+ known(Name, Arity, _), builtin(Name, Arity, _, _, [First|Others]) -> Kinds = [First|Others] ; true ),
    foldl(argument_dots, Arguments, Kinds, Values, Body, Last),
    compound_name_arguments(Plain, Name, Values).

argument_dots(Argument, Kind, Value, Body, Last) :-
    (   ( nonvar(Kind), Kind \== data ; subsumes_term((_ :- _), Argument) ) -> Value = Argument, Body = Last
    ;   term_dots(Argument, Value, Body, Last)
    ).

term_dots(Term, Value, Body, Last) :-
    (   ( \+ compound(Term) ; Term = (_>>_) ) -> Value = Term, Body = Last
    ;   compound_name_arguments(Term, Name, Arguments),
        foldl(term_dots, Arguments, Values, Body, Rest),
        (   Name == '$dot', Values = [Dict, Key] -> Rest = (dot(Dict, Key, Value), Last)
        ;   compound_name_arguments(Value, Name, Values), Rest = Last
        )
    ).

% A dict's functions are those that SWI-Prolog gives to all. Any other would be a call into a module.
dot(Dict, Key, Value) :-
    (   compound(Key), \+ memberchk(Key, [get(_), get(_, _), put(_), put(_, _)])
    ->  throw(error(existence_error(dict_function, Key), _))
    ;   call('.', Dict, Key, Value)
    ).
