% The program's clauses. They are a cache of the overseer's, loaded a predicate at a time. What a proof adds is
% reported and then erased; what it removes is reported, and the overseer mends the cache.

:- dynamic
    known/3,        % Name, Arity, marks(Dynamic, Volatile, Table, Listed)
    loaded/2,       % Name, Arity
    source/3,       % Reference, the overseer's number for a stored rule, the clause before translation
    added/2,        % Reference, first or last
    removed/1,      % a stored fact, or the number of a stored rule
    marked/2,       % a predicate that the proof declared, and its marks before: none if it was unknown
    has_fired/1.

fired(Rule) :- ( has_fired(Rule) -> true ; assertz(has_fired(Rule)) ).

stored_head(Prefix, Name/Arity, Head) :- atom_concat(Prefix, Name, Long), functor(Head, Long, Arity).

is_listed(Name, Arity) :- known(Name, Arity, marks(_, _, _, true)).

set_marks(Name/Arity, Marks) :-
    (   known(Name, Arity, Marks) -> true
    ;   retractall(known(Name, Arity, _)), assertz(known(Name, Arity, Marks)), note_table(Marks)
    ).

forget(Name/Arity) :- retractall(known(Name, Arity, _)), unload(Name/Arity).

% Leaves only the clause that loads the predicate again.
unload(Name/Arity) :-
    (   retract(loaded(Name, Arity))
    ->  stored_head('p ', Name/Arity, Any),
        unwrap(Any),
        (   predicate_property(Any, number_of_rules(0)) -> true
        ;   forall(clause(Any, _, Reference), retractall(source(Reference, _, _)))
        ),
        retractall(Any),
        assertz((Any :- require(Name/Arity), Any)),
        reconsider(Any)
    ;   true
    ).

open_predicate(Name/Arity) :-
    stored_head('p ', Name/Arity, Any),
    functor(Any, Long, _),
    dynamic(Long/Arity),
    retractall(Any),
    assertz(loaded(Name, Arity)).

require(Name/Arity) :-
    (   loaded(Name, Arity) -> true
    ;   known(Name, Arity, _) -> sig_atomic(( ask(clauses(Name/Arity), _), arrange(Name/Arity) ))
    ;   Unknown = error(existence_error(procedure, Name/Arity), _),
        (   ask(forbidden(Name), true) -> stop(error(Unknown))
        ;   on_engine(current_prolog_flag(unknown, error)), throw(Unknown)
        )
    ).

add_facts([]).
add_facts([Fact|Facts]) :- assertz(Fact), add_facts(Facts).

drop_fact(Fact, Nth) :-
    renamed('p ', Fact, Stored),
    copy_term(Stored, Pattern),
    findall(Reference, ( clause(Pattern, _, Reference), written(Reference, Same), Same =@= Fact ), References),
    nth0(Nth, References, Found),
    retractall(source(Found, _, _)),
    erase(Found).

% The guard of a rule with => is what clause/2 shows before a cut.
clause_parts(Clause, Head, Body) :-
    (   var(Clause) -> Head = Clause
    ;   Clause = (Left :- Right) -> Head = Left, Body = Right
    ;   Clause = (Left => Right)
    ->  ( nonvar(Left), Left = (Plain, Guard) -> Head = Plain, Body = (Guard, !, Right) ; Head = Left, Body = Right )
    ;   Head = Clause, Body = true
    ).

add_clause(End, Rule, Clause, Reference) :-
    translated(Clause, Rule, Stored),
    (   End == first -> asserta(Stored, Reference) ; assertz(Stored, Reference) ),
    (   functor(Stored, Neck, 2), memberchk(Neck, [:-, =>, ?=>]) -> assertz(source(Reference, Rule, Clause)) ; true ).

translated((Left => Body), Rule, Translated) :-
    !,
    (   Left = (Head, Guard) -> true ; Head = Left, Guard = true ),
    renamed('p ', Head, Stored),
    inner_body(Guard, none, Test),
    inner_body(Body, Rule, Safe),
    (   Test == true -> Translated = (Stored => Safe) ; Translated = '?=>'(Stored, (Test, !, Safe)) ).
translated(Clause, Rule, Translated) :-
    clause_parts(Clause, Head, Body),
    (   dots -> term_dots(Head, Plain, Reads, true) ; Plain = Head, Reads = true ),
    renamed('p ', Plain, Stored),
    (   Clause \= (_ :- _), Reads == true -> Translated = Stored
    ;   inner_body(Body, Rule, Safe),
        ( Reads == true -> Translated = (Stored :- Safe) ; Translated = (Stored :- Safe, Reads) )
    ).

inner_body(Body, Rule, Recorded) :-
    (   translate(Body, program, Safe) -> true ; throw(error(type_error(callable, Body), _)) ),
    (   Rule == none -> Recorded = Safe ; Recorded = (fired(Rule), Safe) ).

written(Reference, Clause) :-
    (   source(Reference, _, Source) -> Clause = Source
    ;   clause(Stored, true, Reference), renamed('p ', Clause, Stored)
    ).

% A term without the `user:` or library names before it.
unqualified(Term, Plain) :-
    (   nonvar(Term), Term = Module:Inner
    ->  must_be(nonvar, Module),
        ( atom(Module), is_here(Module) -> unqualified(Inner, Plain) ; permission_error(modify, cell, Module) )
    ;   Plain = Term
    ).

