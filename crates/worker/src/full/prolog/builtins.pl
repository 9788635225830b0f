% The builtins that SWI-Prolog's own cannot stand for, and the primitives that our library needs.

:- dynamic is_local/2, builtin_properties/3.

% instead(+Goal, +Scope, -Safe)
instead(call(Goal), Scope, call(Safe)) :- uncalled(Goal, Inner), inner(0, Scope, Inner, Safe).
instead(not(Goal), program, Safe) :- translate(\+ Goal, program, Safe).
instead(Module:Goal, _, qualified(Module, Goal)).
instead(catch(Goal, Ball, Recovery), Scope, catch(Safe, Thrown, recover(Thrown, Ball, Handler))) :-
    inner(0, Scope, Goal, Safe), inner(0, Scope, Recovery, Handler).
instead(call_cleanup(Goal, Cleanup), Scope, (must_be(callable, Cleanup), call_cleanup(Safe, clean_up(Handler)))) :-
    inner(0, Scope, Goal, Safe), inner(0, Scope, Cleanup, Handler).
instead(throw(Ball), program, (check_certain(exception), raise(Ball))).
instead(throw(Ball), _, raise(Ball)).
instead(halt(_), _, stop(halt)).
instead(assert(Clause), _, add(last, Clause)).
instead(assertz(Clause), _, add(last, Clause)).
instead(asserta(Clause), _, add(first, Clause)).
instead(retract(Clause), _, remove(Clause)).
instead(retractall(Head), _, remove_all(Head)).
instead(clause(Head, Body), _, program_clause(Head, Body)).
instead(dynamic(Predicates), _, declare(dynamic(Predicates))).
instead(nb_setval(Name, Value), _, (changed_global(Name, Key), nb_setval(Key, Value))).
instead(b_setval(Name, Value), _, (changed_global(Name, Key), b_setval(Key, Value))).
instead(nb_delete(Name), _, (changed_global(Name, Key), nb_delete(Key))).
instead(nb_getval(Name, Value), _, global_value(Name, Value)).
instead(b_getval(Name, Value), _, global_value(Name, Value)).
instead(nb_current(Name, Value), _, (global(Name, Key), nb_current(Key, Value))).
instead(op(Priority, Type, Names), _, operator(Priority, Type, Names)).
instead(current_output(Stream), _, memberchk(Stream, [current_output, user_output])).
instead(write_term(Term, Options), _, write_safely(current_output, Term, Options)).
instead(write_term(Stream, Term, Options), _, write_safely(Stream, Term, Options)).
instead(write_length(Term, Length, Options), _, (safe_options(Options, Safe), write_length(Term, Length, Safe))).
instead(term_to_atom(Term, Atom), _, (var(Atom) -> term_to_atom(Term, Atom) ; on_engine(term_to_atom(Term, Atom)))).
instead(freeze(Variable, Goal), program, freeze(Variable, user:solve(Goal))).
instead(when(Condition, Goal), program, when(Condition, user:solve(Goal))).
instead(frozen(Term, Goal), _, (frozen(Term, Held), mapsubterms(as_written, Held, Goal))).
instead(copy_term(Term, Copy, Goals), _, (copy_term(Term, Copy, Held), mapsubterms(as_written, Held, Goals))).
instead(tnot(Goal), Scope, negate(Safe, Goal)) :- note_tables, inner(0, Scope, Goal, Safe).
instead(undefined, _, (undefined, doubt(undefined))).
instead(call_delays(Goal, Truth), Scope, truth(Safe, Truth)) :- inner(0, Scope, Goal, Safe).
instead(abolish_all_tables, _, drop_tables).
instead(abolish_table_subgoals(_), _, drop_tables).
instead(Goal, _, Safe) :-
    evaluates(Goal, Expressions),
    Goal =.. [Name, A, B],
    term_variables(Expressions, Variables),
    (   needs_engine(Expressions) -> Safe = on_engine(Goal)
    ;   all_numbers(Variables, Test), Safe = (Test -> Goal ; evaluate(Name, A, B))
    ).

uncalled(Goal, Inner) :- ( nonvar(Goal), Goal = call(Rest) -> uncalled(Rest, Inner) ; Inner = Goal ).

as_written(Held, user:Goal) :- subsumes_term(user:solve(_), Held), Held = user:solve(Goal).

evaluates(_ is B, B).
evaluates(A < B, A-B).
evaluates(A > B, A-B).
evaluates(A =< B, A-B).
evaluates(A >= B, A-B).
evaluates(A =:= B, A-B).
evaluates(A =\= B, A-B).

all_numbers([Variable], number(Variable)) :- !.
all_numbers([Variable|Variables], (number(Variable), Test)) :- all_numbers(Variables, Test).

% Arithmetic on an expression that is built at run time.
evaluate(Name, A, B) :-
    (   number(A), number(B) -> call(Name, A, B)
    ;   Goal =.. [Name, A, B], evaluates(Goal, Expressions), needs_engine(Expressions) -> on_engine(Goal)
    ;   call(Name, A, B)
    ).

needs_engine(Expression) :- acyclic_term(Expression), has_our_function(Expression).

has_our_function(Term) :-
    callable(Term),
    functor(Term, Name, Arity, _),
    ( our_function(Name, Arity) -> true ; compound(Term), arg(_, Term, Part), has_our_function(Part) -> true ).