% The head of a predicate that a proof may change, with its clauses at hand if it is known.
changeable(Qualified, Head, Name/Arity) :-
    unqualified(Qualified, Head),
    (   callable(Head) -> functor(Head, Name, Arity, _) ; must_be(callable, Head) ),
    (   loaded(Name, Arity) -> true ; known(Name, Arity, _) -> require(Name/Arity)
    ;   ask(protected(Name/Arity), true) -> permission_error(modify, static_procedure, Name/Arity)
    ;   true
    ),
    (   known(Name, Arity, marks(_, _, _, false)) -> permission_error(modify, static_procedure, Name/Arity) ; true ).

make_known(Name/Arity) :- ( loaded(Name, Arity) -> true ; remark(Name/Arity, marks(true, false, none, true)) ).

remark(Name/Arity, Marks) :-
    (   known(Name, Arity, Before) -> true ; Before = none ),
    sig_atomic(( ( marked(Name/Arity, _) -> true ; assertz(marked(Name/Arity, Before)) ),
                 ( Before == none -> open_predicate(Name/Arity) ; true ),
                 set_marks(Name/Arity, Marks) )).

declare(Directive) :-
    ask(declarations(Directive), Declarations),
    forall(member(Name/Arity-marks(Dynamic, Volatile, Table, _), Declarations),
           (   functor(Head, Name, Arity),
               changeable(Head, _, _),
               (   known(Name, Arity, marks(WasDynamic, WasVolatile, Old, _)) -> true
               ;   WasDynamic-WasVolatile-Old = false-false-none
               ),
               max_member(IsDynamic, [Dynamic, WasDynamic]),
               max_member(IsVolatile, [Volatile, WasVolatile]),
               ( Table == none -> Kept = Old ; Kept = Table ),
               Marks = marks(IsDynamic, IsVolatile, Kept, true),
               ( known(Name, Arity, Marks) -> true ; remark(Name/Arity, Marks) ),
               ( Table == none -> true ; arrange(Name/Arity) )
           )).

add(End, Qualified) :-
    unqualified(Qualified, Given),
    clause_parts(Given, Named, Body),
    changeable(Named, Head, Predicate),
    sendable(Given),
    (   Body == true, Given \= (_ => _)
    ->  make_known(Predicate), put(End, Head)
    ;   ( Given = (_ => _) -> Clause = Given ; Clause = (Head :- Body) ),
        inner_body(Body, none, _),
        ask(host(admit(Clause)), _),
        make_known(Predicate),
        put(End, Clause),
        arrange(Predicate)
    ).

put(End, Clause) :-
    check_certain(write),
    sig_atomic(( add_clause(End, none, Clause, Reference), assertz(added(Reference, End)) )), drop_tables.

matching(Head, Body, Reference) :-
    renamed('p ', Head, Stored),
    clause(Stored, Safe, Reference),
    (   source(Reference, _, Clause) -> clause_parts(Clause, Head, Body) ; Body = Safe ).

program_clause(Qualified, Body) :-
    unqualified(Qualified, Head),
    must_be(callable, Head),
    (   var(Body) -> true ; must_be(callable, Body) ),
    functor(Head, Name, Arity, _),
    (   known(Name, Arity, _) -> require(Name/Arity), matching(Head, Body, _)
    ;   builtin(Name, Arity, system, _, _) -> permission_error(access, private_procedure, Name/Arity)
    ).

remove(Qualified) :-
    unqualified(Qualified, Clause),
    (   nonvar(Clause), Clause = (Named :- Body) -> true ; Named = Clause, Body = true ),
    changeable(Named, Head, Name/Arity),
    loaded(Name, Arity),
    matching(Head, Body, Reference),
    take(Reference).

remove_all(Qualified) :-
    changeable(Qualified, Head, Predicate),
    make_known(Predicate),
    forall(matching(Head, _, Reference), take(Reference)).

abolish_predicate(Name, Arity) :-
    functor(Head, Name, Arity),
    ( known(Name, Arity, _) -> remove_all(Head) ; changeable(Head, _, _) ).

take(Reference) :-
    check_certain(write),
    ( clause_property(Reference, erased) -> true ; sig_atomic(erase_noting(Reference)), drop_tables ).

erase_noting(Reference) :-
    (   retract(added(Reference, _)) -> true
    ;   source(Reference, Rule, _), Rule \== none -> assertz(removed(Rule))
    ;   written(Reference, Fact), assertz(removed(Fact))
    ),
    retractall(source(Reference, _, _)),
    erase(Reference).

take_writes(Writes) :-
    findall(declared(Predicate), marked(Predicate, none), Writes, Removed),
    findall(removed(Clause), retract(removed(Clause)), Removed, Added),
    findall(Write, take_added(Write), Added, Changed),
    findall(changed(Predicate), unmark(Predicate), Changed).

take_added(Write) :-
    retract(added(Reference, End)),
    written(Reference, Clause),
    retractall(source(Reference, _, _)),
    erase(Reference),
    Write =.. [End, Clause].

unmark(Predicate) :-
    retract(marked(Predicate, Before)),
    (   Before == none -> forget(Predicate) ; set_marks(Predicate, Before), unload(Predicate) ).