% These draw a random number or read the clock, or are missing or different in some build of SWI-Prolog.
our_function(Name, 0) :- memberchk(Name, [random_float, cputime, realtime, nan, max_integer, min_integer]).
our_function(Name, 1) :- memberchk(Name, [random, log2, cot, acot, succ, trunc]).
our_function(Name, 2) :- memberchk(Name, [cmpr, maxr, minr, log, plus, roundtoward]).

primitive('$ask'(Question, Answer), (check_certain(call), ask(host(Question), Answer))).
primitive('$shape_hash'(Term, Hash), shape_hash(Term, Hash)).
primitive('$other_variables'(Term, Bound, Others), other_variables(Term, Bound, Others)).
primitive('$steps'(Steps), steps(Steps)).
primitive('$skip_list'(Length, List, Tail), '$skip_list'(Length, List, Tail)).
primitive('$phrase_goal'(Body, List, Rest, Goal), phrase_goal(Body, List, Rest, Goal)).
primitive('$abolish'(Name, Arity), abolish_predicate(Name, Arity)).
primitive('$declare'(Directive), declare(Directive)).
primitive('$predicates'(Name, Arity, List), findall(Name/Arity, is_listed(Name, Arity), List)).
primitive('$properties'(Head, Properties), properties(Head, Properties)).

on_engine(Goal) :-
    ask(engine(Goal), ran(Instances, Output)),
    write(Output),
    member(Goal, Instances).

qualified(Module, Goal) :-
    must_be(atom, Module),
    (   is_here(Module) -> solve(Goal)
    ;   must_be(callable, Goal), ask(host(consult(Module, Goal)), Instances), member(Goal, Instances)
    ).

is_here(user) :- !.
is_here(Module) :-
    (   is_local(Module, Verdict) -> true ; ask(local(Module), Verdict), assertz(is_local(Module, Verdict)) ),
    Verdict == true.

% A proof that is abandoned cleans nothing up.
clean_up(Handler) :- ( stopped(_) -> true ; call(Handler) ).

global(Name, Key) :- must_be(atom, Name), atom_concat('g ', Name, Key).

% A table may have read one of the program's variables. Those of our library start with a dollar.
changed_global(Name, Key) :-
    global(Name, Key), ( sub_atom(Name, 0, 1, _, $) -> true ; check_certain(write), drop_tables ).

global_value(Name, Value) :-
    global(Name, Key),
    (   nb_current(Key, Found) -> Value = Found ; throw(error(existence_error(variable, Name), _)) ).

drop_globals :-
    findall(Key, ( nb_current(Key, _), sub_atom(Key, 0, 2, _, 'g ') ), Keys),
    maplist(nb_delete, Keys).

operator(Priority, Type, Names) :-
    on_engine(op(Priority, Type, Names)),
    (   operators_changed -> true ; assertz(operators_changed) ),
    forall(( flatten([Names], All), member(Named, All), innermost(Named, Name) ), op(Priority, Type, Name)).

write_safely(Stream, Term, Options) :- safe_options(Options, Safe), write_term(Stream, Term, Safe).

% Other options call goals.
safe_options(Options, Safe) :- must_be(list(nonvar), Options), include(is_safe_option, Options, Safe).

is_safe_option(Option) :-
    Option =.. [Name, _],
    memberchk(Name, [quoted, ignore_ops, numbervars, max_depth, priority, spacing, variable_names, fullstop,
                     nl, max_length]).

format_goal(_, Goal) :- ignore(solve(Goal)).
format_term(_, Term, Options) :- write_safely(current_output, Term, Options).

:- format_predicate(@, format_goal(_, _)).
:- format_predicate('W', format_term(_, _, _)).

other_variables(Term, Bound, Others) :-
    term_variables(Bound, Known), term_variables(Known-Term, All), append(Known, Others, All).

shape_hash(Term, Hash) :- copy_term_nat(Term, Copy), numbervars(Copy, 0, _), term_hash(Copy, Hash).

phrase_goal(Body, List, Rest, Goal) :-
    must_be(nonvar, Body),
    forall(member(Text, [List, Rest]), ( ( var(Text) ; Text == [] ; Text = [_|_] ) -> true ; type_error(list, Text) )),
    dcg_translate_rule((parse --> Body), Clause),
    clause_parts(Clause, parse(From, To), Translated),
    Goal = (From = List, To = Rest, Translated).

properties(Head, Properties) :-
    callable(Head),
    functor(Head, Name, Arity),
    (   known(Name, Arity, marks(Dynamic, Volatile, Table, _))
    ->  require(Name/Arity),
        stored_head('p ', Name/Arity, Any),
        findall(Property, property(Any, Dynamic, Volatile, Table, Property), Properties)
    ;   builtin_properties(Name, Arity, Properties) -> true
    ;   builtin(Name, Arity, _, _, _),
        functor(General, Name, Arity),
        findall(Property, on_engine(predicate_property(General, Property)), Properties),
        assertz(builtin_properties(Name, Arity, Properties))
    ).

property(_, _, _, _, defined).
property(_, _, _, _, visible).
property(_, true, _, _, dynamic).
property(_, false, _, _, static).
property(_, _, true, _, volatile).
property(_, _, _, table(_), tabled).
property(Any, _, _, _, ssu) :- predicate_property(Any, ssu).
property(Any, _, _, _, Count) :-
    member(Count, [number_of_clauses(Number), number_of_rules(Number)]),
    ( predicate_property(Any, Count) -> true ; Number = 0 ).
